"""Arrays and streams of PyTorch and CuPy: views, sharing, and the order of queued work."""

import gc
from contextlib import suppress

import numpy as np
import pytest

import rocbind
from rocbind import cublaslt
from rocbind.cublaslt import Epilogue
from rocbind.device import cuda
from tests.support import run_python

from .support import assert_computed, descriptor, download, random, unwritten

pytestmark = pytest.mark.gpu

DELAY = 200_000_000  # clock cycles: about 0.1 s, far longer than it takes to queue a call


@pytest.fixture
def torch():
    import torch

    yield torch
    torch.cuda.synchronize()


@pytest.fixture
def operands(handle, rng, torch):
    """a, b, d and the product. The kernels are loaded, as loading one waits for the device."""
    (a, x), (b, y) = (random(rng, (64, 64), library="torch") for _ in range(2))
    d = torch.empty_like(a)
    cublaslt.matmul(handle, descriptor(), a, b, None, d)
    d.fill_(np.nan).clone()
    torch.cuda._sleep(1)
    torch.cuda.synchronize()
    return a, b, d, x @ y


class OnlyDLPack:
    def __init__(self, array):
        self.__dlpack__, self.__dlpack_device__ = array.__dlpack__, array.__dlpack_device__


class OnlyInterface:
    def __init__(self, array):
        self.array, self.__cuda_array_interface__ = array, array.__cuda_array_interface__


@pytest.mark.parametrize("library", ["torch", "cupy"])
@pytest.mark.parametrize("dtype", ["float32", "float16"])
@pytest.mark.parametrize("offer", [lambda array: array, OnlyDLPack, OnlyInterface])
def test_misaligned_views_with_gaps(handle, rng, library, dtype, offer):
    (a, x), (b, y), (d, z) = (random(rng, (4, 48, 48), dtype, library=library) for _ in range(3))
    left, right = a[1::2, 3:35, 1:17], b[:2, 5:13, 7:23].swapaxes(1, 2)
    cublaslt.matmul(handle, descriptor(), offer(left), offer(right), None, offer(d[2:, :32, 1:9]))
    z[2:, :32, 1:9] = x[1::2, 3:35, 1:17] @ y[:2, 5:13, 7:23].mT
    assert_computed(d, z)


def test_an_expanded_tensor_is_a_repeated_matrix(handle, rng, torch):
    (a, x), (b, y) = random(rng, (3, 9, 5), library="torch"), random(rng, (5, 7), library="torch")
    d = unwritten((3, 9, 7), library="torch")
    cublaslt.matmul(handle, descriptor(), a, b.expand(3, 5, 7), None, d)
    assert_computed(d, x @ y)


@pytest.mark.parametrize("name", ["a", "d", "desc's bias_pointer"])
def test_a_tensor_that_requires_grad_is_refused_unless_grad_mode_is_off(
    handle, operands, torch, name
):
    a, b, d, product = operands
    bias = torch.zeros(64, device="cuda")
    desc = descriptor(epilogue=Epilogue.BIAS, bias_pointer=bias)
    arguments = handle, desc, b.T, a.T, None, d.T
    launch = rocbind.prepare(cublaslt.matmul, *arguments)
    for attempt in (launch, lambda: cublaslt.matmul(*arguments)) * 2:
        attempt()
        tensor = {"a": arguments[2], "d": arguments[5]}.get(name, bias).requires_grad_()
        for _ in range(2):
            with pytest.raises(rocbind.GradientError, match=f"^{name} requires grad"):
                attempt()
            with torch.no_grad():
                attempt()
        tensor.requires_grad_(False)
    assert_computed(d, product)


@pytest.mark.parametrize("stream", [False, True])
def test_each_write_raises_the_version_of_its_tensor_alone(handle, operands, torch, stream):
    a, b, d, _ = operands
    aux, stream = torch.empty_like(d).T, torch.cuda.Stream() if stream else None
    saving = descriptor(epilogue=Epilogue.GELU_AUX, epilogue_aux_pointer=aux, epilogue_aux_ld=64)
    for desc, change in (descriptor(), 0), (saving, 1):
        for _ in range(3):
            before = np.array([each._version for each in (a, b, d, aux)])
            cublaslt.matmul(handle, desc, b.T, a.T, None, d.T, stream=stream)
            assert [each._version for each in (a, b, d, aux)] == [
                *np.add(before, (0, 0, 1, change))
            ]


