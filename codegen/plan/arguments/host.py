"""Inputs that live on the host: numbers, enums, arrays, text, streams and callbacks."""

from collections.abc import Iterator
from functools import cached_property

from ...model import Builtin, CType, Signature
from ..catalog import ValueType
from ..expressions import Value
from ..site import block
from .base import Argument, Check, Deriving


def checker(found: ValueType, value: str, name: str, bounds: str = "") -> str:
    """The call that checks a number, a bool or an enum."""
    if found.enum and found.enum.flags:
        return f"check.flags({value}, {found.annotation}, {found.ctype}, {name})"
    if found.enum:
        return f"check.enum({value}, {found.annotation}, {name})"
    if found.kind == "bool":
        return f"check.boolean({value}, {name})"
    function = "integer" if found.kind == "int" else "real"
    return f"check.{function}({value}, {found.ctype}, {name}{bounds})"


class Fixed(Argument):
    """A value that the spec gives."""

    KEYS = frozenset({"value"})
    is_visible = False

    @cached_property
    def _code(self) -> str:
        return self.code("value")

    def prepare(self) -> list[str]:
        return [f"{self.name} = {self._code}"]

    @property
    def passed(self) -> str:
        enums = (self.catalog.enums.get(each) for each in self.catalog.spellings(self.c_type))
        differs = any(each and each.history for each in enums)
        return f"marshal.chosen({self.name})" if differs else self.name


class _Plain(Argument):
    def _plain_type(self, ctype: CType) -> ValueType:
        found = self.value_type(ctype)
        if found is None or found.kind not in ("int", "float", "bool", "enum"):
            raise self.at.error(f"{self.c_name} does not hold numbers, bools or enums")
        return found

    @cached_property
    def _bounds(self) -> dict[str, str]:
        given = {"minimum": "min", "maximum": "max"}
        return {word: self.code(key) for word, key in given.items() if getattr(self.spec, key)}

    @property
    def _bounds_code(self) -> str:
        return "".join(f", {word}={code}" for word, code in self._bounds.items())

    @property
    def note(self) -> str:
        limits = (("at least", self.spec.min), ("at most", self.spec.max))
        return ", ".join(f"{words} {text}" for words, text in limits if text)


class Scalar(_Plain):
    KEYS = frozenset({"default", "min", "max", "holds"})

    @cached_property
    def type(self) -> ValueType:
        return self._plain_type(self.c_type)

    @property
    def annotation(self) -> str:
        return self.type.annotation

    def prepare(self) -> list[str]:
        return [
            f"{self.name} = {checker(self.type, self.name, repr(self.name), self._bounds_code)}"
        ]

    @property
    def passed(self) -> str:
        return f"{self.name}._to_c()" if self.type.enum and self.type.enum.renumbered else self.name


class Counted(Deriving):
    """A sequence whose length is another parameter, or must equal an expression."""

    def derived(self, c_name: str) -> Value:
        return Value(f"len({self.name})")

    def checks(self) -> Iterator[Check]:
        if self.spec.length is not None and not self.derives(self.spec.length):
            yield self._check_length

    def _check_length(self) -> list[str]:
        self.site.reads.append(self.c_name)
        line = f"check.length({self.name}, {self.code('length')}, {self.name!r})"
        return block(f"if {self.name} is not None:", [line]) if self.spec.optional else [line]


class Numbers(_Plain, Counted):
    KEYS = frozenset({"length", "optional", "default", "min", "max", "holds"})

    @cached_property
    def type(self) -> ValueType:
        return self._plain_type(self.target)

    @property
    def annotation(self) -> str:
        return f"Sequence[{self.type.annotation}]"

    def prepare(self) -> list[str]:
        name, bounds = self.name, self._bounds_code
        if self.type.kind == "int":
            call = f"check.integers({name}, {self.type.ctype}, {name!r}{bounds})"
        else:
            item = checker(self.type, "item", "at", bounds)
            call = f"check.sequence({name}, {name!r}, lambda item, at: {item})"
        return [f"{name} = {self.unless_none(call)}"]

    @property
    def passed(self) -> str:
        return f"marshal.array({self.type.ctype}, {self.name})"


class Blob(Counted):
    KEYS = frozenset({"length"})

    @property
    def annotation(self) -> str:
        return "bytes"

    def prepare(self) -> list[str]:
        return [f"{self.name} = check.blob({self.name}, {self.name!r})"]


class Text(Argument):
    KEYS = frozenset({"optional", "default"})

    @property
    def annotation(self) -> str:
        return "str | PathLike[str]"

    @cached_property
    def passed(self) -> str:
        return self.local("text")

    def prepare(self) -> list[str]:
        return [f"{self.passed} = {self.unless_none(f'check.text({self.name}, {self.name!r})')}"]


class Address(Argument):
    KEYS = frozenset({"address", "default"})

    @property
    def annotation(self) -> str:
        return "int"

    def prepare(self) -> list[str]:
        return [f"{self.name} = check.address({self.name}, {self.name!r})"]


class Stream(Argument):
    """The stream of a launch, or one that an object keeps."""

    KEYS = frozenset({"stream", "keep", "default"})
    is_launched = False

    @property
    def declaration(self) -> str:
        return f"{self.name}: StreamLike | None"

    @cached_property
    def _queue(self) -> str:
        return self.local("queue")

    def prepare(self) -> list[str]:
        if self.is_launched:
            return []
        return [f"{self._queue} = streams.take({self.name}, library.platform, {self.name!r})"]

    @property
    def passed(self) -> str:
        return "call.stream" if self.is_launched else self._queue

    def finish(self) -> list[str]:
        return self.kept(self.passed)

    @property
    def note(self) -> str:
        return "None follows the framework's current stream"


class Callback(Argument):
    """A Python callable. C may call it at any later time, so it is never released early."""

    KEYS = frozenset({"optional", "default", "omit"})
    uses_objects = True

    def _python_type(self, ctype: CType) -> str:
        if self.catalog.model.resolve(ctype) == Builtin("void"):
            return "object"
        found = self.catalog.value_type(ctype, self.at) if not self._is_address(ctype) else None
        return found.annotation if found and found.kind in ("float", "bool", "text") else "int"

    def _is_address(self, ctype: CType) -> bool:
        target = self.catalog.pointee(ctype)
        return target is not None and self.catalog.model.resolve(target) != Builtin("char", True)

    @property
    def annotation(self) -> str:
        signature = self.catalog.model.resolve(self.target)
        assert isinstance(signature, Signature)
        takes = [each for index, each in enumerate(signature.takes) if index not in self.spec.omit]
        types = ", ".join(map(self._python_type, takes))
        return f"Callable[[{types}], {self._python_type(signature.returns)}]"

    @cached_property
    def passed(self) -> str:
        return self.local("pointer")

    def prepare(self) -> list[str]:
        index = list(self.siblings).index(self.c_name)
        omit = f", omit={tuple(self.spec.omit)}" if self.spec.omit else ""
        call = (
            f"callbacks.wrap({self.name}, {self.site.raw}.argtypes[{index}], {self.name!r}{omit})"
        )
        return [f"{self.passed} = {self.unless_none(call)}"]

    def finish(self) -> list[str]:
        owner = "self" if "self" in self.site.scope else "None"
        return [f"callbacks.keep({self.passed}, {owner})"]
