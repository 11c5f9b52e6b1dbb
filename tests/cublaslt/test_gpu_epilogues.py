"""Epilogues and float8 scales. Each buffer is the smallest that the wrapper accepts."""

import numpy as np
import pytest

from rocbind import cublaslt
from rocbind.cublaslt import Epilogue, MatmulMatrixScale, Operation
from rocbind.device import cuda

from .support import assert_computed, descriptor, download, random, unwritten, upload

pytestmark = pytest.mark.gpu

M, N, K = 40, 24, 16


def relu(x):
    return np.maximum(x, 0)


def gelu(x):
    return x / 2 * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


def multiply(handle, rng, desc, dtype="float16", batch=()):
    """Run a matmul of random matrices; return d, and the values of a and b."""
    a, x = random(rng, (*batch, M, K), dtype, "col")
    b, y = random(rng, (*batch, K, N), dtype, "col")
    d = unwritten((*batch, M, N), dtype, "col")
    cublaslt.matmul(handle, desc, a, b, None, d)
    return d, x, y


@pytest.mark.parametrize("dtype", ["float32", "float16", "bfloat16"])
@pytest.mark.parametrize("name", ["BIAS", "RELU", "RELU_BIAS", "GELU", "GELU_BIAS"])
def test_bias_and_activations(handle, rng, name, dtype):
    bias, added = random(rng, (M, 1), dtype) if "BIAS" in name else (None, 0)
    d, x, y = multiply(handle, rng, descriptor(epilogue=Epilogue[name], bias_pointer=bias), dtype)
    activation = {"RELU": relu, "GELU": gelu}.get(name[:4], np.positive)
    assert_computed(d, activation(x @ y + added), 1e-4 if dtype == "float32" else None)


def test_a_bias_for_each_matrix_of_a_batch(handle, rng):
    bias, added = random(rng, (3, M, 1), "float16")
    desc = descriptor(epilogue=Epilogue.BIAS, bias_pointer=bias, bias_batch_stride=M)
    d, x, y = multiply(handle, rng, desc, batch=(3,))
    assert_computed(d, x @ y + added)


