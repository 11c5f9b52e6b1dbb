"""Decides the kind of each C parameter, from its type, its spec and the library's conventions."""

from collections.abc import Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from .. import model as c
from ..problems import Problems, unknown
from ..spec.document import At
from ..spec.schema import ParameterSpec
from .catalog import Catalog, ClassInfo, Wrapped

REQUIRED = "required"  # as a `default`: lifts the one that the conventions give
_PLAIN = ParameterSpec.model_construct()

_BOUNDED = {"default", "min", "max", "holds"}
_MEMORY = {"access", "optional", "default", "in_place", "keep"}
# The keys that mean something for each kind. templates/parameters.j2 writes the code for each.
KEYS = {
    "this": set(),  # the object whose method this is
    "created": set(),  # where a constructor puts the new object
    "derived": set(),  # a length, a size or a descriptor that follows from another parameter
    "fixed": {"value"},
    "number": _BOUNDED,
    "numbers": _BOUNDED | {"length", "optional"},
    "blob": {"length"},
    "text": {"optional", "default"},
    "address": {"holds", "default"},
    "stream": {"holds", "keep", "default"},
    "callback": {"optional", "default", "omit"},
    "object": {"optional", "default", "keep", "has", "like", "instead"},
    "objects": {"length"},
    "handle": {"remember"},  # that of a launch
    "scalar": {"scalar", "only", "on_device", "default", "optional"},
    "operand": _MEMORY | {"descriptor", "has", "like", "otherwise", "instead"},
    "sharing": _MEMORY | {"descriptor"},  # a buffer that another one's descriptor describes
    "operands": {"descriptor", "length", "access"},
    "flat": _MEMORY | {"bytes", "dtype", "size", "alignment", "scratch"},
    "zeros": {"zeros", "size"},
    "entries": {"entries", "length"},
    "out_value": {"out", "holds", "instead"},
    "out_array": {"instead", "out", "length", "capacity", "probe", "holds", "remember"},
    "out_object": {"out", "ownership", "remember"},
    "out_objects": {"out", "length", "capacity", "ownership", "remember"},
    "filled": {"out"},  # an object that is created here, for C to set
}
OUTPUTS = {"created", "out_value", "out_array", "out_object", "out_objects", "filled"}
BUFFERS = {"operand", "sharing", "operands", "flat", "entries"}
_HIDDEN = OUTPUTS | {"this", "derived", "fixed", "zeros"}
_DERIVING = {"numbers", "blob", "objects", "zeros", "out_array", "out_objects"} | BUFFERS


@dataclass(frozen=True)
class Classified:
    kind: str
    c_name: str
    c_type: c.CType
    name: str
    spec: ParameterSpec
    at: At
    source: str  # the C name of the parameter that gives it its value, which may be its own

    @property
    def is_visible(self) -> bool:
        return self.kind not in _HIDDEN

    @property
    def is_optional(self) -> bool:
        return self.spec.optional != "false"

    @property
    def is_kept(self) -> bool:
        return self.spec.keep != "false"

    @property
    def is_scratch(self) -> bool:
        return self.kind == "zeros" or (self.kind == "flat" and self.spec.scratch != "false")

    @property
    def uses_device(self) -> bool:
        is_on_device = self.kind == "scalar" and self.spec.on_device is not None
        return self.kind in BUFFERS or self.kind == "zeros" or is_on_device


def _given(spec: ParameterSpec) -> dict[str, Any]:
    return {key: getattr(spec, key) for key in spec.model_fields_set}


