"""Array intake reads no device memory, so fake producers over NumPy arrays can test it."""

import weakref

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocbind.runtime.arrays import buffers, dlpack
from rocbind.runtime.arrays.streams import StreamRef
from tests.support import InterfaceArray

CUDA, ROCM = 2, 10


class Producer:
    """A fake DLPack array: NumPy's capsule, relabelled. It notes the streams that it is given."""

    def __init__(self, array, device=(CUDA, 0), header=(), **fields):
        self.array, self.device, self.header, self.fields = array, device, dict(header), fields
        self.streams = []

    def __dlpack_device__(self):
        return self.device

    def __dlpack__(self, *, stream, max_version=None):
        self.streams.append(stream)
        exported = self.array.view()
        self.exported = weakref.ref(exported)
        capsule = exported.__dlpack__(max_version=max_version)
        managed = dlpack.open_capsule(capsule)
        for target, changes in (managed, self.header), (managed.tensor, self.fields):
            for name, value in changes.items():
                setattr(target, name, value)
        return capsule


class OldProducer(Producer):
    def __dlpack__(self, stream):
        return super().__dlpack__(stream=stream)


@pytest.mark.parametrize(
    ("device_type", "stream", "given"),
    [(CUDA, None, 1), (CUDA, 0, 1), (CUDA, 64, 64), (ROCM, None, 0), (ROCM, 64, 64), (1, 64, None)],
)
def test_a_producer_is_given_the_stream_as_dlpack_numbers_it(device_type, stream, given):
    producer = Producer(np.zeros(3), (device_type, 0))
    buffers.view(producer, "x", None if stream is None else StreamRef(stream))
    assert producer.streams == [given]


@pytest.mark.parametrize("cls", [Producer, OldProducer])
def test_a_tensor_is_given_back_when_its_view_goes(cls):
    producer = cls(np.zeros(3))
    view = buffers.view(producer, "x")
    assert producer.exported() is not None
    del view
    assert producer.exported() is None


def test_a_view_with_an_offset():
    whole = np.zeros((4, 6), np.float32)
    part = whole[1:, 2::2]
    start = whole.ctypes.data
    for producer in (
        Producer(part, (ROCM, 1)),
        Producer(part, (ROCM, 1), data=start, byte_offset=32),
    ):
        view = buffers.view(producer, "x")
        assert (view.address, view.platform, view.device) == (start + 32, "rocm", 1)
        assert view.layout[:4] == ("float32", (3, 2), (6, 2), 60)


def test_no_strides_means_row_major():
    assert buffers.view(Producer(np.zeros((2, 3)), strides=None), "x").layout.strides == (3, 1)


@pytest.mark.parametrize(
    ("stored", "fields", "dtype", "nbytes"),
    [
        ("uint16", {"code": 4}, "bfloat16", 12),
        ("uint8", {"code": 10}, "float8_e4m3fn", 6),
        ("uint8", {"code": 11}, "float8_e4m3fnuz", 6),
        ("uint8", {"code": 12}, "float8_e5m2", 6),
        ("uint8", {"code": 13}, "float8_e5m2fnuz", 6),
        ("uint8", {"code": 17, "bits": 4}, "float4_e2m1fn", 3),
        ("uint8", {"code": 17, "bits": 4, "lanes": 2}, "float4_e2m1fn_x2", 6),
        ("complex64", {}, "complex64", 48),
        ("bool", {}, "bool", 6),
    ],
)
def test_dlpack_types(stored, fields, dtype, nbytes):
    layout = buffers.view(Producer(np.zeros(6, stored), **fields), "x").layout
    assert (layout.dtype, layout.nbytes) == (dtype, nbytes)


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"header": {"major": 2}}, ValueError, "DLPack 2 is not supported"),
        ({"header": {"flags": 4}}, ValueError, "padded"),
        ({"code": 3}, TypeError, r"DLPack type \(3, 64\)"),
        ({"lanes": 4}, TypeError, "float64_x4"),
        ({"byte_offset": 3}, ValueError, "not aligned for float64"),
    ],
)
def test_a_refused_tensor_is_given_back_too(changes, error, message):
    producer = Producer(np.zeros(3), **changes)
    with pytest.raises(error, match=f"x: .*{message}"):
        buffers.view(producer, "x")
    assert producer.exported() is None