@pytest.mark.parametrize("epilogue", ["BIAS", "GELU_AUX", "DGELU", "BGRADA"])
@pytest.mark.parametrize("chooses", [False, True])
def test_a_misaligned_pointer_in_the_descriptor_is_refused_or_right(
    handle, torch, epilogue, chooses
):
    a, b, d = (torch.ones(512, 512, device="cuda", dtype=torch.half).T for _ in range(3))
    memory, results = torch.ones(512 * 513, device="cuda", dtype=torch.half), []
    name = "epilogue_aux_pointer" if "GELU" in epilogue else "bias_pointer"
    desc = descriptor(epilogue=Epilogue[epilogue], epilogue_aux_ld=512, **{name: memory[:-8]})
    layout, preference = cublaslt.MatrixLayout.from_array(d), cublaslt.MatmulPreference()
    preference.max_workspace_bytes = 32 << 20
    algo = cublaslt.matmul_algo_get_heuristic(handle, desc, *[layout] * 4, preference)[0].algo
    for start in 0, 1, 2, 4:
        setattr(desc, name, pointed := memory.fill_(1)[start : start - 8])
        with suppress(ValueError, rocbind.StatusError):
            cublaslt.matmul(handle, desc, a, b, None, d, algo=algo if chooses else None)
            results.append(torch.cat([d.flatten(), pointed]))
        torch.cuda.synchronize()
    assert all(each.equal(results[0]) for each in results) and results


def test_three_libraries_in_one_call(handle, rng):
    (a, x), (b, y) = random(rng, (9, 5), library="torch"), random(rng, (5, 7), library="cupy")
    d = unwritten((9, 7))
    cublaslt.matmul(handle, descriptor(), a, b, None, d)
    assert_computed(d, x @ y)


def test_arrays_that_start_as_zeros_and_are_filled_later(handle, rng):
    (a, x), b, d = random(rng, (9, 5)), cuda.zeros((5, 7)), cuda.zeros((9, 7))
    b.copy_from(y := rng.standard_normal((5, 7), np.float32))
    cublaslt.matmul(handle, descriptor(), a, b, d, d, beta=1)
    assert_computed(d, x @ y)


def test_host_memory_is_refused(handle, operands):
    a, b, d, _ = operands
    for on_host in a.cpu(), a.cpu().pin_memory(), a.cpu().numpy():
        with pytest.raises(ValueError, match="a is in host memory"):
            cublaslt.matmul(handle, descriptor(), on_host, b, None, d)
    with pytest.raises(ValueError, match="bias_pointer is in host memory"):
        descriptor(epilogue=Epilogue.BIAS, bias_pointer=a.cpu())


@pytest.mark.parametrize("consumer", ["torch", "cupy"])
def test_dlpack_export_waits_for_the_matmul(handle, operands, torch, consumer):
    import cupy

    a, b, _, product = operands
    d, stream = unwritten((64, 64)), torch.cuda.Stream()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(DELAY)
        cublaslt.matmul(handle, descriptor(), a, b, None, d)
    shared = (torch if consumer == "torch" else cupy).from_dlpack(d)
    del d
    gc.collect()
    assert_computed(shared, product)


def warm_stream(handle, operands, stream):
    """The first call on a stream allocates its scratch, which may wait for the device."""
    a, b, d, _ = operands
    cublaslt.matmul(handle, descriptor(), a, b, None, d.clone(), stream=stream)
    cuda.synchronize()
    return stream


def test_a_call_follows_the_current_stream_of_pytorch(handle, operands, torch):
    a, b, d, product = operands
    stream, late = warm_stream(handle, operands, torch.cuda.Stream()), torch.zeros_like(a)
    torch.cuda.synchronize()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(DELAY)
        late.copy_(a)
        cublaslt.matmul(handle, descriptor(), late, b, None, d)
        assert not stream.query(), "the call waited for the device"
        assert_computed(d, product)


def test_a_call_follows_the_current_stream_of_cupy(handle, operands, torch):
    import cupy

    a, b, d = map(cupy.asarray, operands[:3])
    stream, late = warm_stream(handle, operands, cupy.cuda.Stream(non_blocking=True)), a * 0
    cuda.synchronize()
    with stream, torch.cuda.stream(torch.cuda.ExternalStream(stream.ptr)):
        torch.cuda._sleep(DELAY)
        late.data.copy_from_device_async(a.data, a.nbytes)
        cublaslt.matmul(handle, descriptor(), late, b, None, d)
        assert not stream.done, "the call waited for the device"
        assert_computed(d, operands[3])


