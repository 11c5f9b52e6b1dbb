"""Tests of `rocbind.nn` for any device. Each vendor's folder imports them, and gives `arrays`."""

import gc
import json
import weakref
from functools import partial
from math import inf, nan

import pytest
import torch

from rocbind import nn
from rocbind.linalg import records
from rocbind.nn.tasks import LAUNCHERS

from .support import assert_close, assert_equals_pytorch, mapped

HALF, BRAIN = torch.float16, torch.bfloat16
ATTENTION = "scaled_dot_product_attention"


@pytest.fixture(autouse=True)
def seeded():
    torch.manual_seed(0)


def randn(*shape, dtype=torch.float32):
    return torch.randn(shape).to(dtype)


def last(*shape, dtype=torch.float32):
    return randn(shape[0], *shape[2:], shape[1], dtype=dtype).movedim(-1, 1)


def odd(*shape):
    """With gaps, and with its axes in reverse."""
    return randn(*shape[::-1], 2)[..., 1].permute(*range(len(shape))[::-1])


def special(*shape):
    values = randn(*shape)
    values.view(-1)[[0, 11, 22]] = torch.tensor([nan, inf, -inf])
    return values


def call(name, *args, **kwargs):
    return name, args, kwargs


def running(channels):
    return randn(channels), torch.rand(channels) + 0.5, randn(channels), randn(channels)


