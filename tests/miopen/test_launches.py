"""What every computing call shares: buffers, `bind`, streams, scratch and devices."""

import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_void_p

import numpy as np
import pytest

from rocbind import StateError, hip, miopen
from rocbind.device import rocm
from rocbind.miopen import DataType, Handle, TensorDescriptor
from tests.miopen import foreign
from tests.miopen.support import random
from tests.support import InterfaceArray, assert_equals_reference, run_python

SHAPE = (2, 3, 5, 7)


@pytest.fixture
def runtime(monkeypatch):
    rocm.synchronize()
    logged = foreign.Runtime()
    monkeypatch.setattr(rocm._platform, "api", logged)
    yield logged
    logged.busy = False
    rocm.synchronize()


@pytest.fixture(params=["torch", "cupy"])
def framework(request, monkeypatch):
    state = foreign.Framework()
    module = getattr(foreign, f"fake_{request.param}")(state)
    monkeypatch.setitem(sys.modules, request.param, module)
    return state, module.Tensor


def interface(array, **extra):
    offered = InterfaceArray(array.shape, address=array.as_raw(), **extra)
    offered.memory = array
    return offered


@pytest.mark.parametrize("offer", [foreign.DLPackArray, interface])
def test_arrays_of_other_libraries(handle, rng, offer):
    (x, x64), y = random(rng, SHAPE), rocm.empty(SHAPE)
    miopen.transform_tensor(handle, offer(x), offer(y))
    assert_equals_reference(y, x64)


def test_a_view_with_an_offset_and_a_raw_address(handle):
    whole = rocm.to_device(np.zeros(12, np.float32))
    miopen.set_tensor(handle, InterfaceArray((3,), address=whole.as_raw() + 4, strides=(8,)), 1)
    miopen.set_tensor(
        handle, TensorDescriptor(DataType.FLOAT, (3,), None).bind(whole.as_raw() + 32), 2
    )
    assert_equals_reference(whole, [0, 1, 0, 1, 0, 1, 0, 0, 2, 2, 2, 0])


def test_memory_that_is_not_the_devices_is_refused(handle):
    host, device = np.zeros(SHAPE, np.float32), rocm.empty(SHAPE)
    other_vendor = foreign.DLPackArray(device)
    other_vendor.__dlpack_device__ = lambda: (2, 0)
    for y, message in [
        (host, "y is in host memory"),
        (InterfaceArray(SHAPE, address=host.ctypes.data), "y is not in ROCm device memory"),
        (other_vendor, "y is in CUDA memory"),
        (interface(device, read_only=True), "y is written, but is read-only"),
    ]:
        with pytest.raises(ValueError, match=message):
            miopen.set_tensor(handle, y, 1)
    assert not host.any()


def test_an_operand_is_an_array_or_a_binding(handle):
    y = rocm.empty(SHAPE)
    for half in y.as_raw(), TensorDescriptor.from_array(y):
        with pytest.raises(TypeError, match="y must be an array, or a TensorDescriptor bound"):
            miopen.set_tensor(handle, half, 1)


def test_bind_checks_the_buffer():
    descriptor = TensorDescriptor.new_4d(DataType.FLOAT, *SHAPE)
    with pytest.raises(ValueError, match="has 836 bytes, but its descriptor needs 840"):
        descriptor.bind(rocm.empty(209))
    with pytest.raises(TypeError, match="holds int32, but is described as float32"):
        descriptor.bind(rocm.empty(SHAPE, "int32"))
    with pytest.raises(ValueError, match="but is described as"):
        descriptor.bind(InterfaceArray(SHAPE, strides=(840, 280, 56, 8)))
    with pytest.raises(ValueError, match="host memory"):
        descriptor.bind(np.zeros(SHAPE, np.float32))


def test_a_binding_follows_its_descriptor(handle):
    descriptor, y = TensorDescriptor(DataType.FLOAT, (3,), None), rocm.to_device(np.zeros(4, "f4"))
    bound = descriptor.bind(y)
    miopen.set_tensor(handle, bound, 1)
    assert_equals_reference(y, [1, 1, 1, 0])
    descriptor.set_nd(DataType.FLOAT, (4,), None)
    miopen.set_tensor(handle, bound, 2)
    assert_equals_reference(y, [2, 2, 2, 2])
    descriptor.set_nd(DataType.FLOAT, (5,), None)
    with pytest.raises(ValueError, match="y has 16 bytes, but its descriptor needs 20"):
        miopen.set_tensor(handle, bound, 3)
    descriptor.close()
    with pytest.raises(StateError, match="y: this TensorDescriptor is closed"):
        miopen.set_tensor(handle, bound, 3)


