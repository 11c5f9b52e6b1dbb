"""`Matmul` plans and prepared launches: new arrays, streams, threads and CUDA graphs."""

import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

import rocbind
from rocbind import cublaslt, linalg
from tests.cublaslt.support import (
    LIBRARIES_AND_TYPES,
    assert_computed,
    descriptor,
    random,
    unwritten,
)

pytestmark = pytest.mark.gpu


@pytest.fixture
def tensor(rng):
    return lambda *shape: random(rng, shape or (64, 64), "float16", library="torch")


@pytest.mark.parametrize(("library", "dtype"), LIBRARIES_AND_TYPES)
def test_a_plan_takes_new_arrays_and_settings(rng, library, dtype):
    def new(*shape):
        return random(rng, shape, dtype, library=library)

    (c, z), (bias, w) = new(16, 8), new(8)
    plan = linalg.Matmul(new(16, 24)[0], new(24, 8)[0], c=c, beta=2, bias=bias)
    for _ in range(3):
        (a, x), (b, y), (other, v) = new(16, 24), new(24, 8), new(8)
        assert_computed(plan(a, b), x @ y + 2 * z + w)
        assert_computed(plan(a, b, bias=other), x @ y + 2 * z + v)
        assert_computed(plan(a, b), x @ y + 2 * z + w)
        assert_computed(plan(a, b, alpha=-1, beta=0), w - x @ y)


def test_a_plan_keeps_no_matrix_alive(tensor):
    (a, _), (b, _) = tensor(), tensor()
    plan = linalg.Matmul(a, b)
    alive = [weakref.ref(each) for each in (a, b, plan(a, b), plan(a, b))]
    del a, b
    assert [each() for each in alive] == [None] * 4


def test_an_array_of_another_layout_never_runs_under_a_plan(tensor, torch):
    (a, x), (b, y) = tensor(), tensor()
    plan, out = linalg.Matmul(a, b), torch.empty_like(a)
    shifted = tensor(64 * 64 + 1)[0][1:].view(64, 64)
    for other in (a.T, a[:32], a.float(), a.bfloat16(), tensor(64, 128)[0][:, :64], shifted):
        for _ in range(3):
            plan(a, b, out=out)
        with pytest.raises(ValueError, match=r"a must be .*, as it was planned"):
            plan(other, b, out=out)
    for other, message in [
        (a.cpu(), "host memory"),
        (a._neg_view(), "as it was planned"),
        (out, "share"),
    ]:
        with pytest.raises(ValueError, match=message):
            plan(other, b, out=out)
    with pytest.raises(TypeError, match="the plan was made without it"):
        plan(a, b, bias=tensor(64)[0])
    assert_computed(out, x @ y)


def test_threads_share_a_plan(tensor, torch):
    (a, x), (b, y) = tensor(), tensor()
    biases = [tensor(64) for _ in range(8)]
    plan = linalg.Matmul(a, b, bias=biases[0][0])

    def work(bias):
        with torch.cuda.stream(torch.cuda.Stream()):
            for result in [plan(a, b, bias=bias[0]) for _ in range(20)]:
                assert_computed(result, x @ y + bias[1])

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, biases))


def test_a_given_stream_waits_for_the_inputs(tensor, torch):
    (a, x), (b, y) = tensor(), tensor()
    late, stream = torch.zeros_like(a), torch.cuda.Stream()
    plan = linalg.Matmul(a, b, stream=stream)
    plan(late, b), plan(late, b), torch.cuda._sleep(1), torch.cuda.synchronize()
    torch.cuda._sleep(200_000_000)
    result = plan(late.copy_(a), b)
    stream.synchronize()
    assert_computed(result, x @ y)


@pytest.mark.parametrize(("library", "dtype"), LIBRARIES_AND_TYPES)
def test_a_prepared_call(rng, library, dtype):
    (a, x), (b, y), (other, z) = (random(rng, (32, 32), dtype, library=library) for _ in range(3))
    d, desc = unwritten((32, 32), dtype, library=library), descriptor()
    launch = rocbind.prepare(cublaslt.matmul, cublaslt.Handle(), desc, a, b, None, d)
    for _ in range(3):
        launch(a=other)
        assert_computed(d, z @ y)
        launch()
        assert_computed(d, x @ y)
    desc.transpose_a = cublaslt.Operation.T
    launch()
    assert_computed(d, x.T @ y)
    desc.close()
    with pytest.raises(rocbind.StateError, match="closed"):
        launch()


@pytest.mark.parametrize("kind", ["prepared", "plan", "one-shot"])
def test_a_cuda_graph_captures_a_launch(tensor, torch, kind):
    (a, _), (b, y), (new, x) = tensor(64, 4096), tensor(4096, 64), tensor(64, 4096)
    out, plan = unwritten((64, 64), "float16", library="torch"), linalg.Matmul(a, b)
    launch = {
        "prepared": rocbind.prepare(
            cublaslt.matmul, cublaslt.Handle(), descriptor(), a, b, None, out
        ),
        "plan": lambda: plan(a, b, out=out),
        "one-shot": lambda: linalg.matmul(a, b, out=out),
    }[kind]
    launch()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        launch()
        launch()
    a.copy_(new)
    graph.replay()
    assert_computed(out, x @ y)
    out.zero_()
    launch()
    assert_computed(out, x @ y)
