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
        options = []
        for destroyer in destroyers[handle]:
            fitting = [each for each in making if nouns(each) >= nouns(destroyer)]
            if len(making) == len(destroyers[handle]) == 1 and nouns(making[0]) <= nouns(destroyer):
                fitting = making
            fitting.sort(key=lambda each: (len(nouns(each)), len(each.parameters)))
            if fitting:
                options.append((len(nouns(fitting[0]) ^ nouns(destroyer)), destroyer, fitting))
        if handle and options:
            _, destroyer, fitting = min(options, key=lambda each: (each[0], len(each[1].name)))
            if len(options) > 1:  # another may be meant for the other creators
                fitting = fitting[:1]
            made = new_object(model, fitting[0])
            assert made is not None
            named = made[0].to if isinstance(made[0], Pointer) else made[0]
            if isinstance(named, Named):
                lifetimes[handle] = Lifetime(named.name, nouns(destroyer), destroyer, fitting)
    return lifetimes