def test_relu_saves_the_mask_that_its_gradient_reads(handle, rng):
    mask = cuda.empty(N * 128 // 8, "uint8")
    desc = descriptor(epilogue=Epilogue.RELU_AUX, epilogue_aux_pointer=mask, epilogue_aux_ld=128)
    d, x, y = multiply(handle, rng, desc)
    assert_computed(d, relu(x @ y))
    active = x @ y > 0

    desc.epilogue, desc.bias_pointer = Epilogue.DRELU_BGRAD, unwritten((M,), "float16")
    d, x, y = multiply(handle, rng, desc)
    assert_computed(d, x @ y * active)
    assert_computed(desc.bias_pointer, (x @ y * active).sum(axis=1))


def test_gelu_saves_the_input_that_its_gradient_reads(handle, rng):
    (bias, added), saved = random(rng, (M, 1), "float16"), unwritten((M, N), "float16", "col")
    desc = descriptor(epilogue_aux_pointer=saved, epilogue_aux_ld=M)
    desc.epilogue, desc.bias_pointer = Epilogue.GELU_AUX_BIAS, bias
    d, x, y = multiply(handle, rng, desc)
    assert_computed(d, gelu(x @ y + added))
    assert_computed(saved, x @ y + added)

    desc.epilogue, desc.bias_pointer = Epilogue.DGELU, None
    d, x, y = multiply(handle, rng, desc)
    slope = (gelu(download(saved) + 1e-6) - gelu(download(saved) - 1e-6)) / 2e-6
    assert_computed(d, x @ y * slope)


@pytest.mark.parametrize(("epilogue", "length"), [(Epilogue.BGRADA, M), (Epilogue.BGRADB, N)])
def test_bias_gradients_of_the_inputs(handle, rng, epilogue, length):
    (a, x), (b, y) = random(rng, (M, K), "float16", "col"), random(rng, (N, K), "float16", "col")
    d, sums = unwritten((M, N), "float16", "col"), unwritten((length,), "float16")
    desc = descriptor(epilogue=epilogue, bias_pointer=sums, transpose_b=Operation.T)
    cublaslt.matmul(handle, desc, a, b, None, d)
    assert_computed(d, x @ y.T)
    assert_computed(sums, (x if epilogue == Epilogue.BGRADA else y).sum(axis=1))


def e4m3_values(bits):
    exponent, mantissa = (bits >> 3 & 15).astype(int), (bits & 7) / 8
    magnitude = np.where(exponent, (1 + mantissa) * 2.0 ** (exponent - 7), mantissa * 2.0**-6)
    return np.where(bits & 128, -magnitude, magnitude)


def float8(rng, shape):
    """A column-order array of magnitudes from 1/4 to 4, and its values."""
    bits = rng.integers(5 << 3, 9 << 3, shape) | rng.integers(0, 2, shape) << 7
    return upload(bits, "uint8", "col").view("float8_e4m3fn"), e4m3_values(bits)


def scalar(value):
    return cuda.to_device([value], "float32")


@pytest.mark.parametrize(
    ("dtype", "bias_type"),
    [("float32", "bfloat16"), ("bfloat16", "bfloat16"), ("float16", "float16")],
)
@pytest.mark.parametrize("fast", [False, True])
def test_float8_with_scales_and_a_bias(handle, rng, dtype, bias_type, fast):
    (a, x), (b, y) = float8(rng, (32, 48)), float8(rng, (32, 16))
    (bias, added), d = random(rng, (48, 1), bias_type), unwritten((48, 16), dtype, "col")
    desc = descriptor(transpose_a=Operation.T, epilogue=Epilogue.BIAS, fast_accum=fast)
    desc.a_scale_pointer, desc.b_scale_pointer, desc.bias_pointer = scalar(0.3), scalar(2), bias
    cublaslt.matmul(handle, desc, a, b, None, d)
    assert_computed(d, 0.6 * x.T @ y + added, 2e-3 if dtype == "float32" else None)


def test_a_float8_result_is_scaled_and_its_largest_value_noted(handle, rng):
    (a, x), (b, y) = float8(rng, (32, 48)), float8(rng, (32, 16))
    (c, z), (d, _) = random(rng, (48, 16), "bfloat16", "col"), float8(rng, (48, 16))
    desc = descriptor(transpose_a=Operation.T, d_scale_pointer=scalar(4), amax_d_pointer=scalar(0))
    cublaslt.matmul(handle, desc, a, b, c, d, beta=1)
    stored = upload(e4m3_values(d.view("uint8").to_numpy()))
    assert_computed(stored, 4 * (x.T @ y + z), 1 / 16)
    assert_computed(desc.amax_d_pointer, [np.abs(x.T @ y + z).max()], 2e-3)


def test_float8_tensors_of_pytorch(handle, rng):
    a, x = random(rng, (32, 48), "float8_e4m3fn", "col", "torch")
    b, y = random(rng, (32, 16), "float8_e5m2", "col", "torch")
    d = unwritten((48, 16), "bfloat16", "col", "torch")
    desc = descriptor(transpose_a=Operation.T, a_scale_pointer=upload(np.array(3), library="torch"))
    cublaslt.matmul(handle, desc, a, b, None, d)
    assert_computed(d, 3 * x.T @ y)


def test_float8_with_a_scale_for_each_row_and_column(handle, rng):
    (a, x), (b, y) = float8(rng, (32, 48)), float8(rng, (32, 16))
    (a_scale, p), (b_scale, q) = random(rng, (48, 1)), random(rng, (16,))
    desc = descriptor(transpose_a=Operation.T, a_scale_pointer=a_scale, b_scale_pointer=b_scale)
    desc.a_scale_mode = desc.b_scale_mode = MatmulMatrixScale.OUTER_VEC_32F
    d = unwritten((48, 16), "bfloat16", "col")
    cublaslt.matmul(handle, desc, a, b, None, d)
    assert_computed(d, p * (x.T @ y) * q)


def test_float8_with_a_scale_for_each_block(handle, rng):
    (a, x), (b, y) = float8(rng, (256, 256)), float8(rng, (256, 48))
    (a_scale, p), (b_scale, q) = random(rng, (2, 4)), random(rng, (2, 48))
    desc = descriptor(transpose_a=Operation.T, a_scale_pointer=a_scale, b_scale_pointer=b_scale)
    desc.a_scale_mode = MatmulMatrixScale.BLK128X128_32F
    desc.b_scale_mode = MatmulMatrixScale.VEC128_32F
    d = unwritten((256, 48), "bfloat16", "col")
    cublaslt.matmul(handle, desc, a, b, None, d)
    assert_computed(d, (x.T * np.kron(p[:, :2], np.ones((128, 128)))) @ (y * q.repeat(128, axis=0)))
