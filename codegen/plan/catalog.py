"""What a spec declares, by name and by C type: all that one part of a plan knows of the others."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

from ..model import Builtin, CType, Function, Named, Pointer, spell
from ..model.builtin_types import BUILTIN_TYPES
from ..model.history import History
from ..problems import AlreadyReported, unknown
from ..spec.attributes import AttributeSpec
from ..spec.document import At
from ..spec.load import Spec
from ..spec.schema import ClassSpec, FunctionSpec
from .enums import EnumPlan
from .names import Names, raw_name
from .raw import RawPlanner

if TYPE_CHECKING:
    from .expressions import Type
    from .formulas import Formula
    from .signatures import Signature

NONE = "none"  # for `create` and `destroy`: the library has no such function


@dataclass(eq=False)
class ClassInfo:
    name: str
    spec: ClassSpec
    at: At
    topic: str
    c_type: Named
    is_value: bool  # a struct that the caller owns, not a handle
    create: str | None
    destroy: str | None
    attributes: dict[str, AttributeSpec] = field(default_factory=dict)  # by Python name
    methods: list[str] = field(default_factory=list)  # by C name
    fact_types: dict[str, "Type"] = field(default_factory=dict)  # as they become known

    @property
    def has_setter(self) -> bool:
        return any(each.effect == "set" for each in self.spec.methods.values())


@dataclass(eq=False)
class RecordInfo:
    name: str
    c_name: str
    summary: str
    topic: str
    fields: dict[str, tuple[str, "ValueType"]]  # by Python name: the C name, and the type


class Wrapped(NamedTuple):
    """A function as the spec names it."""

    function: Function
    spec: FunctionSpec
    at: At
    topic: str
    owner: ClassInfo | None


class ValueType(NamedTuple):
    """A C value that becomes a Python value."""

    kind: str  # "int", "float", "bool", "enum", "address", "text", "value" or "record"
    annotation: str
    ctype: str
    from_c: str = "{}"
    enum: EnumPlan | None = None
    info: ClassInfo | RecordInfo | None = None


class Catalog:
    def __init__(self, spec: Spec, history: History, raw: RawPlanner) -> None:
        self.spec, self.history, self.raw = spec, history, raw
        self.library, self.model = spec.library, history.model
        self.names = Names(spec.library)
        self.enums: dict[str, EnumPlan] = {}  # by C name, and by Python name
        self.enum_topics: dict[str, str] = {}
        self.enumerators: dict[str, str] = {}
        self.classes: dict[str, ClassInfo] = {}
        self.records: dict[str, RecordInfo] = {}
        self.wrapped: dict[str, Wrapped] = {}
        self.formulas: dict[str, Formula] = {}
        self.broken: set[str] = set()  # C and Python names whose entry has a reported problem
        self.signature: Callable[[str], Signature]
        self.skipped = {(each.kind, each.name): each.reason for each in raw.plan.skipped}
        self._by_handle: dict[str, ClassInfo] = {}  # by the typedef of a pointer
        self._by_pointee: dict[str, ClassInfo] = {}
        self._spellings: dict[CType, list[str]] = {}

    def function(self, name: str, at: At) -> Function:
        """A function that the raw layer binds; a macro may be its other name."""
        macro = self.model.macro.get(name)
        name = str(macro.value) if macro and macro.form == "alias" else name
        if name not in self.model.function:
            raise at.error(unknown("function", name, self.model.function))
        if reason := self.skipped.get(("function", name)):
            raise at.error(f"{name} cannot be called: {reason}")
        return self.model.function[name]

    def raw_function(self, name: str, at: At) -> str:
        return f"raw.{raw_name(self.function(name, at).name)}"

    def is_status(self, ctype: CType) -> bool:
        status = self.library.status
        return status is not None and status.type in self.spellings(ctype)

    def spellings(self, ctype: CType) -> list[str]:
        """A type's name, then that of each type that it is a typedef of."""
        if ctype not in self._spellings:
            names = [spell(replace(ctype, const=False))]
            if isinstance(ctype, Named) and ctype.kind == "typedef":
                names += self.spellings(self.model.typedef[ctype.name].type)
            self._spellings[ctype] = names
        return self._spellings[ctype]

    def pointee(self, ctype: CType) -> CType | None:
        resolved = self.model.resolve(ctype)
        return resolved.to if isinstance(resolved, Pointer) else None

    def add_class(self, info: ClassInfo) -> None:
        self.classes[info.name] = info
        target = self.pointee(info.c_type)
        if target is not None:
            self._by_handle.setdefault(info.c_type.name, info)
        else:
            self._by_pointee[info.c_type.name] = info
        struct = self.model.resolve(target or info.c_type)
        if isinstance(struct, Named):  # it is also passed as `const struct tag*`
            self._by_pointee.setdefault(struct.name, info)

    def class_of(self, ctype: CType) -> ClassInfo | None:
        """The class whose objects are passed as this type."""
        target = self.pointee(ctype)
        own, pointed = self.spellings(ctype), self.spellings(target) if target else []
        if self.broken.intersection(own + pointed):
            raise AlreadyReported
        found = [*map(self._by_handle.get, own), *map(self._by_pointee.get, pointed)]
        return next(filter(None, found), None)

    def enum_named(self, name: str, at: At) -> EnumPlan:
        named = self.model.named(name)
        for each in self.spellings(named) if named else [name]:
            if each in self.enums:
                return self.enums[each]
        if name in self.broken:
            raise AlreadyReported
        raise at.error(unknown("wrapped enum", name, self.enums))

    def value_type(
        self, ctype: CType, at: At, *, holds: str | None = None, record: str | None = None
    ) -> ValueType | None:
        """How a C value of this type becomes a Python one; None if the header alone cannot say."""
        resolved = self.model.resolve(ctype)
        if isinstance(resolved, Named) and resolved.kind == "record":
            return self._struct_type(resolved, at, record)
        if isinstance(resolved, Named):
            storage = BUILTIN_TYPES[self.model.enum[resolved.name].storage].ctype
            if holds is None and not (resolved.name in self.enums or resolved.name in self.broken):
                raise at.error(f"{resolved.name} is not wrapped: add it under `enums`")
            return self._enum_type(self.enum_named(holds or resolved.name, at), storage)
        if isinstance(resolved, Builtin) and resolved.builtin in BUILTIN_TYPES:
            storage, _, kind = BUILTIN_TYPES[resolved.builtin]
            storage = {"c_char": "c_byte", "c_wchar": "c_int"}.get(storage, storage)
            if holds == "bool":
                return ValueType("bool", "bool", storage, "bool({})")
            if holds is not None:
                return self._enum_type(self.enum_named(holds, at / "holds"), storage)
            return ValueType(kind, kind, storage)
        if isinstance(resolved, Pointer) and self.model.resolve(resolved.to) == Builtin(
            "char", True
        ):
            return ValueType("text", "str", "c_char_p", "marshal.text({})")
        return None

    @staticmethod
    def _enum_type(enum: EnumPlan, storage: str) -> ValueType:
        return ValueType("enum", enum.name, storage, f"{enum.name}._from_c({{}})", enum)

    def _struct_type(self, struct: Named, at: At, record: str | None) -> ValueType | None:
        storage = f"raw.{self.raw.type_name(struct)}"
        for info in self.classes.values():
            if info.is_value and self.model.resolve(info.c_type).name == struct.name:  # type: ignore[union-attr]
                return ValueType("value", info.name, storage, f"{info.name}._of({{}})", info=info)
        fitting = {name: each for name, each in self.records.items() if each.c_name == struct.name}
        if self.broken & {record, struct.name}:
            raise AlreadyReported
        if record is not None and record not in fitting:
            raise (at / "record").error(unknown(f"record of {struct.name}", record, fitting))
        if record is None and len(fitting) != 1:
            return None
        chosen = fitting[record or next(iter(fitting))]
        return ValueType("record", chosen.name, storage, f"{chosen.name}._of({{}})", info=chosen)


ADDRESS = ValueType("address", "int", "c_void_p", "{} or 0")
