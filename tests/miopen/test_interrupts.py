"""Ctrl-C at random moments. Each case runs in a child, with Ctrl-C's handler on a timer."""

import gc
import itertools
import random
import signal
import threading

import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import DataType, Handle, ReduceTensorOp, TensorDescriptor
from tests.miopen import foreign
from tests.miopen import test_reduce_tensor as reduce
from tests.support import run_python

ATTEMPTS = 400


def interrupt(work, latest=3e-4):
    """Repeat the work until an interrupt ends it. One that is lost, or is changed, fails."""
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    try:
        signal.setitimer(signal.ITIMER_REAL, random.uniform(2e-6, latest))
        for _ in range(20_000):
            work()
    except KeyboardInterrupt:
        return
    raise AssertionError("the interrupt was lost")


def calls():
    handle, x, c = Handle(), rocm.zeros(reduce.SHAPE), rocm.zeros(reduce.REDUCED)
    total, values = reduce.reduction(ReduceTensorOp.ADD), itertools.count()
    tensor, convolution = TensorDescriptor.from_array(x), miopen.ConvolutionDescriptor()
    convolution.set(miopen.ConvolutionMode.CONVOLUTION, 0, 0, 1, 1, 1, 1)
    other, stream = foreign.DLPackArray(x), rocm.Stream()

    def checked_anew():
        tensor.set_nd(DataType.FLOAT, reduce.SHAPE, None)
        miopen.set_tensor(handle, tensor.bind(x), 1)

    return {
        "warm": lambda: miopen.set_tensor(handle, x, next(values)),
        "cold": checked_anew,
        "scratch": lambda: (handle.set_stream(stream), total.reduce(handle, other, c)),
        "prepared": rocbind.prepare(miopen.set_tensor, handle, x, 1),
        "attribute": lambda: setattr(convolution, "deterministic", True),
        "lifetime": lambda: TensorDescriptor.from_array(x).close(),
    }


def others_go_on(name):
    work = calls()[name]
    work()
    gc.disable()  # a collection could run finalizers in our own loop, outside any call
    for _ in range(ATTEMPTS):
        interrupt(work)
        done = []
        thread = threading.Thread(target=lambda: done.append(work()), daemon=True)  # noqa: B023
        thread.start()
        thread.join(20)
        assert done, "another thread hangs or fails"


def sizes_are_never_stale():
    handle, small, seen = Handle(), rocm.zeros(4), set()
    tensor = TensorDescriptor()

    def grow():
        tensor.set_4d(DataType.FLOAT, 1, 1, 1, 4)
        miopen.set_tensor(handle, bound, 1)
        tensor.set_4d(DataType.FLOAT, 1, 1, 1, 50_000_000)

    tensor.set_4d(DataType.FLOAT, 1, 1, 1, 4)
    bound = tensor.bind(small)
    grow()
    for _ in range(5 * ATTEMPTS):
        interrupt(grow, 1e-3)
        seen.add(is_large := tensor.get_num_bytes() > small.nbytes)
        if is_large:
            with pytest.raises(ValueError, match="its descriptor needs 200000000"):
                miopen.set_tensor(handle, bound, 1)
    assert seen == {False, True}


def in_child(call):
    result = run_python(f"import {__name__} as tests; tests.random.seed(0); tests.{call}")
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize("name", ["warm", "cold", "scratch", "prepared", "attribute", "lifetime"])
def test_an_interrupt_stays_one_and_leaves_no_lock_held(name):
    in_child(f"others_go_on({name!r})")


def test_an_interrupted_setter_leaves_no_stale_size():
    in_child("sizes_are_never_stale()")