CALLS = {
    "fused residual": lambda: call(
        "conv2d", last(2, 8, 5, 6, dtype=HALF), last(16, 8, 3, 3, dtype=HALF),
        randn(16, dtype=HALF), padding=1, add=last(2, 16, 5, 6, dtype=HALF), activation="relu",
    ),
    "fused broadcast": lambda: call(
        "conv_transpose1d", odd(2, 4, 5), odd(4, 3, 2), add=randn(3, 1), activation="gelu"
    ),
    "even same": lambda: call("conv2d", last(1, 4, 5, 5), randn(4, 2, 2, 4), None, 1, "same", 1, 2),
    "output padding past the stride": lambda: call(
        "conv_transpose2d", randn(1, 2, 3, 3), randn(2, 2, 2, 2), output_padding=2, dilation=3
    ),
    "misaligned convolution": lambda: call(
        "conv2d", last(1, 8, 5, 8, dtype=HALF), last(20, 8, 2, 3, dtype=HALF),
        randn(21, dtype=HALF)[1:], padding=4,
    ),
    "empty convolution": lambda: call("conv2d", randn(0, 2, 4, 4), randn(3, 2, 3, 3), randn(3)),
    "fused linear": lambda: call(
        "linear", odd(2, 3, 8), randn(5, 8), randn(5), add=randn(3, 1), activation="silu"
    ),
    "linear of a vector": lambda: call("linear", randn(3, 8), randn(8)),
    "empty linear": lambda: call("linear", randn(0, 8), randn(5, 8), randn(5)),
    "linear of nothing": lambda: call("linear", randn(3, 0), randn(5, 0), randn(5)),
    "channels-last maximum": lambda: call("max_pool2d", last(2, 3, 7, 6), 3, 2, 1),
    "maximum of many channels": lambda: call("max_pool2d", last(2, 16, 7, 6, dtype=HALF), 3, 2, 1),
    "maximum of NaN": lambda: call("max_pool2d", special(1, 2, 6, 6), 2, return_indices=True),
    "strided average": lambda: call("avg_pool3d", odd(2, 2, 5, 4, 6), 3, 2, 1, True, False),
    "global average": lambda: call("adaptive_avg_pool2d", last(2, 40, 7, 7), 1),
    "long softmax": lambda: call("softmax", randn(2, 140_001) * 9, 1),
    "softmax of logits": lambda: call("log_softmax", randn(32, 16_392, dtype=HALF), 1),
    "softmax of odd rows": lambda: call("softmax", randn(9, 1027, dtype=BRAIN), 1),
    "loss of odd rows": lambda: call("cross_entropy", randn(5, 1025), torch.arange(5) * 256),
    "softmax of NaN": lambda: call("softmax", special(6, 8), -1),
    "softmax of columns": lambda: call("log_softmax", randn(300, 37), 0),
    "layer norm far from 0": lambda: call("layer_norm", randn(3, 768) + 30, (768,), randn(768)),
    "tall layer norm": lambda: call("layer_norm", randn(300, 24), (24,), randn(24), randn(24)),
    "large RMS norm": lambda: call("rms_norm", randn(3, 64, dtype=HALF) * 9999, [64], eps=1e-6),
    "long batch norm": lambda: call("batch_norm", last(8, 4, 48, 48), *running(4), True),
    "16-bit norm": lambda: call("batch_norm", last(4, 16, 5, 5, dtype=HALF), *running(16), True),
    "residual batch norm": lambda: call(
        "batch_norm", last(4, 16, 5, 5, dtype=BRAIN), *running(16), True,
        add=last(4, 16, 5, 5, dtype=BRAIN), activation="relu",
    ),
    "smooth batch norm": lambda: call(
        "batch_norm", last(4, 8, 3, 3), *running(8), True, add=randn(3), activation="silu"
    ),
    "leaky running norm": lambda: call(
        "batch_norm", odd(3, 4, 5), *running(4), activation="leaky_relu"
    ),
    "tall residual norm": lambda: call(
        "batch_norm", last(9, 40, 31, 33, dtype=HALF), *running(40), True,
        add=last(9, 40, 31, 33, dtype=HALF), activation="relu",
    ),
    "batch norm far from 0": lambda: call("batch_norm", randn(700, 35) + 50, *running(35), True),
    "tall running norm": lambda: call("batch_norm", last(3, 6, 700), *running(6)),
    "tall norm of NaN": lambda: call("batch_norm", special(300, 8), None, None, None, None, True),
    "tall linear": lambda: call("linear", randn(9000, 4), randn(12, 4), randn(12)),
    "empty batch norm": lambda: call("batch_norm", last(0, 4, 300), *running(4), True),
    "mixed batch norm": lambda: call("batch_norm", last(3, 4, 2, 2, dtype=BRAIN), *running(4)),
    "channels-last group norm": lambda: call("group_norm", last(2, 6, 3, 3), 2, *running(6)[2:]),
    "smoothed loss": lambda: call(
        "cross_entropy", last(4, 5, 3), torch.randint(5, (4, 3)), torch.rand(5),
        ignore_index=2, label_smoothing=0.1,
    ),
    "ignored NaN": lambda: call("cross_entropy", special(6, 6), torch.arange(6), ignore_index=0),
    "loss of nothing": lambda: call("cross_entropy", randn(0, 5), torch.zeros(0).long()),
    "ReLU of NaN": lambda: call("relu", special(24)),
    "grouped causal attention": lambda: call(
        ATTENTION, *(randn(2, heads, 24, 16, dtype=HALF) for heads in (4, 2, 2)),
        is_causal=True, enable_gqa=True,
    ),
    "one query": lambda: call(ATTENTION, *(randn(2, 2, n, 16, dtype=BRAIN) for n in (1, 200, 200))),
    "a row that is masked": lambda: call(
        ATTENTION, randn(2, 3, 8), randn(1, 5, 8), randn(5, 4), torch.ones(3, 5).tril(-1).bool()
    ),
    "padded attention": lambda: call(
        ATTENTION, *(randn(2, 21, 3, 16, dtype=HALF).transpose(1, 2) for _ in "qkv"),
        torch.arange(21) < torch.tensor([9, 0]).view(2, 1, 1, 1),
    ),
    "attention with a bias": lambda: call(
        ATTENTION, *(randn(1, 3, 21, 16, dtype=BRAIN) for _ in "qkv"), randn(21, 21, dtype=BRAIN),
        constant=[3],
    ),
    "a row at the least number": lambda: call(
        ATTENTION, *(randn(2, 2, 24, 16, dtype=BRAIN) for _ in "qkv"),
        torch.full((24, 24), torch.finfo(BRAIN).min, dtype=BRAIN).triu(), constant=[3],
    ),
    "low scores on half a tile": lambda: call(
        ATTENTION, *(randn(1, 2, 64, 16, dtype=HALF) for _ in "qkv"),
        torch.full((64, 64), -200, dtype=HALF), constant=[3],
    ),
    "attention with gaps": lambda: call(
        ATTENTION, *(randn(2, 2, 16, 24, dtype=HALF).mT for _ in "qkv")
    ),
}  # fmt: skip


