"""The child checks every result, so a thread that got another's scratch or settings fails it."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import DataType, Handle, LRNDescriptor, ReduceTensorOp, TensorDescriptor
from tests.churn import churn
from tests.miopen import test_lrn as lrn
from tests.miopen import test_reduce_tensor as reduce
from tests.support import assert_equals_reference, run_python


def use_and_close(rounds):
    values = np.random.default_rng(0).standard_normal(lrn.SHAPE).astype(np.float32)
    x, rows = rocm.to_device(values), rocm.to_device(values.ravel()[:105].reshape(reduce.SHAPE))
    normalized = lrn.reference(values, lrn.CROSS, 5)
    sums = rows.to_numpy().sum(1, keepdims=True)

    def normalize(shared):
        y = rocm.empty(lrn.SHAPE)
        shared.lrn.forward(shared.handle, shared.tensor.bind(x), y)
        assert_equals_reference(y, normalized)

    def add(shared):
        c = rocm.empty(reduce.REDUCED)
        shared.total.reduce(shared.handle, rows, c)
        assert_equals_reference(c, sums)

    def repeat(shared):
        y = rocm.empty(lrn.SHAPE)
        launch = rocbind.prepare(shared.lrn.forward, shared.handle, x, shared.tensor.bind(y))
        launch()
        launch()
        assert_equals_reference(y, normalized)

    def change(shared):
        shared.handle.set_stream(shared.stream)
        shared.tensor.set_4d(DataType.FLOAT, *lrn.SHAPE)
        assert shared.tensor.get_nd().dims == lrn.SHAPE

    makers = {
        "handle": Handle,
        "stream": rocm.Stream,
        "tensor": lambda: TensorDescriptor.from_array(x),
        "lrn": lambda: LRNDescriptor(lrn.CROSS, 5, lrn.ALPHA, lrn.BETA, lrn.K),
        "total": lambda: reduce.reduction(ReduceTensorOp.ADD),
    }
    churn(makers, [normalize, add, repeat, change], rounds)


def test_eight_threads_compute_while_they_close_shared_objects():
    result = run_python(f"import {__name__} as tests; tests.use_and_close(60)")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout == "add change normalize repeat\n"


def test_a_thread_uses_the_latest_stream_until_it_sets_its_own_or_none():
    handle, stream, y = Handle(), rocm.Stream(), rocm.empty(4)

    def launch():
        miopen.set_tensor(handle, y, 1)
        return handle.get_stream()

    with ThreadPoolExecutor(1) as other:
        handle.set_stream(stream)
        assert other.submit(launch).result() == stream.as_raw()
        other.submit(handle.set_stream, None).result()
        assert launch() == stream.as_raw()
        handle.set_stream(stream)
        assert other.submit(launch).result() == 0
