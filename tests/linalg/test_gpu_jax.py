"""JAX's arrays go in and come out, and none is ever written."""

import os

import numpy as np
import pytest

from rocbind import linalg
from tests.support import assert_equals_reference

pytestmark = pytest.mark.gpu


@pytest.fixture
def jax():
    os.environ.setdefault("XLA_PYTHON_CLIENT_PREALLOCATE", "false")
    import jax

    return jax


@pytest.mark.parametrize("dtype", ["float32", "bfloat16"])
def test_the_result_is_jaxs_and_is_ready_for_it(jax, rng, dtype):
    for shapes in [[(9, 16), (16, 7)], [(2, 1, 5, 8), (3, 8, 7)], [(0, 4), (4, 3)]] * 2:
        x, y = (rng.integers(-4, 5, each) for each in shapes)
        a, b = (jax.numpy.asarray(each, dtype) for each in (x, y))
        for result in linalg.matmul(a * 2, b), linalg.Matmul(a, b)(a * 2, b):
            assert isinstance(result, jax.Array) and result.dtype == dtype
            np.testing.assert_array_equal(np.asarray(result / 2, float), x @ y)


def test_a_long_product_is_waited_for_both_ways(jax):
    a = jax.numpy.ones((8192, 8192))
    for _ in range(3):
        assert_equals_reference(np.asarray(linalg.matmul(a @ a, a).min()), 8192.0**2)


def test_no_array_is_written_and_no_tracer_taken(jax):
    a = jax.numpy.ones((4, 4))
    with pytest.raises(ValueError, match="out is written, but is read-only"):
        linalg.matmul(a, a, out=a + 1)
    with pytest.raises(TypeError, match=r"jax\.jit.* not served"):
        jax.jit(linalg.matmul)(a, a)
