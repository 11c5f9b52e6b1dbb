"""`rocbind.nn` on an NVIDIA GPU, in each framework."""

import re

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import rocbind
from rocbind import nn
from tests.support import examples_in, run_python

from . import samples
from .layers import *  # noqa: F403
from .support import FLOATS, Tensors, assert_close, assert_equals_pytorch, name_of
from .tall import tall_call

pytestmark = [pytest.mark.gpu, pytest.mark.filterwarnings("ignore::UserWarning")]


@pytest.fixture
def arrays():
    return Tensors()


@pytest.mark.parametrize("dtype", FLOATS, ids=name_of)
@pytest.mark.parametrize("name", samples.NAMES)
def test_pytorch_s_samples(arrays, name, dtype):
    for args, kwargs in samples.samples_of(name, dtype):
        samples.assert_sample_passes(arrays, name, args, kwargs)
    for args, kwargs in samples.refusals_of(name) if dtype == torch.float32 else ():
        samples.assert_is_refused(arrays, name, args, kwargs)


@pytest.mark.parametrize("seed", range(48))
def test_a_tall_call_equals_pytorch(arrays, seed):
    name, args, kwargs = tall_call(seed)
    assert_equals_pytorch(arrays, name, *args, **kwargs)


@pytest.mark.parametrize("pattern", range(16))
@pytest.mark.parametrize(("queries", "size"), [(1, 64), (70, 64), (130, 136)])
@pytest.mark.parametrize("kind", [torch.bool, *FLOATS], ids=name_of)
def test_attention_takes_a_mask_that_is_broadcast_in_any_way(arrays, kind, queries, size, pattern):
    torch.manual_seed(pattern)
    dtype = kind if kind == torch.bfloat16 else torch.float16
    given = [torch.randn(2, 3, steps, size).to(dtype) for steps in (queries, 77, 77)]
    shape = [each if pattern >> at & 1 else 1 for at, each in enumerate((2, 3, queries, 77))]
    mask = torch.randn(shape) + 30 * torch.randn(*shape[:3], 1)
    mask = torch.rand(shape) < 0.7 if kind == torch.bool else mask.to(kind)
    assert_equals_pytorch(arrays, "scaled_dot_product_attention", *given, mask, constant=[3])


def test_attention_never_holds_all_its_scores():
    q = torch.randn(1, 8, 16_384, 16, device="cuda", requires_grad=True)  # 8 GiB of them
    torch.cuda.reset_peak_memory_stats()
    before, results = torch.cuda.memory_allocated(), []
    for layers in nn, F:
        y = layers.scaled_dot_product_attention(q, q, q, is_causal=True)
        results.append([y, *torch.autograd.grad(y.square().sum(), q)])
    assert 1 << 30 < torch.cuda.max_memory_allocated() - before < 5 << 30
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-2)


def test_decoding_plans_no_graph_for_each_length(monkeypatch):
    q, cache = torch.randn(2, 6, 1, 32).half(), torch.randn(2, 3, 50, 32).half()
    for length in range(41, 45):
        kept = cache[:, :, :length]
        expected = F.scaled_dot_product_attention(
            *(e.double() for e in (q, kept, kept)), enable_gqa=True
        )
        kept = cache.cuda()[:, :, :length]
        y = nn.scaled_dot_product_attention(q.cuda(), kept, kept, enable_gqa=True)
        assert_close(y.cpu(), expected, q.dtype, 2)
        monkeypatch.setattr(nn.attention, "try_attention", None)


def test_attention_gives_the_layout_of_its_queries():
    q = torch.randn(2, 16, 4, 32).half().cuda().transpose(1, 2)
    assert nn.scaled_dot_product_attention(q, q, q).stride() == q.stride()


def test_one_compiled_graph_serves_images_of_all_sizes():
    w, gain = torch.randn(6, 6, 3, 3).cuda().requires_grad_(), torch.randn(6).cuda()

    def compute(layers, x):
        y = layers.group_norm(layers.conv2d(x, w, None, 2, 1), 2, gain)
        return (layers.max_pool2d(y + 1, 2) * 2).square().mean()

    compiled = torch.compile(compute, fullgraph=True, dynamic=True)
    for size in 25, *range(19, 30):
        x = torch.randn(2, 6, size, 70 - size).cuda()
        with torch.backends.cudnn.flags(enabled=False):
            losses = compiled(nn, x), compute(F, x)
            results = [(each, *torch.autograd.grad(each, w)) for each in losses]
        torch.testing.assert_close(*results, rtol=1e-3, atol=1e-4)


def network(layers, x, labels, w, gain, dense, mean, variance):
    y = layers.batch_norm(layers.conv2d(x, w, padding=1), mean, variance, gain, None, True)
    y = layers.max_pool2d(layers.relu(y, inplace=True), 2).flatten(2)
    y = layers.layer_norm(y, (16,))[:, None]
    y = layers.scaled_dot_product_attention(y, y, y, is_causal=True)
    return layers.cross_entropy(layers.linear(y.flatten(1), dense), labels)


