"""How arrays become a column-major problem and its copies. NumPy plays both back, on memory."""

import json
from math import prod

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.lib.stride_tricks import as_strided

from rocbind.linalg.meaning import Strided, result_layout
from rocbind.linalg.problem import arrange
from rocbind.linalg.records import _problem_text
from rocbind.runtime.values.layouts import layout_of
from tests.linalg.layouts import LAYOUTS, laid


def array(shape, dtype="float32", strides=None, alignment=16):
    return Strided(*layout_of(dtype, shape, strides)[:3], alignment)


def arranged(activation=None, is_strict=False, **arrays):
    a, b = arrays.pop("a"), arrays.pop("b")
    out = arrays.pop("out", None) or Strided(*result_layout(a, b, None)[:3], 16)
    return arrange({"a": a, "b": b, "out": out, **arrays}, activation, None, is_strict=is_strict)


def strided(values):
    strides = tuple(
        step // 8 * (size > 1) for size, step in zip(values.shape, values.strides, strict=True)
    )
    return Strided("float64", values.shape, strides, 16, min(strides, default=0) >= 0)


def played_back(arrays, is_strict):
    """Writes `out` as the library and the copy kernel would. Gives the names that were copied."""
    problem, copies = arranged(is_strict=is_strict, **{e: strided(v) for e, v in arrays.items()})
    passed, seen = dict(arrays), {}
    for name, (original, layout) in copies.items():
        steps = [8 * each for each in layout.strides]
        passed[name] = as_strided(np.zeros(layout.nbytes // 8), layout.shape, steps)
        common = tuple(map(slice, map(min, original.shape, layout.shape)))
        whole = as_strided(arrays[name], original.shape, [8 * each for each in original.strides])
        seen[name] = whole[common], passed[name][common]
        if name != "out":
            seen[name][1][...] = seen[name][0]

    def read(matrix, name):
        assert matrix.ld >= matrix.rows or (matrix.ld == 0 and name == "c")
        strides = (8 * matrix.batch_offset, 8, 8 * matrix.ld)
        stored = as_strided(passed[name], (problem.batch, matrix.rows, matrix.cols), strides)
        return stored.mT if matrix.transposed else stored

    first, second = "ba" if problem.swapped else "ab"
    d = read(problem.d, "out")
    d[...] = read(problem.first, first) @ read(problem.second, second)
    d += read(problem.c, "c") if problem.c else 0
    d += as_strided(passed["bias"], (problem.d.rows, 1), (8, 0)) if problem.bias else 0
    if "out" in copies:
        seen["out"][0][...] = seen["out"][1]
    return set(copies)


sizes = st.integers(1, 4)


@settings(max_examples=1500)
@given(st.data(), sizes, sizes, st.integers(0, 4), st.lists(sizes, max_size=2), st.booleans())
def test_the_problem_is_numpys_matmul(data, m, n, k, batch, is_strict):
    rng = np.random.default_rng(0)

    def drawn(*shapes, layouts=LAYOUTS):
        shape, how = data.draw(st.sampled_from(shapes)), data.draw(st.sampled_from(layouts))
        return laid(rng.standard_normal(shape), how, np)

    some = [size if data.draw(st.booleans()) else 1 for size in batch]
    a, b = drawn((*batch, m, k), (*some, m, k), (k,)), drawn((*batch, k, n), (k, n), (k,))
    expected = np.asarray(a @ b)
    arrays = {"a": a, "b": b, "out": drawn(expected.shape, layouts=LAYOUTS[:-1])}
    if data.draw(st.booleans()):
        arrays["c"] = drawn(expected.shape, expected.shape[-1:], expected.shape[-2:], ())
    if b.ndim > 1 and data.draw(st.booleans()):
        arrays["bias"] = drawn((n,))
    expected = expected + arrays.get("c", 0) + arrays.get("bias", 0)
    played_back(arrays, is_strict)
    np.testing.assert_allclose(arrays["out"], expected, atol=1e-12)


@pytest.mark.parametrize("how", ["rows", "columns", "padded rows", "padded columns"])
@pytest.mark.parametrize("batch", [(), (3,), (2, 3)])
def test_what_the_library_can_read_is_not_copied(rng, how, batch):
    a, b, out, c = (laid(rng.standard_normal((*batch, 4, 4)), how, np) for _ in range(4))
    assert played_back({"a": a, "b": b, "out": out, "c": c}, False) == set()
    assert played_back({"a": a, "b": b[(0,) * len(batch)], "out": out}, False) == set()


def test_only_the_array_that_needs_it_is_copied():
    assert set(arranged(a=array((3, 4), strides=(16, 2)), b=B).copies) == {"a"}
    assert set(arranged(a=array((2, 1, 3, 4)), b=array((2, 3, 4, 5))).copies) == {"a"}
    assert set(arranged(a=A8, b=array((16, 8), A8.dtype)).copies) == {"b"}
    scales = {"a_scale": array(()), "b_scale": array((), alignment=4)}
    assert set(arranged(a=A8, b=B8, **scales).copies) == {"b_scale"}


@pytest.mark.parametrize(
    "a", [array((64, 1, 4)), array((2, 8, 4, 4)), array((64, 1, 4), strides=(40, 4, 1))]
)
def test_a_batch_with_one_b_is_only_more_rows(a):
    problem, copies = arranged(a=a, b=B, bias=array((5,)))
    assert (problem.batch, problem.d.cols, copies) == (1, prod(a.shape[:-1]), {})


def test_a_problem_has_the_text_that_released_tuning_files_hold():
    b, bias = array((512, 80), "bfloat16", (1, 512)), array((80,), "bfloat16")
    problem, _ = arranged("relu", a=array((96, 512), "bfloat16"), b=b, bias=bias)
    assert json.loads(_problem_text(problem)) == [
        *(1, ["bfloat16", 512, 80, 512, 0, True, 16], ["bfloat16", 512, 96, 512, 0, False, 16]),
        *(None, ["bfloat16", 80, 96, 80, 0, False, 16], True, True, "relu", False, [], "32F"),
    ]


@pytest.mark.parametrize(
    ("inputs", "result"), [("float16", "float16"), ("float8_e4m3fn", "bfloat16"), ("int8", "int32")]
)
def test_the_type_of_the_result(inputs, result):
    assert result_layout(array((2, 3), inputs), array((3, 4), inputs), None).dtype == result


A, B = array((3, 4)), array((4, 5))
A8, B8 = array((3, 16), "float8_e4m3fn"), array((16, 8), "float8_e4m3fn", (1, 16))


@pytest.mark.parametrize(
    ("arrays", "error", "message"),
    [
        ({"b": array((3, 5))}, ValueError, "b must have 4 rows"),
        ({"b": array((4, 5), "float16")}, TypeError, "b must be of float32"),
        ({"a": array((3, 4), "int64")}, TypeError, "a must be of float16, "),
        ({"a": array(())}, ValueError, "at least one axis"),
        ({"a": array((2, 3, 4)), "b": array((3, 4, 5))}, ValueError, "equal or 1"),
        ({"out": array((5, 3))}, ValueError, r"out must have shape \(3, 5\)"),
        ({"c": array((3, 5), "float16")}, TypeError, "c must be of the result's float32"),
        ({"c": array((3, 4))}, ValueError, r"c must broadcast to \(3, 5\)"),
        ({"bias": array((3,))}, ValueError, r"bias must be float32 \(5,\)"),
        ({"bias": array((5,), "float16")}, TypeError, r"bias must be float32 \(5,\)"),
        ({"activation": "tanh"}, ValueError, "'relu', 'gelu' or None"),
        ({"activation": "gelu_backward"}, ValueError, "a backward one needs it"),
        ({"activation": "relu", "aux": array((3, 5))}, TypeError, r"aux must be uint8 \(3, 16\)"),
        ({"activation": "gelu", "aux": array((3, 4))}, ValueError, r"must be float32 \(3, 5\)"),
        ({"bias_grad": array((5,))}, ValueError, "a backward activation may have bias_grad"),
        ({"a_sum": array((3,)), "bias": array((5,))}, ValueError, "goes alone"),
        ({"b": array((2, 4, 5)), "b_sum": array((5,))}, ValueError, "b must be one matrix"),
        ({"a_scale": array(())}, TypeError, "a_scale is for float8"),
        ({"a": A8, "b": B8, "amax": array(())}, TypeError, "and out is bfloat16"),
        ({"a": A8, "b": B8, "a_scale": array((), "float16")}, TypeError, "must be of float32"),
        ({"a": A8, "b": B8, "a_scale": array((3,))}, ValueError, r"\(3, 1\) and \(1, 8\)"),
    ],
)
def test_a_refusal_says_what_would_fit(arrays, error, message):
    with pytest.raises(error, match=message):
        arranged(**{"a": A, "b": B} | arrays)
