"""From the layouts of a matmul's arrays to the column-major problem that the libraries solve."""

from collections.abc import Mapping
from itertools import zip_longest
from math import prod
from typing import Literal, NamedTuple, TypeAlias

from ..runtime.values import shapes
from ..runtime.values.layouts import Layout, layout_of

Activation: TypeAlias = Literal["relu", "gelu"]

# Kernels differ up to this alignment, so plans are told apart by no more.
FULL_ALIGNMENT = 16

_INPUT_TYPES = ("float16", "bfloat16", "float32", "float64", "complex64", "complex128", "int8")


class Matrix(NamedTuple):
    """A batch of matrices as it is stored, column by column."""

    dtype: str
    rows: int
    cols: int
    ld: int
    batch_offset: int
    transposed: bool
    alignment: int


class Problem(NamedTuple):
    """`d = activation(alpha * first @ second + beta * c + bias)`.

    A row-major result is computed as its transpose, `b.T @ a.T`, and is then `swapped`.
    """

    batch: int
    first: Matrix
    second: Matrix
    c: Matrix | None
    d: Matrix
    swapped: bool
    bias: bool
    activation: str | None
    vector_scales: bool
    scaled: tuple[str, ...]
    compute_type: str

    def __str__(self) -> str:
        m, n = (self.d.cols, self.d.rows) if self.swapped else (self.d.rows, self.d.cols)
        k = self.first.rows if self.first.transposed else self.first.cols
        extras = ["bias"] * self.bias + [self.activation or ""] * bool(self.activation)
        parts = [f"{self.batch} x " * (self.batch > 1) + f"({m}, {k}) @ ({k}, {n})"]
        parts += [f"{self.first.dtype} to {self.d.dtype}", *extras, *self.scaled]
        return ", ".join(parts)


class _Strided(NamedTuple):
    """A batch of matrices as an array shows it."""

    name: str
    layout: Layout
    shape: tuple[int, int]
    strides: tuple[int, int]
    batch_offset: int


def result_layout(a: Layout, b: Layout, dtype: str | None) -> Layout:
    """The row-major array that holds `a @ b`, by NumPy's rules for vectors and batches."""
    _require_input_types(a, b)
    if not a.shape or not b.shape:
        raise ValueError(f"a and b must have at least one axis, but are {a} and {b}")
    k = a.shape[-1]
    if b.shape[-2:][0] != k:
        raise ValueError(f"a is {a}, so b must have {k} rows; it is {b}")
    if k == 0:
        raise ValueError(f"a must have at least one column, but is {a}")
    batch = []
    for one, other in zip_longest(a.shape[-3::-1], b.shape[-3::-1], fillvalue=1):
        if one != other and 1 not in (one, other):
            raise ValueError(f"the batch axes of a and b must be equal or 1, but are {a} and {b}")
        batch.append(other if one == 1 else one)
    shape = (*batch[::-1], *a.shape[-2:-1], *b.shape[1:][-1:])
    natural = "bfloat16" if _is_float8(a) else "int32" if a.dtype == "int8" else a.dtype
    return layout_of(dtype or natural, shape, None)


def problem_of(
    layouts: Mapping[str, Layout],
    alignments: Mapping[str, int],
    activation: str | None,
    compute_type: str | None,
) -> Problem:
    """`layouts` holds those of a, b and out and, where they are given, c, bias and the scales."""
    a, b, out = layouts["a"], layouts["b"], layouts["out"]
    if out.shape != (shape := result_layout(a, b, None).shape):
        raise ValueError(f"out must have shape {shape}, not {out.shape}")
    if activation not in (None, "relu", "gelu"):
        raise ValueError(f"activation must be 'relu', 'gelu' or None, not {activation!r}")
    has_rows, has_cols = len(a.shape) > 1, len(b.shape) > 1
    batch = shape[: len(shape) - has_rows - has_cols]
    left = _strided("a", a, (*batch, *a.shape[-2:]), has_rows, True)
    right = _strided("b", b, (*batch, *b.shape[-2:]), True, has_cols)
    result = _strided("out", out, shape, has_rows, has_cols)
    by_columns, by_rows = (1 in axis for axis in zip(result.shape, result.strides, strict=True))
    swapped = by_rows or not by_columns

    def stored(matrix: _Strided, *, may_transpose: bool) -> Matrix:
        alignment = min(alignments[matrix.name], FULL_ALIGNMENT)
        if matrix is result:  # kernels read the bias in the same pieces as they write the result
            alignment = min(alignment, alignments.get("bias", FULL_ALIGNMENT))
        return _stored(matrix, swapped, alignment, may_transpose=may_transpose)

    first, second = (stored(each, may_transpose=True) for each in (left, right)[:: 1 - 2 * swapped])
    if _is_float8(a) and (not first.transposed or second.transposed) and 0 not in shape:
        raise ValueError(f"with float8, the summed axis must be contiguous in a ({a}) and b ({b})")
    d, c = stored(result, may_transpose=False), None
    if "c" in layouts:
        if layouts["c"].dtype != out.dtype:
            raise TypeError(f"c must be of the result's {out.dtype}, not {layouts['c'].dtype}")
        c = stored(_strided("c", layouts["c"], shape, has_rows, has_cols), may_transpose=False)
    if "bias" in layouts:
        _require_bias(layouts["bias"], a, result, swapped)
    return Problem(
        prod(batch),
        first,
        second,
        c,
        d,
        swapped,
        "bias" in layouts,
        activation,
        _has_vector_scales(layouts, *result.shape),
        tuple(name for name in ("a_scale", "b_scale") if name in layouts),
        compute_type or _natural_compute_type(a.dtype),
    )