@pytest.mark.parametrize("way", ["eager", "autocast", "compiled"])
@torch.backends.cudnn.flags(enabled=False)  # which would round to TF32
def test_training_follows_pytorch(way):
    x, labels = torch.randn(8, 3, 8, 8).cuda(), torch.randint(4, (8,)).cuda()
    start = [torch.randn(e).cuda() / 4 for e in ((8, 3, 3, 3), (8,), (4, 128))]
    results = []
    for layers in nn, F:
        weights, running = [e.clone().requires_grad_() for e in start], [*torch.ones(2, 8).cuda()]
        running, losses = [each.clone() for each in running], []
        step = lambda *given, layers=layers: network(layers, *given)  # noqa: E731
        step = torch.compile(step, fullgraph=True) if (way, layers) == ("compiled", nn) else step
        for _ in range(5):
            with torch.autocast("cuda", enabled=way == "autocast"):
                losses.append(step(x, labels, *weights, *running))
            for each, gradient in zip(
                weights, torch.autograd.grad(losses[-1], weights), strict=True
            ):
                each.data -= 0.01 * gradient
        results.append(torch.cat([torch.stack(losses).detach(), *running]))
    torch.testing.assert_close(*results, rtol=0.03 if way == "autocast" else 1e-3, atol=1e-3)


@pytest.mark.parametrize("activation", ["relu", "gelu"])
def test_fused_layers_compile_to_what_they_compute_eagerly(activation):
    def block(x, w, gain, mean, variance):
        y = nn.conv2d(x, w, gain, padding=1, add=x, activation=activation)
        y = nn.batch_norm(y, mean, variance, gain, gain, True, add=x, activation=activation)
        return nn.linear(y, w[:, :, 0, 0], add=x, activation=activation).square().mean()

    start = [torch.randn(e).cuda() / 4 for e in ((4, 8, 8, 8), (8, 8, 3, 3), 8, 8, 8)]
    start[0], results = start[0].contiguous(memory_format=torch.channels_last), []
    for compute in block, torch.compile(block, fullgraph=True):
        given = [each.clone().requires_grad_(at < 3) for at, each in enumerate(start)]
        loss = compute(*given)
        results.append([loss, *torch.autograd.grad(loss, given[:3]), *given[3:]])
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-5)


def test_a_gradient_is_never_lost():
    x = torch.randn(4, device="cuda", requires_grad=True)
    with torch.no_grad():
        nn.tanh(x), nn.tanh(x, out=torch.empty_like(x))
    assert nn.tanh(x).requires_grad
    with pytest.raises(rocbind.GradientError):
        nn.tanh(x, out=torch.empty_like(x))
    with pytest.raises(rocbind.GradientError):
        torch.autograd.grad(nn.tanh(x).sum(), x, create_graph=True)


def test_a_graph_replays_on_new_values_with_new_masks():
    x, w = torch.randn(4, 8, 6, 6).cuda(), torch.randn(8, 8, 6, 6).cuda()
    labels, graph = torch.arange(4).cuda(), torch.cuda.CUDAGraph()

    def compute():
        scores = nn.conv2d(x, w).flatten(1)
        return nn.cross_entropy(scores, labels), nn.dropout(x)

    compute()
    with torch.cuda.graph(graph):
        loss, dropped = compute()
    graph.replay()
    before = dropped == 0
    x.neg_(), graph.replay()
    expected = F.cross_entropy(F.conv2d(x.double(), w.double()).flatten(1), labels)
    assert_close(loss.cpu(), expected.cpu(), x.dtype)
    assert not before.equal(dropped == 0)
    labels.add_(100), graph.replay()
    assert loss.isnan()


def test_calls_follow_the_current_stream():
    w = torch.randn(8, 8, 1, 1).cuda()
    for stream in torch.cuda.Stream(), torch.cuda.Stream():
        with torch.cuda.stream(stream):
            x = torch.randn(2, 8, 4, 4).cuda()
            torch.cuda._sleep(20_000_000)
            y = nn.conv2d(x.neg_(), w, activation="tanh")
            assert_close(y.cpu(), F.conv2d(x.double(), w.double()).tanh().cpu(), x.dtype)


@pytest.mark.parametrize("framework", ["cupy", "jax.numpy"])
def test_other_frameworks_get_their_own_arrays(framework):
    xp, values = __import__(framework, fromlist=["asarray"]), torch.randn(3, 5).requires_grad_()
    x = xp.asarray(values.detach().numpy())[:, ::-1]
    y, backward = nn.vjp(nn.layer_norm, x, (5,))
    dx, nothing = backward(x)
    assert (type(y), type(dx), nothing) == (type(x), type(x), None)
    (expected := F.layer_norm(values.flip(1), (5,))).backward(values.flip(1))
    for one, other in (y, expected.detach()), (dx, values.grad.flip(1)):
        np.testing.assert_allclose(one.tolist(), other, atol=1e-4)


def test_a_gradient_of_cupy_s_arrays_does_not_follow_later_writes():
    import cupy

    values = torch.randn(3, 5).requires_grad_()
    with cupy.cuda.Stream(non_blocking=True):
        x = cupy.asarray(values.detach().numpy())
        (y, backward), dy = nn.vjp(nn.softmax, x, 1), x * x
        x.fill(0), y.fill(0)
        found = backward(dy)[0].get()
    values.softmax(1).backward(values * values)
    np.testing.assert_allclose(found, values.grad, atol=1e-5)


@pytest.mark.parametrize(
    ("example", "ending"), [("resnet", "total: (8.0|7.99)"), ("train_nn", "(9.|100)%$")]
)
def test_an_example_runs_with_no_pytorch(example, ending):
    code = """
        import runpy, sys
        sys.modules["torch"] = None
        runpy.run_path(sys.argv[1], {}, "__main__")
    """
    child = run_python(code, f"examples/{example}.py")
    assert re.search(ending, child.stdout), child.stdout + child.stderr


def test_the_examples_of_the_manual_run_in_order():
    child = run_python("\n".join(examples_in("docs/nn.md")))
    assert child.returncode == 0, child.stderr
