"""`linalg` inside PyTorch programs: autograd, autocast, compiling, and tensors of every kind."""

import copy

import pytest

from rocbind import GradientError, cublaslt, linalg
from rocbind.device import cuda
from rocbind.runtime.arrays import frameworks
from rocbind.runtime.arrays.frameworks import pytorch
from tests.cublaslt.support import descriptor
from tests.linalg.test_pytorch import reference

pytestmark = pytest.mark.gpu


def randn(torch, *shapes, **options):
    return [torch.randn(each, device="cuda", **options) for each in shapes]


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex128", "float16", "bfloat16"])
def test_pytorchs_own_samples_with_their_gradients(torch, dtype):
    from torch.testing._internal.common_methods_invocations import op_db

    [matmul], dtype = [each for each in op_db if each.name == "matmul"], getattr(torch, dtype)
    samples = [*matmul.sample_inputs("cuda", dtype, requires_grad=True)]
    assert len(samples) >= 14
    for sample in samples + [each.noncontiguous() for each in samples]:
        given = (sample.input, *sample.args)
        exact = [
            e.detach().to(torch.promote_types(dtype, torch.float64)).requires_grad_() for e in given
        ]
        found, expected = linalg.matmul(*given), torch.matmul(*exact)
        grad = torch.randn_like(found)
        found = found, *torch.autograd.grad(found, given, grad)
        expected = expected, *torch.autograd.grad(expected, exact, grad.to(expected.dtype))
        for ours, theirs in zip(found, expected, strict=True):
            largest = theirs.abs().max().item() if theirs.numel() else 0
            limit = 8 * torch.finfo(dtype).eps * max(largest, 10)
            torch.testing.assert_close(ours.to(theirs.dtype), theirs, rtol=0, atol=limit)


@pytest.mark.parametrize("activation", [None, "relu", "gelu"])
@pytest.mark.parametrize("planned", [False, True])
def test_gradients_of_every_input_on_a_warm_plan(torch, activation, planned):
    given = randn(torch, (2, 9, 16), (16, 24), (9, 24), (24,))
    a, b, c, bias = given
    options = {"c": c, "bias": bias, "alpha": 0.5, "beta": -2, "activation": activation}
    plan = (
        linalg.Matmul(a, b, **options) if planned else lambda a, b: linalg.matmul(a, b, **options)
    )
    for leaf in given:
        plan(a, b)
        leaf.requires_grad_()
        with torch.no_grad():
            assert not plan(a, b).requires_grad
        found = torch.autograd.grad(plan(a, b).sum(), leaf)
        expected = torch.autograd.grad(reference(a, b, **options).sum(), leaf)
        torch.testing.assert_close(found, expected, rtol=1e-4, atol=1e-4)
        leaf.requires_grad_(False)


def test_a_layer_that_has_served_for_inference_still_trains(torch):
    x, weight, bias = randn(torch, (9, 16), (24, 16), (24,))
    for leaf in weight, bias, x:
        leaf.requires_grad_()
        for _ in range(2):
            with torch.no_grad():
                assert not linalg.linear(x, weight, bias).requires_grad
            with torch.autocast("cuda", torch.bfloat16), torch.no_grad():
                assert linalg.linear(x, weight, bias).dtype == torch.bfloat16
        found = torch.autograd.grad(linalg.linear(x, weight, bias).sum(), leaf)
        torch.testing.assert_close(found, torch.autograd.grad((x @ weight.T + bias).sum(), leaf))
        leaf.requires_grad_(False)


def test_overwriting_what_autograd_has_saved_is_noticed(torch):
    w, x, other = randn(torch, (8, 8), (8, 8), (8, 8))
    w.requires_grad_()
    for out in x, x, x[:, ::2]:
        loss = (w * x).sum()
        linalg.matmul(other, other[:, : out.shape[1]], out=out)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            loss.backward()
    with pytest.raises(GradientError, match=r"^a requires grad"):
        linalg.matmul(w, other, out=x)


