"""Launches of one problem that run at the same time must not share scratch."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import rocbind
from rocbind import cublaslt, linalg
from rocbind.device import cuda
from tests.cublaslt.support import descriptor, download, upload

pytestmark = pytest.mark.gpu

M, K, N = 16, 1 << 16, 32  # the library splits so long a sum, and adds the parts up in scratch
LIBRARIES = ("torch", "cupy", "rocbind")


@pytest.fixture(params=["one-shot", "plan", "plain", "prepared"])
def multiplier(request):
    def make(a, b, out):
        plan, handle, desc = linalg.Matmul(a, b), cublaslt.Handle(), descriptor()
        assert plan.workspace_bytes, "with no scratch this shows nothing"
        prepared = {}

        def prepare(a, out, stream):
            key = getattr(stream, "cuda_stream", None)
            if key not in prepared:
                arguments = handle, desc, a, b, None, out
                prepared[key] = rocbind.prepare(cublaslt.matmul, *arguments, stream=stream)
            prepared[key](a=a, d=out)

        return {
            "one-shot": lambda a, out, stream: linalg.matmul(a, b, out=out, stream=stream),
            "plan": lambda a, out, stream: plan(a, b, out=out, stream=stream),
            "plain": lambda a, out, stream: cublaslt.matmul(
                handle, desc, a, b, None, out, stream=stream
            ),
            "prepared": prepare,
        }[request.param]

    return make


def operands(library, results=1):
    """Two matrices, what both are multiplied by, and room for the results of each."""

    def full(shape, value):
        return upload(np.full(shape, value, np.float32), "float32", library=library)

    outs = [[full((M, N), 0) for _ in range(results)] for _ in (1, 2)]
    return [full((M, K), value) for value in (1, 2)], full((K, N), 1), outs


def count_wrong(outs):
    cuda.synchronize()
    return sum((download(out) != K * at).any() for at, some in enumerate(outs, 1) for out in some)


def on(torch, stream, library, multiply, a, out):
    """PyTorch's tensors follow its current stream; the others are given it."""
    with torch.cuda.stream(stream):
        multiply(a, out, None if library == "torch" else stream)


@pytest.mark.parametrize("library", LIBRARIES)
def test_two_branches_of_one_graph(torch, multiplier, library):
    inputs, b, outs = operands(library)
    multiply, streams = multiplier(inputs[0], b, outs[0][0]), [torch.cuda.Stream() for _ in inputs]
    branches = [*zip(streams, inputs, outs, strict=True)]
    for stream, a, [out] in branches:
        on(torch, stream, library, multiply, a, out)
    cuda.synchronize()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=streams[0]):
        streams[1].wait_stream(streams[0])
        for stream, a, [out] in branches:
            on(torch, stream, library, multiply, a, out)
        streams[0].wait_stream(streams[1])
    for _ in range(50):
        graph.replay()
        assert count_wrong(outs) == 0


@pytest.mark.parametrize("library", LIBRARIES)
def test_two_graphs_side_by_side_after_their_plans_have_gone(torch, multiplier, library):
    inputs, b, outs = operands(library)
    multiply, capturing, graphs = multiplier(inputs[0], b, outs[0][0]), torch.cuda.Stream(), []
    for a, [out] in zip(inputs, outs, strict=True):
        on(torch, capturing, library, multiply, a, out)
        cuda.synchronize()
        with torch.cuda.graph(graph := torch.cuda.CUDAGraph(), stream=capturing):
            on(torch, capturing, library, multiply, a, out)
        graphs.append((graph, torch.cuda.Stream()))
    del multiply
    linalg.clear_cache()
    torch.cuda.empty_cache()
    for _ in range(30):
        for graph, stream in graphs * 4:
            with torch.cuda.stream(stream):
                graph.replay()
        assert count_wrong(outs) == 0


@pytest.mark.parametrize("library", LIBRARIES)
def test_two_threads_on_their_default_streams(torch, multiplier, library):
    import cupy

    inputs, b, outs = operands(library, 100)
    multiply, start = multiplier(inputs[0], b, outs[0][0]), threading.Barrier(2)
    cuda.synchronize()

    def work(a, some):
        with cupy.cuda.Stream.ptds, torch.cuda.stream(torch.cuda.ExternalStream(2)):
            start.wait()
            for out in some:
                multiply(a, out, 2 if library == "rocbind" else None)
            cupy.cuda.Stream.ptds.synchronize()

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(work, inputs, outs))
    assert count_wrong(outs) == 0


def test_a_first_launch_may_be_captured_and_an_array_dropped_meanwhile(torch):
    [a, _], b, outs = operands("torch")
    linalg.matmul(a, b)  # the library loads its kernel
    linalg.clear_cache()
    held = [cuda.empty(16), cuda.zeros(1 << 20)]
    held[1].as_raw()
    with torch.cuda.graph(graph := torch.cuda.CUDAGraph()):
        linalg.matmul(a, b, out=outs[0][0])
        held.clear()
    graph.replay()
    assert count_wrong(outs[:1]) == 0


def test_dropping_an_array_does_not_wait_for_the_device(torch):
    [a, _], b, _ = operands("rocbind")
    stream = torch.cuda.Stream()
    for _ in range(2):
        linalg.matmul(a, b, stream=stream), torch.cuda._sleep(1), cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(400_000_000)
    for _ in range(3):
        linalg.matmul(a, b, stream=stream)
    assert not stream.query()
