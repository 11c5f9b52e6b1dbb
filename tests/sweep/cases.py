"""The ways to spoil one argument of a valid call."""

import ctypes
import math
from contextlib import suppress
from types import SimpleNamespace
from typing import NamedTuple

from rocbind import StateError, StatusError
from rocbind.runtime.arrays.operands import Bound
from rocbind.runtime.objects.descriptors import Descriptor
from rocbind.runtime.values.enums import Enum, Flags

from . import memory

BAD_ARGUMENT = (TypeError, ValueError, OverflowError)
VARIES = "varies"


class Case(NamedTuple):
    what: str
    value: object
    errors: tuple = BAD_ARGUMENT
    is_buffer: bool = False  # so it can also replace a buffer of a prepared call
    # A value that is wrong only beside the others may be blamed on them, or left to the library.
    is_relative: bool = False


def _relative(what, value, **options):
    return Case(what, value, (*BAD_ARGUMENT, StatusError), is_relative=True, **options)


class Stranger(Descriptor):
    """An open object of a class that no function takes."""

    _library_ = SimpleNamespace(threads="separate_objects")
    _memory = ctypes.create_string_buffer(4096)


class Spoiler:
    """Makes the cases for one parameter. Each kind in `interface.json` has a method."""

    def __init__(self, call, name):
        self._call, self._name, self._entry = call, name, call.entry
        self._platform = call.entry.library.platform.name

    def cases(self):
        described, value = self._entry.parameters[self._name], self._call.arguments.get(self._name)
        if self._name == "self":
            return list(self._states(described))
        cases = self._of(described, value)
        return [each for each in cases if not (each.is_relative and self._call.declined)]

    def _of(self, described, value):
        is_buffer = described["kind"] in ("operand", "buffer")
        if described["kind"] != "other":
            if not described.get("optional"):
                yield Case("None", None, is_buffer=is_buffer)
            yield Case("a plain object", object(), (TypeError,), is_buffer)
            yield from getattr(self, f"_{described['kind']}")(described, value)

    def _int(self, described, value):
        low, high = limits(described["ctype"])
        yield Case("a float", float(1 if value is None else value))
        yield Case("a string", "1")
        yield Case("below its C type", low - 1)
        yield Case("above its C type", high + 1)
        # Where a bound depends on other arguments, the end of the C type is past it.
        if "min" in described and low < (0 if described["min"] == VARIES else described["min"]):
            yield Case(
                "below its minimum", low if described["min"] == VARIES else described["min"] - 1
            )
        if "max" in described:
            yield Case(
                "above its maximum", high if described["max"] == VARIES else described["max"] + 1
            )

    def _address(self, described, value):
        yield from self._int({"ctype": "c_size_t"}, value)

    def _float(self, described, value):
        yield Case("a string", "1")
        yield Case("above its C type", 1e39 if described["ctype"] == "c_float" else 10**400)
        for key, what, sign in (("min", "below its minimum", -1), ("max", "above its maximum", 1)):
            if key in described:
                bound, far = described[key], sign * math.inf
                yield Case(what, far if bound == VARIES else math.nextafter(bound, far))
        if {"min", "max"} & set(described):
            yield Case("NaN", math.nan)

    def _bool(self, described, value):
        yield Case("a string", "False")
        yield Case("two", 2)

    def _enum(self, described, value):
        cls = self._entry.find(described["class"])
        numbers = [int(each) for each in cls.__members__.values()]
        valid = numbers[0] if value is None else int(value)
        yield Case("a float", float(valid))
        yield Case("a member of another enum", Enum("Foreign", {"SAME": valid}).SAME)
        yield Case("wrapping round to a member", valid + (1 << 64))
        if issubclass(cls, Flags):
            free = (1 << bit for bit in range(65) if not any(each >> bit & 1 for each in numbers))
            yield Case("an undefined bit", next(free))
        else:
            yield Case("an undefined value", min({each + 1 for each in numbers} - set(numbers)))
        yield Case("an undefined negative value", min(*numbers, 0) - 1)

    def _scalar(self, described, value):
        if value is None or isinstance(value, int | float | complex) or hasattr(value, "imag"):
            yield Case("a string", "1")
            yield Case("above its C type", 10**400)
        else:
            yield Case("a number for a device array", 1.0)
            yield from self._buffer(described, value)
        if described.get("only", VARIES) != VARIES:
            yield Case("a value that it would ignore", described["only"] + 1)

    def _text(self, described, value):
        yield Case("a number", 1)
        yield Case("with a null character", "a\0b")

    def _bytes(self, described, value):
        yield Case("a string", "text")
        yield Case("a number", 8)
        yield _relative("cut in half", bytes(value)[: len(value) // 2])
        yield _relative("empty", b"")

    def _stream(self, described, value):
        yield from self._address(described, None)

    def _callback(self, described, value):
        yield Case("an address", 0x1000)

    def _sequence(self, described, value):
        yield Case("a number", 1)
        yield Case("a string", "11")
        items = [] if value is None else list(value)
        for case in self._of(described["item"], items[-1] if items else None):
            spoiled = [*items[:-1], case.value]
            yield case._replace(what=f"last item {case.what}", value=spoiled, is_buffer=False)
        others = described.get("length_with")
        is_tied = others is None or any(self._call.arguments.get(e) is not None for e in others)
        if len(items) > 1 and is_tied:
            yield _relative("one item short", items[:-1])
        if items and self._entry.role != "attribute":
            yield _relative("empty", [])

    def _mapping(self, described, value):
        yield Case("a list of its values", list(value.values()))
        for key, item in value.items():
            others = {each: value[each] for each in value if each != key}
            name = self._entry.find(described["key"]["class"])(key).name
            for case in self._enum(described["key"], key):
                yield case._replace(
                    what=f"key {name} {case.what}", value=others | {case.value: item}
                )
            yield _relative(f"without {name}", others)
            if isinstance(item, int | float):
                cases = [Case("None", None), Case("a string", "1"), Case("too large", 10**400)]
            else:
                # Which keys are written depends on the other arguments, so the valid call tells.
                writes = f"{self._name}[{name}]" in self._call.written
                cases = self._of(described["item"] | {"writes": writes}, item)
            for case in cases:
                spoiled = others | {key: case.value}
                yield case._replace(what=f"{name} {case.what}", value=spoiled, is_buffer=False)

    def _states(self, described):
        cls = self._entry.find(described["class"])
        closed = cls.__new__(cls)  # the state that close() leaves, which some have no other way to
        yield Case("closed", closed, (StateError,))
        if described.get("must_be_set"):
            with suppress(TypeError):  # its constructor takes arguments, and so sets it
                yield Case("unset", cls(), (StateError,))

    def _object(self, described, value):
        yield Case("an object of another class", _stranger(), (TypeError,))
        yield Case("an address", 0x1000, (TypeError,))
        yield from self._states(described)

    _described = _object

    def _operand(self, described, value):
        yield Case("an address with no descriptor", 0x1000, (TypeError,))
        array = value.buffer if isinstance(value, Bound) else value
        view = memory.view_of(array, self._platform)
        for case in self._misplaced(described, view):
            is_bound = isinstance(value, Bound)
            yield case._replace(value=Bound(value.descriptor, case.value)) if is_bound else case
        if value is None:
            return
        yield Case("bound to another class", Bound(_stranger(), array), (TypeError,))
        for case in self._states(described):
            yield case._replace(what=f"its descriptor {case.what}", value=Bound(case.value, array))
        cls = self._entry.find(described["class"])
        descriptor = value.descriptor if isinstance(value, Bound) else cls.from_array(array)
        yield Case("a descriptor with no buffer", descriptor, (TypeError,))
        yield Case("bound to null", Bound(descriptor, 0), is_buffer=True)
        if view is not None and descriptor._nbytes:
            short = Bound(descriptor, memory.first_bytes(view, descriptor._nbytes - 1))
            yield Case("bound to a byte too few", short, is_buffer=True)
        if not isinstance(value, Bound):
            yield from self._smaller(view)

    def _smaller(self, view):
        for axis, size in enumerate(view.layout.shape):
            if size > 1:
                yield _relative(f"halved on axis {axis}", memory.halved(view, axis), is_buffer=True)
        if (narrowed := memory.narrowed(view)) is not None:
            yield _relative("of a narrower type", narrowed, is_buffer=True)

    def _buffer(self, described, value):
        for what, address in (("null", 0), ("a negative address", -1), ("past 64 bits", 1 << 64)):
            yield Case(what, address, is_buffer=True)
        needed = described.get("bytes") or self._call.needs.get(self._name, 0)
        view = memory.view_of(value, self._platform)
        if view is None and needed and self._entry.launches:
            view = memory.allocate(self._platform, needed)
        yield from self._misplaced(described, view)
        if view is not None and needed:
            yield Case("a byte too few", memory.first_bytes(view, needed - 1), is_buffer=True)

    def _misplaced(self, described, view):
        yield Case("in host memory", memory.on_host(view), is_buffer=True)
        if view is None:
            return
        yield Case("in another vendor's memory", memory.of_another_vendor(view), is_buffer=True)
        if described.get("writes"):
            yield Case("read-only", memory.read_only(view), is_buffer=True)
        if self._entry.launches and view.layout.nbytes:  # only a launch has a device to ask
            yield Case("in unlabelled host memory", memory.unlabelled_host(view), is_buffer=True)


def limits(name):
    ctype = getattr(ctypes, name)
    span = 1 << 8 * ctypes.sizeof(ctype)
    return (-span // 2, span // 2 - 1) if ctype(-1).value < 0 else (0, span - 1)


def _stranger():
    return Stranger.from_raw(ctypes.addressof(Stranger._memory))