def test_a_used_capsule_is_refused():
    producer, capsule = Producer(np.zeros(3), (1, 0)), np.zeros(3).__dlpack__()
    producer.__dlpack__ = lambda **options: capsule
    np.from_dlpack(producer)
    with pytest.raises(ValueError, match="unused DLPack capsule"):
        buffers.view(producer, "x")


@pytest.mark.parametrize(
    "array",
    [
        Producer(np.frombuffer(bytes(8))),
        Producer(np.zeros(1), header={"flags": 2}),
        OldProducer(np.zeros(1)),
        InterfaceArray((1,), read_only=True),
    ],
    ids=["read-only", "a copy", "unversioned", "interface"],
)
def test_what_is_read_only_can_only_be_read(array):
    assert buffers.take(array, "cuda", "x").layout.shape == (1,)
    with pytest.raises(ValueError, match="y is written, but is read-only"):
        buffers.take(array, "cuda", "y", writes=True)


def test_an_output_may_not_repeat_elements():
    broadcast = InterfaceArray((2, 3), strides=(0, 4))
    assert buffers.take(broadcast, "cuda", "x").layout.nbytes == 12
    with pytest.raises(ValueError, match="y is written, but its elements overlap"):
        buffers.take(broadcast, "cuda", "y", writes=True)


@pytest.mark.parametrize(
    ("array", "platform", "message"),
    [
        (np.zeros(3), "rocm", r"x is in host memory.*rocbind.device.rocm.to_device"),
        (Producer(np.zeros(3), (3, 0)), "cuda", "x is in host memory"),
        (Producer(np.zeros(3), (CUDA, 0)), "rocm", "x is in CUDA memory"),
        (Producer(np.zeros(3), (ROCM, 0)), "cuda", "x is in ROCm memory"),
        (Producer(np.zeros(3), (8, 0)), "cuda", "x: .*device type 8"),
        (InterfaceArray((3,), address=0), "cuda", "x has no memory"),
        (0, "cuda", "x must not be null"),
    ],
)
def test_memory_that_the_device_cannot_use_is_refused(array, platform, message):
    with pytest.raises(ValueError, match=message):
        buffers.take(array, platform, "x")


def test_the_array_interface():
    array = InterfaceArray((np.int64(2), 3), "<f2", address=2**40, strides=(2, 8), stream=7)
    view = buffers.view(array, "x")
    assert view.layout[:4] == ("float16", (2, 3), (1, 4), 20)
    assert (view.address, view.stream.address, view.writable) == (2**40, 7, True)
    assert buffers.view(InterfaceArray((2, 0), "|b1", address=0), "x").layout.nbytes == 0


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (InterfaceArray((2,), ">f4"), TypeError, ">f4"),
        (InterfaceArray((2,), "<V2"), TypeError, "<V2"),
        (InterfaceArray((2,), "<f16"), TypeError, "float128"),
        (InterfaceArray((2.0,)), TypeError, "its shape"),
        (InterfaceArray((-2,)), ValueError, "its shape"),
        (InterfaceArray((2**64,)), OverflowError, "its shape"),
        (InterfaceArray((2,), strides=(6,)), ValueError, "whole elements"),
        (InterfaceArray((2,), strides=(4, 4)), ValueError, "strides"),
        (InterfaceArray((2,), strides=(-4,)), ValueError, "negative strides"),
        (InterfaceArray((2,), address=0x1002), ValueError, "not aligned"),
        (InterfaceArray((2,), address=-4), OverflowError, "its address"),
        (InterfaceArray((2,), mask=object()), ValueError, "masked"),
        (type("Bare", (), {"__cuda_array_interface__": {}})(), ValueError, "lacks 'typestr'"),
        (b"bytes", TypeError, "not an array"),
    ],
)
def test_a_bad_array_interface_is_refused_by_name(array, error, message):
    with pytest.raises(error, match=f"x: .*{message}"):
        buffers.view(array, "x")


_slices = st.builds(slice, st.integers(0, 3), st.integers(4, 7), st.integers(1, 3))


@given(st.tuples(_slices, _slices), st.tuples(_slices, _slices))
def test_overlap_is_exact(first, second):
    grid = np.arange(49).reshape(7, 7)
    shared = set(grid[first].flat) & set(grid[second].flat)
    views = buffers.view(grid[first], "a"), buffers.view(grid[second].T, "b")
    assert buffers.overlap(*views) == bool(shared)