@pytest.mark.parametrize("kind", ["torch", "cupy", "rocbind", "address"])
@pytest.mark.parametrize("offer", [lambda array: array, OnlyDLPack])
def test_a_given_stream_waits_for_the_one_that_makes_an_input(handle, operands, torch, kind, offer):
    import cupy

    a, b, _, product = operands
    made = {"cupy": lambda: cupy.cuda.Stream(non_blocking=True), "rocbind": cuda.Stream}
    owner = made.get(kind, torch.cuda.Stream)()
    stream = warm_stream(handle, operands, owner.cuda_stream if kind == "address" else owner)
    late, d = torch.zeros_like(a), unwritten((64, 64))
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(DELAY)
        late.copy_(a)
        cublaslt.matmul(handle, descriptor(), offer(late), b, None, d, stream=stream)
    assert_computed(d, product)


def test_a_bias_that_is_still_being_computed_is_waited_for(handle, rng, torch):
    (a, x), (b, y), (bias, z) = (random(rng, (64, 64), "float32", "col", "torch") for _ in range(3))
    late, d, stream = (
        torch.zeros(64, device="cuda"),
        unwritten((64, 64), order="col"),
        cuda.Stream(),
    )
    desc = descriptor(epilogue=Epilogue.BIAS, bias_pointer=late)
    cublaslt.matmul(handle, desc, a, b, None, d, stream=stream)
    torch.cuda.synchronize()
    torch.cuda._sleep(DELAY)
    late.copy_(bias[:, 0])
    a, b = cuda.to_device(x.T, "float32").transpose(), cuda.to_device(y.T, "float32").transpose()
    cublaslt.matmul(handle, desc, a, b, None, d, stream=stream)
    assert_computed(d, x @ y + z[:, :1])


def test_a_tensor_that_is_dropped_while_work_is_queued_is_not_reused(handle, operands, torch):
    a, b, d, product = operands
    stream, dropped = warm_stream(handle, operands, torch.cuda.Stream()), a.clone()
    with torch.cuda.stream(stream):
        torch.cuda._sleep(DELAY)
    cublaslt.matmul(handle, descriptor(), dropped, b, None, d, stream=stream)
    del dropped
    successors = [torch.full_like(a, np.nan) for _ in range(8)]
    torch.cuda.synchronize()
    assert np.isnan(download(successors[0])).all()
    assert_computed(d, product)


def test_all_that_a_queued_call_used_may_be_dropped(rng, torch):
    (a, x), (b, y), d = random(rng, (64, 64)), random(rng, (64, 64)), unwritten((64, 64))
    with cublaslt.Handle() as handle, cuda.Stream() as stream, descriptor() as desc:
        with torch.cuda.stream(torch.cuda.ExternalStream(stream.as_raw())):
            torch.cuda._sleep(DELAY)
        cublaslt.matmul(handle, desc, a, b, None, d, stream=stream)
        del a, b
    successors = [unwritten((64, 64)) for _ in range(2)]
    assert np.isnan(download(successors[0])).all()
    assert_computed(d, x @ y)


def test_work_on_another_device_leaves_the_current_one_without_a_context():
    """There is one GPU, so a fake says that a second is the current one."""
    child = run_python("""
        from rocbind import cudadriver, cudart
        from rocbind.device import cuda

        platform = cuda._platform
        platform.device_count += 1
        cudart.get_device = lambda: 0 if cudadriver.ctx_get_current() else 1
        array = platform.call_on(0, cuda.to_device, [1.0, 2.0])
        print(cudadriver.ctx_get_current(), array.to_numpy(), cudadriver.ctx_get_current())
    """)
    assert child.stdout == "0 [1. 2.] 0\n", child.stderr


def test_a_repeated_c_is_refused_where_the_kernels_would_read_past_it(handle, torch):
    a, b = (torch.ones(64, 64, device="cuda", dtype=torch.int8) for _ in range(2))
    c, d = (torch.ones(64, 64, device="cuda", dtype=torch.int32).T for _ in range(2))
    desc = descriptor("COMPUTE_32I", "R_32I", transpose_a=cublaslt.Operation.T)
    cublaslt.matmul(handle, desc, a.T, b.T, c, d, beta=1)
    assert (d == 65).all()
    with pytest.raises(ValueError, match="c must not repeat a column"):
        cublaslt.matmul(handle, desc, a.T, b.T, c[:, :1].expand(64, 64), d, beta=1)
