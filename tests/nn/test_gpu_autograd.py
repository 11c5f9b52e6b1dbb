"""A launcher that one call has left must not serve a later one that autograd sees otherwise."""

import itertools
import weakref

import pytest
import torch
import torch.nn.functional as F
from torch.autograd import forward_ad
from torch.utils.checkpoint import checkpoint

import rocbind
from rocbind import linalg, nn

pytestmark = pytest.mark.gpu


def randn(*shape, tracked=False):
    return torch.randn(shape, device="cuda").requires_grad_(tracked)


def assert_same(compute, *inputs, tolerance=1e-4):
    """The result, and the gradients of those inputs that need one."""
    results, tracked = [], [each for each in inputs if each.requires_grad]
    for layers in nn, F:
        y = compute(layers, *inputs)
        gradients = torch.autograd.grad(y.square().sum(), tracked) if y.requires_grad else ()
        results.append([y, *gradients])
    limit = tolerance * max(each.abs().max().item() for each in results[1])
    torch.testing.assert_close(*results, rtol=0, atol=limit)


@pytest.mark.parametrize("name", ["linear", "layer_norm"])
def test_each_call_follows_its_own_modes_and_tensors(name):
    def compute(layers, x, w, bias):
        if name == "linear":
            return layers.linear(x, w, bias)
        return layers.layer_norm(x, (8,), w[0], bias)

    types = None, torch.float16, torch.bfloat16
    cases = [*itertools.product(types, *[(True, False)] * 4)]
    for dtype, has_grad, *tracked in [*cases, *cases[::-1]]:
        shapes = zip([(8, 8), (8, 8), (8,)], tracked, strict=True)
        inputs = [randn(*shape, tracked=each) for shape, each in shapes]
        with torch.autocast("cuda", dtype, dtype is not None), torch.set_grad_enabled(has_grad):
            assert_same(compute, *inputs, tolerance=0.03 if dtype else 1e-4)


def test_a_gradient_may_come_in_any_layout():
    x = randn(6, 6, tracked=True)
    for dy in [randn(6, 6), randn(6, 6).T, randn(1).expand(6, 6), randn(37)[1:].view(6, 6)] * 2:
        ours, theirs = (torch.autograd.grad(each.softmax(x, 1), x, dy) for each in (nn, F))
        torch.testing.assert_close(ours, theirs)


def test_relu_in_place_is_recorded_and_spares_a_leaf():
    def compute(layers, x):
        y, whole = x * 2, x.repeat(2, 1)
        assert layers.relu(y, inplace=True) is y
        layers.relu(whole[:4], inplace=True)
        return y + whole[:4] + whole[4:]

    for _ in range(3):
        assert_same(compute, leaf := randn(4, 6, tracked=True))
        before = leaf.detach().clone()
        for each in leaf, leaf[:]:
            with pytest.raises(RuntimeError, match="leaf"):
                nn.relu(each, inplace=True)
        with pytest.raises(rocbind.GradientError):
            nn.relu(leaf * 2, out=leaf * 3)
        assert leaf.equal(before)


def test_what_a_gradient_reads_must_stay_as_it_was():
    for _ in range(3):
        x, w, bias = randn(4, 8, tracked=True) * 1, randn(8, 8, tracked=True), randn(8)
        y = nn.linear(x, w, bias, activation="relu")
        bias.zero_()
        y.sum().backward(retain_graph=True)
        nn.relu(x, inplace=True)
        with pytest.raises(RuntimeError, match="modified by an inplace operation"):
            y.sum().backward()


@pytest.mark.parametrize(
    "layer", [nn.relu, lambda x: nn.softmax(x, 1), lambda x: nn.max_pool2d(x, 2)]
)
def test_an_input_that_no_gradient_reads_is_not_kept(layer):
    for _ in range(3):
        x = (leaf := randn(2, 4, 4, tracked=True)) * 2
        y, storage = layer(x), weakref.ref(x.untyped_storage())
        del x
        assert storage() is None
        y.square().sum().backward()
        assert leaf.grad.any()


@pytest.mark.parametrize("use_reentrant", [False, True])
def test_checkpoints_and_saved_tensors_on_the_host(use_reentrant):
    def block(layers, x, w):
        return layers.relu(layers.layer_norm(layers.linear(x, w), (8,)))

    def checkpointed(layers, x, w):
        y = checkpoint(block, layers, x, w, use_reentrant=use_reentrant)
        x.grad = w.grad = None
        y.square().sum().backward()
        return x.grad + w.grad

    for _ in range(3):
        inputs = randn(8, 8, tracked=True), randn(8, 8, tracked=True)
        assert_same(checkpointed, *inputs)
        with torch.autograd.graph.save_on_cpu():
            assert_same(block, *inputs)


def test_no_tangent_or_transform_slips_past_a_launcher():
    for _ in range(2):
        nn.tanh(x := randn(4, tracked=True))
    with forward_ad.dual_level(), pytest.raises(rocbind.GradientError):
        nn.tanh(forward_ad.make_dual(x, torch.ones_like(x)))
    with pytest.raises(ValueError, match=r"torch\.func"):
        torch.func.grad(lambda x: nn.tanh(x).sum())(x)
    with pytest.raises(rocbind.GradientError):
        nn.vjp(nn.tanh, x)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("layer", [nn.linear, linalg.linear, linalg.matmul])
def test_a_call_that_has_a_plan_is_still_refused_by_jit_trace(layer):
    x, w = randn(8, 8), randn(8, 8)
    for _ in range(3):
        layer(x, w)
    with pytest.raises(ValueError, match=r"torch\.jit\.trace"):
        torch.jit.trace(lambda x, w: layer(x, w) + x, (x, w))


def test_backward_follows_the_stream_of_its_forward_pass():
    def compute(layers, x, w):
        torch.cuda._sleep(10_000_000)
        return layers.relu(layers.conv2d(x * 2, w))

    for stream in [torch.cuda.Stream(), torch.cuda.Stream()] * 2:
        with torch.cuda.stream(stream), torch.backends.cudnn.flags(enabled=False):
            assert_same(compute, randn(2, 8, 4, 4, tracked=True), randn(8, 8, 1, 1, tracked=True))


@pytest.mark.parametrize("name", ["conv2d", "scaled_dot_product_attention"])
def test_gradients_repeat_once_determinism_is_asked_for(name):
    shapes = [(64, 5, 57, 57), (7, 5, 3, 3)] if name == "conv2d" else [(1, 4, 2048, 64)] * 3
    dtype = torch.float32 if name == "conv2d" else torch.float16
    inputs = [randn(*each).to(dtype).requires_grad_() for each in shapes]

    def gradients():
        found = torch.autograd.grad(getattr(nn, name)(*inputs).square().sum(), inputs)
        return torch.cat([each.flatten() for each in found])

    assert len({gradients().cpu().numpy().tobytes() for _ in range(8)}) > 1
    with torch.backends.cudnn.flags(enabled=True, deterministic=True):
        assert len({gradients().cpu().numpy().tobytes() for _ in range(8)}) == 1
