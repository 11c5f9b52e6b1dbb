"""The element type of an array, as far as the type of its pointer tells."""

from typing import NamedTuple

from ..model import Array, Builtin, CType, Model, Named
from ..model.builtin_types import BUILTIN_TYPES

_BY_NAME = {"bfloat16": "bfloat16", "half": "float16"}  # structs that stand for a number


class Element(NamedTuple):
    dtype: str
    part: str  # the ctypes type of it, or of each half of a complex number


def element_of(target: CType, model: Model) -> Element | None:
    """`target` is what the pointer points to."""
    resolved, name = model.resolve(target), getattr(target, "name", "").lower()
    if isinstance(resolved, Builtin) and resolved.builtin in BUILTIN_TYPES:
        known = BUILTIN_TYPES[resolved.builtin]
        ctype = {"c_char": "c_byte", "c_wchar": "c_int"}.get(known.ctype, known.ctype)
        dtype = f"{'u' * known.is_unsigned}{known.kind}{8 * known.size}"
        return Element("bool" if known.kind == "bool" else dtype, ctype)
    parts: list[CType] = []
    if isinstance(resolved, Builtin) and resolved.builtin.startswith("_Complex "):
        parts, name = [Builtin(resolved.builtin.partition(" ")[2])] * 2, "complex"
    elif isinstance(resolved, Array) and resolved.length == 2:
        parts = [resolved.of] * 2
    elif isinstance(resolved, Named) and resolved.kind == "record":
        parts = [each.type for each in model.record[resolved.name].fields]
    found = [element_of(each, model) for each in parts if isinstance(model.resolve(each), Builtin)]
    if not found or len(found) != len(parts) or len(set(found)) > 1 or found[0] is None:
        return None
    if len(found) == 2 and "complex" in name and found[0].dtype in ("float32", "float64"):
        return Element(f"complex{2 * int(found[0].dtype[5:])}", found[0].part)
    named = [dtype for word, dtype in _BY_NAME.items() if word in name]
    is_word = len(found) == 1 and found[0].dtype == "uint16"
    return Element(named[0], found[0].part) if named and is_word else None
