import itertools

import numpy as np
import pytest

from rocbind import StatusError, miopen
from rocbind.device import rocm
from rocbind.miopen import DataType, TensorDescriptor, TensorOp
from tests.miopen.strided import Strided, strides_of
from tests.miopen.support import channels_last, on_device, random
from tests.support import TOLERANCES, assert_equals_reference

OPS = {
    TensorOp.ADD: np.add,
    TensorOp.MUL: np.multiply,
    TensorOp.MIN: np.minimum,
    TensorOp.MAX: np.maximum,
}
SHAPE = (2, 3, 5, 7)


@pytest.mark.parametrize(
    ("dtype", "value"),
    [("float32", 2.5), ("float16", 2.5), ("bfloat16", -2.5), ("int32", 2**24 + 1), ("int8", -7)],
)
def test_set_tensor_reads_its_scalar_in_the_tensors_type(handle, dtype, value):
    y = rocm.empty(SHAPE, dtype)
    miopen.set_tensor(handle, y, value)
    assert_equals_reference(y, np.full(SHAPE, value), tolerance=0)


@pytest.mark.parametrize(
    ("dtype", "value", "error"),
    [
        ("float16", 1e5, OverflowError),
        ("float32", 1e39, OverflowError),
        ("int8", 128, OverflowError),
        ("int32", 0.5, ValueError),
        ("float32", "1", TypeError),
        ("float32", 1j, TypeError),
        ("float8_e4m3fnuz", 1, TypeError),
    ],
)
def test_set_tensor_refuses_a_scalar_that_the_type_cannot_hold(handle, dtype, value, error):
    with pytest.raises(error, match="alpha"):
        miopen.set_tensor(handle, rocm.empty(SHAPE, dtype), value)


@pytest.mark.parametrize("dtype", ["float32", "float16", "int32"])
def test_scale_tensor(handle, rng, dtype):
    y, y64 = on_device(9 * rng.standard_normal(SHAPE), dtype)
    miopen.scale_tensor(handle, y, -3)
    assert_equals_reference(y, -3 * y64)


def test_a_type_that_the_library_lacks_is_a_status_error(handle):
    with pytest.raises(StatusError) as caught:
        miopen.scale_tensor(handle, rocm.empty(SHAPE, "int8"), 2)
    assert caught.value.function == "miopenScaleTensor"
    assert caught.value.status is miopen.Status.BAD_PARM


@pytest.mark.parametrize("strides", [(9, 2), (4, 1), (1, 3), (6, 2)])
def test_set_and_scale_leave_the_gaps_alone(handle, rng, strides):
    scaled, filled = Strided(rng, (3, 3), strides), Strided(rng, (3, 3), strides)
    miopen.scale_tensor(handle, scaled.bound, 2)
    scaled.assert_became(2 * scaled.values)
    miopen.set_tensor(handle, filled.bound, 4)
    filled.assert_became(4)


def test_strides_that_miopen_would_merge_are_refused(handle, rng):
    """Columns 1 and 3 of five: 5 // 2 is the row's length, so MIOpen sees one axis of step 2."""
    columns, plain = Strided(rng, (3, 2), (5, 2)).bound, rocm.empty((3, 2))
    for call in (miopen.set_tensor, miopen.scale_tensor):
        with pytest.raises(ValueError, match=r"two axes.*y is float32 \(3, 2\)"):
            call(handle, columns, 1)
    for x, y in (columns, plain), (plain, columns):
        with pytest.raises(ValueError, match="two axes"):
            miopen.transform_tensor(handle, x, y)


def test_rank_is_limited_only_where_there_are_gaps(handle, rng):
    shape = (2, 2, 2, 3, 3, 3)
    x, y = rocm.empty(shape), rocm.empty(shape)
    miopen.set_tensor(handle, x, 3)
    miopen.transform_tensor(handle, x, y)
    assert_equals_reference(y, np.full(shape, 3))
    gaps = Strided(rng, shape, strides_of(shape, range(6), gap=1)).bound
    with pytest.raises(ValueError, match="at most 5 axes"):
        miopen.set_tensor(handle, gaps, 3)
    with pytest.raises(ValueError, match="at most 5 axes"):
        miopen.transform_tensor(handle, gaps, y)
    with pytest.raises(ValueError, match="rank must be at most 5"):
        miopen.op_tensor(handle, TensorOp.ADD, x, x, y)


