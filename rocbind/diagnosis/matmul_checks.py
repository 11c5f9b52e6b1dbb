"""The self-test of `linalg`, on either vendor's library."""

import numpy as np

from .. import linalg
from .bench import Bench, Check, Pairs

M, N, K = 32, 48, 64


def orders(bench: Bench) -> Pairs:
    (a, x), (b, y), (turned, z) = bench.random(M, K), bench.random(K, N), bench.random(N, K)
    yield linalg.matmul(a, b), x @ y
    yield linalg.matmul(a, turned.transpose()), x @ z.T


def odd_batch(bench: Bench) -> Pairs:
    (a, x), (b, y), (c, z) = bench.random(3, 19, 37), bench.random(3, 37, 5), bench.random(19, 5)
    yield linalg.matmul(a, b, c=c, alpha=0.5, beta=-2), x @ y / 2 - 2 * z


def epilogues(bench: Bench) -> Pairs:
    (a, x), (b, y), (bias, z) = bench.random(M, K), bench.random(K, N), bench.random(N)
    yield linalg.matmul(a, b, bias=bias, activation="relu"), np.maximum(x @ y + z, 0)
    inner = x @ y / 8 + z
    gelu = inner / 2 * (1 + np.tanh((2 / np.pi) ** 0.5 * (inner + 0.044715 * inner**3)))
    yield linalg.matmul(a, b, alpha=0.125, bias=bias, activation="gelu"), gelu


def long_sum(bench: Bench) -> Pairs:
    (a, x), (b, y) = bench.random(3, 4099), bench.random(4099, 5)
    yield linalg.matmul(a, b), x @ y


def streams(bench: Bench) -> Pairs:
    """Each product needs the one before, which ran on another stream."""
    (a, x), some = bench.random(M, K), [bench.memory.Stream() for _ in range(3)]
    shift = np.roll(np.eye(K), 1, axis=1)
    b = bench.memory.to_device(shift, bench.dtype)
    for stream in some * 2:
        a, x = linalg.matmul(a, b, stream=stream), x @ shift
    yield a, x


def tuned(bench: Bench) -> Pairs:
    (a, _), (b, y), (other, x) = bench.random(M, K), bench.random(K, N), bench.random(M, K)
    plan = linalg.Matmul(a, b)
    plan.autotune(a, b)
    yield plan(other, b), x @ y


def scaled(bench: Bench) -> Pairs:
    (a, x), (b, y) = bench.random(M, K), bench.random(N, K)
    (bias, z), half = bench.random(N, dtype="bfloat16"), bench.memory.to_device([0.5], "float32")
    yield linalg.matmul(a, b.transpose(), a_scale=half, b_scale=half, bias=bias), x @ y.T / 4 + z


_USUAL = "float32", "float16"
CHECKS = [
    Check("rows and columns", orders, _USUAL, ("bfloat16", "float64", "int8", "complex64")),
    Check("an odd batch with c", odd_batch, _USUAL, ("bfloat16",)),
    Check("bias and activations", epilogues, _USUAL, ("bfloat16",)),
    Check("a long sum", long_sum, _USUAL),
    Check("three streams in turn", streams, ("float16",)),
    Check("a tuned plan", tuned, ("float16",)),
    Check("scales and a bias", scaled, (), ("float8_e4m3fn", "float8_e4m3fnuz")),
]
