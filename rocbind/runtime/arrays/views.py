"""An array of any library, as a call sees it."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol, TypeAlias

from ..values.layouts import Layout
from .streams import StreamRef


class _DLPackArray(Protocol):
    def __dlpack_device__(self) -> tuple[Any, int]: ...


class _InterfaceArray(Protocol):
    @property
    def __cuda_array_interface__(self) -> Mapping[str, Any]: ...


ArrayLike: TypeAlias = _DLPackArray | _InterfaceArray
Buffer: TypeAlias = ArrayLike | int


class Twist(NamedTuple):
    """How an array's values differ from those of the memory that its view describes."""

    flipped: tuple[int, ...]  # axes
    conjugated: bool = False
    negated: bool = False


def unflipped(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, Any, Twist | None]:
    """The offset of the lowest element, strides that start there, and the axes that are flipped."""
    if min(strides, default=0) >= 0:
        return 0, strides, None
    axes = tuple(at for at, size in enumerate(shape) if size > 1 and strides[at] < 0 and all(shape))
    offset = sum((shape[at] - 1) * strides[at] for at in axes)
    return offset, tuple(map(abs, strides)), Twist(axes) if axes else None


class View:
    """Where an array is, how it lies, and when it is ready. A raw address has no layout."""

    __slots__ = (
        *(
            "address",
            "block",
            "device",
            "framework",
            "is_tracked",
            "key",
            "layout",
            "modes",
            "owner",
        ),
        *("platform", "stream", "twist", "writable"),
    )

    def __init__(
        self,
        address: int,
        layout: Layout | None = None,
        platform: str | None = None,
        device: int | None = None,
        stream: StreamRef | None = None,
        owner: object = None,
        *,
        writable: bool = True,
        framework: Any = None,
        block: Any = None,
        twist: Twist | None = None,
        modes: tuple[int, ...] = (),
    ) -> None:
        self.address = address
        self.layout = layout
        self.platform = platform  # "cuda", "rocm", "host", or None where the array does not say
        self.device = device
        self.stream = stream  # the data is ready for work on this stream
        self.owner = owner  # what keeps the memory alive
        self.writable = writable
        self.framework = framework  # if there is one, `stream` is its current stream
        self.block = block  # of our pool, if the memory is ours
        self.twist = twist
        self.modes = modes  # of the framework; each is zero unless it is on
        self.is_tracked = False  # by autograd
        # All but the address that a call's checks can depend on.
        self.key = (layout, platform, device, writable, type(framework), modes)

    @property
    def described(self) -> Layout:
        if self.layout is None:
            raise TypeError("a raw address has no shape or type; an array is needed")
        return self.layout

    @property
    def alignment(self) -> int:
        return self.address & -self.address or 1 << 63


class Seen:
    """The memory of an array that has been read, as an array of another layout."""

    __slots__ = ("_rocbind_view", "layout", "nbytes")

    def __init__(self, view: View, layout: Layout) -> None:
        self.layout, self.nbytes = layout, layout.nbytes
        self._rocbind_view = View(
            *(view.address, layout, view.platform, view.device, view.stream, view.owner),
            writable=view.writable,
            framework=view.framework,
            block=view.block,
        )
