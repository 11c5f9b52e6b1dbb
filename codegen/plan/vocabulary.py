"""What the expressions of a spec can reach: its constants, classes, functions and rules."""

from collections.abc import Callable, Mapping
from functools import partial

from ..expressions.nodes import Name, Node, member
from ..expressions.rules import Rules
from ..expressions.types import NUMBERS, TEXT, Items, Memory, Object, Type
from ..expressions.vocabulary import ELEMENT_HELPERS, HELPERS, Callee, Members, Vocabulary
from ..problems import AlreadyReported, Problems
from ..spec.attributes import AttributeSpec
from .catalog import Catalog, ClassInfo
from .names import raw_name
from .signatures import Signature


def attribute_type(spec: AttributeSpec, catalog: Catalog) -> Type:
    held = (Object(each.name) for each in catalog.classes.values() if each.c_type.name == spec.type)
    found = Memory() if spec.access else next(held, None)
    return Items(found) if spec.many else found


def vocabulary_of(
    catalog: Catalog,
    signatures: Mapping[str, Signature],
    formulas: Mapping[str, Callable[[], Callee]],
    problems: Problems,
) -> Vocabulary:
    constants: dict[str, Node] = {e: Name(raw_name(e), "raw") for e in catalog.model.constants}
    constants |= {
        e: member(Name(enum, "global"), name) for e, (enum, name) in catalog.enumerators.items()
    }
    classes = {
        name: Members(
            {key: (text, info.at / "facts" / key) for key, text in info.spec.facts.items()},
            frozenset(info.spec.notes),
            {key: attribute_type(each, catalog) for key, each in info.attributes.items()},
        )
        for name, info in catalog.classes.items()
    }
    callees: dict[str, Callable[[], Callee]] = {}
    if any(each.dtypes for each in catalog.enums.values()):
        callees |= {name: partial(ELEMENT_HELPERS.__getitem__, name) for name in ELEMENT_HELPERS}
    callees |= dict.fromkeys((*catalog.broken, *catalog.wrapped), _already_reported)
    callees |= {name: partial(_description, info) for name, info in catalog.classes.items()}
    callees |= formulas
    callees |= {name: partial(getattr, each, "callee") for name, each in signatures.items()}
    for file, rule, callee in Rules(catalog.spec.rules, catalog.classes, catalog.enums).callees():
        if rule.name in callees or rule.name in HELPERS:
            problems.add(
                file.place(rule), f"expressions already know a function called {rule.name}"
            )
        callees[rule.name] = callee
    return Vocabulary(constants, classes, callees)


def _already_reported() -> Callee:
    raise AlreadyReported


def _description(info: ClassInfo) -> Callee:
    """`Class(dtype, shape)` describes an array that the caller need not give."""
    if not (info.spec.array and info.spec.array.from_array):
        raise info.at.error("only a class with `from_array` can be called in an expression")
    takes: dict[str, Type] = {"dtype": TEXT, "shape": NUMBERS, "?strides": NUMBERS}
    return Callee(member(Name(info.name, "global"), "_of_shape_"), takes, Object(info.name))
