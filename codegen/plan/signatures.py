"""The second pass: how each wrapped function looks from outside. It compiles no expression."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ..expressions.nodes import Name, member
from ..expressions.types import Fields, Object, Type
from ..expressions.vocabulary import Callee
from ..problems import Problems
from .arguments import LOCALS, Argument, details, value_of
from .catalog import Catalog, ClassInfo, ValueType, Wrapped
from .hazards import refuse_hazards
from .names import IN_EVERY_FUNCTION, Namespace, camel, raw_name, safe
from .parameters import OUTPUTS, Classifier
from .results import RETURNED, returned_type

Role = Literal["function", "method", "static", "init", "constructor"]
_UNREPEATABLE = OUTPUTS | {"host"}
_TUPLE_METHODS = ("count", "index")


class Result(NamedTuple):
    name: str
    argument: Argument | None  # None for what C itself returns
    type: Type


@dataclass(frozen=True)
class Signature:
    wrapped: Wrapped
    name: str
    role: Role
    arguments: Mapping[str, Argument]  # by C name, in C's order
    lets: Mapping[str, str]  # the local for each
    taken: frozenset[str]  # all its local names
    checks_status: bool
    returned: ValueType | None  # what C returns, unless that is checked, or is the new object
    results: tuple[Result, ...]

    @property
    def owner(self) -> ClassInfo | None:
        return self.wrapped.owner

    @property
    def raw(self) -> str:
        return raw_name(self.wrapped.function.name)

    @property
    def creates(self) -> bool:
        return self.role in ("init", "constructor")

    def of_kind(self, *kinds: str) -> list[Argument]:
        return [each for each in self.arguments.values() if each.kind in kinds]

    @property
    def visible(self) -> list[Argument]:
        """C's order, but with the handle first and whatever has a default last."""

        def rank(each: Argument) -> tuple[bool, bool]:
            is_handle = each.kind in ("object", "handle") and each.cls and each.cls.spec.context
            return each.spec.default is not None, not is_handle

        return sorted((each for each in self.arguments.values() if each.is_visible), key=rank)

    @property
    def is_preparable(self) -> bool:
        """Whether it launches and does nothing after that, so that the launch can be repeated."""
        spec, arguments = self.wrapped.spec, self.arguments.values()
        has_effects = spec.effect or spec.assign or spec.remember or spec.ensure or spec.fails
        return (
            self.checks_status
            and bool(self.of_kind("handle"))
            and (spec.launches or any(each.uses_device for each in arguments))
            and not (has_effects or any(e.kind in _UNREPEATABLE or e.is_kept for e in arguments))
        )

    @property
    def result_class(self) -> str:
        """The name of the named tuple, for a function with several outputs."""
        topic = camel(f"{self.name}_".removeprefix("get_"))
        return self.wrapped.spec.result or f"{self.owner.name if self.owner else ''}{topic}Result"

    @property
    def callee(self) -> Callee:
        """How an expression calls it."""
        this, owner = self.of_kind("this"), self.owner
        inputs = (each for each in self.arguments.values() if each.is_visible or each in this)
        takes = {each.c_name: _wanted(each, self.arguments) for each in inputs}
        passing = [(e.c_name, e.name * (e.spec.default is not None)) for e in this + self.visible]
        path = ([owner.name] if owner else []) + [self.name] * (self.role != "init")
        gives = self.results[0].type if self.results else None
        if len(self.results) > 1:
            gives = Fields({each.name: each.type for each in self.results})
        return Callee(
            self.name if this else member(Name(path[0], "global"), *path[1:]),
            takes,
            Object(owner.name) if owner and self.creates else gives,
            tuple(passing),
        )


def _wanted(each: Argument, others: Mapping[str, Argument]) -> Type:
    return None if each.uses_device or each.takes_arrays else value_of(each, others).type


def plan_signatures(catalog: Catalog, problems: Problems) -> dict[str, Signature]:
    """By C name. One that has a problem is left out."""
    signatures = {}
    for name, wrapped in catalog.wrapped.items():
        with problems.collecting(), catalog.blaming(wrapped):
            signatures[name] = _signature(wrapped, catalog)
    return signatures


def _signature(wrapped: Wrapped, catalog: Catalog) -> Signature:
    function, spec, at, _, owner = wrapped
    is_init = owner is not None and owner.create == function.name
    creates = is_init or spec.effect == "create"
    if function.variadic:
        raise at.error(f"{function.name} is variadic, so it can only be raw")
    if owner is None and (spec.effect or spec.new or spec.assign or spec.remember):
        raise at.error("only a method has `effect`, `new`, `assign` or `remember`")
    if spec.new and spec.effect != "set":
        raise (at / "new").error("only a setter has `new`")
    classified, names = (
        Classifier(catalog, wrapped, creates=creates).classified(),
        Namespace(IN_EVERY_FUNCTION),
    )
    for each in classified.values():
        if each.kind not in ("derived", "this", "created"):
            names.claim(each.name, each.c_name, each.at)
    lets = {name: names.fresh(safe(name)) for name in spec.let}
    arguments, problems = {}, Problems()
    for name, each in classified.items():
        stem = each.name.rstrip("_")
        local = {} if each.kind == "derived" else {e: names.fresh(f"{stem}_{e}") for e in LOCALS}
        with problems.collecting():
            more = details(each, classified, catalog)
            arguments[name] = Argument(**vars(each), local=local, **more)
    problems.raise_any()
    refuse_hazards(wrapped, arguments, catalog)
    kinds = {each.kind for each in arguments.values()}
    if spec.effect in ("set", "change") and "this" not in kinds:
        raise (at / "effect").error(f"{function.name} takes no object of this class")
    role: Role = "function" if owner is None else "method" if "this" in kinds else "static"
    if creates:
        role = "init" if is_init else "constructor"
    name = spec.name or catalog.names.function(function.name, owner.name if owner else "")
    checks_status = catalog.is_status(function.returns) and not spec.returns_status
    checks_status &= not spec.returns.model_fields_set
    gives_object = creates and "created" not in kinds
    returned = None if checks_status or gives_object else returned_type(wrapped, catalog)
    # It is not worth returning as the length of an output, or as a constructor's verdict.
    is_spent = any(each.spec.length == RETURNED for each in arguments.values())
    is_spent |= creates and bool(spec.returns.error_if)
    results = [Result(RETURNED, None, returned.seen)] if returned and not is_spent else []
    results += [
        Result(f"{e.name}{'_' * (e.name in _TUPLE_METHODS)}", e, value_of(e, arguments).type)
        for e in arguments.values()
        if e.kind in OUTPUTS - {"created"} and not e.is_length
    ]
    if gives_object and spec.returns.model_fields_set:
        raise (at / "returns").error("what this function returns is the new object")
    if results and creates:
        raise at.error("a constructor can have no other output")
    return Signature(
        *(wrapped, "__init__" if is_init else name, role, arguments, lets, frozenset(names)),
        *(checks_status, returned, tuple(results)),
    )