def test_a_tangent_is_never_dropped(torch):
    a, b = randn(torch, (8, 8), (8, 8))
    linalg.matmul(a, b)
    with torch.autograd.forward_ad.dual_level():
        torch.testing.assert_close(linalg.matmul(a, b), a @ b)
        with pytest.raises(GradientError):
            linalg.matmul(torch.autograd.forward_ad.make_dual(a, b), b)
    with pytest.raises(ValueError, match=r"torch\.func"):
        torch.vmap(linalg.matmul)(a, b)


def test_autocast_is_followed(torch):
    a, b, bias = randn(torch, (8, 16), (16, 8), (8,))
    plan = linalg.Matmul(a, b, bias=bias)
    for multiply in plan, lambda a, b: linalg.matmul(a, b, bias=bias):
        for dtype in None, torch.float16, torch.bfloat16, None:
            with torch.autocast("cuda", dtype, enabled=dtype is not None):
                torch.testing.assert_close(
                    multiply(a, b), torch.addmm(bias, a, b), rtol=0.02, atol=0.02
                )
    with torch.autocast("cuda"):
        assert linalg.matmul(a.double(), b.double()).dtype == torch.float64
        assert linalg.matmul(a, b, out=a[:, :8].clone()).dtype == torch.float32
        linalg.matmul(a, b.requires_grad_()).sum().backward()
    assert b.grad.dtype == torch.float32


@pytest.mark.parametrize("way", ["eager", "autocast", "compiled"])
def test_twenty_training_steps_follow_pytorchs_loss(torch, way):
    from transformers import BertConfig, BertForMaskedLM

    class Linear(torch.nn.Linear):
        def forward(self, x):
            return linalg.linear(x, self.weight, self.bias)

    torch.manual_seed(0)
    sizes = {"hidden_size": 64, "intermediate_size": 128, "num_attention_heads": 4}
    theirs = BertForMaskedLM(BertConfig(vocab_size=100, num_hidden_layers=2, **sizes)).cuda().eval()
    ours, tokens = copy.deepcopy(theirs), torch.randint(100, (4, 24), device="cuda")
    for each in ours.modules():
        if type(each) is torch.nn.Linear:
            each.__class__ = Linear

    def losses(model, forward):
        optimizer = torch.optim.AdamW(model.parameters(), 3e-3)
        for _ in range(20):
            optimizer.zero_grad()
            with torch.autocast("cuda", torch.bfloat16, enabled=way == "autocast"):
                loss = forward(input_ids=tokens, labels=tokens).loss
            loss.backward()
            assert all(each.grad is not None for each in model.parameters())
            optimizer.step()
            yield loss.item()

    found = [*losses(ours, torch.compile(ours, fullgraph=True) if way == "compiled" else ours)]
    expected = [*losses(theirs, theirs)]
    assert found == pytest.approx(expected, rel=2e-2 if way == "autocast" else 1e-3)
    assert found[-1] < 0.7 * found[0]


def test_a_compiled_function_with_outputs_and_a_plan(torch):
    a, b, c, aux = randn(torch, (8, 16), (16, 8), (8, 8), (8, 8))
    plan = linalg.Matmul(a, b, activation="relu")

    @torch.compile(fullgraph=True, backend="aot_eager")
    def run(a, b, c, aux):
        linalg.matmul(a, b, c=c, out=c)
        return linalg.matmul(a, b, activation="gelu", aux=aux), plan(a, b)

    expected = reference(a, b, activation="gelu"), (a @ b).relu(), a @ b + c, a @ b
    torch.testing.assert_close((*run(a, b, c, aux), c, aux), expected, rtol=1e-3, atol=1e-3)


