"""Arguments of computations: device buffers, their descriptors, and scalars such as alpha."""

from collections.abc import Iterator
from functools import cached_property

from ...problems import unknown
from ..catalog import ClassInfo
from ..expressions import Items, Memory, Object, Value
from ..site import block
from .base import Argument, Check, Deriving
from .host import Counted
from .objects import expectations, substitution


class PointedScalar(Argument):
    """A number that C reads through a pointer, as a type that depends on the call."""

    KEYS = frozenset({"scalar", "only", "on_device", "default", "optional"})

    @property
    def uses_device(self) -> bool:
        return self.spec.on_device is not None

    @property
    def annotation(self) -> str:
        return "complex | ArrayLike" if self.uses_device else "float"

    @cached_property
    def passed(self) -> str:
        return self.local("value")

    def prepare(self) -> list[str]:
        arguments = f"{self.name}, {self.code('scalar')}, {self.name!r}"
        call = f"check.scalar({arguments})"
        if self.uses_device:
            call = f"call.scalar({arguments}, on_device={self.code('on_device')})"
        lines = [f"{self.passed} = {self.unless_none(call)}"]
        if self.spec.only is not None:
            only = self.site.constant(self.spec.only, self.at / "only")
            message = f"{self.name} must be {only}: this call ignores or refuses other values"
            lines += block(f"if {self.name} != {only}:", [f"raise ValueError({message!r})"])
        return lines

    @property
    def note(self) -> str:
        return "" if self.spec.only is None else f"only {self.spec.only}"


class _Memory(Deriving):
    """Any argument that is device memory."""

    uses_objects = True

    @property
    def uses_device(self) -> bool:
        return True

    @cached_property
    def passed(self) -> str:
        return self.local("data")

    @property
    def writes(self) -> bool:
        if self.spec.access is not None:
            return self.spec.access == "write"
        return not self.catalog.model.resolve(self.target).const

    @property
    def options(self) -> str:
        for name in self.spec.in_place:
            if name not in self.siblings:
                raise (self.at / "in_place").error(unknown("parameter", name, self.siblings))
        others = tuple(self.siblings[name].name for name in self.spec.in_place)
        return (
            f"{self.name!r}{', writes=True' * self.writes}{f', in_place={others}' * bool(others)}"
        )

    def checks(self) -> Iterator[Check]:
        if self.spec.needed is not None:
            yield self._check_needed

    def _check_needed(self) -> list[str]:
        assert self.spec.needed is not None
        self.site.reads.append(self.c_name)
        needed = self.site.compile(self.spec.needed, self.at / "needed")
        message = f"{self.name} is required here: this call would read or fill it"
        condition = f"if {self.name} is None and {needed.operand}:"
        return block(condition, [f"raise ValueError({message!r})"])

    def finish(self) -> list[str]:
        return self.kept(self.passed)

    @property
    def note(self) -> str:
        others = " or ".join(self.siblings[name].name for name in self.spec.in_place)
        parts = ["device memory, written" if self.writes else "device memory, read"]
        parts += [f"may be {others} itself"] * bool(others)
        parts += ["kept alive by this object"] * self.spec.keep
        parts += ["allocated if omitted"] * self.spec.scratch
        parts += ["required whenever the call uses it"] * (self.spec.needed is not None)
        return "; ".join(parts)


_MEMORY_KEYS = frozenset({"access", "optional", "default", "needed", "in_place", "keep", "slot"})


class _Described(_Memory):
    @cached_property
    def info(self) -> ClassInfo:
        name = self.spec.descriptor or ""
        info = self.catalog.classes.get(name)
        if info is None:
            described = self.siblings[name].c_type
            pointed = self.catalog.pointee(described)
            info = self.catalog.class_of(described) or self.catalog.class_of(pointed or described)
        if not info or info.spec.array is None:
            raise (self.at / "descriptor").error(f"{self.spec.descriptor} does not describe arrays")
        return info


class Operand(_Described):
    """A buffer and its descriptor, as one argument."""

    KEYS = _MEMORY_KEYS | {"descriptor", "has", "like", "otherwise", "passed_as"}

    @property
    def annotation(self) -> str:
        return f"Operand[{self.info.name}]"

    @cached_property
    def descriptor(self) -> str:
        return self.local("desc")

    @property
    def value(self) -> Value:
        return Value(self.descriptor, Object(self.info, self.passed), self.name)

    def derived(self, c_name: str) -> Value:
        return self.value

    @cached_property
    def _passed_descriptor(self) -> str:
        return self.descriptor if self.spec.passed_as is None else self.local("passed")

    def derived_passed(self, c_name: str) -> str:
        return self._passed_descriptor

    def prepare(self) -> list[str]:
        instead = "(None, NULL)"
        if self.spec.otherwise is not None:
            other = self.siblings.get(self.spec.otherwise)
            if not isinstance(other, Operand):
                raise (self.at / "otherwise").error("`otherwise` names another operand")
            self.site.reads.append(other.c_name)
            instead = f"({other.descriptor}, {other.passed})"
        call = f"call.operand({self.name}, {self.info.name}, {self.options})"
        return [f"{self.descriptor}, {self.passed} = {self.unless_none(call, instead)}"]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield from expectations(self, self.info, self.descriptor)
        yield from substitution(self, self._passed_descriptor)