class Classifier:
    def __init__(self, catalog: Catalog, wrapped: Wrapped, *, creates: bool) -> None:
        self._catalog, self._wrapped, self._creates = catalog, wrapped, creates
        self._parameters = {each.name: each for each in wrapped.function.parameters}
        self._conventions = catalog.library.conventions
        self._sources: dict[str, str] = {}  # of the parameters that follow from another

    def classified(self) -> Mapping[str, Classified]:
        problems = Problems()
        spec, at = self._wrapped.spec, self._wrapped.at
        for key, names in (("parameters", spec.parameters), ("out", spec.out)):
            for index, name in enumerate(names):
                if name not in self._parameters:
                    where = at / key / (index if key == "out" else name)
                    problems.add(where.place, unknown("parameter", name, self._parameters))
        self._specs = {name: self._spec(each) for name, each in self._parameters.items()}
        self._find_derived(problems)
        problems.raise_any()
        self._this = self._find_this()
        self._is_launch = spec.launches or any(
            each.descriptor or each.bytes or each.entries for each in self._specs.values()
        )
        found: dict[str, Classified] = {}
        for name, parameter in self._parameters.items():
            with problems.collecting():
                found[name] = self._classify(parameter)
        problems.raise_any()
        for each in found.values():
            if each.kind == "derived" and found[each.source].kind not in _DERIVING - {"sharing"}:
                raise found[each.source].at.error(f"{each.c_name} cannot follow from {each.source}")
        return found

    def _spec(self, parameter: c.Parameter) -> ParameterSpec:
        """What the conventions say of a parameter, overridden by what its function says."""
        given = _given(self._wrapped.spec.parameters.get(parameter.name, _PLAIN))
        if parameter.name in self._wrapped.spec.out:
            given["out"] = True
        values: dict[str, Any] = {}
        spelled = c.spell(parameter.type)
        for rule in self._conventions.parameters:
            if (rule.typed == ["*"] or spelled in rule.typed) and any(
                fnmatchcase(parameter.name, each) for each in rule.named
            ):
                values |= _given(rule.means)
        paired = self._conventions.descriptor.replace("{}", parameter.name).lower()
        if "bytes" not in given and self._points_to_void(parameter):
            for name in (each for each in self._parameters if each.lower() == paired):
                values["descriptor"] = name
        values = given if "value" in given else values | given
        if values.get("descriptor") and (info := self._class_of(values["descriptor"])):
            asked = self._conventions.operands
            facts = {key: text for key, text in asked.items() if key in info.spec.facts}
            values["has"] = facts | given.get("has", {})
        if values.get("default") == REQUIRED:
            del values["default"]
        if values.get("scratch", "false") != "false":
            values["default"] = "null"
        allows_none = values.get("default") == "null" or "otherwise" in values
        if allows_none and values.get("optional", "false") == "false":
            values["optional"] = "true"
        return _PLAIN.model_copy(update=values) if values else _PLAIN

    def _class_of(self, name: str) -> ClassInfo | None:
        """The class of a `descriptor`: a parameter, or a class if C takes the buffer alone."""
        if name not in self._parameters:
            return self._catalog.classes.get(name)
        return self._catalog.class_of(self._parameters[name].type)

    def _points_to_void(self, parameter: c.Parameter) -> bool:
        target = self._catalog.pointee(parameter.type)
        return target is not None and "void" in self._catalog.spellings(target)

    def _find_derived(self, problems: Problems) -> None:
        described: dict[str, list[str]] = {}
        optional = {name for name, spec in self._specs.items() if spec.optional != "false"}
        for name, spec in self._specs.items():
            is_alone = spec.descriptor in self._catalog.classes
            for key in (*["descriptor"] * (not is_alone), "size", *["capacity"] * spec.probe):
                other = getattr(spec, key)
                if (other is not None or key == "capacity") and other not in self._parameters:
                    place = (self._wrapped.at / "parameters" / name / key).place
                    problems.add(place, unknown("parameter", other or "", self._parameters))
            if spec.descriptor and not is_alone:
                described.setdefault(spec.descriptor, []).append(name)
            counts = spec.length if not spec.out and name not in optional else None
            for other in (spec.size, spec.capacity if spec.probe else None, counts):
                if other in self._parameters and self._specs[other].value is None:
                    self._sources.setdefault(other, name)
        for descriptor, names in described.items():
            # A shared descriptor joins a buffer that is always there, or stays an argument.
            present = names if len(names) == 1 else [e for e in names if e not in optional]
            if present and descriptor not in self._wrapped.spec.parameters:
                self._sources[descriptor] = present[0]

    def _find_this(self) -> str | None:
        owner, catalog = self._wrapped.owner, self._catalog
        for name, parameter in self._parameters.items() if owner else ():
            target = catalog.pointee(parameter.type)
            if self._creates and owner and not owner.is_value:
                if target and catalog.class_of(target) is owner:
                    return name
            elif catalog.class_of(parameter.type) is owner and name not in self._sources:
                return name
        if self._creates and catalog.class_of(self._wrapped.function.returns) is not owner:
            raise self._wrapped.at.error(f"{self._wrapped.function.name} gives no new object")
        return None

    def _classify(self, parameter: c.Parameter) -> Classified:
        name, spec = parameter.name, self._specs[parameter.name]
        at = self._wrapped.at / "parameters" / name
        kind = self._kind(parameter, spec)
        if kind is None:
            raise at.error(
                f"say what `{c.spell(parameter.type, name)}` is: an output (`out`), an array "
                "(`length`), device memory (`descriptor` or `bytes`), a `scalar`, or that it "
                "`holds` an `address`"
            )
        own = self._wrapped.spec.parameters.get(name, _PLAIN)
        for key in sorted(own.model_fields_set - KEYS[kind] - {"name"}):
            if getattr(own, key) not in (None, "false"):  # which undo a convention
                why = "given its type and other keys"
                raise (at / key).error(f"`{key}` means nothing for {name}, {why}")
        python, source = spec.name or self._python_name(parameter), self._sources.get(name, name)
        return Classified(kind, name, parameter.type, python, spec, at, source)

    def _python_name(self, parameter: c.Parameter) -> str:
        name, owner = parameter.name, self._wrapped.owner
        info = self._catalog.class_of(parameter.type)
        before, _, after = self._conventions.descriptor.partition("{}")
        if info and info.spec.array and name not in self._conventions.names:
            # `xDesc` is called `x` where it stands alone, as it also takes an array.
            stem = name[len(before) : len(name) - len(after)]
            taken = {each.lower() for each in self._parameters}
            if name.lower() == f"{before}{stem}{after}".lower() and stem.lower() not in taken:
                name = stem or name
        return self._catalog.names.parameter(name, owner.name if owner else "")

    def _kind(self, parameter: c.Parameter, spec: ParameterSpec) -> str | None:
        catalog, name = self._catalog, parameter.name
        target = catalog.pointee(parameter.type)
        pointed = target and catalog.model.resolve(target)
        info, pointed_info = catalog.class_of(parameter.type), target and catalog.class_of(target)
        if name == self._this:
            return "created" if self._creates else "this"
        if name in self._sources:
            return "derived"
        if spec.value is not None:
            return "fixed"
        if spec.out:
            if info and not info.is_value:
                return "filled"
            if spec.length is not None:
                return "out_objects" if pointed_info else "out_array"
            return "out_object" if pointed_info else "out_value"
        if spec.holds == "stream":
            return "stream"
        if info:
            return "handle" if info.spec.context is not None and self._is_launch else "object"
        if target is None:
            return "number"
        if spec.holds == "address":
            return "address"
        if spec.scalar is not None:
            return "scalar"
        if spec.entries is not None:
            return "entries"
        if spec.descriptor in catalog.classes:
            return "operand"
        if spec.descriptor is not None:
            if self._sources.get(spec.descriptor) != name:
                return "sharing"
            return "operand" if spec.length is None else "operands"
        if spec.zeros is not None:
            return "zeros"
        if spec.bytes is not None:
            return "flat"
        if spec.length is not None:
            if isinstance(pointed, c.Builtin) and pointed.builtin in ("char", "void"):
                return "blob"
            return "objects" if pointed_info else "numbers"
        if isinstance(pointed, c.Signature):
            return "callback"
        return "text" if pointed == c.Builtin("char", const=True) else None
