import gc
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.runtime.launch.calls import Launch
from tests.miopen.support import channels_last, random
from tests.support import assert_equals_reference

SHAPE = (2, 6, 5, 7)
ADD = miopen.TensorOp.ADD


class ByDLPack:
    """Offers an array through DLPack alone, as a library that we do not know would."""

    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


def cross_channel_lrn(x, n, alpha, beta, k):
    squares = np.pad(x * x, [(0, 0), (n // 2, n // 2), (0, 0), (0, 0)])
    windows = np.lib.stride_tricks.sliding_window_view(squares, n, axis=1)
    return x / (k + alpha * windows.mean(-1)) ** beta


@pytest.fixture
def lrn():
    return miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, 5, 0.7, 0.75, 2.0)


@pytest.fixture
def full_checks(monkeypatch):
    """Grows by one each time that a call's own checks run again."""
    runs, of = [], Launch.of
    monkeypatch.setattr(Launch, "of", lambda *args: runs.append(1) or of(*args))
    return runs


@pytest.mark.parametrize("offer", [lambda array: array, ByDLPack, lambda array: array.as_raw()])
def test_checks_once_and_launches_many_times(handle, rng, offer, full_checks):
    y, y64 = random(rng, SHAPE)
    bound = miopen.TensorDescriptor.from_array(y).bind(offer(y))
    double = rocbind.prepare(miopen.scale_tensor, handle, bound, 2)
    assert_equals_reference(y, y64)
    for _ in range(4):
        double()
    assert_equals_reference(y, 16 * y64)
    assert len(full_checks) == 1


@pytest.mark.parametrize("offer", [lambda array: array, ByDLPack])
def test_new_buffers_serve_for_one_launch(handle, rng, offer, full_checks):
    (a, a64), (b, b64), (c, _), (other, other64) = (random(rng, SHAPE) for _ in range(4))
    add = rocbind.prepare(miopen.op_tensor, handle, ADD, a, b, c)
    for _ in range(3):
        add(b=offer(other))
        assert_equals_reference(c, a64 + other64)
        add()
        assert_equals_reference(c, a64 + b64)
    assert len(full_checks) == 1


def test_a_new_buffer_of_another_layout_is_refused(handle, rng, lrn):
    (x, x64), (y, _) = random(rng, SHAPE), random(rng, SHAPE)
    forward = rocbind.prepare(lrn.forward, handle, x, y)
    forward()
    for wrong in rocm.empty((2, 6, 5, 6)), rocm.empty(SHAPE, "float16"), channels_last(x64):
        with pytest.raises(ValueError, match=r"x must be float32 \(2, 6, 5, 7\), as when"):
            forward(x=wrong)
    with pytest.raises(ValueError, match="x is in host memory"):
        forward(x=np.zeros(SHAPE, np.float32))
    with pytest.raises(TypeError, match=r"alpha cannot be replaced.* x, y"):
        forward(alpha=x)


def test_new_buffers_may_overlap_only_as_the_call_allows(handle, rng, lrn):
    (a, a64), (b, b64), (c, _) = (random(rng, SHAPE) for _ in range(3))
    forward = rocbind.prepare(lrn.forward, handle, a, c)
    forward()
    with pytest.raises(ValueError, match="y must not share memory with x"):
        forward(x=c)
    add = rocbind.prepare(miopen.op_tensor, handle, ADD, a, b, c)
    add()
    add(c=a)
    assert_equals_reference(a, a64 + b64)


def test_a_new_buffer_for_a_bound_operand_must_fit_its_descriptor(handle):
    desc = miopen.TensorDescriptor.new_4d(miopen.DataType.FLOAT, *SHAPE)
    fill = rocbind.prepare(miopen.set_tensor, handle, desc.bind(rocm.empty(SHAPE)), 3)
    flat = rocm.empty(np.prod(SHAPE))
    fill(y=flat)
    assert_equals_reference(flat, np.full(flat.shape, 3))
    with pytest.raises(ValueError, match="y has 40 bytes"):
        fill(y=rocm.empty(10))


def test_a_changed_descriptor_is_checked_again(handle, rng, lrn):
    (x, x64), y = random(rng, SHAPE), rocm.empty(SHAPE)
    desc = miopen.TensorDescriptor.from_array(x)
    forward = rocbind.prepare(lrn.forward, handle, desc.bind(x), y)
    forward()
    forward()
    lrn.set(miopen.LRNMode.CROSS_CHANNEL, 5, 0.1, 0.5, 1.0)
    forward()
    assert_equals_reference(y, cross_channel_lrn(x64, 5, 0.1, 0.5, 1.0))
    desc.set_4d(miopen.DataType.FLOAT, 4, 6, 5, 7)
    for buffers in {}, {"y": y}:
        with pytest.raises(ValueError, match="x has 1680 bytes"):
            forward(**buffers)


def test_a_change_through_the_raw_layer_is_seen(handle):
    y = rocm.empty(SHAPE)
    desc = miopen.TensorDescriptor.from_array(y)
    fill = rocbind.prepare(miopen.set_tensor, handle, desc.bind(y), 3)
    fill()
    address = desc.as_raw()
    fill()
    miopen.raw.miopenSet4dTensorDescriptor(address, miopen.raw.miopenFloat, 4, 6, 5, 7)
    with pytest.raises(ValueError, match="y has 1680 bytes"):
        fill()


@pytest.mark.parametrize("closed", ["handle", "lrn", "desc"])
def test_raises_once_an_object_is_closed(rng, lrn, closed):
    (x, _), y, handle = random(rng, SHAPE), rocm.empty(SHAPE), miopen.Handle()
    desc = miopen.TensorDescriptor.from_array(x)
    forward = rocbind.prepare(lrn.forward, handle, desc.bind(x), y)
    forward()
    {"handle": handle, "lrn": lrn, "desc": desc}[closed].close()
    for buffers in {}, {"y": y}:
        with pytest.raises(rocbind.StateError, match="is closed"):
            forward(**buffers)


def test_keeps_what_it_uses_alive_and_no_longer(handle, rng):
    (x, x64), y = random(rng, SHAPE), rocm.empty(SHAPE)
    lrn = miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, 5, 0.7, 0.75, 2.0)
    forward = rocbind.prepare(lrn.forward, handle, x, y)
    references = [weakref.ref(x), weakref.ref(lrn)]
    del x, lrn
    gc.collect()
    forward()
    assert_equals_reference(y, cross_channel_lrn(x64, 5, 0.7, 0.75, 2.0))
    del forward
    assert [each() for each in references] == [None, None]


def test_follows_the_stream_of_its_handle():
    handle, y = miopen.Handle(), rocm.empty(SHAPE)
    fill = rocbind.prepare(miopen.set_tensor, handle, y, 3)
    for stream in rocm.Stream(), rocm.Stream():
        handle.set_stream(stream)
        for _ in range(2):
            fill()
            (mark,) = y._memory.block.marks
            assert mark.address == handle.get_stream() == stream.as_raw()


def test_threads_launch_on_their_own_buffers(handle):
    arrays = [rocm.to_device(np.ones(SHAPE), "float32") for _ in range(4)]
    double = rocbind.prepare(miopen.scale_tensor, handle, rocm.empty(SHAPE), 2)
    threads = [
        threading.Thread(target=lambda y=y: [double(y=y) for _ in range(20)]) for y in arrays
    ]
    for step in threading.Thread.start, threading.Thread.join:
        for thread in threads:
            step(thread)
    for y in arrays:
        assert_equals_reference(y, np.full(SHAPE, 2.0**20))


def test_only_launches_can_be_prepared(lrn):
    with pytest.raises(TypeError, match=r"LRNDescriptor\.get cannot be prepared"):
        rocbind.prepare(lrn.get)


def test_bad_arguments_are_refused_at_once_and_later_calls_still_launch(handle, lrn):
    y = rocm.empty(SHAPE)
    with pytest.raises(ValueError, match="y must not share memory with x"):
        rocbind.prepare(lrn.forward, handle, y, y)
    miopen.set_tensor(handle, y, 3)
    assert_equals_reference(y, np.full(SHAPE, 3))


@pytest.mark.parametrize("prepare", [partial, rocbind.prepare])
def test_threads_that_share_a_handle_keep_the_streams_that_they_set(prepare):
    handle, in_step, turn = miopen.Handle(), threading.Barrier(2, timeout=60), threading.Lock()
    launch = prepare(miopen.set_tensor, handle, rocm.empty(SHAPE), 1)

    def work(stream):
        handle.set_stream(stream)
        seen = set()
        for _ in range(5):
            in_step.wait()
            with turn:
                launch()
                launch()
                seen.add(handle.get_stream())
        return seen

    streams = [rocm.Stream(), rocm.Stream()]
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(work, streams)) == [{each.as_raw()} for each in streams]
