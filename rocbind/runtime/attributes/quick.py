"""Setters for plain values that cost less than an unchecked ctypes call with `argtypes`."""

from collections.abc import Callable
from ctypes import byref, c_int, c_size_t, c_void_p, sizeof
from functools import partial
from typing import Any, TypeAlias

from ..native.library import Function
from ..native.postponed import POSTPONED, raise_postponed, raises_postponed
from ..objects.descriptors import Descriptor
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

    @raises_postponed
    def set_value(owner: Descriptor, value: Any) -> None:
        if type(value) is exact and value >= low and value <= high:
            resource = owner._resource_
            try:
                resource.lock.acquire()
                pointer = resource.pointer
                if pointer is not None and not (resource.plans or (resource.kept and guards_kept)):
                    if resource.cache:
                        resource.cache = {}
                    if not call(pointer, key, pack(value), size):
                        return
            finally:
                try:  # noqa: SIM105, as `suppress` is Python code, which an interrupt could cut short
                    resource.lock.release()
                except RuntimeError:  # an interrupt came while it was being waited for
                    pass
                if POSTPONED:
                    raise_postponed()
        general(owner, value)

    return set_value


class AddressCell:
    """A cell of a plan that is a pointer attribute. It takes the attribute over from an object that
    only the plan uses, which then keeps no array alive."""

    def __init__(self, owner: Descriptor, name: str) -> None:
        attribute, resource = getattr(type(owner), name), owner._resource_
        self._function, self._address = attribute.family.sized_setter, c_void_p()
        key, size = c_int.from_param(attribute.key._to_c()), c_size_t.from_param(sizeof(c_void_p))
        self._set = partial(self._function.bare, resource.pointer, key, byref(self._address), size)
        self._in_c = 0
        resource.keep(name, None)

    def _store(self, address: int) -> None:
        if address != self._in_c:
            self._in_c, self._address.value = 0, address
            if status := self._set():
                raise self._function.error(status)
            self._in_c = address

    value = property(fset=_store)
