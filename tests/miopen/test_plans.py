"""The plain call's plans: what is a miss, what a hit costs, and whose the scratch is."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from rocbind import hip, miopen
from rocbind.device import rocm
from rocbind.miopen import Handle, ReduceTensorOp, TensorDescriptor, TensorOp
from rocbind.runtime.arrays import pool
from rocbind.runtime.launch import handles
from rocbind.runtime.launch.calls import Launch
from tests.miopen import foreign
from tests.miopen import test_reduce_tensor as reduce
from tests.miopen.support import random
from tests.support import assert_equals_reference, run_python

SHAPE = (2, 3, 5, 7)
LONG = (1, 1, 8, 4096)  # a sum of these takes scratch


@pytest.fixture
def full_checks(monkeypatch):
    """Grows by one each time that a call's own checks run."""
    runs, of = [], Launch.of
    monkeypatch.setattr(Launch, "of", lambda *args: runs.append(1) or of(*args))
    return runs


@pytest.fixture
def runtime(monkeypatch):
    rocm.synchronize()
    rocm._platform.pool.trim(0)
    monkeypatch.setattr(rocm._platform, "api", logged := foreign.Runtime())
    return logged


def test_other_addresses_scalars_and_streams_need_no_new_checks(rng, full_checks):
    handle = Handle()
    for alpha, stream in (0.5, None), (-2.5, rocm.Stream()), (7.25, rocm.Stream()):
        (a, x), (b, y), c = random(rng, SHAPE), random(rng, SHAPE), rocm.zeros(SHAPE)
        handle.set_stream(stream)
        miopen.op_tensor(handle, TensorOp.ADD, a, b, c, alpha1=alpha)
        assert_equals_reference(c, alpha * x + y)
    assert len(full_checks) == 1


def test_a_scalar_that_a_condition_reads_is_judged_on_a_warm_plan(handle):
    a, c = rocm.to_device(np.ones(SHAPE, np.int32)), rocm.zeros(SHAPE, "int32")
    for alpha in 1, 2:
        miopen.op_tensor(handle, TensorOp.ADD, a, a, c, alpha1=alpha)
    for alpha in 0.5, 2**24 + 1, float("nan"):
        with pytest.raises(ValueError, match="Integer tensors need whole scalars"):
            miopen.op_tensor(handle, TensorOp.ADD, a, a, c, alpha1=alpha)
    assert_equals_reference(c, np.full(SHAPE, 3))


def test_a_handle_keeps_a_bounded_number_of_plans(monkeypatch):
    monkeypatch.setattr(handles, "MAX_PLANS", 5)
    handle, tensor, y = Handle(), TensorDescriptor(), rocm.empty(64)
    for size in range(1, 40):
        tensor.set_nd(miopen.DataType.FLOAT, (size,), None)
        miopen.set_tensor(handle, tensor.bind(y), size)
        miopen.set_tensor(handle, rocm.empty(size), size)
    assert len(handle._resource_.launches) == 5
    assert len(handle._resource_.plans) <= 5
    assert (y.to_numpy()[:39] == 39).all()


def count_python_calls():
    import sys

    x, y, z = (rocm.zeros(SHAPE) for _ in range(3))
    long, one, total = rocm.zeros(LONG), rocm.zeros((1,) * 4), reduce.reduction(ReduceTensorOp.ADD)
    lrn = miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, 3, 1e-4, 0.75, 2.0)
    for handle in Handle(), Handle(stream=rocm.Stream()):
        for function, *arguments in (
            (lrn.forward, handle, x, y),
            (miopen.op_tensor, handle, TensorOp.ADD, x, y, z),
            (total.reduce, handle, long, one),
        ):
            events = []
            for profile in None, None, lambda *event, log=events: log.append(event[1]):
                sys.setprofile(profile)
                function(*arguments)
                sys.setprofile(None)
            print(events.count("call"))


def test_a_warm_launch_makes_at_most_40_calls_of_python():
    result = run_python(f"import {__name__} as tests; tests.count_python_calls()")
    counts = [*map(int, result.stdout.split())]
    assert len(counts) == 6, result.stderr
    assert max(counts) <= 40


def test_a_handle_that_is_busy_in_the_library_stops_no_other(handle):
    """As one that compiles a kernel is. Here it is held up in its allocator."""
    busy, y, entered, go_on = Handle(), rocm.empty(SHAPE), threading.Event(), threading.Event()

    def allocate(size):
        entered.set()
        assert go_on.wait(60), "the other thread was stopped"
        return hip.malloc(size)

    softmax = miopen.SoftmaxDescriptor(miopen.SoftmaxAlgorithm.FAST, miopen.SoftmaxMode.CHANNEL)
    problem = miopen.Problem.create_softmax(softmax, miopen.ProblemDirection.FORWARD)
    for role in miopen.TensorArgumentId.SOFTMAX_X, miopen.TensorArgumentId.SOFTMAX_Y:
        problem.set_tensor_descriptor(role, TensorDescriptor.from_array(y))
    busy.set_allocator(allocate, hip.free)
    with ThreadPoolExecutor(1) as other:
        search = other.submit(problem.find_solutions, busy)
        assert entered.wait(60)
        miopen.set_tensor(handle, TensorDescriptor.from_array(y).bind(y), 3)
        go_on.set()
        assert search.result()
    assert_equals_reference(y, np.full(SHAPE, 3))


@pytest.mark.pooled
def test_each_stream_has_scratch_of_its_own_and_uses_it_again(rng, runtime):
    (a, x), total = random(rng, LONG), reduce.reduction(ReduceTensorOp.ADD)
    handle, results = Handle(), [rocm.empty((1,) * 4) for _ in range(6)]
    streams, arrays = [rocm.Stream(), rocm.Stream()], len(runtime.calls("malloc"))
    for stream, result in zip(streams * 3, results, strict=True):
        handle.set_stream(stream)
        total.reduce(handle, a, result)
    needed = total.get_workspace_size(handle, a, result)
    assert runtime.calls("malloc")[arrays:] == [(needed,)] * 2
    for result in results:
        assert_equals_reference(result, x.sum(keepdims=True), 1e-4)


@pytest.mark.pooled
def test_a_dropped_array_is_not_freed_and_its_heir_waits_for_its_work(runtime):
    first, second = Handle(stream=rocm.Stream()), Handle(stream=rocm.Stream())
    miopen.set_tensor(first, rocm.empty(SHAPE), 1)
    miopen.set_tensor(second, heir := rocm.empty(SHAPE), 2)
    assert (len(runtime.calls("malloc")), runtime.calls("free")) == (1, [])
    assert runtime.calls("device_synchronize") == runtime.calls("event_synchronize") == []
    assert runtime.waits() == [(second.get_stream(), first.get_stream())]
    assert_equals_reference(heir, np.full(SHAPE, 2))


@pytest.mark.pooled
def test_memory_that_other_code_has_seen_is_not_lent_again(runtime):
    address = rocm.empty(SHAPE).as_raw()
    rocm.empty(SHAPE)
    assert (len(runtime.calls("malloc")), runtime.calls("free")) == (2, [(address,)])


@pytest.mark.pooled
def test_idle_memory_is_bounded(runtime, monkeypatch):
    monkeypatch.setattr(pool, "MAX_IDLE_BYTES", 40_000)
    for size in range(1000, 3000, 7):
        rocm.empty(size)
    idle = rocm._platform.pool._idle
    assert 0 < sum(each.nbytes for each in idle) <= 40_000
    assert len(runtime.calls("malloc")) - len(runtime.calls("free")) == len(idle) + 1
