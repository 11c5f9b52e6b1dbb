"""`linalg` on hipBLASLt's own kernels."""

import numpy as np
import pytest

from rocbind import linalg
from rocbind.device import rocm
from rocbind.diagnosis import self_test
from tests.support import assert_equals_reference

from .support import K, M, N, gelu, put, whole

REAL = "float16", "bfloat16", "float32"
E4M3, E5M2 = "float8_e4m3fn", "float8_e5m2"
each_real_type = pytest.mark.parametrize("dtype", REAL)


def operands(rng, dtype, m=M, n=N, k=K):
    (a, x), (b, y) = whole(rng, (m, k), dtype), whole(rng, (k, n), dtype)
    return a, b, x @ y


@pytest.mark.parametrize("dtype", [*REAL, "float64", "int8"])
@pytest.mark.parametrize("orders", ["row row", "row column", "column row", "column column"])
def test_types_and_orders(rng, dtype, orders):
    first, second = orders.split()
    (a, x), (b, y) = whole(rng, (M, K), dtype, first), whole(rng, (K, N), dtype, second)
    assert_equals_reference(linalg.matmul(a, b), x @ y, 0)


@pytest.mark.parametrize(
    ("a_shape", "b_shape"),
    [
        ((K,), (K, N)),
        ((M, K), (K,)),
        ((K,), (K,)),
        ((2, M, K), (2, K, N)),
        ((2, 3, K), (K, N)),
        ((M, K), (2, K, N)),
        ((2, 1, 3, 5), (3, 5, 7)),
        ((7, 1), (1, 3)),
        ((M, 0), (0, N)),
        ((130, 9), (9, 70)),
        ((3, 2051), (2051, 5)),
    ],
)
def test_shapes(rng, a_shape, b_shape):
    (a, x), (b, y) = whole(rng, a_shape, "float16"), whole(rng, b_shape, "float16")
    assert_equals_reference(linalg.matmul(a, b), x @ y, 0)


@each_real_type
@pytest.mark.parametrize(
    ("c_shape", "order"), [((M, N), "row"), ((M, N), "column"), (N, "row"), ((M, 1), "row")]
)
def test_c_and_scalars(rng, dtype, c_shape, order):
    (a, b, product), (c, z) = operands(rng, dtype), whole(rng, c_shape, dtype, order)
    assert_equals_reference(linalg.matmul(a, b, c=c, alpha=0.5, beta=-2), product / 2 - 2 * z)


@pytest.mark.parametrize("order", ["row", "column"])
def test_out_which_may_be_c_and_is_not_read_otherwise(rng, order):
    (a, b, product), (c, z) = operands(rng, "float16"), whole(rng, (M, N), "float16", order)
    assert_equals_reference(linalg.matmul(a, b, c=c, out=c), product + z)
    assert_equals_reference(linalg.matmul(a, b, out=rocm.empty((M, N), "float16")), product)
    assert_equals_reference(linalg.matmul(a, b, out=c, alpha=0), 0 * product)


@each_real_type
@pytest.mark.parametrize("activation", [None, "relu", "gelu"])
@pytest.mark.parametrize("has_bias", [False, True])
def test_bias_and_activation(rng, dtype, activation, has_bias):
    (a, b, product), (bias, z) = operands(rng, dtype), whole(rng, N, dtype)
    function = {None: np.positive, "relu": lambda x: np.maximum(x, 0), "gelu": gelu}[activation]
    result = linalg.matmul(
        a, b, alpha=0.125, bias=bias if has_bias else None, activation=activation
    )
    assert_equals_reference(result, function(product / 8 + has_bias * z))


def test_a_batch_with_a_bias_and_a_plan_with_new_arrays(rng):
    (a, _), (b, _), (bias, _) = (whole(rng, e, "float16") for e in ((2, M, K), (2, K, N), N))
    plan = linalg.Matmul(a, b, bias=bias)
    for stream in None, rocm.Stream():
        (a, x), (b, y), (bias, z) = (whole(rng, e.shape, "float16") for e in (a, b, bias))
        assert_equals_reference(plan(a, b, bias=bias, alpha=2, stream=stream), 2 * x @ y + z)


def test_linear(rng):
    (x, x64), (w, w64), (bias, z) = (whole(rng, e, "bfloat16") for e in ((2, 5, K), (N, K), N))
    assert_equals_reference(linalg.linear(x, w, bias, "relu"), np.maximum(x64 @ w64.T + z, 0))


