"""Finds what holds throughout a library: its platform, and its habits of naming."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from ..model import CType, Function, Model, Parameter, Pointer, spell
from ..plan.elements import element_of
from .lifetimes import handle_of
from .naming import words

_STREAMS = {"cudaStream_t": "cuda", "CUstream": "cuda", "hipStream_t": "rocm"}
_SCALAR = re.compile(r"(alpha|beta)(\d|[A-Z]\w*)?")
_FEWEST = 3  # uses that make a habit


def is_stream(ctype: CType) -> bool:
    return getattr(ctype, "name", "") in _STREAMS


def find_platform(functions: Iterable[Function]) -> str | None:
    types = (getattr(each.type, "name", "") for one in functions for each in one.parameters)
    found = {_STREAMS[each] for each in types if each in _STREAMS}
    return found.pop() if len(found) == 1 else None


def find_context(model: Model, functions: Iterable[Function], handle: str) -> dict[str, Any] | None:
    """The keys of a class whose objects hold the stream of their calls."""
    found = {}
    for each in functions:
        types = [parameter.type for parameter in each.parameters]
        if len(types) == 2 and handle_of(model, types[0]) == handle:
            if is_stream(types[1]) and "set" in words(each.name):
                found["set_stream"] = each.name
            elif isinstance(types[1], Pointer) and is_stream(types[1].to):
                found["get_stream"] = each.name
    return dict(sorted(found.items()), needs_device=True) if len(found) == 2 else None


def name_pattern(pairs: Iterable[tuple[str, str]]) -> str:
    """Of Python names and C names: the C name around `{}` that most of them have."""
    patterns = Counter(c_name.replace(name, "{}", 1) for name, c_name in pairs if name in c_name)
    return next((each for each, count in patterns.most_common(1) if count >= _FEWEST), "")


def descriptor_pattern(model: Model, functions: Iterable[Function]) -> str:
    """Such as `{}Desc`, where an object often stands before the buffer that it is named for."""
    return name_pattern(
        (buffer.name, described.name)
        for function in functions
        for described, buffer in zip(function.parameters, function.parameters[1:], strict=False)
        if handle_of(model, described.type) and spell(buffer.type).endswith("void*")
    )


def is_scalar_pointer(model: Model, parameter: Parameter) -> bool:
    resolved = model.resolve(parameter.type)
    is_input = isinstance(resolved, Pointer) and model.resolve(resolved.to).const
    return is_input and bool(_SCALAR.fullmatch(parameter.name))


def scalar_rule(model: Model, functions: Sequence[Function]) -> Mapping[str, Any] | None:
    """For the scalars whose pointers tell their type."""
    found = [
        each
        for function in functions
        for each in function.parameters
        if is_scalar_pointer(model, each) and isinstance(each.type, Pointer)
        if element_of(each.type.to, model)
    ]
    named, typed = sorted({e.name for e in found}), sorted({spell(e.type) for e in found})
    return {"named": named, "typed": typed, "means": {"scalar": True}} if found else None


def stream_rule(functions: Sequence[Function]) -> Mapping[str, Any]:
    types = {spell(e.type) for each in functions for e in each.parameters if is_stream(e.type)}
    typed = [spelled for each in sorted(types) for spelled in (each, f"{each}*")]
    return {"typed": typed, "means": {"holds": "stream"}}
