"""How arrays become a column-major problem. NumPy plays the problem back on the same memory."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

from rocbind.linalg.problem import problem_of, result_layout
from rocbind.runtime.values.layouts import layout_of


def layout(shape, dtype="float32", strides=None):
    return layout_of(dtype, shape, strides)


def problem(activation=None, **layouts):
    layouts.setdefault("out", result_layout(layouts["a"], layouts["b"], None))
    return problem_of(layouts, dict.fromkeys(layouts, 256), activation, None)


def layout_of_array(array):
    return layout(array.shape, "float64", tuple(each // 8 for each in array.strides))


def as_the_library_reads(matrix, batch, array):
    strides = (8 * matrix.batch_offset, 8, 8 * matrix.ld)
    stored = as_strided(array, (batch, matrix.rows, matrix.cols), strides)
    assert matrix.ld >= matrix.rows or matrix.ld == 0
    return stored.mT if matrix.transposed else stored


def padded(shape, by_columns, padding, rng):
    """Random values in either order, with gaps between rows or columns."""
    if len(shape) < 2:
        return rng.standard_normal(shape)
    *batch, slow, fast = (*shape[:-2], *shape[-2:][:: -1 if by_columns else 1])
    array = rng.standard_normal((*batch, slow, fast + padding))[..., :fast]
    return array.mT if by_columns else array


sizes = st.integers(1, 4)


@settings(max_examples=300)
@given(st.data(), sizes, sizes, sizes, st.lists(sizes, max_size=2))
def test_the_problem_is_numpys_matmul(data, m, n, k, batch):
    rng = np.random.default_rng(0)

    def array(*shapes):
        shape, by_columns = data.draw(st.sampled_from(shapes)), data.draw(st.booleans())
        return padded(shape, by_columns, data.draw(sizes) - 1, rng)

    a, b = array((*batch, m, k), (m, k), (k,)), array((*batch, k, n), (k, n), (k,))
    out = array((a @ b).shape) if min(a.ndim, b.ndim) > 1 else np.empty((a @ b).shape)
    found = problem(a=layout_of_array(a), b=layout_of_array(b), out=layout_of_array(out))

    first, second = (b, a) if found.swapped else (a, b)
    as_the_library_reads(found.d, found.batch, out)[...] = as_the_library_reads(
        found.first, found.batch, first
    ) @ as_the_library_reads(found.second, found.batch, second)
    np.testing.assert_allclose(out, a @ b, atol=1e-12)


@pytest.mark.parametrize("shape", [(2, 3, 5), (3, 5), (5,), (1, 5), (2, 1, 5)])
def test_c_is_broadcast(rng, shape):
    c = rng.standard_normal(shape)
    a, b = layout((2, 3, 4), "float64"), layout((4, 5), "float64")
    found = problem(a=a, b=b, c=layout_of_array(c))
    read = as_the_library_reads(found.c, found.batch, c)
    np.testing.assert_array_equal(read.mT, np.broadcast_to(c, (2, 3, 5)))


@pytest.mark.parametrize(
    ("inputs", "result"), [("float16", "float16"), ("float8_e4m3fn", "bfloat16"), ("int8", "int32")]
)
def test_the_type_of_the_result(inputs, result):
    assert result_layout(layout((2, 3), inputs), layout((3, 4), inputs), None).dtype == result


A, B = layout((3, 4)), layout((4, 5))
A8, B8 = layout((3, 4), "float8_e4m3fn"), layout((4, 5), "float8_e4m3fn", (1, 4))


@pytest.mark.parametrize(
    ("layouts", "error", "message"),
    [
        ({"b": layout((3, 5))}, ValueError, "b must have 4 rows"),
        ({"b": layout((4, 5), "float16")}, TypeError, "b must be of float32"),
        ({"a": layout((3, 4), "int64")}, TypeError, "a must be of float16, "),
        ({"a": layout(())}, ValueError, "at least one axis"),
        ({"a": layout((3, 0)), "b": layout((0, 5))}, ValueError, "at least one column"),
        ({"a": layout((2, 3, 4)), "b": layout((3, 4, 5))}, ValueError, "equal or 1"),
        ({"a": layout((2, 1, 3, 4)), "b": layout((3, 4, 5))}, ValueError, "equal distances"),
        ({"a": layout((3, 4), strides=(16, 2))}, ValueError, "a must have contiguous rows or col"),
        ({"out": layout((5, 3))}, ValueError, r"out must have shape \(3, 5\)"),
        ({"c": layout((3, 5), "float16")}, TypeError, "c must be of the result's float32"),
        ({"c": layout((3, 4))}, ValueError, r"c must broadcast to \(3, 5\)"),
        ({"c": layout((3, 5), strides=(1, 3))}, ValueError, "c must have contiguous rows"),
        ({"bias": layout((3,))}, ValueError, r"bias must be float32 \(5,\)"),
        ({"bias": layout((5,), "float16")}, TypeError, r"bias must be float32 \(5,\)"),
        ({"bias": layout((5,)), "out": layout((3, 5), strides=(1, 3))}, ValueError, "with a bias"),
        ({"activation": "tanh"}, ValueError, "'relu', 'gelu' or None"),
        ({"a_scale": layout(())}, TypeError, "a_scale is for float8"),
        ({"a": A8, "b": layout((4, 5), A8.dtype)}, ValueError, "summed axis must be contiguous"),
        ({"a": A8, "b": B8, "a_scale": layout((), "float16")}, TypeError, "must be of float32"),
        ({"a": A8, "b": B8, "a_scale": layout((3,))}, ValueError, r"\(3, 1\) and \(1, 5\)"),
    ],
)
def test_a_refusal_says_what_would_fit(layouts, error, message):
    with pytest.raises(error, match=message):
        problem(**{"a": A, "b": B} | layouts)
