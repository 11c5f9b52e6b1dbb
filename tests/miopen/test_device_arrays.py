import copy
import itertools
import pickle
import weakref

import numpy as np
import pytest

from rocbind import StateError, StatusError, hip
from rocbind.device import rocm
from rocbind.runtime.arrays import buffers, dlpack, streams
from tests.miopen.foreign import DLPackArray
from tests.support import run_python

NUMPY_TYPES = ["bool", "int8", "uint16", "int64", "float16", "float32", "float64", "complex128"]


@pytest.mark.parametrize("dtype", NUMPY_TYPES)
@pytest.mark.parametrize("shape", [(), (0,), (2, 0, 3), (1,), (2, 3, 4)])
def test_round_trip(rng, dtype, shape):
    values = np.asarray(rng.integers(0, 3, shape), dtype)
    array = rocm.to_device(values)
    assert (array.shape, array.dtype, array.ndim) == (shape, values.dtype, values.ndim)
    assert (array.size, array.nbytes) == (values.size, values.nbytes)
    np.testing.assert_array_equal(array.to_numpy(), values, strict=True)
    exported = buffers.view(DLPackArray(array), "x")
    assert exported.layout[:2] == (dtype, shape)
    assert (exported.address, exported.platform) == (array.as_raw(), "rocm")


@pytest.mark.parametrize(
    "values", [np.arange(12.0).reshape(3, 4).T[::-2], np.arange(3, dtype=">i4"), [[1, 2], [3, 4]]]
)
def test_to_device_takes_any_host_layout(values):
    np.testing.assert_array_equal(rocm.to_device(values).to_numpy(), values)
    np.testing.assert_array_equal(rocm.to_device(values, np.float16).to_numpy(), values)


@pytest.mark.parametrize(
    ("values", "dtype", "error", "message"),
    [
        ([1, 128], "int8", OverflowError, "array: 128 does not fit in int8"),
        ([-1.0], "uint32", OverflowError, "does not fit in uint32"),
        ([2.0**63], "int64", OverflowError, "does not fit in int64"),
        ([1, np.nan], "int32", OverflowError, "nan does not fit"),
        ([1j], "float32", TypeError, "complex"),
        ([1, None], "float32", TypeError, "must hold numbers"),
        ("3", "bfloat16", TypeError, "must hold numbers"),
        (np.ma.masked_equal([1, 2], 2), None, ValueError, "masked"),
    ],
)
def test_to_device_refuses_a_conversion_that_gives_other_numbers(values, dtype, error, message):
    with pytest.raises(error, match=message):
        rocm.to_device(values, dtype)


def test_conversion_to_integers_drops_fractions_up_to_the_limits():
    assert rocm.to_device([-128.5, 127.5, 1.9], "int8").to_numpy().tolist() == [-128, 127, 1]
    assert rocm.to_device(np.uint64(2**63 - 1), "int64").to_numpy() == 2**63 - 1


@pytest.mark.parametrize("dtype", ["int8", "bfloat16", "complex128"])
@pytest.mark.parametrize("shape", [(), (0,), (2, 3)])
def test_zeros(shape, dtype):
    array = rocm.zeros(shape, dtype)
    assert (array.shape, array.dtype) == (shape, dtype)
    assert not array.to_numpy().any()


@pytest.mark.parametrize("dtype", ["int32", "bfloat16"])
@pytest.mark.parametrize("axes", list(itertools.permutations(range(4))))
def test_copy_from_writes_in_place_through_any_view(axes, dtype):
    array, values = rocm.empty((2, 1, 3, 4), dtype), np.arange(24).reshape(2, 1, 3, 4)
    array.transpose(axes).copy_from(values.transpose(axes))
    np.testing.assert_array_equal(array.to_numpy(), values)


def test_a_refused_copy_changes_nothing():
    array = rocm.zeros((2, 3), "int8")
    with pytest.raises(ValueError, match=r"values must have shape \(2, 3\), not \(3,\)"):
        array.copy_from([1, 2, 3])
    with pytest.raises(OverflowError, match="values: 300"):
        array.copy_from(np.full((2, 3), 300))
    assert not array.to_numpy().any()


def test_reshape_is_a_view():
    array = rocm.zeros((2, 3, 4))
    for shape in (6, 4), ((-1, 4),), ([6, -1],):
        assert array.reshape(*shape).shape == (6, 4)
    array.reshape(-1).copy_from(np.arange(24))
    np.testing.assert_array_equal(array.to_numpy(), np.arange(24).reshape(2, 3, 4))
    assert rocm.zeros(1).reshape(()).shape == ()
    for shape in (5, -1), (-1, -1, 24), (-6, -4), (25,), (0, -1):
        with pytest.raises(ValueError, match="cannot be seen as"):
            array.reshape(shape)
    with pytest.raises(ValueError, match="only a contiguous array"):
        array.transpose().reshape(-1)


