"""Attention through the graph API: what it computes, and the graphs that are refused."""

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.attention_graphs import SCALAR, Attention
from tests.miopen.graphs import made, pointwise, tensor
from tests.support import assert_equals_reference

SHAPE = (1, 2, 3, 4)
SCALE = 0.5
# All differ, so that a factor in another's place would show. Stored = true * scale.
STORED = {"q": 2, "k": 3, "v": 5, "do": 7, "o": 11, "s": 13, "ds": 17, "dq": 19, "dk": 23, "dv": 29}


def inputs(shape=SHAPE, rate=0):
    rng = np.random.default_rng(0)
    values = {name: STORED[name] * rng.standard_normal(shape) for name in ("q", "k", "v", "do")}
    values |= {"o": np.zeros(shape), "rate": np.full(SCALAR, rate)}
    values |= dict.fromkeys("mz", np.zeros((*shape[:3], 1)))
    for name, factor in STORED.items():
        values[f"scale_{name}"] = np.full(SCALAR, factor)
        values[f"descale_{name}"] = np.full(SCALAR, 1 / factor)
    states = dict.fromkeys(["seed", "offset"], np.zeros(SCALAR, "int64"))
    return {name: each.astype("float32") for name, each in values.items()} | states


def true(values, *names):
    return [values[name].astype("float64") / STORED[name] for name in names]


def softmax_parts(values, scale=SCALE):
    q, k = true(values, "q", "k")
    scores = scale * q @ k.swapaxes(2, 3)
    largest = scores.max(-1, keepdims=True)
    inverse_sum = 1 / np.exp(scores - largest).sum(-1, keepdims=True)
    return np.exp(scores - largest) * inverse_sum, largest, inverse_sum


def assert_outputs(arrays, **expected):
    for name, reference in expected.items():
        assert_equals_reference(arrays[f"amax_{name}"], np.full(SCALAR, abs(reference).max()))
        if name in arrays:
            assert_equals_reference(arrays[name], STORED[name] * reference)


def test_forward_and_backward(handle):
    values = inputs()
    q, k, v, do = true(values, "q", "k", "v", "do")
    shares, largest, inverse_sum = softmax_parts(values)
    arrays = Attention(values, SCALE).forward().run(handle)
    assert_outputs(arrays, o=shares @ v, s=shares)
    assert_equals_reference(arrays["m"], largest)
    assert_equals_reference(arrays["z"], inverse_sum)

    values |= {name: arrays[name].to_numpy() for name in "omz"}
    d_shares = do @ v.swapaxes(2, 3)
    ds = SCALE * shares * (d_shares - (d_shares * shares).sum(-1, keepdims=True))
    arrays = Attention(values, SCALE).backward().run(handle)
    dk, dv = ds.swapaxes(2, 3) @ q, shares.swapaxes(2, 3) @ do
    assert_outputs(arrays, ds=ds, dq=ds @ k, dk=dk, dv=dv)


def test_a_long_forward_pass(handle):
    values = inputs((1, 1, 257, 4))
    arrays = Attention(values, SCALE).forward().run(handle)
    assert_outputs(arrays, o=softmax_parts(values)[0] @ true(values, "v")[0])


def test_the_gradient_reads_its_rate_and_statistics_on_the_device(handle):
    with pytest.raises(ValueError, match="takes no bias"):
        Attention(inputs() | {"z": np.ones((1, 2, 3, 1), "f")}, SCALE).backward().run(handle)
    plan, pack, arrays = Attention(inputs(), SCALE).backward().plan(handle)
    arrays["rate"].copy_from(np.full(SCALAR, 0.25))
    with pytest.raises(ValueError, match="rate must be 0"):
        plan.execute(handle, pack)


def test_forward_with_dropout(handle):
    values = inputs(rate=0.25)
    values["v"][:] = STORED["v"] * np.eye(3, 4)  # so that the output shows the mask
    output = Attention(values, SCALE).forward().run(handle)["o"].to_numpy()[..., :3]
    assert 0.5 < np.mean(output != 0) < 1
    assert_equals_reference(output, STORED["o"] * softmax_parts(values)[0] * (output != 0) / 0.75)


def test_a_second_scale_needs_a_new_handle():
    """MIOpen would run it with the first."""
    values, handle, other = inputs(), miopen.Handle(), miopen.Handle()
    plan, pack, _ = Attention(values, SCALE).forward().plan(handle)
    rocbind.prepare(plan.execute, handle, pack)()
    plan, pack, arrays = Attention(values, 0.25).forward().plan(handle)
    with pytest.raises(ValueError, match="another scale"):
        plan.execute(handle, pack)
    plan.execute(other, pack)
    assert_outputs(arrays, o=softmax_parts(values, 0.25)[0] @ true(values, "v")[0])


def test_the_workspace_must_be_large_enough(handle):
    plan, pack, _ = Attention(inputs(), SCALE).forward().plan(handle)
    short = rocm.empty(plan.execution_plan_workspace_size - 1, "uint8")
    ids, arrays = pack.variant_pack_unique_ids, pack.variant_pack_data_pointers
    for workspace in None, short:
        pack = made("VARIANT_PACK", unique_ids=ids, data_pointers=arrays, workspace=workspace)
        with pytest.raises(ValueError, match="workspace"):
            plan.execute(handle, pack)


@pytest.mark.parametrize(
    ("direction", "values", "message"),
    [
        ("forward", inputs() | {"v": np.ones((1, 2, 3, 2))}, "shape of its role.*name is v"),
        ("forward", inputs() | {"k": np.ones((1, 1, 3, 4))}, "shape of its role.*name is k"),
        ("forward", inputs() | {"scale_s": np.ones((1, 2, 1, 1))}, "name is scale_s"),
        ("forward", inputs() | {"seed": np.ones(SCALAR)}, "type of its role.*name is seed"),
        ("backward", inputs(rate=0.25), "probability must be 0"),
    ],
)
def test_what_the_kernels_would_misread_is_refused(handle, direction, values, message):
    with pytest.raises(ValueError, match=message):
        getattr(Attention(values, SCALE), direction)().graph(handle)


def replace(attention, index, mode, **changes):
    old = attention.operations[index]
    operands = {
        key: getattr(old, f"operation_pointwise_{key}") for key in ("xdesc", "bdesc", "ydesc")
    }
    attention.operations[index] = pointwise(mode, **operands | changes)


@pytest.mark.parametrize(
    ("mode", "changes", "message"),
    [
        ("ADD", lambda named: {}, "documented operations.*descale_q"),
        ("MUL", lambda named: {"alpha2": 2}, "alpha must be 1.*descale_q"),
        ("MUL", lambda named: {"bdesc": named["descale_k"]}, "an id of its own.*descale_q"),
        ("MUL", lambda named: {"bdesc": tensor(*SCALAR, virtual=True)}, "virtual.*descale_q"),
    ],
)
def test_a_graph_that_only_resembles_attention_is_refused(handle, mode, changes, message):
    attention = Attention(inputs(), SCALE).forward()
    replace(attention, 2, mode, **changes(attention.named))
    with pytest.raises(ValueError, match=message):
        attention.graph(handle)


def test_swapped_operands_are_refused(handle):
    """MIOpen would compute `scores - m` all the same."""
    attention = Attention(inputs(), SCALE).forward()
    scores = attention.operations[5].operation_pointwise_xdesc
    replace(attention, 5, "SUB", xdesc=attention.named["m"], bdesc=scores)
    with pytest.raises(ValueError, match="documented operands"):
        attention.graph(handle)
