import gc
import weakref
from ctypes import byref, c_size_t, c_void_p

import numpy as np
import pytest

from rocbind import StateError, UnsupportedError, hip, miopen
from rocbind.device import rocm
from rocbind.miopen import Handle, TuningPolicy
from tests.miopen.support import loaded_release
from tests.support import assert_equals_reference

SHAPE = (2, 3, 5, 7)


def test_version_and_status_text():
    assert miopen.get_version().major == 3
    assert miopen.get_error_string(miopen.Status.BAD_PARM) == "miopenStatusBadParm"


@pytest.mark.parametrize("create", [Handle, Handle.create])
def test_streams_round_trip(create):
    handle, stream = create(), rocm.Stream()
    assert handle.get_stream() == 0
    for given in stream, stream.as_raw():
        handle.set_stream(given)
        assert handle.get_stream() == stream.as_raw()
        handle.set_stream(None)
        assert handle.get_stream() == 0
    stream.close()
    with pytest.raises(StateError, match="stream: this Stream is closed"):
        handle.set_stream(stream)


def test_a_handle_keeps_its_stream_though_the_user_closes_it(monkeypatch):
    gc.collect()
    destroyed, destroy = [], hip.stream_destroy
    monkeypatch.setattr(hip, "stream_destroy", lambda each: destroyed.append(each) or destroy(each))
    with rocm.Stream() as stream:
        handle, address = Handle(stream=stream), stream.as_raw()
    y = rocm.empty(SHAPE)
    miopen.set_tensor(handle, y, 1)
    assert destroyed == []
    handle.close()
    assert destroyed == [address]
    assert_equals_reference(y, np.ones(SHAPE))


def test_a_borrowed_handle_keeps_the_stream_that_its_owner_set():
    owner, stream = Handle(), rocm.Stream()
    miopen.raw.miopenSetStream.check(owner.as_raw(), stream.as_raw())
    miopen.set_tensor(Handle.from_raw(owner.as_raw()), rocm.empty(SHAPE), 1)
    assert owner.get_stream() == stream.as_raw()


def test_profiling():
    handle, y = Handle(), rocm.empty(SHAPE)
    miopen.set_tensor(handle, y, 1)
    assert handle.get_kernel_time() == 0
    handle.enable_profiling(True)
    miopen.set_tensor(handle, y, 1)
    assert handle.get_kernel_time() > 0


def test_tuning_policy():
    handle = Handle()
    if loaded_release() == "6.4.3":
        with pytest.raises(UnsupportedError, match=r"needs MIOpen 7\.2\.4 or later.*6\.4\.3"):
            handle.get_tuning_policy()
        with pytest.raises(UnsupportedError):
            handle.set_tuning_policy(TuningPolicy.SEARCH)
        return
    first = handle.get_tuning_policy()
    for policy in (*TuningPolicy, first):
        handle.set_tuning_policy(policy)
        assert handle.get_tuning_policy() is policy


def test_an_allocator_is_kept_until_the_handle_goes():
    def allocate(size):
        return hip.malloc(size)

    handle, alive = Handle(), weakref.ref(allocate)
    handle.set_allocator(allocate, hip.free)
    del allocate
    handle.set_allocator(None, None)
    gc.collect()
    assert alive() is not None
    handle.close()
    gc.collect()
    assert alive() is None


@pytest.mark.parametrize("pair", [(hip.malloc, None), (None, hip.free)])
def test_half_an_allocator_is_refused(pair):
    with pytest.raises(ValueError, match="both allocator and deallocator"):
        Handle().set_allocator(*pair)


def make_miopen_allocate(handle):
    """A search with no buffers of the caller's, for an operation that needs no kernel run."""
    raw, softmax, problem = miopen.raw, c_void_p(), c_void_p()
    tensor = miopen.TensorDescriptor.new_4d(miopen.DataType.FLOAT, *SHAPE)
    raw.miopenCreateSoftmaxDescriptor.check(byref(softmax))
    raw.miopenSetSoftmaxDescriptor.check(softmax, 1, 0, 1, 1)
    raw.miopenCreateSoftmaxProblem.check(byref(problem), softmax, 0)
    for role in raw.miopenTensorSoftmaxX, raw.miopenTensorSoftmaxY:
        raw.miopenSetProblemTensorDescriptor.check(problem, role, tensor)
    solution, count = c_void_p(), c_size_t()
    try:
        raw.miopenFindSolutions.check(handle, problem, None, byref(solution), byref(count), 1)
    finally:
        raw.miopenDestroySolution(solution)
        raw.miopenDestroyProblem(problem)


def test_miopen_uses_the_allocator_until_none_restores_its_own():
    handle, live, sizes = Handle(), {}, []

    def allocate(size):
        array = rocm.empty(size, "uint8")
        live[array.as_raw()] = array
        sizes.append(size)
        return array.as_raw()

    handle.set_allocator(allocate, live.pop)
    make_miopen_allocate(handle)
    assert (sizes, live) == ([840, 840], {})
    handle.set_allocator(None, None)
    make_miopen_allocate(handle)
    assert sizes == [840, 840]


def test_an_allocator_that_raises_fails_the_call():
    def allocate(size):
        raise MemoryError("the pool is full")

    handle = Handle()
    handle.set_allocator(allocate, hip.free)
    with pytest.raises(MemoryError, match="the pool is full"):
        make_miopen_allocate(handle)
