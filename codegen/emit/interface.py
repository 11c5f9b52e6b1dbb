"""What each wrapped function and attribute takes, as data for tools that lack the generator."""

import json
from ast import literal_eval
from typing import Any

from ..model import Builtin
from ..model.builtin_types import BUILTIN_TYPES
from ..plan.arguments import device, host, objects
from ..plan.arguments.base import Argument
from ..plan.arguments.entries import Entries
from ..plan.attributes import POINTER, key_enum, property_name
from ..plan.catalog import Catalog, ClassInfo, ValueType
from ..plan.signatures import Signature
from ..spec.attributes import AttributeSpec
from ..spec.schema import ParameterSpec

Data = dict[str, Any]

VARIES = "varies"  # for a bound that depends on other arguments

_PLAIN_KINDS = {
    host.Blob: "bytes",
    host.Text: "text",
    host.Address: "address",
    host.Callback: "callback",
    device.Flat: "buffer",
}


def interface_json(catalog: Catalog) -> str:
    """An object with one line for each function, method and attribute, by its Python name."""
    entries: dict[str, Data] = {}
    for name in catalog.wrapped:
        entries |= _callables(catalog.signature(name))
    for info in catalog.classes.values():
        entries |= attribute_entries(info, catalog) | _by_enumerator(info, catalog)
    lines = [f"{json.dumps(name)}: {json.dumps(entries[name])}" for name in sorted(entries)]
    return "{\n" + ",\n".join(lines) + "\n}\n"


def _callables(signature: Signature) -> dict[str, Data]:
    function, spec, _, _, owner = signature.wrapped
    parameters = {each.name: _parameter(each) for each in signature.visible}
    entry: Data = {"function": function.name, "role": signature.role, "parameters": parameters}
    if any(isinstance(each, objects.LaunchHandle) for each in signature.arguments.values()):
        entry["launches"] = True
    if owner is None:
        return {signature.name: entry}
    entries = {f"{owner.name}.{signature.name}": entry}
    if spec.new is not None:
        entries[f"{owner.name}.{spec.new}"] = entry | {"role": "constructor"}
    for each in signature.arguments.values():
        if isinstance(each, objects.This):
            entry["parameters"] = {"self": _object(owner, each.needs_to_be_set), **parameters}
    return entries


def _parameter(argument: Argument) -> Data:
    data = _argument(argument)
    if argument.spec.optional or isinstance(argument, host.Stream):
        data["optional"] = True
    if isinstance(argument, device.Operand | device.Sharing | device.Flat) and argument.writes:
        data["writes"] = True
    return data


def _argument(argument: Argument) -> Data:
    spec = argument.spec
    if isinstance(argument, host.Scalar):
        return _value(argument.type, spec)
    if isinstance(argument, host.Numbers):
        return _sequence(argument, _value(argument.type, spec))
    if isinstance(argument, objects.Instances):
        return _sequence(argument, _object(argument.info, takes_arrays=True))
    if isinstance(argument, objects.Instance):
        return _object(argument.info, takes_arrays=argument.annotation != argument.info.name)
    if isinstance(argument, device.Operands):
        item = _object(argument.info) | {"kind": "operand"}
        return _sequence(argument, item | ({"writes": True} if argument.writes else {}))
    if isinstance(argument, device.Operand | device.Sharing):
        return _object(argument.info) | {"kind": "operand"}
    if isinstance(argument, Entries):
        item = _object(argument._info) | {"kind": "operand"}
        keys = {"kind": "enum", "class": argument._keys.name}
        return {"kind": "mapping", "key": keys, "item": item}
    if isinstance(argument, device.PointedScalar):
        return {"kind": "scalar"} | ({} if spec.only is None else {"only": _constant(spec.only)})
    if isinstance(argument, host.Stream):
        return {"kind": "stream"}
    known = (kind for cls, kind in _PLAIN_KINDS.items() if isinstance(argument, cls))
    return {"kind": next(known, "other")}


def _value(found: ValueType, spec: ParameterSpec | AttributeSpec) -> Data:
    data: Data = {"kind": found.kind, "ctype": found.ctype}
    if found.enum:
        data["class"] = found.enum.name
    bounds = {"min": spec.min, "max": spec.max}
    return data | {key: _constant(text) for key, text in bounds.items() if text is not None}


def _constant(expression: str) -> object:
    try:
        value = literal_eval(expression)
    except (ValueError, SyntaxError):
        return VARIES
    return value if isinstance(value, int | float) else VARIES


def _object(info: ClassInfo, must_be_set: bool = True, *, takes_arrays: bool = False) -> Data:
    kind = "described" if takes_arrays and info.spec.array else "object"
    data: Data = {"kind": kind, "class": info.name}
    return data | ({"must_be_set": True} if must_be_set and info.has_setter else {})


def _sequence(argument: host.Counted, item: Data) -> Data:
    """`length_with` names the sequences that share the length which this one gives to C."""
    data: Data = {"kind": "sequence", "item": item}
    length = argument.spec.length
    if argument.derives(length):
        others = [each for each in argument.siblings.values() if each is not argument]
        data["length_with"] = [e.name for e in others if e.is_visible and e.spec.length == length]
    return data


def attribute_entries(info: ClassInfo, catalog: Catalog) -> dict[str, Data]:
    entries = {}
    for family in info.spec.attributes:
        keys = key_enum(family, info.at, catalog)
        for c_name, spec in family.members.items():
            setter = None if spec.read_only else family.set
            name = property_name(c_name, spec, keys, info.at)
            entries[f"{info.name}.{name}"] = {
                "function": catalog.function(setter or family.get, info.at).name,
                "role": "attribute" if setter else "read-only attribute",
                "key": f"{keys.name}.{keys.by_c_name[c_name]}",
                "parameters": {"self": _object(info), "value": _attribute(spec, info, catalog)},
            }
    return entries


def _by_enumerator(info: ClassInfo, catalog: Catalog) -> dict[str, Data]:
    entries = {}
    for family in info.spec.attributes[:1]:
        keys = {"kind": "enum", "class": key_enum(family, info.at, catalog).name}
        parameters = {"self": _object(info), "attribute": keys}
        for name, function, more in (
            ("get_attribute", family.get, {}),
            ("set_attribute", family.set or family.get, {"value": {"kind": "other"}}),
        ):
            entries[f"{info.name}.{name}"] = {
                "function": catalog.function(function, info.at).name,
                "role": "by enumerator",
                "parameters": parameters | more,
            }
    return entries


def _attribute(spec: AttributeSpec, owner: ClassInfo, catalog: Catalog) -> Data:
    ctype = Builtin(spec.type) if spec.type in BUILTIN_TYPES else catalog.model.named(spec.type)
    nullable = {} if spec.many else {"optional": True}
    data: Data
    if ctype is None:
        assert spec.type == POINTER
        data = {"kind": "buffer", "bytes": spec.bytes} | nullable
        data |= {"writes": True} if spec.access == "write" else {}
    elif info := catalog.class_of(ctype):
        data = _object(info) | ({} if info is owner else nullable)
    else:
        found = catalog.value_type(ctype, owner.at, holds=spec.holds)
        assert found is not None
        data = _value(found, spec)
    data |= {} if spec.none is None else {"optional": True}
    return {"kind": "sequence", "item": data, "length_with": []} if spec.many else data
