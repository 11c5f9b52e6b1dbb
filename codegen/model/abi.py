"""Whether two releases mean the same bytes by a type, whatever they call it."""

from collections.abc import Hashable

from . import Array, Builtin, CType, Function, Model, Named, Pointer, Signature
from .builtin_types import BUILTIN_TYPES


def builtin_form(name: str) -> Hashable:
    """The same for `uint64_t`, `size_t` and `unsigned long`."""
    if name not in BUILTIN_TYPES:
        return name
    known = BUILTIN_TYPES[name]
    return known.kind, known.size, known.is_unsigned


def named_in(ctype: CType) -> list[Named]:
    """The declarations that a type spells out."""
    match ctype:
        case Named():
            return [ctype]
        case Pointer(to=inner) | Array(of=inner):
            return named_in(inner)
        case Signature():
            return [named for each in (ctype.returns, *ctype.takes) for named in named_in(each)]
    return []


def called_alike(name: str, one: Model, other: Model) -> bool:
    """Whether a call that was written for a function of one release is right for the other's."""
    first, second = one.function[name], other.function[name]
    if one is other:
        return True
    return not reordered(first, second) and _call_form(first, one) == _call_form(second, other)


def reordered(old: Function, new: Function) -> bool:
    """Whether parameters have changed places, which their types alone need not show."""
    before, after = ([each.name for each in function.parameters] for function in (old, new))
    shared = set(before) & set(after)
    return [each for each in before if each in shared] != [each for each in after if each in shared]


def _call_form(function: Function, model: Model) -> Hashable:
    takes = tuple(each.type for each in function.parameters)
    signature = Signature(function.returns, takes, function.variadic)
    return function.linkage, function.symbol, _form(signature, model, frozenset())


def _form(ctype: CType, model: Model, enclosing: frozenset[str]) -> Hashable:
    resolved = model.resolve(ctype)
    match resolved:
        case Builtin():
            return builtin_form(resolved.builtin)
        case Pointer():
            target = model.resolve(resolved.to)
            is_struct = isinstance(target, Named) and target.kind == "record"
            # A pointer type with a name of its own is a handle: only the library looks behind it.
            if is_struct and isinstance(ctype, Named):
                return "pointer", "void"
            return "pointer", _form(resolved.to, model, enclosing)
        case Array():
            return "array", resolved.length, _form(resolved.of, model, enclosing)
        case Signature():
            parts = (resolved.returns, *resolved.takes)
            return resolved.variadic, *(_form(each, model, enclosing) for each in parts)
        case Named(kind="enum"):
            storage = model.enum[resolved.name].storage
            return "enum", BUILTIN_TYPES[storage].size if storage in BUILTIN_TYPES else storage
    record = model.record[resolved.name]
    if record.name in enclosing or not record.fields:
        return "void"
    inside = enclosing | {record.name}
    fields = {(e.bit_offset, e.bit_width, _form(e.type, model, inside)) for e in record.fields}
    return record.size, frozenset(fields)