def without_memory(torch):
    flat = torch.ones(8192, device="cuda")
    freed, short = flat[4096:].view(64, 64), flat.clone()[4096:].view(64, 64)
    flat.untyped_storage().resize_(0)

    class Wrapper(torch.Tensor):
        __torch_dispatch__ = classmethod(lambda *arguments, **keywords: NotImplemented)

    wrapper = Wrapper._make_wrapper_subclass(Wrapper, (64, 64), (64, 1), 64, device="cuda")
    short.untyped_storage().resize_(4 * 4096 + 4)
    others = [torch._efficientzerotensor(64, 64, device="cuda"), torch.ones(64, 64, device="meta")]
    others += [
        torch.eye(64, device="cuda").to_sparse(),
        torch.eye(64, device="cuda").to_sparse_csr(),
    ]
    return [freed, wrapper, *others, torch.nested.as_nested_tensor([short[:0]] * 2)], short


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_tensor_with_no_memory_is_refused_cold_and_warm(torch):
    (bad, short), (a, b, out) = without_memory(torch), randn(torch, *[(64, 64)] * 3)
    handle, desc = cublaslt.Handle(), descriptor()
    for multiply in linalg.matmul, lambda a, b: cublaslt.matmul(handle, desc, a, b, None, out):
        for tensors in [short, *bad], bad:  # only its size tells of the short one
            for tensor in tensors:
                with pytest.raises((ValueError, TypeError)):
                    multiply(tensor, b)
            multiply(a, b)
    torch.cuda.synchronize()


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("alpha", [1, 2])
def test_a_nested_tensor_is_refused_in_every_place_of_a_warm_plan(torch, alpha):
    arrays = randn(torch, (8, 8), (8, 8), (8, 8), (8,))
    given = dict(zip(("a", "b", "out", "bias"), arrays, strict=True))
    for multiply in linalg.matmul, linalg.Matmul(**given):
        for name, tensor in given.items():
            multiply(**given, alpha=alpha)
            nested = torch.nested.as_nested_tensor([*tensor.view(-1, 8)])
            with pytest.raises(ValueError, match="nested"):
                multiply(**given | {name: nested}, alpha=alpha)


def test_streams_of_every_kind_and_what_only_looks_like_one(torch):
    import cupy

    a, b = randn(torch, (8, 8), (8, 8))
    for stream in torch.accelerator.current_stream(), torch.Stream("cuda"), cupy.cuda.Stream():
        result = linalg.matmul(a, b, stream=stream)
        torch.cuda.synchronize()
        torch.testing.assert_close(result, a @ b)
    events = cupy.cuda.Event(), torch.cuda.Event(), torch.Stream("cpu")
    for other in (*events, cupy.cuda.alloc(8), torch.tensor(5)):
        with pytest.raises(TypeError, match="stream must be a stream"):
            linalg.matmul(a, b, stream=other)


def test_a_stream_may_be_destroyed_after_its_call(torch):
    a, b = randn(torch, (64, 64), (64, 64))
    outs = [cuda.empty((64, 64)) for _ in range(3)]
    for out in outs * 2:
        torch.cuda.synchronize()
        with cuda.Stream() as stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.as_raw())):
            linalg.matmul(a, b, out=out)
    for out in outs:
        torch.testing.assert_close(torch.from_dlpack(out), a @ b)


def test_pytorchs_private_names_can_be_done_without(torch, monkeypatch):
    monkeypatch.setattr(pytorch, "_private", lambda holder, path, public: public)
    frameworks.framework_of.cache_clear()
    try:
        a, b, out = randn(torch, (8, 8), (8, 8), (8, 8))
        for left in a, a, a.T:
            torch.testing.assert_close(linalg.matmul(left, b), left @ b)
            version = linalg.matmul(left, b, out=out)._version
        assert linalg.matmul(a, b, out=out)._version == version + 1
        assert linalg.matmul(a.requires_grad_(), b).requires_grad
    finally:
        frameworks.framework_of.cache_clear()
