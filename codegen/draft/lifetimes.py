"""Pairs the functions that create objects with those that destroy them."""

from collections import defaultdict
from dataclasses import dataclass

from ..model import Builtin, CType, Function, Model, Named, Pointer
from .naming import CREATING, DESTROYING, words


@dataclass
class Lifetime:
    type: str
    nouns: set[str]  # what the library calls the object
    destroyer: Function
    creators: list[Function]  # the plainest first
    may_be_shared: bool  # whether its creator may give an object that is not the caller's


def handle_of(model: Model, ctype: CType) -> str | None:
    """What tells one kind of object from another: its struct, or the typedef of its `void*`."""
    resolved = model.resolve(ctype)
    target = model.resolve(resolved.to) if isinstance(resolved, Pointer) else None
    if isinstance(target, Named) and target.kind == "record":
        return target.name
    return ctype.name if isinstance(ctype, Named) and target == Builtin("void") else None


def new_object(model: Model, function: Function) -> tuple[CType, str | None] | None:
    """The type of the one object that a function gives, and its parameter unless it is returned."""
    given: list[tuple[CType, str | None]] = [(function.returns, None)]
    for each in function.parameters:
        resolved = model.resolve(each.type)
        if isinstance(resolved, Pointer) and not resolved.to.const:
            given.append((resolved.to, each.name))
    objects = [each for each in given if handle_of(model, each[0])]
    return objects[0] if len(objects) == 1 else None


def find_lifetimes(model: Model, functions: list[Function], prefix: str) -> dict[str, Lifetime]:
    """By `handle_of`. The type must agree, and so must the rest of the two names."""
    creators, destroyers = defaultdict(list), defaultdict(list)
    for function in functions:
        said = set(words(function.name, prefix))
        if said & DESTROYING and len(function.parameters) == 1:
            destroyers[handle_of(model, function.parameters[0].type)].append(function)
        elif said & CREATING and (made := new_object(model, function)):
            creators[handle_of(model, made[0])].append(function)

    def nouns(function: Function) -> set[str]:
        return set(words(function.name, prefix)) - CREATING - DESTROYING

    lifetimes = {}
    for handle, making in creators.items():
        making.sort(key=lambda each: (len(nouns(each)), len(each.parameters)))
        first, ending = nouns(making[0]), destroyers[handle]
        is_alone = len(making) == len(ending) == 1
        fitting = [e for e in ending if first >= nouns(e) or (is_alone and first <= nouns(e))]
        made = new_object(model, making[0])
        assert made is not None
        named = made[0].to if isinstance(made[0], Pointer) else made[0]
        if handle and fitting and isinstance(named, Named):
            destroyer = min(fitting, key=lambda each: (len(first ^ nouns(each)), len(each.name)))
            # What is returned for some arguments, and not plainly as new, may be picked by them.
            is_picked = made[1] is None and bool(making[0].parameters)
            is_lent = any(
                handle_of(model, e.returns) == handle for e in functions if e not in making
            )
            is_new = not {"new", "create"}.isdisjoint(words(making[0].name, prefix))
            may_be_shared = is_picked and (is_lent or not is_new)
            lifetimes[handle] = Lifetime(
                named.name, nouns(destroyer), destroyer, making, may_be_shared
            )
    return lifetimes
