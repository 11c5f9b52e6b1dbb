"""Block scales, the result's scale and amax, and what an activation saves for its gradient."""

import numpy as np
import pytest

from rocbind import linalg
from tests.cublaslt.support import assert_computed, download, random, unwritten, upload
from tests.linalg.test_gpu_matmul import ACTIVATIONS

pytestmark = pytest.mark.gpu


def float8(rng, m, k, n, batch=()):
    a, x = random(rng, (*batch, m, k), "float8_e4m3fn", library="torch")
    return a, x, *random(rng, (k, n), "float8_e4m3fn", "col", "torch")


@pytest.mark.parametrize(("rows", "cols"), [(1, 1), (1, 128), (128, 1)])
@pytest.mark.parametrize("shape", [(256, 512, 384), (131, 300, 203)], ids=str)
@pytest.mark.parametrize("order", ["row", "col"])
def test_block_scales(rng, shape, rows, cols, order):
    (m, k, n), (a, x, b, y) = shape, float8(rng, *shape)
    for _ in range(2):
        a_scale, s = random(rng, (-(-m // rows), -(-k // 128)), "float32", order, "torch")
        b_scale, t = random(rng, (-(-k // 128), -(-n // cols)), "float32", order, "torch")
        s, t = np.kron(s, np.ones((rows, 128)))[:m, :k], np.kron(t, np.ones((128, cols)))[:k, :n]
        result = linalg.matmul(a, b, a_scale=a_scale, b_scale=b_scale)
        assert_computed(result, (s * x) @ (y * t), 1e-2)


@pytest.mark.parametrize("steps", [1, 2])
def test_scales_for_each_row_of_a_batch(rng, steps):
    a, x, b, y = float8(rng, 6, 256, 32, (3,))
    (a_scale, s), (b_scale, t) = (
        random(rng, e, library="torch") for e in [(3, 6, steps), (steps, 32)]
    )
    s, t = s.repeat(256 // steps, -1), t.repeat(256 // steps, 0)
    assert_computed(linalg.matmul(a, b, a_scale=a_scale, b_scale=b_scale), (s * x) @ (y * t), 1e-2)


@pytest.mark.parametrize("shape", [(64, 128, 48), (7, 20, 9)], ids=str)
@pytest.mark.parametrize("with_c", [False, True])
def test_a_float8_result_with_its_scale_and_amax(rng, torch, shape, with_c):
    a, x, b, y = float8(rng, *shape)
    (bias, z), (c, w) = (
        random(rng, e, "bfloat16", library="torch") for e in [shape[2:], shape[::2]]
    )
    numbers, expected = torch.tensor([0.25, 0.0], device="cuda"), x @ y + z + with_c * w
    for _ in range(2):
        options = {
            "out_scale": numbers[0],
            "amax": numbers[1].fill_(1e9),
            "c": c if with_c else None,
        }
        result = linalg.matmul(a, b, bias=bias, dtype="float8_e4m3fn", **options)
        np.testing.assert_allclose(download(result), expected / 4, rtol=0.07, atol=0.01)
        assert numbers[1].item() == pytest.approx(np.abs(expected).max(), 1e-2)


@pytest.mark.parametrize("activation", ["relu", "gelu"])
@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
@pytest.mark.parametrize("shape", [(64, 32, 128), (2, 9, 17, 37)], ids=str)
def test_an_activation_saves_what_its_backward_form_reads(rng, activation, dtype, shape):
    *rows, k, n = shape
    (a, x), (b, y), (bias, z), (g, u), (w, v) = (
        random(rng, each, dtype, library="torch")
        for each in [(*rows, k), (k, n), (n,), (*rows, 24), (24, n)]
    )
    aux, bias_grad = (
        unwritten((*rows, n), dtype, library="torch"),
        unwritten((n,), dtype, library="torch"),
    )
    if activation == "relu":
        aux = upload(np.zeros((*rows, 16)), "uint8", library="torch")
    summed, function, tolerance = (
        x @ y + z,
        ACTIVATIONS[activation],
        1e-3 if dtype == "float32" else None,
    )
    result = linalg.matmul(a, b, bias=bias, activation=activation, aux=aux)
    assert_computed(result, function(summed), tolerance)
    if activation == "relu":
        slope = np.unpackbits(aux.cpu().numpy(), axis=-1, bitorder="little")[..., :n]
        assert (slope == (summed > 0)).all()
    else:
        assert_computed(aux, summed)
        slope = (function(download(aux) + 1e-6) - function(download(aux))) / 1e-6
    for options in {}, {"bias_grad": bias_grad}:
        result = linalg.matmul(g, w, activation=f"{activation}_backward", aux=aux, **options)
        assert_computed(result, u @ v * slope, tolerance)
    assert_computed(bias_grad, (u @ v * slope).reshape(-1, n).sum(0), tolerance)


@pytest.mark.parametrize("order", ["row", "col"])
@pytest.mark.parametrize("shape", [(64, 96, 48), (5, 7, 3)], ids=str)
@pytest.mark.parametrize("dtype", ["float32", "float16"])
def test_sums_along_the_summed_axis(rng, order, shape, dtype):
    m, k, n = shape
    (a, x), (b, y) = (random(rng, each, dtype, order, "cupy") for each in [(m, k), (k, n)])
    for name, expected in ("a_sum", x.sum(1)), ("b_sum", y.sum(0)):
        total = unwritten(expected.shape, dtype, library="cupy")
        assert_computed(linalg.matmul(a, b, alpha=2, **{name: total}), 2 * x @ y)
        assert_computed(total, expected)
