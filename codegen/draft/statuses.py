"""Finds how a library reports failure."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from ..model import Builtin, CType, Function, Model, Named, Pointer
from ..model.builtin_types import BUILTIN_TYPES
from .naming import words

_TYPE = re.compile(r"status|result|err|^(ret|return|rc|res|code)$")
_SUCCESS = re.compile(r"(^|_)(success|ok|okay|succeeded|no_?err(or)?|err(or)?_none)$")
_FAILURE = re.compile(r"(^|_)not?_(success|ok)$")
_DESCRIBING = re.compile(r"str|message|msg|text|descri")


class Status(NamedTuple):
    type: str
    success: str
    text: str | None


def likely_status_type(model: Model) -> str | None:
    """Of the named types that look like a status, the one that most functions return."""
    returned = Counter(e.returns.name for e in model.functions if isinstance(e.returns, Named))
    for name, _ in returned.most_common():
        members = _members(model, name)
        if _is_integer(model, name) and (
            any(map(_TYPE.search, words(name))) or (members and _success(model, members))
        ):
            return name
    return None


def find_status(model: Model) -> Status | None:
    name = likely_status_type(model)
    if name is None:
        returns_int = any(each.returns == Builtin("int") for each in model.functions)
        zeros = [each for each, value in model.constants.items() if value == 0]
        name, success = "int", _success(model, zeros) if returns_int else None
    elif members := _members(model, name):
        zero = next((each for each in members if model.constants[each] == 0), None)
        success = _success(model, members) or (zero if zero and _is_neutral(zero) else None)
    else:
        success = _success(model, model.constants)
    return Status(name, success, _text(model, name)) if success else None


def _resolved(model: Model, name: str) -> CType:
    return model.resolve(model.named(name) or Builtin(name))


def _is_integer(model: Model, name: str) -> bool:
    match _resolved(model, name):
        case Builtin(builtin=builtin):
            return builtin in BUILTIN_TYPES and BUILTIN_TYPES[builtin].kind == "int"
        case resolved:
            return isinstance(resolved, Named) and resolved.kind == "enum"


def _members(model: Model, name: str) -> list[str]:
    resolved = _resolved(model, name)
    is_enum = isinstance(resolved, Named) and resolved.kind == "enum"
    return [e.name for e in model.enum[resolved.name].enumerators] if is_enum else []  # type: ignore[union-attr]


def _success(model: Model, names: Iterable[str]) -> str | None:
    spelled = {name: "_".join(words(name)) for name in names}
    found = [
        name
        for name, text in spelled.items()
        if _SUCCESS.search(text) and not _FAILURE.search(text)
        if isinstance(model.constants[name], int)
    ]
    return min(found, key=lambda name: (model.constants[name] != 0, len(name)), default=None)


def _is_neutral(name: str) -> bool:
    return words(name)[-1:] in (["none"], ["good"], ["fine"], ["done"])


def _text(model: Model, status: str) -> str | None:
    def describes(function: Function) -> bool:
        returned = model.resolve(function.returns)
        gives_text = isinstance(returned, Pointer) and returned.to == Builtin("char", const=True)
        if not gives_text or len(function.parameters) != 1 or function.linkage != "c":
            return False
        takes = model.resolve(function.parameters[0].type)
        if isinstance(takes, Named):
            return takes == _resolved(model, status)
        is_integer = takes in (Builtin("int"), _resolved(model, status))
        return is_integer and any(map(_TYPE.search, words(function.name)))

    def rank(name: str) -> tuple[bool, int]:
        return not any(map(_DESCRIBING.search, words(name))), len(name)

    return min((e.name for e in model.functions if describes(e)), key=rank, default=None)