def test_tensors_past_32_bit_indexing_are_refused(handle):
    huge = TensorDescriptor(DataType.FLOAT, (4, 2**30), None).bind(rocm.empty(1).as_raw())
    for call in (
        lambda: miopen.set_tensor(handle, huge, 1),
        lambda: miopen.transform_tensor(handle, huge, huge),
        lambda: miopen.op_tensor(handle, TensorOp.ADD, huge, huge, huge),
    ):
        with pytest.raises(ValueError, match=r"under 2\^31"):
            call()


@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize(("alpha", "beta"), [(1, 0), (-2, 0), (1, 1), (0.25, 1.875)])
def test_transform_tensor_changes_the_layout(handle, rng, dtype, alpha, beta):
    (x, x64), (_, y64) = random(rng, SHAPE, dtype), random(rng, SHAPE, dtype)
    y = channels_last(y64 if beta else y64 * np.nan, dtype)
    miopen.transform_tensor(handle, x, y, alpha=alpha, beta=beta)
    assert_equals_reference(y, alpha * x64 + beta * y64)


def test_transform_tensor_honours_every_order_of_axes(handle, rng):
    shape = (3, 3, 3)
    for order, gap in itertools.product(itertools.permutations(range(3)), (0, 1)):
        x = Strided(rng, shape, strides_of(shape, order, gap))
        y = Strided(rng, shape, strides_of(shape, (1, 0, 2), 1 - gap, step=2))
        miopen.transform_tensor(handle, x.bound, y.bound)
        y.assert_became(x.values)


@pytest.mark.parametrize(("before", "after"), [(3, 4), (8, 5)])
def test_transform_tensor_pads_or_trims_int8_channels(handle, rng, before, after):
    x, x64 = on_device(rng.integers(-99, 99, (2, before, 5)), "int8")
    y = rocm.empty((2, after, 5), "int8")
    miopen.transform_tensor(handle, x, y)
    assert_equals_reference(y, np.pad(x64, [(0, 0), (0, 1), (0, 0)])[:, :after])


def test_transform_tensor_refuses_what_its_int8_copy_ignores(handle):
    x, y = rocm.empty((2, 4, 4), "int8"), rocm.empty((2, 4, 4), "int8")
    with pytest.raises(ValueError, match="alpha is 2"):
        miopen.transform_tensor(handle, x, y, alpha=2)
    with pytest.raises(ValueError, match="must be contiguous"):
        miopen.transform_tensor(handle, x, y.transpose(0, 2, 1))


def test_transform_tensor_refuses_operands_that_disagree(handle):
    x = rocm.empty((2, 4, 4))
    with pytest.raises(ValueError, match="shapes must be equal"):
        miopen.transform_tensor(handle, x, rocm.empty((2, 8, 4)))
    with pytest.raises(ValueError, match="y must have dtype float32"):
        miopen.transform_tensor(handle, x, rocm.empty(x.shape, "float16"))
    with pytest.raises(ValueError, match="y must not share memory with x"):
        miopen.transform_tensor(handle, x, x.transpose(0, 2, 1))


@pytest.mark.parametrize("dtype", ["float32", "float16", "float64"])
@pytest.mark.parametrize("op", OPS)
def test_op_tensor(handle, rng, op, dtype):
    (a, a64), (b, b64), (c, c64) = (random(rng, s, dtype) for s in (SHAPE, (2, 1, 5, 1), SHAPE))
    miopen.op_tensor(handle, op, a, b, c, alpha1=2, alpha2=-0.75, beta=0.5)
    assert_equals_reference(c, OPS[op](2 * a64, -0.75 * b64) + 0.5 * c64)


@pytest.mark.parametrize("shape", [(301,), (37, 5), (1, 3, 6), (2, 3, 5), SHAPE, (2, 3, 2, 5, 3)])
def test_op_tensor_broadcasts_over_any_axes(handle, rng, shape):
    a, a64 = random(rng, shape)
    for b_shape in itertools.product(*({1, size} for size in shape)):
        (b, b64), (c, _) = random(rng, b_shape), on_device(np.full(shape, np.nan))
        miopen.op_tensor(handle, TensorOp.ADD, a, b, c)
        assert_equals_reference(c, a64 + b64)


def test_op_tensor_with_more_rows_than_work_groups(handle, rng):
    (a, a64), (b, b64) = random(rng, (3, 1500, 1, 2)), random(rng, (3, 1500, 1, 1))
    miopen.op_tensor(handle, TensorOp.ADD, a, b, a)
    assert_equals_reference(a, a64 + b64)


