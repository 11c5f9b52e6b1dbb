"""Element types as NumPy holds them on the host. NumPy is imported when it is first needed."""

from typing import TYPE_CHECKING, Any

from ..runtime.values.dtypes import DLPACK_TYPES

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

_WHOLE_BYTES = {name for name, (_, bits) in DLPACK_TYPES.items() if bits % 8 == 0}


def dtype_name(dtype: Any) -> str:
    """The name of whatever `numpy.dtype` takes, or of a type that NumPy lacks."""
    import numpy

    name = dtype if isinstance(dtype, str) and dtype in DLPACK_TYPES else numpy.dtype(dtype).name
    if name not in _WHOLE_BYTES:
        raise TypeError(f"dtype: device arrays cannot hold {name}")
    return name


def _numpy_dtype(name: str) -> Any:
    import numpy

    try:
        return numpy.dtype(name)
    except TypeError:
        raise TypeError(
            f"NumPy has no {name}: import ml_dtypes, or move the bits as uint8 and use view()"
        ) from None


def numbers(values: "ArrayLike", name: str) -> "NDArray[Any]":
    """A NumPy array of numbers. NumPy itself would turn None into NaN, and drop a mask."""
    import numpy

    if getattr(values, "mask", None) is not None and numpy.ma.is_masked(values):
        raise ValueError(f"{name} has masked elements; fill them first")
    array = numpy.asarray(values)
    if array.dtype.name not in _WHOLE_BYTES and array.dtype.kind not in "fc":
        raise TypeError(f"{name} must hold numbers, not {array.dtype}")
    return array


def _require_range(values: "NDArray[Any]", dtype: Any, name: str) -> None:
    """Refuse what a conversion to integers would wrap around."""
    import numpy

    limits = numpy.iinfo(dtype)
    for extreme in values.min().item(), values.max().item():
        if not limits.min - 1 < extreme < limits.max + 1:
            raise OverflowError(f"{name}: {extreme} does not fit in {dtype}")


def encode(values: "NDArray[Any]", dtype: str, name: str) -> "NDArray[Any]":
    """Contiguous host memory with the values as `dtype`."""
    import numpy

    if values.dtype.kind == "c" and not dtype.startswith("complex"):
        raise TypeError(f"{name}: complex numbers cannot be converted to {dtype}")
    if dtype != "bfloat16":
        target = _numpy_dtype(dtype)
        if target.kind in "iu" and values.size and not numpy.can_cast(values.dtype, target):
            _require_range(values, target, name)
        return numpy.asarray(values, target, order="C")
    single = numpy.asarray(values, numpy.float32, order="C").reshape(-1)
    bits = single.view(numpy.uint32)
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16  # only a NaN can wrap around
    return numpy.where(numpy.isnan(single), 0x7FC0, rounded).astype(numpy.uint16)


def decode(memory: "NDArray[Any]", dtype: str) -> "NDArray[Any]":
    """The values in flat bytes. bfloat16 is widened to float32, which loses nothing."""
    import numpy

    if dtype == "bfloat16":
        return (memory.view(numpy.uint16).astype(numpy.uint32) << 16).view(numpy.float32)
    return numpy.asarray(memory.view(_numpy_dtype(dtype)))
