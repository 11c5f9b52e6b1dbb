"""Autograd and tracing, on PyTorch's CPU build. The launches are faked by PyTorch's own layers."""

import pytest
import torch
import torch.nn.functional as F
from torch._dynamo.testing import CompileCounterWithBackend
from torch._subclasses.fake_tensor import FakeTensorMode

from rocbind import nn
from rocbind.nn.pytorch import fakes
from rocbind.nn.tasks import Task
from tests.support import run_python


def _reference(name, arrays, settings):
    if name == "convolution":
        x, w, bias, _ = arrays
        return F.conv2d(x, w, bias, *settings[2:6])
    if name == "batch_norm":
        x, weight, bias, _, mean, variance = arrays
        return F.batch_norm(x, mean, variance, weight, bias, True, settings[3], settings[2])
    return getattr(F, settings[0])(arrays[0], *settings[1:])


def fake_run(task):
    outputs, count = fakes.unwritten(task), len(task.operation.arrays)
    outputs = outputs[: len(outputs) - sum(task.arrays[at] is not None for at in task.updated)]
    if not task.needs:
        outputs[0].copy_(_reference(task.operation.name, task.arrays, task.settings))
        return outputs
    dy, *arrays = task.arrays[: count + 1]
    places = [at for at, each in enumerate(task.needs) if each]

    def result(*given):
        chosen = [dict(zip(places, given, strict=True)).get(at, e) for at, e in enumerate(arrays)]
        return _reference(task.operation.name, chosen, task.settings)

    found = torch.func.vjp(result, *(arrays[at] for at in places))[1](dy)
    return [each.copy_(gradient) for each, gradient in zip(outputs, found, strict=True)]


def block(layers, x, w, gain, mean, variance):
    y = layers.batch_norm(
        layers.conv2d(x, w, None, [2, 1], "valid"), mean, variance, gain, None, True, 0.3
    )
    return layers.leaky_relu(y, 0.2, inplace=True).square().sum()


@pytest.mark.parametrize("is_compiled", [False, True])
def test_a_block_trains_as_pytorch_s_does(monkeypatch, is_compiled):
    monkeypatch.setattr(Task, "find_and_run", lambda task: (lambda *_: None, fake_run(task)))

    def ours(*given):
        return block(nn, *given)

    ours = torch.compile(ours, fullgraph=True, backend="aot_eager") if is_compiled else ours
    for batch in 2, 3:
        start, results = [torch.randn(e) for e in ((batch, 3, 7, 6), (4, 3, 3, 3), 4, 4, 4)], []
        for compute in ours, lambda *given: block(F, *given):
            given = [each.clone().requires_grad_(0 < at < 3) for at, each in enumerate(start)]
            loss = compute(*given)
            results.append([loss, *torch.autograd.grad(loss, given[1:3]), *given[3:]])
        torch.testing.assert_close(*results, atol=1e-3, rtol=1e-4)


def test_fake_tensors_get_pytorch_s_shapes_and_layouts():
    with FakeTensorMode():
        x = torch.empty(2, 6, 8, 8).contiguous(memory_format=torch.channels_last).requires_grad_()
        for name, *arguments in [
            ("conv2d", torch.empty(4, 6, 3, 3)),
            ("max_pool2d", 3, 2, 1),
            ("adaptive_avg_pool2d", (None, 3)),
            ("gelu",),
            ("dropout", 0.5),
            ("linear", torch.empty(5, 8)),
        ]:
            ours, theirs = (getattr(each, name)(x, *arguments) for each in (nn, F))
            assert (ours.shape, ours.stride()) == (theirs.shape, theirs.stride()), name
            assert torch.autograd.grad(ours.sum(), x)[0].stride() == x.stride()
        with pytest.raises(ValueError, match="must have 5 channels"):
            nn.conv2d(x, torch.empty(4, 5, 3, 3))


def test_the_first_call_of_a_program_may_be_traced():
    child = run_python("""
        import torch
        from rocbind import nn

        def layers(x, labels):
            x = nn.dropout(nn.layer_norm(nn.gelu(x), x.shape[-1:]), 0.1)
            x = nn.scaled_dot_product_attention(x, x, x, dropout_p=0.1, scale=x.shape[-1] ** -0.5)
            x, _ = nn.max_pool1d(nn.softmax(x, -1, dtype=torch.float16), 2, return_indices=True)
            return nn.cross_entropy(x, labels, reduction="none")

        def show(graph, inputs):
            print(sum("rocbind.layer" in str(node.target) for node in graph.graph.nodes))
            return lambda *inputs: [None]

        labels = torch.zeros(3, 4, dtype=torch.int64)
        for dynamic in False, True:
            compiled = torch.compile(layers, fullgraph=True, backend=show, dynamic=dynamic)
            compiled(torch.ones(3, 5, 8), labels)
            torch._dynamo.reset()
    """)
    assert child.stdout == "7\n7\n", child.stderr[-3000:]


GROWING = {
    "block": lambda m, x, w: m.rms_norm(m.linear(m.gelu(x), w[0, 0]), (3,)).softmax(1),
    "strided": lambda m, x, w: m.conv2d(x.mT, w, None, (1, 11), 1),
    "transposed": lambda m, x, w: m.conv_transpose2d(x, w, None, 2, 1, 1),
    "pooled": lambda m, x, w: m.max_pool2d(m.group_norm(x, 2), 3, 2, 1, ceil_mode=True),
    "attention": lambda m, x, w: m.scaled_dot_product_attention(x[:, :, 3:], x, x),
    "loss": lambda m, x, w: m.cross_entropy(x, torch.zeros_like(x[:, 0]).long(), reduction="none"),
}


@pytest.mark.parametrize("case", GROWING)
def test_one_compiled_graph_serves_sizes_that_change(monkeypatch, case):
    """The launches are faked by arrays of zeros, so this compares what tracing has inferred."""
    monkeypatch.setattr(Task, "run", lambda task: [e.zero_() for e in fakes.unwritten(task)])
    torch._dynamo.reset()
    counter, w = CompileCounterWithBackend("aot_eager"), torch.ones(4, 4, 3, 3)

    def compute(layers, x):
        y = GROWING[case](layers, x, w)
        return y.new_ones(y.shape) * y.sum()

    compiled = torch.compile(compute, fullgraph=True, backend=counter)
    for size in 25, 26, *range(17, 31):
        x = torch.ones(size + 50, 4, size, 3).requires_grad_()
        assert (y := compiled(nn, x)).shape == compute(F, x).shape
        assert torch.autograd.grad(y.sum(), x)[0].shape == x.shape
    assert counter.frame_count == 2
