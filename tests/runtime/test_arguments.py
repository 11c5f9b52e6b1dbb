import ctypes
import math
import struct

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocbind.device import host
from rocbind.miopen import DataType, TensorOp
from rocbind.runtime.arrays import streams
from rocbind.runtime.values import check
from rocbind.runtime.values.dtypes import pack


@pytest.mark.parametrize(
    ("ctype", "low", "high"),
    [
        (ctypes.c_int, -(2**31), 2**31 - 1),
        (ctypes.c_uint, 0, 2**32 - 1),
        (ctypes.c_size_t, 0, 2**64 - 1),
    ],
)
def test_integers_are_range_checked_also_inside_arrays(ctype, low, high):
    assert check.integers([low, np.int8(3), high], ctype, "dims") == (low, 3, high)
    for value in low - 1, high + 1, 10**5000:
        with pytest.raises(OverflowError, match=r"dims\[1\]"):
            check.integers([1, value], ctype, "dims")


@pytest.mark.parametrize("value", [1.0, np.float32(1), "1", None, True, DataType.FLOAT])
def test_only_an_integer_is_an_integer(value):
    with pytest.raises(TypeError, match="n must be an integer"):
        check.integer(value, ctypes.c_int, "n")


def test_an_enum_takes_its_member_or_that_members_integer():
    for value in TensorOp.MUL, 1, np.int64(1):
        assert check.enum(value, TensorOp, "op") is TensorOp.MUL
    with pytest.raises(ValueError, match="op: 99"):
        check.enum(99, TensorOp, "op")
    for value in DataType.FLOAT, 1.0, "MUL":
        with pytest.raises(TypeError, match="op must be a TensorOp"):
            check.enum(value, TensorOp, "op")


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "int8", "uint64", "complex128"])
@pytest.mark.parametrize("value", [3, 3.0, np.float16(3), np.int64(3)])
def test_a_scalar_is_converted_to_the_type_that_is_read(value, dtype):
    assert np.frombuffer(pack(value, dtype, "alpha"), dtype)[0] == 3


@pytest.mark.parametrize("value", [True, None, "1", b"1", np.ones(1), 1j])
def test_only_a_number_is_a_scalar(value):
    with pytest.raises(TypeError, match="alpha must be a number"):
        pack(value, "float32", "alpha")


@given(st.floats(-(2.0**127), 2.0**127, width=32))
def test_bfloat16_rounds_to_the_nearest(value):
    bits = np.frombuffer(pack(value, "bfloat16", "alpha"), np.uint16)[:1]
    assert bits == host.encode(np.array([value]), "bfloat16", "array")
    assert math.isclose(host.decode(bits, "bfloat16")[0], value, rel_tol=2**-8, abs_tol=2**-134)


def test_bfloat16_does_not_round_to_infinity():
    with pytest.raises(OverflowError, match="does not fit in bfloat16"):
        pack(3.4e38, "bfloat16", "alpha")


@pytest.mark.parametrize("value", [0.001, 1, 1.875, -2])
def test_a_float16_scalar_read_as_a_float_is_neither_zero_nor_one(value):
    """MIOpen reads it both ways, and a process that flushes subnormals would drop the term."""
    (as_float,) = struct.unpack_from("f", pack(value, "float16", "beta"))
    assert abs(as_float) >= np.finfo(np.float32).smallest_normal
    assert abs(as_float - 1) > 1e-6


def offering(**attributes):
    return type("FakeStream", (), attributes)()


@pytest.mark.parametrize(
    "stream",
    [
        offering(__cuda_stream__=lambda self: (0, 2**40)),
        offering(cuda_stream=2**40),
        offering(ptr=2**40, wait_event=None),
    ],
)
def test_a_stream_object_is_kept_with_its_address(stream):
    taken = streams.take(stream, "cuda", "stream")
    assert (taken.address, taken.owner) == (2**40, stream)


def test_the_numbers_of_default_streams_are_translated():
    assert [streams.take(each, "rocm", "stream").address for each in (0, 1, 2, 16)] == [0, 0, 0, 16]
    assert [streams.take(each, "cuda", "stream").address for each in (0, 1, 2, 16)] == [0, 0, 2, 16]


@pytest.mark.parametrize(
    ("stream", "error"),
    [(-1, OverflowError), (1.0, TypeError), (True, TypeError), ("0", TypeError)],
)
def test_what_is_no_stream_is_refused(stream, error):
    with pytest.raises(error, match="stream"):
        streams.take(stream, "cuda", "stream")
