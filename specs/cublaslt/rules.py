"""What a matmul needs of the buffers that its descriptor and its layouts point to."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING

from rocbind.runtime.packages import (
    Error,
    Memory,
    buffer_of,
    ceil_div,
    prod,
    require,
    round_up,
    size_in_bytes,
    span,
)

from . import Epilogue
from . import MatmulMatrixScale as Scale
from ._core_enums import ELEMENT_TYPES

if TYPE_CHECKING:
    from . import Handle, MatmulAlgo, MatmulDescriptor, MatrixLayout

_ALIGNMENT = 16
_SCALED = ("a", "b", "c", "d", "d_out", "epilogue_aux")
# A factor's type. Then, for the batch, outer and inner axes: how many elements share a factor
# (0 for all), and the multiple to which the number of factors is padded.
_SCALES = {
    Scale.SCALAR_32F: ("float32", (0, 0, 0), (1, 1, 1)),
    Scale.PER_BATCH_SCALAR_32F: ("float32", (1, 0, 0), (1, 1, 1)),
    Scale.OUTER_VEC_32F: ("float32", (1, 1, 0), (1, 1, 1)),
    Scale.VEC128_32F: ("float32", (1, 1, 128), (1, 4, 1)),
    Scale.BLK128X128_32F: ("float32", (1, 128, 128), (1, 1, 4)),
    Scale.VEC16_UE4M3: ("float8_e4m3fn", (1, 1, 16), (1, 128, 4)),
    Scale.VEC16_UE5M3: ("uint8", (1, 1, 16), (1, 128, 4)),
    Scale.VEC32_UE8M0: ("float8_e8m0fnu", (1, 1, 32), (1, 128, 4)),
    Scale.VEC128_MN_K4_UE8M0: ("", (1, 1, 128), (1, 4, 4)),
    Scale.VEC32_MN_K4_UE8M0: ("", (1, 1, 32), (1, 4, 4)),
}


def all_aligned(desc: MatmulDescriptor, *matrices: Memory) -> bool:
    """Whether no algorithm would mind the addresses of a matmul."""
    scales = [f"{name}_scale_pointer" for name in _SCALED]
    kept = (buffer_of(desc, each) for each in ("bias_pointer", "epilogue_aux_pointer", *scales))
    return all(each.aligned_to(_ALIGNMENT) for each in (*matrices, *kept))


def first_choice(
    handle: Handle, desc: MatmulDescriptor, *layouts: MatrixLayout
) -> MatmulAlgo | None:
    """What the library would look up at each launch, and then want the most scratch for."""
    from . import MatmulPreference, matmul_algo_get_heuristic

    a, b, c, d = layouts
    if not d._strided or 0 in d._shape or desc._alpha_on_device:
        return None
    with MatmulPreference() as preference, suppress(Error):
        preference.max_workspace_bytes = 32 << 20
        for name in "abcd":
            setattr(preference, f"min_alignment_{name}_bytes", _ALIGNMENT)
        for each in matmul_algo_get_heuristic(handle, desc, a, b, c, d, preference, count=1):
            return None if each.state else each.algo
    return None


def _require_aligned(desc: MatmulDescriptor, name: str, nbytes: int) -> None:
    """The library looks at few of these addresses, and a kernel faults on one that is not."""
    require(buffer_of(desc, name).aligned_to(nbytes), f"{name} must be aligned to {nbytes} bytes")


def bias_suits(desc: MatmulDescriptor, algo: MatmulAlgo) -> bool:
    """Kernels read the bias in the pieces in which they write the result."""
    _require_aligned(desc, "bias_pointer", min(algo.min_alignment_d_bytes, _ALIGNMENT))
    return True


def bias_fits(desc: MatmulDescriptor, a: MatrixLayout, c: MatrixLayout, d: MatrixLayout) -> bool:
    stride = desc.bias_batch_stride
    items = (d._batch - 1) * stride + d._matrix[desc.epilogue == Epilogue.BGRADB]
    if d._grouped and stride:
        dtype, items = "pointer", d._batch
    elif desc.bias_data_type is not None:
        dtype = ELEMENT_TYPES.dtype(desc.bias_data_type)
    elif d._element == "int8":
        dtype = ELEMENT_TYPES.dtype(desc.scale_type)
    elif size_in_bytes(1, a._element) > 1 or a._element == "int8":
        dtype = d._element
    else:
        dtype = "float16" if c._element == "float16" else "bfloat16"
    message = "bias_pointer must have the size and type that the epilogue needs"
    holds = buffer_of(desc, "bias_pointer").holds(size_in_bytes(items, dtype), dtype)
    require(holds, message, needed_items=items, needed_type=dtype)
    message = "bias_batch_stride must keep the gradients of a batch apart"
    require(not desc._writes_bias or d._batch == 1 or items <= d._batch * stride, message)
    return True


def aux_fits(desc: MatmulDescriptor, d: MatrixLayout) -> bool:
    ld, stride = desc.epilogue_aux_ld, desc.epilogue_aux_batch_stride
    require(ld >= d._matrix[0], "epilogue_aux_ld must be at least the rows of d", d=d)
    # A mask's columns are written whole, padding included.
    one_matrix = d._matrix[1] * ld if desc._aux_is_mask else span(d._matrix, (1, ld))
    message = "epilogue_aux_batch_stride must keep the matrices that are saved apart"
    require(desc._reads_aux or d._batch == 1 or stride >= one_matrix, message)
    items, given = (d._batch - 1) * stride + one_matrix, desc.epilogue_aux_data_type
    dtype = "" if desc._aux_is_mask else d._element if given is None else ELEMENT_TYPES.dtype(given)
    nbytes = size_in_bytes(items, dtype) if dtype else ceil_div(items, 8)
    message = "epilogue_aux_pointer must have the size and type that the epilogue needs"
    holds = buffer_of(desc, "epilogue_aux_pointer").holds(nbytes, dtype)
    require(holds, message, needed_bytes=nbytes, needed_type=dtype)
    _require_aligned(desc, "epilogue_aux_pointer", _ALIGNMENT)
    return True


def scales_fit(desc: MatmulDescriptor, d: MatrixLayout, k: int) -> bool:
    rows, cols = d._matrix
    inputs = {"a": (rows, k), "b": (cols, k)}
    for name in _SCALED:
        if (buffer := buffer_of(desc, f"{name}_scale_pointer")).is_null:
            continue
        mode, sizes = getattr(desc, f"{name}_scale_mode"), inputs.get(name, (cols, rows))
        dtype, blocks, pads = _SCALES[mode]
        axes = zip((d._batch, *sizes), blocks, pads, strict=True)
        count = prod(round_up(ceil_div(size, block), pad) for size, block, pad in axes if block)
        if not d._strided and mode != Scale.SCALAR_32F:
            dtype, count = "pointer", d._batch
        needs = size_in_bytes(count, dtype or "uint8"), dtype
        message = f"{name}_scale_pointer must have the bytes and type that its mode needs"
        require(buffer.holds(*needs), message, needs=needs)
        if count > 1 and dtype != "pointer":
            _require_aligned(desc, f"{name}_scale_pointer", _ALIGNMENT)
    return True
