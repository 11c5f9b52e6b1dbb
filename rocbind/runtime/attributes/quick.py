"""Setters for plain values that cost less than an unchecked ctypes call with `argtypes`."""

from collections.abc import Callable
from ctypes import c_int, c_size_t
from typing import Any, TypeAlias

from ..library import Function
from ..lifetime import Descriptor
from .kinds import Shortcut

Setter: TypeAlias = Callable[[Descriptor, Any], None]

_ONE_DIGIT = 2**30 - 1  # CPython compares integers up to this without a call


def quick_setter(
    function: Function,
    number: int,
    nbytes: int,
    shortcut: Shortcut,
    general: Setter,
    guards_kept: bool,
) -> Setter:
    """A setter that passes C ready-made arguments, and leaves all that is unusual to `general`.

    That includes a set that fails: it is tried again there, and raises.
    The value travels as `bytes`, so calls share no storage. Each step here shows in
    `benchmarks/attributes.py`.
    """
    if 0 not in function.success:
        return general
    exact, low, high, pack = shortcut
    if exact is int and nbytes <= 4:
        high = min(high, _ONE_DIGIT)
    call = function.bare
    key, size = c_int.from_param(number), c_size_t.from_param(nbytes)
    acquire, release = function.library.lock.acquire, function.library.lock.release

    def set_value(owner: Descriptor, value: Any) -> None:
        if type(value) is exact and value >= low and value <= high:
            try:
                acquire()
                resource = owner._resource
                pointer = resource.pointer
                if (
                    pointer is not None
                    and not (resource.kept and guards_kept)
                    and not call(pointer, key, pack(value), size)
                ):
                    resource.cache = {}
                    return
            finally:
                release()
        general(owner, value)

    return set_value