def test_a_descriptor_that_other_code_has_grown_is_checked_again(handle):
    descriptor = TensorDescriptor.new_4d(DataType.FLOAT, *SHAPE)
    bound, address = descriptor.bind(rocm.empty(SHAPE)), descriptor.as_raw()
    miopen.set_tensor(handle, bound, 1)
    miopen.raw.miopenSet4dTensorDescriptor.check(address, DataType.FLOAT, 3, 3, 5, 7)
    with pytest.raises(ValueError, match="its descriptor needs 1260"):
        miopen.set_tensor(handle, bound, 1)


def test_a_call_waits_once_for_the_stream_that_last_used_an_array(runtime, rng):
    first, second = rocm.Stream(), rocm.Stream()
    one, other = Handle(stream=first), Handle(stream=second)
    (x, x64), y = random(rng, SHAPE), rocm.empty(SHAPE)
    miopen.scale_tensor(one, x, 2)
    miopen.scale_tensor(one, x, 2)
    miopen.transform_tensor(other, x, y)
    assert runtime.waits() == [(first.as_raw(), 0), (second.as_raw(), first.as_raw())]
    event, _ = runtime.calls("event_record")[-1]
    runtime.log.clear()
    assert_equals_reference(y, 4 * x64)
    steps = [entry for entry in runtime.log if entry[0] != "get_device"]
    assert [steps[0], steps[1][0]] == [("event_synchronize", event), "memcpy"]


def test_a_copy_from_the_host_stands_between_the_calls_around_it(runtime):
    stream, y = rocm.Stream(), rocm.empty(SHAPE)
    handle = Handle(stream=stream)
    miopen.set_tensor(handle, y, 1)
    event, _ = runtime.calls("event_record")[-1]
    runtime.log.clear()
    y.copy_from(np.full(SHAPE, 3))
    steps = [entry for entry in runtime.log if entry[0] != "get_device"]
    assert [steps[0], steps[1][0]] == [("event_synchronize", event), "memcpy"]
    miopen.scale_tensor(handle, y, 2)
    assert runtime.waits() == [(stream.as_raw(), 0)]
    assert_equals_reference(y, np.full(SHAPE, 6))


def test_export_makes_the_consumers_stream_wait(runtime):
    ours, theirs, y = rocm.Stream(), rocm.Stream(), rocm.empty(SHAPE)
    miopen.set_tensor(Handle(stream=ours), y, 1)
    for stream in theirs.as_raw(), None, 0, -1:
        y.__dlpack__(stream=stream)
    assert runtime.waits() == [(each, ours.as_raw()) for each in (theirs.as_raw(), 0, 0)]


def test_a_dlpack_producer_is_told_the_stream_of_the_call(handle):
    y, stream = foreign.DLPackArray(rocm.empty(SHAPE)), rocm.Stream()
    miopen.set_tensor(handle, y, 1)
    miopen.set_tensor(Handle(stream=stream), y, 1)
    assert y.streams == [0, stream.as_raw()]


@pytest.mark.parametrize("number", [1, 2])
def test_interface_streams_1_and_2_never_reach_hip(handle, runtime, number):
    y, stream = interface(rocm.empty(SHAPE), stream=number), rocm.Stream()
    miopen.set_tensor(handle, y, 1)
    assert runtime.waits() == []
    miopen.set_tensor(Handle(stream=stream), y, 1)
    assert runtime.waits() == [(stream.as_raw(), 0), (0, stream.as_raw())]


def test_a_stream_given_by_address_may_be_destroyed_after_its_call(handle, runtime):
    address, y, z = hip.stream_create(), rocm.empty(SHAPE), rocm.empty(SHAPE)
    with Handle(stream=address) as on_address:
        miopen.set_tensor(on_address, y, 2)
        miopen.set_tensor(on_address, z, 2)
    hip.stream_destroy(address)
    miopen.scale_tensor(handle, y, 3)
    assert (runtime.waits(), runtime.calls("device_synchronize")) == ([(0, address)], [])
    assert_equals_reference(y, np.full(SHAPE, 6))
    assert_equals_reference(z, np.full(SHAPE, 2))


def test_a_call_follows_the_framework_unless_the_handle_has_a_stream(runtime, framework):
    state, tensor = framework
    current, given, y, handle = rocm.Stream(), rocm.Stream(), rocm.empty(SHAPE), Handle()
    for state.stream in current.as_raw(), 0, current.as_raw():
        miopen.set_tensor(handle, tensor(y), 1)
        assert handle.get_stream() == state.stream
    assert runtime.calls("event_record") == []
    handle.set_stream(given)
    miopen.scale_tensor(handle, tensor(y), 2)
    assert runtime.waits() == [(given.as_raw(), current.as_raw())]
    assert handle.get_stream() == given.as_raw()
    assert_equals_reference(y, np.full(SHAPE, 2))


