"""`linalg` on ROCm arrays, as far as the launch. No kernel runs: see recorder.py."""

import pytest

from rocbind import linalg
from rocbind.device import rocm
from tests.support import run_python

from .support import K, M, N, columns


@pytest.fixture(autouse=True)
def no_plans_left():
    yield
    linalg.clear_cache()


def rows(*shape, dtype="float16"):
    return rocm.empty(shape, dtype)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64", "int8"])
def test_a_row_major_result_is_computed_as_its_transpose(launches, dtype):
    a, b = rows(M, K, dtype=dtype), rows(K, N, dtype=dtype)
    out = linalg.matmul(a, b)
    assert (type(out), out.shape) == (type(a), (M, N))
    assert str(out.dtype) == ("int32" if dtype == "int8" else dtype)
    (launch,) = launches
    assert launch.has("4I4Q", N, M, 1, K, out, out, b, a)


def test_a_transposed_view_is_not_copied(launches):
    a, b, out = rows(M, K), columns(K, N), rows(M, N)
    assert linalg.matmul(a, b, out=out) is out
    assert launches[0].has("4Q", out, out, b, a)
    assert launches[0].kernel.split("_")[1] == "Alik"


@pytest.mark.parametrize("compute_type", [None, "16F"])
def test_a_batch_with_scalars_and_a_repeated_matrix(launches, compute_type):
    a, b, c, stream = rows(3, M, K), rows(K, N), rows(M, N), rocm.Stream()
    out = linalg.matmul(a, b, c=c, alpha=0.5, beta=-2, stream=stream, compute_type=compute_type)
    (launch,) = launches
    assert launch.has("4I4Q", N, M, 3, K, out, c, b, a)
    assert launch.has("8I2f", N, M * N, N, 0, N, 0, K, M * K, 0.5, -2)
    assert launch.stream == stream.as_raw()


@pytest.mark.parametrize("activation", [None, "relu", "gelu"])
def test_a_plan_passes_on_each_new_array_and_bias(launches, activation):
    plan = linalg.Matmul(rows(M, K), rows(K, N), bias=rows(N), activation=activation)
    assert not launches
    for a, b, out, bias in [(rows(M, K), rows(K, N), rows(M, N), rows(N)) for _ in range(3)]:
        plan(a, b, out=out, bias=bias)
        assert launches[-1].has("4Q", out, out, b, a)
        assert launches[-1].has("Q", bias)
    with pytest.raises(ValueError, match="as it was planned"):
        plan(columns(M, K), rows(K, N))
    assert len(launches) == 3


def test_float8_with_scales(launches):
    a, b = rows(32, K, dtype="float8_e4m3fn"), columns(K, 48, "float8_e4m3fn")
    a_scale, b_scale = rows(1, dtype="float32"), rows(1, dtype="float32")
    assert linalg.matmul(a, b, a_scale=a_scale, b_scale=b_scale).dtype == "bfloat16"
    assert launches[0].has("2Q", b_scale, a_scale)


def test_tuning_launches_on_memory_of_its_own(launches):
    a, b, out = rows(M, K), rows(K, N), rows(M, N)
    plan = linalg.Matmul(a, b, out=out)
    plan.autotune(a, b)
    assert plan.is_tuned
    assert len({each.kernel for each in launches}) > 1
    assert not any(each.has("Q", out) for each in launches)
    plan(a, b, out=out)
    assert launches[-1].has("4Q", out, out, b, a)


def test_a_problem_with_no_kernel_says_so():
    with pytest.raises(linalg.NoAlgorithmError, match="hipBLASLt has no algorithm"):
        linalg.matmul(rows(M, K, dtype="float64"), rows(K, N, dtype="float64"), dtype="float16")
    with pytest.raises(TypeError, match="has no complex64; it has float16"):
        linalg.matmul(rows(M, K, dtype="complex64"), rows(K, N, dtype="complex64"))


@pytest.mark.parametrize("version", [(1, 0, 0), (1, 2, 0), (1, 4, 1), (1, 5, 0)])
def test_on_releases_that_have_no_model(version):
    """The version is a fake; the library is this one."""
    code = f"""
        from tests.hipblaslt.recorder import LAUNCHES
        from rocbind import hipblaslt, linalg
        from rocbind.device import rocm
        hipblaslt.Handle._library_.version = {version}
        a, bias = rocm.empty((32, 32), "float16"), rocm.empty(32, "float16")
        for activation in None, "relu", "gelu":
            linalg.matmul(a, a, bias=bias, activation=activation)
        print(len(LAUNCHES))
    """
    child = run_python(code)
    assert (child.stdout, child.stderr) == ("3\n", "")
