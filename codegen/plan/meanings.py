"""The keys of each parameter: its function's own, and those that the conventions give it."""

from fnmatch import fnmatchcase
from typing import Any

from .. import model as c
from ..spec.nodes import matches
from ..spec.schema import ParameterSpec, Rule
from .catalog import Catalog, ClassInfo, Wrapped
from .elements import element_of

REQUIRED = "required"  # as a `default`: lifts the one that the conventions give
PLAIN = ParameterSpec.model_construct()


def given_keys(spec: ParameterSpec) -> dict[str, Any]:
    return {key: getattr(spec, key) for key in spec.model_fields_set}


class Meanings:
    def __init__(self, catalog: Catalog, wrapped: Wrapped) -> None:
        self._catalog, self._wrapped = catalog, wrapped
        self._parameters = {each.name: each for each in wrapped.function.parameters}
        self._conventions = catalog.library.conventions

    def of(self, parameter: c.Parameter) -> ParameterSpec:
        """What the conventions say of a parameter, overridden by what its function says."""
        given = given_keys(self._wrapped.spec.parameters.get(parameter.name, PLAIN))
        if parameter.name in self._wrapped.spec.out:
            given["out"] = True
        values: dict[str, Any] = {}
        for rule in self._conventions.parameters:
            values |= self._meaning(rule, parameter)
        paired = self._conventions.descriptor.replace("{}", parameter.name).lower()
        if "bytes" not in given and self._points_to_void(parameter):
            for name in (each for each in self._parameters if each.lower() == paired):
                values["descriptor"] = name
        values = given if "value" in given else values | given
        values |= self._from_its_type(parameter, values)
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
        return PLAIN.model_copy(update=values) if values else PLAIN

    def _meaning(self, rule: Rule, parameter: c.Parameter) -> dict[str, Any]:
        """In its keys, `{1}` is the name of the parameter that fits the first of `beside`."""
        is_typed = rule.typed == ["*"] or c.spell(parameter.type) in rule.typed
        if not (is_typed and any(fnmatchcase(parameter.name, each) for each in rule.named)):
            return {}
        values = given_keys(rule.means)
        for number, pattern in enumerate(rule.beside, 1):
            wanted = pattern.replace("{}", parameter.name).lower()
            found = [name for name in self._parameters if matches(name.lower(), wanted)]
            if not found:
                return {}
            for key, text in values.items():
                values[key] = text.replace(f"{{{number}}}", found[0]) if type(text) is str else text
        return values

    def _from_its_type(self, parameter: c.Parameter, values: dict[str, Any]) -> dict[str, Any]:
        """`scalar: true` and `items` take the element type from the pointer's."""
        is_scalar = values.get("scalar") == "true"
        has_items = values.get("items") and not (values.get("bytes") or values.get("out"))
        if not (is_scalar or has_items) or not (target := self._catalog.pointee(parameter.type)):
            return {}
        element = element_of(target, self._catalog.model)
        if (dtype := values.get("dtype") or (element and repr(element.dtype))) is None:
            spelled = c.spell(parameter.type, parameter.name)
            key = "scalar" if is_scalar else "dtype"
            at = self._wrapped.at / "parameters" / parameter.name
            raise at.error(f"`{spelled}` does not tell its element type: name it in `{key}`")
        if is_scalar:
            return {"scalar": dtype}
        count = f"max(({values['items']}), 0) + max(({values.get('beyond') or 0}), 0)"
        return {"bytes": f"size_in_bytes({count}, {dtype})", "dtype": dtype}

    def _class_of(self, name: str) -> ClassInfo | None:
        """The class of a `descriptor`: a parameter, or a class if C takes the buffer alone."""
        if name not in self._parameters:
            return self._catalog.classes.get(name)
        return self._catalog.class_of(self._parameters[name].type)

    def _points_to_void(self, parameter: c.Parameter) -> bool:
        target = self._catalog.pointee(parameter.type)
        return target is not None and "void" in self._catalog.spellings(target)
