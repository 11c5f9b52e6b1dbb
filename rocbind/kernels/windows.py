"""Pooling over windows in up to three dimensions, and its gradient."""

import ctypes
from collections.abc import Sequence
from ctypes import c_int64
from math import prod
from typing import NamedTuple

from ..runtime.launch.calls import Launch
from ..runtime.launch.series import Part, Series
from ..runtime.values.shapes import span
from .devices import device_of
from .elements import TYPES, Divisor, divisor, width_of


class Windows(NamedTuple):
    """Each has an item for each pooled axis. A stride of 0 spreads the windows over the input."""

    sizes: Sequence[int]
    strides: Sequence[int]
    padding: Sequence[int]
    dilation: Sequence[int]
    is_max: bool = False
    divisor: int = 0  # of an average, in place of its count
    counts_padding: bool = False


class _Walk(ctypes.Structure):
    _fields_ = [
        *((name, c_int64) for name in ("count", "is_channels_last", "divisor", "counts_padding")),
        *(("input", Divisor * 5), ("output", Divisor * 5), ("stride", Divisor * 3)),
        *((name, c_int64 * 3) for name in ("window", "padding", "dilation")),
        ("strides", c_int64 * 5 * 3),
    ]


def pool(
    steps: Series,
    windows: Windows,
    source: Part,
    target: Part,
    indices: Part | None = None,
    *,
    is_backward: bool = False,
) -> None:
    """The arrays are (batch, channels, ...). The indices count within one image."""
    if not all(target.shape):
        return
    device = device_of(steps.call.platform.name, steps.call.state.device)
    call = Launch(type(device), device, "device")
    buffers = [call.buffer(target, "target", writes=True), call.buffer(source, "source")]
    buffers += [call.buffer(indices, "indices", writes=not is_backward)] if indices else []
    arrays, missing = [target, source, indices or target], 3 - len(windows.sizes)

    def of_volume(values: Sequence[int], filler: int) -> tuple[int, ...]:
        return (*values[:2], *[filler] * missing, *values[2:])

    strides = [of_volume(each.layout.strides, 0) for each in arrays]
    axes = [*zip(of_volume(target.shape, 1), *strides[: len(buffers)], strict=True)]
    is_last = all(each[1] == 1 for each in strides)
    width = width_of([axes[1], axes[0], *axes[2:]], buffers) if is_last else 1
    shapes = [of_volume((e.shape[0], e.shape[1] // width, *e.shape[2:]), 1) for e in arrays[:2]]
    settings = zip(windows[:4], (1, 1, 0, 1), strict=True)
    sizes, distances, padding, dilation = ((*[e] * missing, *values) for values, e in settings)
    walk = _Walk(
        *(prod(target.shape) // width, strides[0][1] == 1, *windows[5:]),
        *((*map(divisor, e),) for e in (*(shapes if is_backward else shapes[::-1]), distances)),
        *(sizes, padding, dilation, tuple(strides)),
    )
    is_adaptive = not any(windows.strides)
    reach = max(
        *(max(span(e.shape, e.layout.strides), prod(e.shape)) for e in arrays),
        *(each * max(dilation) for each in sizes + distances),
        *(
            one * other * is_adaptive
            for one, other in zip(shapes[0][2:], shapes[1][2:], strict=True)
        ),
    )
    macros = {
        **{"REAL": "float", "TARGET": TYPES[target.dtype], "SOURCE": TYPES[source.dtype]},
        **{"RANK": 3 - missing, "WIDTH": width, "IS_ADAPTIVE": int(is_adaptive)},
        **{"IS_MAX": int(windows.is_max), "IS_BACKWARD": int(is_backward)},
        "HAS_INDICES": int(bool(indices)),
        "INDICES": f"{TYPES[indices.dtype]}* indices," if indices else "",
        "INDEX": "int" if reach < 1 << 29 else "long long",
    }
    device.launch(call, "windows", macros, walk.count, buffers, walk)
    steps.add(call)