@pytest.fixture
def launches(monkeypatch):
    """The (thread, stream of the handle) of each `set_tensor`, as it reaches MIOpen."""
    seen, real = [], miopen.raw.miopenSetTensor.bare

    def spy(handle, *rest):
        stream = c_void_p()
        miopen.raw.miopenGetStream.bare(handle, byref(stream))
        seen.append((threading.get_ident(), stream.value))
        return real(handle, *rest)

    monkeypatch.setattr(miopen.raw.miopenSetTensor, "bare", spy)
    return seen


def test_threads_that_share_a_handle_run_on_their_own_streams(framework, launches):
    (state, tensor), handle, in_step = framework, Handle(), threading.Barrier(2, timeout=60)

    def work(stream):
        state.stream, y = stream.as_raw(), tensor(rocm.empty(SHAPE))
        for _ in range(20):
            in_step.wait()
            miopen.set_tensor(handle, y, 1)
        return threading.get_ident(), stream.as_raw()

    streams = rocm.Stream(), rocm.Stream()
    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(work, streams)) == set(launches)


@pytest.mark.parametrize("offer", [foreign.DLPackArray, interface])
def test_an_array_dropped_while_work_is_queued_lives_until_it_ends(handle, runtime, offer):
    y = rocm.empty(SHAPE)
    alive, y = weakref.ref(y), offer(y)
    runtime.busy = True
    miopen.set_tensor(handle, y, 1)
    del y
    miopen.set_tensor(handle, rocm.empty(SHAPE), 1)
    assert alive() is not None
    runtime.busy = False
    miopen.set_tensor(handle, rocm.empty(SHAPE), 1)
    assert alive() is None
    for _ in range(10):
        miopen.set_tensor(handle, offer(rocm.empty(SHAPE)), 1)
    assert len(runtime.calls("event_create")) <= 2


def test_two_devices():
    result = run_python(
        """
        from rocbind import hip, miopen
        from rocbind.device import rocm
        from tests.miopen.test_launches import foreign, interface

        if hip.get_device_count() < 2:
            raise SystemExit(77)
        first = rocm.empty(4)
        hip.set_device(1)
        handle, second = miopen.Handle(), rocm.empty(4)
        hip.set_device(0)
        miopen.set_tensor(handle, second, 2)
        print(second.device, second.to_numpy().tolist(), hip.get_device())
        for y in first, foreign.DLPackArray(first), interface(first):
            try:
                miopen.set_tensor(handle, y, 1)
            except ValueError as error:
                print(error, hip.get_device())
        """,
        STANDIN_DEVICES="2",
    )
    if result.returncode == 77:
        pytest.skip("the installed ROCm has one device")
    refusal = "y is on device 0, but the handle is on 1 0\n"
    assert result.stdout == "1 [2.0, 2.0, 2.0, 2.0] 0\n" + 3 * refusal, result.stderr


def test_threads_fork_and_exit_with_live_objects():
    result = run_python("""
        import os, random, sys, warnings
        from concurrent.futures import ThreadPoolExecutor
        from rocbind import StateError, miopen
        from rocbind.device import rocm

        sys.setswitchinterval(1e-5)
        y = rocm.empty(4)
        makers = [
            lambda: miopen.TensorDescriptor(miopen.DataType.FLOAT, (4,), None),
            rocm.Stream,
            miopen.Handle,
        ]
        shared = [make() for make in makers]

        def work(seed):
            pick, launched = random.Random(seed), 0
            for _ in range(150):
                at, (descriptor, stream, handle) = pick.choice([0] * 9 + [1] * 9 + [2]), shared
                try:
                    if pick.random() < 0.2:
                        shared[at].close()
                        shared[at] = makers[at]()
                    handle.set_stream(stream)
                    descriptor.set_nd(miopen.DataType.FLOAT, (pick.choice([3, 4]),), None)
                    miopen.set_tensor(handle, descriptor.bind(y), 1)
                    launched += 1
                except StateError:
                    pass
            return launched

        with ThreadPoolExecutor(8) as pool:
            print(sum(pool.map(work, range(8))) > 0, flush=True)
        warnings.simplefilter("ignore", DeprecationWarning)
        if not os.fork():
            rocm._platform.api.free = rocm._platform.api.stream_destroy = print
            del shared, y
            os._exit(0)
        print(os.wait()[1], y.to_numpy().tolist())
        shared += [shared, y.__dlpack__()]
    """)
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == "True\n0 [1.0, 1.0, 1.0, 1.0]\n"