class Sharing(_Described):
    """A buffer that another argument's descriptor describes."""

    KEYS = _MEMORY_KEYS | {"descriptor"}

    @property
    def annotation(self) -> str:
        return f"Operand[{self.info.name}]"

    @property
    def value(self) -> Value:
        return Value(self.name, Memory(self.passed))

    def prepare(self) -> list[str]:
        call = f"call.described({self.name}, {self.code('descriptor')}, {self.options})"
        return [f"{self.passed} = {self.unless_none(call, 'NULL')}"]


class Operands(_Described, Counted):
    """Parallel arrays of descriptors and of buffers, as one sequence."""

    KEYS = frozenset({"descriptor", "length", "access"})

    @property
    def annotation(self) -> str:
        return f"Sequence[Operand[{self.info.name}]]"

    @property
    def writes(self) -> bool:
        return self.spec.access == "write"

    @cached_property
    def _locals(self) -> tuple[str, str]:
        return self.local("descs"), self.local("data")

    @cached_property
    def passed(self) -> str:
        return f"marshal.pointers({self._locals[1]})"

    @property
    def value(self) -> Value:
        return Value(self._locals[0], Items(Object(self.info)), self.name)

    def derived(self, c_name: str) -> Value:
        return self.value if c_name == self.spec.descriptor else Counted.derived(self, c_name)

    def derived_passed(self, c_name: str) -> str:
        code = self.derived(c_name).code
        return f"marshal.pointers({code})" if c_name == self.spec.descriptor else code

    def checks(self) -> Iterator[Check]:
        return Counted.checks(self)

    def prepare(self) -> list[str]:
        call = f"call.operands({self.name}, {self.info.name}, {self.options})"
        return [f"{', '.join(self._locals)} = {call}"]


class Flat(_Memory):
    """A buffer with no descriptor: a workspace, indices, weights."""

    KEYS = _MEMORY_KEYS | {"bytes", "dtype", "size", "alignment", "scratch", "prefer"}

    @property
    def annotation(self) -> str:
        return "Buffer"

    @property
    def value(self) -> Value:
        return Value(self.name, Memory(self.passed))

    @cached_property
    def _needed_bytes(self) -> str:
        return self.local("bytes")

    def derived(self, c_name: str) -> Value:
        return Value(f"buffers.size({self.passed}, {self._needed_bytes})")

    def prepare(self) -> list[str]:
        call = f"call.buffer({self.name}, {self.options})"
        return [f"{self.passed} = {self.unless_none(call, 'NULL')}"]

    def checks(self) -> Iterator[Check]:
        yield from super().checks()
        yield self._check_size

    def _check_size(self) -> list[str]:
        self.site.reads.append(self.c_name)
        size = f"{self._needed_bytes} = {self.code('bytes')}"
        keys = [key for key in ("dtype", "alignment") if getattr(self.spec, key) is not None]
        options = "".join(f", {key}={self.code(key)}" for key in keys)
        return [
            size,
            f"buffers.require({self.passed}, {self.name!r}, {self._needed_bytes}{options})",
        ]

    def allocate(self) -> list[str]:
        """Scratch comes last of all, as it belongs to the stream that the other arrays choose."""
        size = self._needed_bytes
        if self.spec.prefer is not None:
            size = f"max({size}, {self.code('prefer')})"
        return block(f"if {self.name} is None:", [f"{self.passed} = call.scratch({size})"])


class Zeros(Deriving):
    """Scratch that C reads before it has written all of it. The caller has no say in it."""

    KEYS = frozenset({"zeros", "size"})
    is_visible = False
    uses_objects = True

    @property
    def uses_device(self) -> bool:
        return True

    @cached_property
    def passed(self) -> str:
        return self.local("data")

    def derived(self, c_name: str) -> Value:
        return Value(f"{self.passed}.described.nbytes")

    def allocate(self) -> list[str]:
        return [f"{self.passed} = call.zeros({self.code('zeros')})"]
