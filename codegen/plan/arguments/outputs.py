"""Outputs: what C writes on the host becomes what the function returns."""

from dataclasses import replace
from functools import cached_property

from ...model import Builtin
from ..catalog import ADDRESS, ClassInfo, ValueType
from ..expressions import Fields, Items, Object, Value, type_of
from ..site import block
from .base import Argument, Deriving, Result


class Output(Argument):
    is_visible = False
    is_output = True

    @property
    def value(self) -> Value | None:
        result = self.result
        return result and Value(result.code, result.type)

    def _output_type(self) -> ValueType:
        found = ADDRESS if self.spec.address or self.spec.stream else self.value_type(self.target)
        if found is None:
            raise self.at.error(f"say what {self.c_name} gives: a `record` or an `address`")
        return found


class OutValue(Output):
    KEYS = frozenset({"out", "holds", "record", "address", "stream", "instead"})
    is_length = False  # of an array that is returned, so not worth returning itself

    @cached_property
    def type(self) -> ValueType:
        return self._output_type()

    def prepare(self) -> list[str]:
        return [f"{self.name} = {self.type.ctype}()"]

    @property
    def passed(self) -> str:
        return f"byref({self.name})"

    @property
    def value(self) -> Value:
        if self.spec.instead is not None:  # what C writes here is known to be wrong
            return Value(self.code("instead"), type_of(self.type))
        stored = self.name if self.type.info else f"{self.name}.value"
        return Value(self.type.from_c.format(stored), type_of(self.type))

    @property
    def result(self) -> Result | None:
        value = self.value
        return (
            None
            if self.is_length
            else Result(self.name, self.type.annotation, value.code, value.type)
        )


class _Owned(Output):
    """An output that is an object, whose `ownership` the spec must state."""

    uses_objects = True

    @cached_property
    def info(self) -> ClassInfo:
        info = self.catalog.class_of(self.target)
        assert info is not None
        if self.spec.ownership is None:
            raise self.at.error(f"say who owns {self.c_name}, with `ownership`")
        if self.spec.ownership != "owned" and "self" not in self.site.scope:
            raise (self.at / "ownership").error("only a method has an object that can lend this")
        return info

    def _wrapped(self, address: str) -> str:
        if self.spec.ownership == "borrowed":
            return f"{self.info.name}._lent({address}, self)"
        if self.spec.ownership == "child":
            return f"{self.info.name}._child({address}, self, {self.site.raw})"
        return f"{self.info.name}._owning({address}, {self.site.raw})"

    def _notes(self, target: str) -> list[str]:
        return self.site.notes(target, self.info, self.spec.remember, self.at / "remember")


class OutObject(_Owned):
    KEYS = frozenset({"out", "ownership", "remember"})

    @cached_property
    def _address(self) -> str:
        return self.local("address")

    def prepare(self) -> list[str]:
        return [f"{self._address} = c_void_p()"]

    @property
    def passed(self) -> str:
        return f"byref({self._address})"

    def finish(self) -> list[str]:
        return [f"{self.name} = {self._wrapped(f'{self._address}.value')}", *self._notes(self.name)]

    @property
    def result(self) -> Result:
        annotation = self.info.name + " | None" * (self.spec.ownership == "borrowed")
        return Result(self.name, annotation, self.name, Object(self.info))


class _Array(Deriving):
    """Room for `capacity` items, of which `length` are returned.

    With `probe`, the call is made twice: first with no room, to learn the length.
    """

    def derived(self, c_name: str) -> Value:
        return Value(f"len({self._storage})")

    @cached_property
    def _storage(self) -> str:
        return self.name

    def allocate(self, ctype: str) -> list[str]:
        spec = self.spec
        if spec.probe:
            self.site.reads.append(spec.length or "")
            size = self._length
        else:
            size = self.code("capacity" if spec.capacity is not None else "length")
        return [f"{self._storage} = marshal.room({ctype}, {size})"]

    @property
    def _length(self) -> str:
        length = self.siblings.get(self.spec.length or "")
        if not isinstance(length, OutValue):
            raise (self.at / "length").error("with a `capacity`, `length` names an output")
        return length.value.code

    @property
    def passed(self) -> str:
        return self._storage

    @property
    def _filled(self) -> str:
        return f"{self._storage}[: {self._length}]" if self.spec.capacity else self._storage


