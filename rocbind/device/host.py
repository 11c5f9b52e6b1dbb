"""Element types as NumPy holds them on the host. NumPy is imported when it is first needed."""

from typing import TYPE_CHECKING, Any

from ..runtime.dtypes import DLPACK_TYPES

if TYPE_CHECKING:
    from numpy.typing import NDArray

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


def encode(values: "NDArray[Any]", dtype: str) -> "NDArray[Any]":
    """Contiguous host memory with the values as `dtype`."""
    import numpy

    if dtype != "bfloat16":
        return numpy.asarray(values, _numpy_dtype(dtype), order="C")
    single = numpy.asarray(values, numpy.float32, order="C")
    bits = single.view(numpy.uint32).astype(numpy.uint64)
    rounded = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
    return numpy.where(numpy.isnan(single), 0x7FC0, rounded).astype(numpy.uint16)


def decode(memory: "NDArray[Any]", dtype: str) -> "NDArray[Any]":
    """The values in flat bytes. bfloat16 is widened to float32, which loses nothing."""
    import numpy

    if dtype == "bfloat16":
        return (memory.view(numpy.uint16).astype(numpy.uint32) << 16).view(numpy.float32)
    return numpy.asarray(memory.view(_numpy_dtype(dtype)))
