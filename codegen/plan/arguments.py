"""What a parameter of each kind holds, and what expressions see of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from ...runtime.values.dtypes import BITS
from .. import model as c
from ..expressions.nodes import Name, Node, call, constant, member
from ..expressions.types import NUMBER, NUMBERS, TEXT, Items, Memory, Object
from ..expressions.vocabulary import Value
from ..model.builtin_types import BUILTIN_TYPES
from ..problems import unknown
from .catalog import ADDRESS, Catalog, ClassInfo, ValueType
from .elements import Element, element_of
from .enums import EnumPlan
from .parameters import Classified

# Each argument has a local of each of these kinds, in case it needs one.
LOCALS = ("data", "desc", "passed", "bytes", "value", "out")
_BYTES = [c.Builtin(name, const) for name in ("char", "void") for const in (False, True)]


class EntryFields(NamedTuple):
    struct: str
    keys: EnumPlan
    numbers: Mapping[str, Node]  # by the key's Python name: the dtype or enum of its host value


@dataclass(frozen=True)
class Argument(Classified):
    local: Mapping[str, str]
    type: ValueType | None = None  # of its plain values; None for bytes
    cls: ClassInfo | None = None  # of its objects or descriptors
    takes_arrays: bool = False  # in place of a descriptor
    writes: bool = False
    in_place: tuple[str, ...] = ()
    is_length: bool = False  # of an array that is returned, so not worth returning itself
    callback: tuple[str, ...] = ()  # the Python types that it takes, and then gives
    entries: EntryFields | None = None
    element: Element | None = None  # of a host array; None if it is bytes


def details(each: Classified, others: Mapping[str, Classified], catalog: Catalog) -> dict[str, Any]:
    """The fields of an `Argument` that depend on its kind."""
    spec, at, kind = each.spec, each.at, each.kind
    target = catalog.pointee(each.c_type) or each.c_type
    if kind in ("number", "numbers"):
        holds = None if spec.holds == "address" else spec.holds
        found = catalog.value_type(target, at, holds)
        if found is None or found.kind not in ("int", "float", "bool", "enum"):
            raise at.error(f"{each.c_name} does not hold numbers, bools or enums")
        return {"type": found}
    if kind == "derived" and others[each.source].kind == "host":
        found = catalog.value_type(each.c_type, at)
        if found is None or found.kind != "int":
            raise others[each.source].at.error(f"{each.c_name} is no integer, so it is no length")
        return {"type": found}
    if kind == "host":
        is_bytes = catalog.model.resolve(target) in _BYTES
        element = None if is_bytes else element_of(target, catalog.model)
        in_place = _in_place(each, others)
        return {"element": element, "writes": spec.access == "write", "in_place": in_place}
    if kind in ("object", "objects", "handle", "this", "filled", "out_object", "out_objects"):
        return _of_objects(each, catalog)
    if kind in ("out_value", "out_array"):
        return _of_output(each, others, catalog)
    if kind == "callback":
        function = catalog.model.resolve(target)
        assert isinstance(function, c.Signature)
        takes = [part for index, part in enumerate(function.takes) if index not in spec.omit]
        return {"callback": tuple(_python_type(e, catalog) for e in (*takes, function.returns))}
    if kind == "entries":
        return _of_entries(each, catalog.model.resolve(target), catalog)
    if kind == "fixed":
        enums = (catalog.enums.get(name) for name in catalog.spellings(each.c_type))
        differs = any(enum and enum.history for enum in enums)
        return {"type": catalog.value_type(each.c_type, at) if differs else None}
    return _of_memory(each, others, catalog) if each.uses_device and kind != "scalar" else {}


def _of_objects(each: Classified, catalog: Catalog) -> dict[str, Any]:
    is_pointed = each.kind in ("objects", "out_object", "out_objects")
    info = catalog.class_of((is_pointed and catalog.pointee(each.c_type)) or each.c_type)
    assert info is not None
    if each.kind == "filled" and not info.has_setter:
        raise each.at.error(f"C can only fill in {each.c_name} if its class has a setter")
    if each.kind.startswith("out_") and each.spec.ownership is None:
        raise each.at.error(f"say who owns {each.c_name}, with `ownership`")
    array = info.spec.array
    describes = {"object": array and array.from_array and not each.is_kept, "objects": array}
    return {"cls": info, "takes_arrays": bool(describes.get(each.kind))}


def _of_output(
    each: Classified, others: Mapping[str, Classified], catalog: Catalog
) -> dict[str, Any]:
    target = catalog.pointee(each.c_type)
    if target is None:
        raise each.at.error(f"{each.c_name} is not a pointer")
    is_bytes = catalog.model.resolve(target) in _BYTES or each.spec.holds in ("bytes", "str")
    if each.kind == "out_array" and is_bytes:
        if (element := element_of(target, catalog.model)) and element.dtype[-4:] != "int8":
            raise each.at.error(f"{each.c_name} points to {element.dtype}, not to bytes")
        return {}
    is_address = each.spec.holds in ("address", "stream")
    found = ADDRESS if is_address else catalog.value_type(target, each.at, each.spec.holds)
    if found is None:
        raise each.at.error(f"say what {each.c_name} `holds`: a record, or an `address`")
    counted = (other.spec.length for other in others.values() if other.spec.out)
    return {"type": found, "is_length": each.kind == "out_value" and each.c_name in counted}


def _in_place(each: Classified, others: Mapping[str, Classified]) -> tuple[str, ...]:
    for name in each.spec.in_place:
        if name not in others:
            raise (each.at / "in_place").error(unknown("parameter", name, others))
    return tuple(others[name].name for name in each.spec.in_place)


def _of_memory(
    each: Classified, others: Mapping[str, Classified], catalog: Catalog
) -> dict[str, Any]:
    spec, target = each.spec, catalog.model.resolve(catalog.pointee(each.c_type) or each.c_type)
    found: dict[str, Any] = {"in_place": _in_place(each, others)}
    is_writable = not target.const and each.kind != "operands"
    found["writes"] = is_writable if spec.access is None else spec.access == "write"
    if each.kind in ("operand", "sharing", "operands"):
        name = spec.descriptor or ""
        info = catalog.classes.get(name) or _described_by(others[name].c_type, catalog)
        if not info or info.spec.array is None:
            raise (each.at / "descriptor").error(f"{name} does not describe arrays")
        found["cls"] = info
    return found


def _described_by(ctype: c.CType, catalog: Catalog) -> ClassInfo | None:
    return catalog.class_of(ctype) or catalog.class_of(catalog.pointee(ctype) or ctype)


def _of_entries(each: Classified, struct: c.CType, catalog: Catalog) -> dict[str, Any]:
    spec, at = each.spec.entries, each.at / "entries"
    if spec is None or not isinstance(struct, c.Named) or struct.kind != "record":
        raise at.error(f"{each.c_name} does not point to structs")
    types = {field.name: field.type for field in catalog.model.record[struct.name].fields}
    for key in ("key", "descriptor", "buffer"):
        if getattr(spec, key) not in types:
            raise (at / key).error(unknown("field", getattr(spec, key), types))
    keys = getattr(catalog.value_type(types[spec.key], at / "key"), "enum", None)
    if keys is None:
        raise (at / "key").error(f"the field {spec.key} is not an enum")
    info = _described_by(types[spec.descriptor], catalog)
    if not info or info.spec.array is None:
        raise (at / "descriptor").error(f"the field {spec.descriptor} does not describe arrays")
    numbers = {}
    for key, held in spec.numbers.items():
        if key not in keys.by_c_name:
            raise (at / "numbers" / key).error(unknown("enumerator", key, keys.by_c_name))
        enum = None if held in BITS else catalog.enum_named(held, at / "numbers" / key)
        numbers[keys.by_c_name[key]] = Name(enum.name, "global") if enum else constant(held)
    return {"cls": info, "entries": EntryFields(catalog.raw.type_name(struct), keys, numbers)}


def _python_type(ctype: c.CType, catalog: Catalog) -> str:
    resolved = catalog.model.resolve(ctype)
    if isinstance(resolved, c.Builtin):
        kind = getattr(BUILTIN_TYPES.get(resolved.builtin), "kind", "int")
        return "object" if resolved.builtin == "void" else kind
    target = catalog.pointee(ctype)
    return "str" if target and catalog.model.resolve(target) == c.Builtin("char", True) else "int"


def value_of(each: Argument, others: Mapping[str, Argument]) -> Value:
    """What expressions see under an argument's C name."""
    name, local = Name(each.name), {key: Name(name) for key, name in each.local.items()}
    held = Object(each.cls.name) if each.cls else each.type and each.type.seen
    match each.kind:
        case "this" | "created":
            return Value(Name("self"), held)
        case "derived":
            return _derived_value(each.c_name, others[each.source], others)
        case "object" | "handle":
            return Value(local["desc"] if each.takes_arrays else name, held, each.name)
        case "operand" if each.cls:
            return Value(local["desc"], Object(each.cls.name, local["data"]), each.name)
        case "objects" | "operands":
            return Value(local["desc"], Items(held), each.name)
        case "sharing" | "flat":
            return Value(name, Memory(local["data"]))
        case "host":
            return Value(local["data"], NUMBERS, each.name)
        case "entries" | "zeros":
            return Value(local["data"])
        case "out_value" if each.is_length:
            return Value(member(local["out"], "value"), held)
        case "out_array" if each.type is None:
            return Value(name, TEXT if each.spec.holds == "str" else NUMBERS)
        case "out_value" | "out_object" | "filled" | "out_array" | "out_objects":
            return Value(name, Items(held) if each.spec.length is not None else held)
    plain = {"number": held, "numbers": NUMBERS, "blob": NUMBERS, "address": NUMBER, "text": TEXT}
    return Value(name, plain.get(each.kind), each.name)


def _derived_value(c_name: str, source: Argument, others: Mapping[str, Argument]) -> Value:
    if c_name == source.spec.descriptor:
        return value_of(source, others)
    if c_name == source.spec.size:
        needed = Name(source.local["bytes"]) if source.kind == "flat" else constant(0)
        return Value(call(member(Name(source.local["data"]), "size"), needed), NUMBER)
    counted = Name(source.local["out"]) if source.spec.out else value_of(source, others).node
    return Value(call(Name("len", "builtin"), counted), NUMBER)