class OutArray(Output, _Array):
    KEYS = frozenset({"out", "length", "capacity", "probe", "holds", "record", "remember"})

    @property
    def _is_bytes(self) -> bool:
        return self.catalog.model.resolve(self.target) in (Builtin("char"), Builtin("void"))

    def prepare(self) -> list[str]:
        return self.allocate("c_ubyte" if self._is_bytes else self._output_type().ctype)

    def finish(self) -> list[str]:
        """`remember` sets notes of the object in each record. Its expressions may read `item`."""
        if not self.spec.remember:
            return []
        at, record = self.at / "remember", type_of(self._output_type())
        fields = record.fields if isinstance(record, Fields) else {}
        held = [(name, each.info) for name, each in fields.items() if isinstance(each, Object)]
        if len(held) != 1:
            raise at.error("`remember` needs records that hold one object each")
        item = self.local("item")
        site = replace(self.site, scope=self.site.scope | {"item": Value(item, record)})
        notes = site.notes(f"{item}.{held[0][0]}", held[0][1], self.spec.remember, at)
        made = f"{self._records} = {self._converted.code}"
        return [made, *block(f"for {item} in {self._records}:", notes)]

    @cached_property
    def _records(self) -> str:
        return self.local("records")

    @property
    def result(self) -> Result:
        result = self._converted
        return result._replace(code=self._records) if self.spec.remember else result

    @property
    def _converted(self) -> Result:
        if self._is_bytes and self.spec.holds == "str":  # it ends at its first zero
            text = f"marshal.text(bytes({self._filled}).partition(b'\\0')[0])"
            return Result(self.name, "str", text)
        if self._is_bytes:
            return Result(self.name, "bytes", f"bytes({self._filled})")
        found = self._output_type()
        items = self._filled
        if found.from_c != "{}":
            items = f"{found.from_c.format('item')} for item in {items}"
        annotation = f"tuple[{found.annotation}, ...]"
        return Result(self.name, annotation, f"tuple({items})", Items(type_of(found)))


class OutObjects(_Owned, _Array):
    KEYS = frozenset({"out", "length", "capacity", "ownership", "remember"})

    @cached_property
    def _storage(self) -> str:
        return self.local("addresses")

    def prepare(self) -> list[str]:
        return self.allocate("c_void_p")

    def finish(self) -> list[str]:
        made = f"{self.name} = tuple({self._wrapped('item')} for item in {self._filled})"
        return [made, *block(f"for each in {self.name}:", self._notes("each"))]

    @property
    def result(self) -> Result:
        return Result(
            self.name, f"tuple[{self.info.name}, ...]", self.name, Items(Object(self.info))
        )


class Filled(Output):
    """An object that C sets: it is created here, and returned."""

    KEYS = frozenset({"out"})
    uses_objects = True

    @cached_property
    def info(self) -> ClassInfo:
        info = self.catalog.class_of(self.c_type)
        if info is None or not info.has_setter:
            raise self.at.error(f"C can only fill in {self.c_name} if its class has a setter")
        return info

    def prepare(self) -> list[str]:
        return [f"{self.name} = {self.info.name}()"]

    def finish(self) -> list[str]:
        return [f"{self.name}._changed()"]

    @property
    def result(self) -> Result:
        return Result(self.name, self.info.name, self.name, Object(self.info))


class Created(Output):
    """Where a constructor puts the new object. It is adopted only if the call succeeds."""

    @property
    def _info(self) -> ClassInfo:
        assert self.site.owner is not None
        return self.site.owner

    @cached_property
    def _storage(self) -> str:
        return self.site.namespace.fresh("created")

    def prepare(self) -> list[str]:
        return [f"{self._storage} = {'self._struct' if self._info.is_value else 'c_void_p'}()"]

    @property
    def passed(self) -> str:
        return f"byref({self._storage})"

    def adoption(self, *, ready: bool) -> str:
        if self._info.is_value:
            return f"self._hold({self._storage})"
        options = ", ready=True" * (ready and self._info.has_setter)
        return f"self._adopt({self._storage}.value, {self.site.raw}{options})"
