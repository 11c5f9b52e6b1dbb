"""Decides the kind of each C parameter, from its type, its spec and the library's conventions."""

from fnmatch import fnmatchcase
from typing import Any

from ...model import Builtin, Parameter, Signature, spell
from ...problems import Problems, unknown
from ...spec.schema import ParameterSpec
from ..catalog import ClassInfo, Wrapped
from ..site import Site
from . import device, entries, host, objects, outputs
from .base import Argument, Derived, Deriving

REQUIRED = "required"  # as a `default`: lifts the one that the conventions give
_PLAIN = ParameterSpec.model_construct()


def _given(spec: ParameterSpec) -> dict[str, Any]:
    return {key: getattr(spec, key) for key in spec.model_fields_set}


class Classifier:
    def __init__(self, site: Site, wrapped: Wrapped, *, creates: bool) -> None:
        self._site, self._catalog, self._wrapped = site, site.catalog, wrapped
        self._creates = creates
        self._parameters = {each.name: each for each in wrapped.function.parameters}
        self._conventions = site.catalog.library.conventions
        self._sources: dict[str, str] = {}  # of the parameters that follow from another

    def arguments(self) -> dict[str, Argument]:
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
        arguments: dict[str, Argument] = {}
        for name, parameter in self._parameters.items():
            with problems.collecting():
                arguments[name] = self._argument(parameter)
        problems.raise_any()
        self._connect(arguments)
        return arguments

    def _spec(self, parameter: Parameter) -> ParameterSpec:
        """What the conventions say of a parameter, overridden by what its function says."""
        own = self._wrapped.spec.parameters.get(parameter.name, _PLAIN)
        given = _given(own)
        if parameter.name in self._wrapped.spec.out:
            given["out"] = True
        values: dict[str, Any] = {}
        spelled = spell(parameter.type)
        for rule in self._conventions.parameters:
            if (rule.typed == ["*"] or spelled in rule.typed) and any(
                fnmatchcase(parameter.name, each) for each in rule.named
            ):
                values |= _given(rule.means)
        paired = self._conventions.descriptor.replace("{}", parameter.name).lower()
        if "bytes" not in given and self._points_to_void(parameter):
            for name in self._parameters:
                if name.lower() == paired:
                    values["descriptor"] = name
        values = given if "value" in given else values | given
        if values.get("descriptor") and (info := self._class_of(values["descriptor"])):
            asked = self._conventions.operands
            facts = {key: text for key, text in asked.items() if key in info.spec.facts}
            values["has"] = facts | given.get("has", {})
        if values.get("default") == REQUIRED:
            del values["default"]
        if values.get("default") == "null" or {"needed", "otherwise"} & set(values):
            values["optional"] = True
        if values.get("scratch"):
            values |= {"optional": True, "default": "null"}
        return _PLAIN.model_copy(update=values) if values else _PLAIN

    def _class_of(self, name: str) -> ClassInfo | None:
        """The class of a `descriptor`: a parameter, or a class if C takes the buffer alone."""
        if name not in self._parameters:
            return self._catalog.classes.get(name)
        return self._catalog.class_of(self._parameters[name].type)

    def _points_to_void(self, parameter: Parameter) -> bool:
        target = self._catalog.pointee(parameter.type)
        return target is not None and "void" in self._catalog.spellings(target)

    def _find_derived(self, problems: Problems) -> None:
        described: dict[str, list[str]] = {}
        for name, spec in self._specs.items():
            is_alone = spec.descriptor in self._catalog.classes
            for key in (*["descriptor"] * (not is_alone), "size", *["capacity"] * spec.probe):
                other = getattr(spec, key)
                if (other is not None or key == "capacity") and other not in self._parameters:
                    place = (self._wrapped.at / "parameters" / name / key).place
                    problems.add(place, unknown("parameter", other or "", self._parameters))
            if spec.descriptor and not is_alone:
                described.setdefault(spec.descriptor, []).append(name)
            counts = spec.length if not spec.out and not spec.optional else None
            for other in (spec.size, spec.capacity if spec.probe else None, counts):
                if other in self._parameters and self._specs[other].value is None:
                    self._sources.setdefault(other, name)
        for descriptor, names in described.items():
            # A shared descriptor joins a buffer that is always there, or stays an argument.
            present = (
                names if len(names) == 1 else [n for n in names if not self._specs[n].optional]
            )
            if present and descriptor not in self._wrapped.spec.parameters:
                self._sources[descriptor] = present[0]

    def _find_this(self) -> str | None:
        owner, catalog = self._wrapped.owner, self._catalog
        for name, parameter in self._parameters.items() if owner else ():
            target = catalog.pointee(parameter.type)
            if self._creates and not owner.is_value:  # type: ignore[union-attr]
                if target and catalog.class_of(target) is owner:
                    return name
            elif catalog.class_of(parameter.type) is owner and name not in self._sources:
                return name
        if self._creates and catalog.class_of(self._wrapped.function.returns) is not owner:
            raise self._wrapped.at.error(f"{self._wrapped.function.name} gives no new object")
        return None

    def _argument(self, parameter: Parameter) -> Argument:
        name, spec = parameter.name, self._specs[parameter.name]
        at = self._wrapped.at / "parameters" / name
        kind = self._kind(parameter, spec)
        if kind is None:
            raise at.error(
                f"say what `{spell(parameter.type, name)}` is: an output (`out`), an array "
                "(`length`), device memory (`descriptor` or `bytes`), a `scalar` or an `address`"
            )
        own = self._wrapped.spec.parameters.get(name, _PLAIN)
        for key in sorted(own.model_fields_set - kind.KEYS - {"name"}):
            raise (at / key).error(
                f"`{key}` means nothing for {name}, given its type and other keys"
            )
        python = spec.name or self._python_name(parameter)
        if kind not in (Derived, objects.This, outputs.Created):
            self._site.namespace.claim(python, name, at)
        return kind(self._site, parameter, spec, at, python)

    def _python_name(self, parameter: Parameter) -> str:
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

    def _kind(self, parameter: Parameter, spec: ParameterSpec) -> type[Argument] | None:
        catalog, name = self._catalog, parameter.name
        target = catalog.pointee(parameter.type)
        pointed = target and catalog.model.resolve(target)
        info, pointed_info = catalog.class_of(parameter.type), target and catalog.class_of(target)
        if name == self._this:
            return outputs.Created if self._creates else objects.This
        if name in self._sources:
            return Derived
        if spec.value is not None:
            return host.Fixed
        if spec.out:
            if info and not info.is_value:
                return outputs.Filled
            if spec.length is not None:
                return outputs.OutObjects if pointed_info else outputs.OutArray
            return outputs.OutObject if pointed_info else outputs.OutValue
        if spec.stream:
            return host.Stream
        if info:
            is_handle = info.spec.context is not None and self._is_launch
            return objects.LaunchHandle if is_handle else objects.Instance
        if target is None:
            return host.Scalar
        if spec.address:
            return host.Address
        if spec.scalar is not None:
            return device.PointedScalar
        if spec.entries is not None:
            return entries.Entries
        if spec.descriptor in catalog.classes:
            return device.Operand
        if spec.descriptor is not None:
            if self._sources.get(spec.descriptor) != name:
                return device.Sharing
            return device.Operand if spec.length is None else device.Operands
        if spec.zeros is not None:
            return device.Zeros
        if spec.bytes is not None:
            return device.Flat
        if spec.length is not None:
            if isinstance(pointed, Builtin) and pointed.builtin in ("char", "void"):
                return host.Blob
            return objects.Instances if pointed_info else host.Numbers
        if isinstance(pointed, Signature):
            return host.Callback
        return host.Text if pointed == Builtin("char", const=True) else None

    def _connect(self, arguments: dict[str, Argument]) -> None:
        launched = any(isinstance(each, objects.LaunchHandle) for each in arguments.values())
        for name, argument in arguments.items():
            argument.siblings = arguments
            if isinstance(argument, Derived):
                argument.source = self._sources[name]
                source = arguments[argument.source]
                if not isinstance(source, Deriving) or isinstance(source, device.Sharing):
                    raise source.at.error(f"{name} cannot follow from {argument.source}")
            elif isinstance(argument, host.Stream):
                argument.is_launched = launched
            elif isinstance(argument, objects.This):
                argument.needs_to_be_set = self._wrapped.spec.effect != "set"
            length = arguments.get(argument.spec.length or "")
            if isinstance(length, outputs.OutValue) and argument.is_output:
                length.is_length = True
