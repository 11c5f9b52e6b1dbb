"""Setters for plain values that cost less than an unchecked ctypes call with `argtypes`."""

from collections.abc import Callable
from ctypes import c_size_t, sizeof
from typing import TYPE_CHECKING, Any

from ..lifetime import Descriptor
from .kinds import Shortcut

if TYPE_CHECKING:
    from .properties import Attribute


def quick_setter(
    attribute: "Attribute[Any]", shortcut: Shortcut
) -> Callable[[Descriptor, Any], None]:
    """A setter that passes C ready-made arguments. Whatever is unusual goes to the general one.

    The value travels as `bytes`, so no storage is shared between calls.
    """
    function, guard = attribute.family.set, attribute.guard
    assert function is not None
    library, success = function.library, function.success
    exact, low, high, pack = shortcut
    size = c_size_t.from_param(sizeof(attribute.kind.ctype))
    key: int | None = None  # known once the loaded release has accepted the attribute

    def set_value(owner: Descriptor, value: Any) -> None:
        nonlocal key
        if type(value) is exact and low <= value <= high and key is not None:
            with library.lock:
                resource = owner._resource
                if resource.ready and resource.pointer is not None:
                    packed = pack(value)
                    if guard is not None:
                        guard(owner, value)
                    status = function.bare(resource.pointer, key, packed, size)
                    if status not in success:
                        raise library.status_error(function.__name__, status)
                    owner._changed()
                    return
        attribute.set(owner, value)
        key = attribute.key._to_c()

    return set_value