def test_bfloat16_is_rounded_to_even_and_read_as_float32():
    array = rocm.to_device([1 + 2**-8, 1 + 3 * 2**-8, -np.inf, np.nan], "bfloat16")
    assert (array.dtype, array.nbytes) == ("bfloat16", 8)
    expected = np.array([1, 1 + 2**-6, -np.inf, np.nan], np.float32)
    np.testing.assert_array_equal(array.to_numpy(), expected, strict=True)
    assert buffers.view(DLPackArray(array), "x").layout.dtype == "bfloat16"


def test_float8_moves_as_bytes():
    array = rocm.to_device(np.array([0x38, 0x40], np.uint8)).view("float8_e4m3fn")
    assert buffers.view(DLPackArray(array), "x").layout.dtype == "float8_e4m3fn"
    assert array.view("uint8").to_numpy().tolist() == [0x38, 0x40]
    with pytest.raises(ValueError, match="differ in size"):
        array.view("float16")


def test_transpose_is_a_view(rng):
    values = rng.standard_normal((2, 3, 4))
    array = rocm.to_device(values)
    np.testing.assert_array_equal(array.transpose().to_numpy(), values.T)
    view = array.transpose(1, -1, 0)
    np.testing.assert_array_equal(view.to_numpy(), values.transpose(1, 2, 0))
    exported = buffers.view(DLPackArray(view), "x")
    assert (exported.address, exported.layout.strides) == (array.as_raw(), (4, 1, 12))
    with pytest.raises(ValueError, match="axes"):
        array.transpose(0, 0, 1)


@pytest.mark.parametrize(
    ("shape", "dtype", "error", "message"),
    [
        ((2, -1), "float32", ValueError, r"shape\[1\]"),
        (2.0, "float32", TypeError, "shape"),
        ((2**62, 2**62), "float32", OverflowError, "size"),
        (2, object, TypeError, "cannot hold object"),
        (2, "float4_e2m1fn", TypeError, "cannot hold float4"),
    ],
)
def test_empty_refuses(shape, dtype, error, message):
    with pytest.raises(error, match=message):
        rocm.empty(shape, dtype)


def test_running_out_of_memory_leaves_no_error_for_a_framework_to_find():
    with pytest.raises(StatusError, match="hipMalloc failed with OUT_OF_MEMORY"):
        rocm.empty(2**50, "uint8")
    assert hip.raw.hipGetLastError() == 0


@pytest.mark.parametrize("max_version", [None, (1, 1)])
def test_a_capsule_keeps_the_array_until_it_is_dropped(max_version):
    array = rocm.empty(3)
    alive, address = weakref.ref(array), array.as_raw()
    capsule = array.__dlpack__(max_version=max_version)
    del array
    managed = dlpack.open_capsule(capsule)
    assert hasattr(managed, "flags") == bool(max_version)
    assert (managed.tensor.data, managed.tensor.device_type) == (address, 10)
    assert rocm._platform.device_of(address) == 0
    del capsule
    rocm.synchronize()
    assert (alive(), rocm._platform.device_of(address)) == (None, None)


def test_an_array_is_never_copied_implicitly():
    array = rocm.empty(3)
    for options in {"copy": True}, {"dl_device": (1, 0)}:
        with pytest.raises(BufferError, match="to_numpy"):
            array.__dlpack__(**options)
    for duplicate in copy.copy, pickle.dumps, np.asarray, rocm.to_device:
        with pytest.raises(TypeError, match="to_numpy"):
            duplicate(array)


def test_a_stream():
    with rocm.Stream() as stream:
        address = stream.as_raw()
        assert stream.__cuda_stream__() == (0, address)
        stream.synchronize()
        with pytest.raises(ValueError, match="of another vendor"):
            streams.take(stream, "cuda", "stream")
        with pytest.raises(TypeError, match="cannot be copied"):
            copy.copy(stream)
        assert (stream.closed, repr(stream)) == (False, f"<rocm.Stream at {address:#x}>")
    stream.close()
    assert (stream.closed, repr(stream)) == (True, "<rocm.Stream closed>")
    for use in stream.as_raw, stream.synchronize, stream.__enter__:
        with pytest.raises(StateError, match="this Stream is closed"):
            use()


def test_a_device_attribute():
    assert hip.device_get_attribute(hip.DeviceAttribute.WARP_SIZE, 0) in (32, 64)


def test_available():
    assert rocm.available()
    code = "from rocbind.device import rocm; print(rocm.available())"
    assert run_python(code, STANDIN_DEVICES="0", HIP_VISIBLE_DEVICES="-1").stdout == "False\n"