def _is_float8(layout: Layout) -> bool:
    return layout.dtype.startswith("float8_")


def _require_input_types(a: Layout, b: Layout) -> None:
    if _is_float8(a) and _is_float8(b):
        return
    if a.dtype not in _INPUT_TYPES and not _is_float8(a):
        raise TypeError(f"a must be of {', '.join(_INPUT_TYPES)} or float8, not {a.dtype}")
    if b.dtype != a.dtype:
        raise TypeError(f"b must be of {a.dtype}, as a is, not {b.dtype}")


def _natural_compute_type(dtype: str) -> str:
    return {"float64": "64F", "complex128": "64F", "int8": "32I"}.get(dtype, "32F")


def _strided(
    name: str, layout: Layout, shape: tuple[int, ...], has_rows: bool, has_cols: bool
) -> _Strided:
    """Broadcast an array to `shape`, and give it the matrix axes that a vector lacks."""
    padding = len(shape) - len(layout.shape)
    own = [(1, 0)] * padding + list(zip(layout.shape, layout.strides, strict=True))
    if padding < 0 or any(
        size not in (1, full) for (size, _), full in zip(own, shape, strict=True)
    ):
        raise ValueError(f"{name} must broadcast to {shape}, but is {layout}")
    axes = [(full, step * (size > 1)) for (size, step), full in zip(own, shape, strict=True)]
    cols, col_stride = axes.pop() if has_cols else (1, 0)
    rows, row_stride = axes.pop() if has_rows else (1, 0)
    batch = shapes.as_one_axis([size for size, _ in axes], [step for _, step in axes])
    if batch is None and 0 not in shape:
        raise ValueError(
            f"the matrices of {name} must lie at equal distances once it is broadcast to {shape}; "
            f"it is {layout}, and a contiguous array of that shape would fit"
        )
    return _Strided(name, layout, (rows, cols), (row_stride, col_stride), batch[0] if batch else 0)


def _stored(matrix: _Strided, swapped: bool, alignment: int, *, may_transpose: bool) -> Matrix:
    axes = list(zip(matrix.shape, matrix.strides, strict=True))[:: -1 if swapped else 1]
    forms = []
    for transposed in (False, True)[: 1 + may_transpose]:
        (rows, step), (cols, ld) = axes[:: -1 if transposed else 1]
        if cols <= 1 or not matrix.layout.nbytes:
            ld = max(rows, 1)
        is_repeated = ld == 0 and matrix.name == "c"
        if (step == 1 or rows == 1 or not matrix.layout.nbytes) and (ld >= rows or is_repeated):
            dtype, offset = matrix.layout.dtype, matrix.batch_offset
            forms.append(Matrix(dtype, rows, cols, ld, offset, transposed, alignment))
    if not forms:
        lines = "rows or columns" if may_transpose else "rows" if swapped else "columns"
        raise ValueError(f"{matrix.name} must have contiguous {lines}, but is {matrix.layout}")
    # A vector has both forms. Kernels are fastest along a contiguous axis that is a real one.
    return max(forms, key=lambda form: form.rows > 1)


def _require_bias(bias: Layout, a: Layout, result: _Strided, swapped: bool) -> None:
    dtype, columns = result.layout.dtype, result.shape[1]
    if _is_float8(a) and dtype != "float16":
        dtype = "bfloat16"
    if not swapped:
        raise ValueError(f"with a bias, out must have contiguous rows, but is {result.layout}")
    if bias != (wanted := layout_of(dtype, (columns,), None)):
        kind = TypeError if bias.dtype != dtype else ValueError
        raise kind(f"bias must be {wanted}, an item for each column of the result, not {bias}")


def _has_vector_scales(layouts: Mapping[str, Layout], rows: int, cols: int) -> bool:
    scales = {name: layouts[name] for name in ("a_scale", "b_scale") if name in layouts}
    for name, scale in scales.items():
        if not _is_float8(layouts["a"]):
            raise TypeError(f"{name} is for float8 matrices, and a is {layouts['a'].dtype}")
        if scale.dtype != "float32":
            raise TypeError(f"{name} must be of float32, not {scale.dtype}")
    if all(prod(each.shape) == 1 for each in scales.values()):
        return False
    fitting = {"a_scale": [(rows,), (rows, 1)], "b_scale": [(cols,), (1, cols)]}
    if len(scales) < 2 or any(
        each.shape not in fitting[name] or not each.contiguous for name, each in scales.items()
    ):
        raise ValueError(
            f"a_scale and b_scale must hold one number each, or be contiguous with shapes "
            f"({rows}, 1) and (1, {cols}); they are {' and '.join(map(str, scales.values()))}"
        )
    return True