@pytest.mark.parametrize("case", CALLS)
def test_a_call_equals_pytorch(arrays, case):
    name, args, kwargs = CALLS[case]()
    assert_equals_pytorch(arrays, name, *args, **kwargs)


@pytest.mark.parametrize(
    "case",
    ["fused residual", "fused linear", "residual batch norm", "smoothed loss", "one query"],
)
def test_a_first_call_lets_its_arrays_go_at_once(arrays, case):
    name, args, kwargs = CALLS[case]()
    args, kwargs = (
        [mapped(arrays.put, e) for e in args],
        {k: mapped(arrays.put, e) for k, e in kwargs.items()},
    )
    LAUNCHERS.clear()
    gc.disable()
    try:
        getattr(nn, name)(*args, **kwargs)
        first, args = weakref.ref(args[0]), None
        assert first() is None
    finally:
        gc.enable()


@pytest.mark.parametrize("rest", [[None, 0.0, True], [(7, 5)], [(2, 1, 1, 5)]], ids=str)
def test_long_attention_takes_a_few_queries_at_a_time(arrays, monkeypatch, rest):
    monkeypatch.setattr(nn.attention, "MOST_SCORES", 2 * 4 * 5 * 3)
    rest = [randn(*each) if isinstance(each, tuple) else each for each in rest]
    given = randn(2, 4, 7, 8), randn(2, 2, 5, 8), randn(2, 2, 5, 3), *rest
    assert_equals_pytorch(arrays, ATTENTION, *given, enable_gqa=True)


def test_a_gradient_has_the_settings_of_its_call(arrays):
    x, window = randn(1, 2, 6, 6), [2, 3]
    _, gradients = arrays.differentiate(nn.avg_pool2d, [arrays.put(x), window], {}, [0])
    window.reverse()
    dy = randn(1, 2, 3, 2)
    expected = dy.repeat_interleave(2, 2).repeat_interleave(3, 3).double() / 6
    assert_close(arrays.get(*gradients(arrays.put(dy))), expected, x.dtype)


def test_a_plan_serves_other_arrays_and_notices_other_layouts(arrays):
    for values in randn(6, 8), randn(6, 8), randn(8, 6).T, randn(49)[1:].view(6, 8), randn(6, 8):
        assert_close(
            arrays.get(nn.softmax(arrays.put(values), 1)), values.double().softmax(1), values.dtype
        )


def test_out_and_inplace_are_written(arrays):
    x, out = arrays.put(values := randn(4, 6)), arrays.put(odd(4, 6))
    assert nn.softmax(x, 1, out=out) is out
    assert_close(arrays.get(out), values.double().softmax(1), values.dtype)
    assert nn.relu(x, inplace=True) is x
    assert arrays.get(x).equal(values.relu())


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda x, put: nn.softmax(x, 1, out=x), "out must not share memory with input"),
        (lambda x, put: nn.relu(x, out=put(randn(3))), "out must have shape"),
        (lambda x, put: nn.relu(put(randn(3).double())), "input must be of float32"),
        (lambda x, put: nn.relu(randn(3).numpy()), "input is in host memory"),
        (lambda x, put: nn.conv1d(x, None), "weight must be an array"),
        (lambda x, put: nn.linear(x, x, activation="mish"), "activation must be"),
        (lambda x, put: nn.linear(x, put(randn(2, 6, dtype=HALF))), "weight must be of float32"),
        (lambda x, put: nn.softmax(x, 2), "dim must be from"),
        (lambda x, put: nn.dropout(x, 1.5), "p must be from 0 to 1"),
        (lambda x, put: nn.batch_norm(x, None, None), "running_mean"),
        (lambda x, put: nn.cross_entropy(x, put(torch.tensor([0, 1, 6, 2]))), r"target .*\(item 2"),
        (lambda x, put: nn.cross_entropy(x, x, reduce=False), "reduce are not implemented"),
        (lambda x, put: nn.vjp(torch.relu, x), "function must be a layer"),
        (lambda x, put: nn.vjp(nn.relu, x, True), "inplace must be False"),
        (lambda x, put: nn.vjp(nn.relu, x)[1](put(randn(6))), "the gradient must be"),
    ],
)
def test_a_refusal_names_its_argument(arrays, attempt, message):
    with pytest.raises((TypeError, ValueError, IndexError), match=message):
        attempt(arrays.put(randn(4, 6)), arrays.put)