@pytest.mark.parametrize(
    ("dtype", "options"),
    [
        ("float16", {"dtype": "float32"}),
        ("bfloat16", {"dtype": "float32"}),
        ("int8", {"dtype": "int8"}),
        ("float16", {"compute_type": "16F", "alpha": 0.5}),
        ("float32", {"compute_type": "32F_FAST_TF32"}),
        ("int8", {"alpha": -3}),
        ("float64", {"alpha": 0.1}),
    ],
)
def test_other_result_and_compute_types(rng, dtype, options):
    a, b, product = operands(rng, dtype)
    assert_equals_reference(linalg.matmul(a, b, **options), options.get("alpha", 1) * product)


def test_a_bias_of_a_wider_result(rng):
    (a, b, product), (bias, z) = operands(rng, "float16"), whole(rng, N, "float32")
    assert_equals_reference(linalg.matmul(a, b, bias=bias, dtype="float32"), product + z)


def test_what_an_activation_saves(rng):
    (a, b, product), aux = operands(rng, "float16"), rocm.empty((M, N), "float16")
    result = linalg.matmul(a, b, alpha=0.125, activation="gelu", aux=aux)
    assert_equals_reference(aux, product / 8)
    assert_equals_reference(result, gelu(product / 8))


@pytest.mark.parametrize(
    ("dtype", "arrays", "options"),
    [
        ("float64", {"bias": (N, "float64")}, {}),
        ("int8", {"bias": (N, "int32")}, {}),
        ("float16", {"a_sum": (M, "float16")}, {}),
        ("float16", {"b_sum": (N, "float16")}, {}),
        ("float16", {"aux": ((M, N), "float16")}, {"activation": "gelu_backward"}),
        ("float16", {"aux": ((M, N), "float16"), "bias": (N, "float16")}, {"activation": "gelu"}),
        (E4M3, {"amax": (1, "float32")}, {"dtype": E4M3}),
        (E4M3, {"c": ((M, N), "bfloat16")}, {"dtype": E4M3}),
    ],
)
def test_what_this_gpu_has_no_kernel_for(rng, dtype, arrays, options):
    a, b, _ = operands(rng, dtype)
    with pytest.raises(linalg.NoAlgorithmError):
        linalg.matmul(a, b, **{name: rocm.zeros(*each) for name, each in arrays.items()}, **options)


def float8(rng, types=(E4M3, E4M3)):
    (a, x), (b, y) = whole(rng, (M, K), types[0]), whole(rng, (K, N), types[1], "column")
    return a, b, x @ y


@pytest.mark.parametrize("types", [(E4M3, E4M3), (E4M3, E5M2), (E5M2, E4M3)])
@pytest.mark.parametrize("dtype", REAL)
def test_float8_with_scales_and_a_bias(rng, types, dtype):
    (a, b, product), side = float8(rng, types), "float16" if dtype == "float16" else "bfloat16"
    (bias, z), scales = (
        whole(rng, N, side),
        {"a_scale": put([0.5], "f4"), "b_scale": put([3], "f4")},
    )
    assert_equals_reference(linalg.matmul(a, b, dtype=dtype), product)
    assert_equals_reference(
        linalg.matmul(a, b, dtype=dtype, bias=bias, **scales), 1.5 * product + z
    )


@pytest.mark.parametrize("name", ["a_scale", "b_scale"])
def test_float8_with_one_scale(rng, name):
    a, b, product = float8(rng)
    assert_equals_reference(linalg.matmul(a, b, **{name: put([0.5], "f4")}), product / 2)


def test_float8_with_a_scale_for_each_line(rng):
    a, b, product = float8(rng)
    (rows, x), (cols, y) = whole(rng, (M, 1), "float32"), whole(rng, (1, N), "float32")
    assert_equals_reference(linalg.matmul(a, b, a_scale=rows, b_scale=cols), x * y * product)


@pytest.mark.parametrize("option", ["bias", "out_scale"])
def test_a_float8_result(rng, option):
    (a, b, product), (bias, z) = float8(rng), whole(rng, N, "bfloat16")
    given, expected = (bias, product + z) if option == "bias" else (put([0.5], "f4"), product / 2)
    result = linalg.matmul(a, b, dtype=E4M3, **{option: given})
    assert (result.to_numpy() == expected.astype(E4M3)).all()


def test_the_self_test(capsys, monkeypatch):
    monkeypatch.setattr(self_test, "_SUITES", self_test._SUITES[1:])  # MIOpen cannot run here
    assert self_test.run() == self_test.PASSED
    assert "Self-test of hipBLASLt 7.2.4" in capsys.readouterr().out