def test_op_tensor_works_in_place(handle, rng):
    (a, a64), (b, b64) = random(rng, SHAPE), random(rng, SHAPE)
    miopen.op_tensor(handle, TensorOp.ADD, a, b, b, beta=1)
    assert_equals_reference(b, a64 + 2 * b64)


def test_op_tensor_takes_channels_last_only_throughout(handle, rng):
    values = rng.standard_normal((3, *SHAPE)).astype(np.float32)
    a, b, c = map(channels_last, values)
    miopen.op_tensor(handle, TensorOp.ADD, a, b, c)
    assert_equals_reference(c, values[0].astype(np.float64) + values[1])
    plain, bias = rocm.empty(SHAPE), rocm.empty((1, 3, 1, 1))
    for operands in (plain, b, c), (a, plain, c), (a, b, plain), (a, bias, c):
        with pytest.raises(ValueError, match=r"row-major.*c is float32"):
            miopen.op_tensor(handle, TensorOp.ADD, *operands)


def random_strides(rng, shape, kind):
    order = rng.permutation(len(shape)) if kind == "permuted" else range(len(shape))
    strides = strides_of(shape, order, gap=int(kind == "gaps"), step=1 + (kind == "stepped"))
    if kind == "odd where free":
        return tuple(
            int(rng.choice([1, 7, 50])) if size == 1 else stride
            for size, stride in zip(shape, strides, strict=True)
        )
    return strides


@pytest.mark.parametrize("rank", range(1, 6))
def test_op_tensor_is_right_or_refuses_whatever_the_strides(handle, rng, rank):
    kinds = ["plain", "gaps", "stepped", "permuted", "odd where free"]
    accepted = set()
    for _ in range(200):
        shape = tuple(map(int, rng.choice([1, 2, 3, 37 if rank < 3 else 5], rank)))
        b_shape = tuple(size if rng.random() < 0.6 else 1 for size in shape)
        kind = str(rng.choice(kinds))
        a, b, c = (
            Strided(rng, each, random_strides(rng, each, kind if rng.random() < 0.7 else "plain"))
            for each in (shape, b_shape, shape)
        )
        try:
            miopen.op_tensor(handle, TensorOp.ADD, a.bound, b.bound, c.bound, beta=0.5)
        except ValueError:
            assert kind != "plain"
        else:
            c.assert_became(a.values + b.values + 0.5 * c.values)
            accepted.add(c.values.flags.c_contiguous)
    assert accepted == ({True} if rank in (2, 3) else {True, False})


def test_op_tensor_on_integers_needs_whole_scalars(handle, rng):
    (a, a64), (c, c64) = (on_device(rng.integers(-99, 99, 9), "int32") for _ in range(2))
    miopen.op_tensor(handle, TensorOp.MUL, a, a, c, alpha1=3, beta=-1)
    assert_equals_reference(c, 3 * a64 * a64 - c64)
    for name, value in ("alpha1", 0.5), ("alpha2", 2**24 + 1), ("beta", 1.5):
        with pytest.raises(ValueError, match=f"whole scalars.*{name} is {value}"):
            miopen.op_tensor(handle, TensorOp.MUL, a, a, c, **{name: value})


def test_op_tensor_keeps_the_digits_of_a_scalar(handle, rng):
    (a, a64), c = random(rng, 9, "float64"), rocm.empty(9, "float64")
    miopen.op_tensor(handle, TensorOp.ADD, a, a, c, alpha1=0.1, alpha2=0)
    assert_equals_reference(c, 0.1 * a64, TOLERANCES["float64"])


@pytest.mark.parametrize(
    ("b", "c", "message"),
    [
        (((2, 2, 5, 7),), (SHAPE,), "Each size of b"),
        (((5, 7),), (SHAPE,), "Each size of b"),
        ((SHAPE,), ((3, 2, 5, 7),), "c must have shape"),
        ((SHAPE,), ((6, 5, 7),), "c must have shape"),
        ((SHAPE, "float16"), (SHAPE,), "b must have dtype"),
        ((SHAPE,), (SHAPE, "float64"), "c must have dtype"),
    ],
)
def test_op_tensor_refuses_operands_that_disagree(handle, b, c, message):
    with pytest.raises(ValueError, match=message):
        miopen.op_tensor(handle, TensorOp.ADD, rocm.empty(SHAPE), rocm.empty(*b), rocm.empty(*c))
