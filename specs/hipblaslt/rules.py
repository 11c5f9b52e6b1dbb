"""What a matmul needs of its layouts, and of the buffers that its descriptor points to."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rocbind.runtime.packages import buffer_of, ceil_div, require, size_in_bytes, span

from . import Epilogue, PointerMode
from . import MatmulMatrixScale as Scale
from ._core_enums import ELEMENT_TYPES

if TYPE_CHECKING:
    from . import MatmulDescriptor, MatrixLayout


def problem_of(desc: MatmulDescriptor, *layouts: MatrixLayout) -> object:
    """All that an algorithm is chosen for. The library itself checks almost none of this."""
    a, b, c, d = layouts
    message = "desc must have been created here, as the library does not tell its compute type"
    require(desc._compute_type is not None, message)
    message = "The library misreads the DEVICE pointer mode; use ALPHA_DEVICE_VECTOR_BETA_HOST"
    require(desc.pointer_mode != PointerMode.DEVICE, message)
    require(
        not (a._by_rows or b._by_rows) and c._by_columns and d._by_columns,
        "The library reads a, b, c and d in column order whatever their layouts say; "
        "for row-major arrays, compute d.T = b.T @ a.T on their transposed views",
    )
    is_read = (not a._tile_rows or desc._a_step == -1) and (not b._tile_rows or desc._b_step == 1)
    require(is_read, "In a tiled order, a must be transposed and b must not")
    message = "a, b, c and d must have one batch count; a batch offset of 0 repeats a matrix"
    require(a._batch == b._batch == c._batch == d._batch, message, a=a, b=b, c=c, d=d)
    m, k = a._matrix[:: desc._a_step]
    require(m == d.rows, "a, as transpose_a reads it, must have the rows of d", a=a, d=d)
    message = (
        "b, as transpose_b reads it, must have a row for each column of a, and the columns of d"
    )
    require(b._matrix[:: desc._b_step] == (k, d.cols), message, a=a, b=b, d=d)
    message = "c must have the shape and the type of d"
    require(c._matrix == d._matrix and c._dtype == d._dtype, message, c=c, d=d)
    sum_type = {"float64": "float64", "int8": "int32"}.get(a._dtype, desc._sum_type)
    message = "A float64 a needs COMPUTE_64F, and an int8 one COMPUTE_32I"
    require(desc._sum_type == sum_type, message, a=a)
    return _settings(desc), *(each._settings for each in layouts)


def _settings(desc: MatmulDescriptor) -> object:
    """All of a descriptor that decides which kernels can serve."""

    def has(*names: str) -> bool:
        return not all(buffer_of(desc, f"{name}_pointer").is_null for name in names)

    return (
        (desc._compute_type, desc.compute_input_type_a_ext, desc.compute_input_type_b_ext),
        (desc._a_step, desc._b_step, desc.pointer_mode, desc.a_scale_mode, desc.b_scale_mode),
        (desc.epilogue, desc.bias_data_type, desc.epilogue_aux_data_type),
        (has("a_scale", "b_scale"), has("c_scale", "d_scale"), has("amax_d")),
    )


def bias_fits(desc: MatmulDescriptor, a: MatrixLayout, b: MatrixLayout, d: MatrixLayout) -> bool:
    if desc.bias_data_type is not None:
        dtype = ELEMENT_TYPES.dtype(desc.bias_data_type)
    elif desc._sum_type == "int32":
        dtype = "int32"
    elif a._item_size > 1 or b._item_size > 1:
        dtype = d._dtype
    else:
        dtype = "bfloat16" if d._dtype in ("float32", "bfloat16") else "float16"
    items = d.cols if desc.epilogue == Epilogue.BGRADB else d.rows
    message = "bias_pointer must have the size and type that the epilogue needs"
    holds = buffer_of(desc, "bias_pointer").holds(size_in_bytes(items, dtype), dtype)
    require(holds, message, needed_items=items, needed_type=dtype)
    message = "A batch has one bias_pointer, and so no room for its gradients"
    require(not desc._writes_bias or d._batch == 1, message)
    return True


def aux_fits(desc: MatmulDescriptor, d: MatrixLayout) -> bool:
    ld, stride = desc.epilogue_aux_ld, desc.epilogue_aux_batch_stride
    require(ld >= d.rows, "epilogue_aux_ld must be at least the rows of d", d=d)
    one_matrix, given = span(d._matrix, (1, ld)), desc.epilogue_aux_data_type
    message = "epilogue_aux_batch_stride must keep the matrices that are saved apart"
    require(d._batch == 1 or stride >= one_matrix, message)
    dtype = d._dtype if given is None else ELEMENT_TYPES.dtype(given)
    items = (d._batch - 1) * stride + one_matrix
    message = "epilogue_aux_pointer must have the size and type that the epilogue needs"
    holds = buffer_of(desc, "epilogue_aux_pointer").holds(size_in_bytes(items, dtype), dtype)
    require(holds, message, items=items, needed_type=dtype)
    return True


def scales_fit(desc: MatmulDescriptor, a: MatrixLayout, b: MatrixLayout, d: MatrixLayout) -> bool:
    modes, k = (desc.a_scale_mode, desc.b_scale_mode), a._matrix[:: desc._a_step][1]
    for name, mode, outer in zip("ab", modes, d._matrix, strict=True):
        if (buffer := buffer_of(desc, f"{name}_scale_pointer")).is_null:
            continue
        # Only these types have no kernel that would read the first block's bytes as one float32.
        require(
            Scale.VEC32_UE8M0 not in modes or min(size_in_bytes(8, e._dtype) for e in (a, b)) < 8,
            "a_scale_mode and b_scale_mode can be VEC32_UE8M0 only if a or b has 4- or 6-bit "
            "elements",
        )
        needs = (4 * outer if mode == Scale.OUTER_VEC_32F else 4), "float32"
        if mode == Scale.VEC32_UE8M0:
            needs = d._batch * outer * ceil_div(k, 32), "float8_e8m0fnu"
        message = f"{name}_scale_pointer must have the bytes and type that its mode needs"
        require(buffer.holds(*needs), message, needs=needs)
    return True


def input_fits(x: MatrixLayout, step: int, c: MatrixLayout) -> bool:
    """A transform takes the type and the batch from a alone, and the shape from c alone."""
    is_alike = (x._matrix[::step], x._dtype, x._batch) == (c._matrix, c._dtype, c._batch)
    return is_alike and (c._batch == 1 or x.strided_batch_offset == c.strided_batch_offset)