@pytest.mark.parametrize("p", [0.25, 1])
def test_dropout_and_its_gradient_share_a_mask(arrays, p):
    x, dy = last(4, 50, 10, 10).abs() + 1, randn(4, 50, 10, 10)
    y, gradients = arrays.differentiate(nn.dropout, [arrays.put(x), p], {}, [0])
    kept = (arrays.get(y) != 0).double()
    assert kept.mean() == pytest.approx(1 - p, abs=0.015)
    assert_close(arrays.get(y), x * kept / (1 - p or 1), x.dtype)
    assert_close(arrays.get(*gradients(arrays.put(dy))), dy * kept / (1 - p or 1), x.dtype)


def test_masks_are_independent_and_follow_the_seed(arrays):
    x, masks = arrays.put(torch.ones(20_000)), []
    for _ in range(2):
        torch.manual_seed(3), nn.manual_seed(3)
        masks += [arrays.get(nn.dropout(x)) - 1 for _ in range(2)]
    assert masks[0].equal(masks[2]) and masks[1].equal(masks[3])
    others = masks[1], masks[0].roll(1), masks[1].roll(1), masks[1].roll(-1)
    assert max((masks[0] * each).mean().abs() for each in others) < 0.03
    assert nn.dropout(x, training=False) is x


@pytest.mark.parametrize("most_scores", [128, 64])
def test_attention_s_gradient_drops_what_it_has_dropped(arrays, monkeypatch, most_scores):
    """With the identity for values, the result shows the mask."""
    monkeypatch.setattr(nn.attention, "MOST_SCORES", most_scores)
    LAUNCHERS.clear()
    (q, k), v, dy = randn(2, 2, 8, 4), torch.eye(8), randn(2, 8, 8)
    y, gradients = arrays.differentiate(
        nn.scaled_dot_product_attention,
        [*map(arrays.put, (q, k, v))],
        {"dropout_p": 0.5},
        [0, 1, 2],
    )
    kept, wide = arrays.get(y) != 0, [each.double().requires_grad_() for each in (q, k, v)]
    assert 0.3 < kept.double().mean() < 0.7 and not kept[:, :4].equal(kept[:, 4:])
    expected = ((wide[0] @ wide[1].mT / 2).softmax(-1) * kept * 2) @ wide[2]
    assert_close(arrays.get(y), expected, q.dtype)
    wanted = torch.autograd.grad(expected, wide, dy.double())
    for one, other in zip(gradients(arrays.put(dy)), wanted, strict=True):
        assert_close(arrays.get(one), other, q.dtype, 4)


def test_a_tuned_convolution_is_saved_and_then_needs_no_search(arrays, tmp_path, monkeypatch):
    monkeypatch.setattr(records, "_winners", {})
    check = partial(assert_equals_pytorch, arrays, "conv2d", randn(2, 4, 9, 9), randn(4, 4, 3, 3))
    check()
    assert not records.has_any()
    check(autotune=True)
    nn.save_tuning(file := tmp_path / "tuning.json")
    saved = json.loads(file.read_text())["results"]
    assert sorted(each["problem"].split(":")[0][-1] for each in saved) == ["w", "x", "y"]
    records._winners.clear()
    assert nn.load_tuning(file) == 3
    monkeypatch.setattr(nn.tuning, "tune", None)
    check(autotune=True)
