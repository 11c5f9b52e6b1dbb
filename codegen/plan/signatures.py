"""How a wrapped function looks from outside: its name, parameters and result."""

from functools import cached_property
from typing import Literal

from ..model import Builtin, spell
from .arguments import objects, outputs
from .arguments.base import Argument, Result
from .arguments.classify import Classifier
from .catalog import Catalog, Wrapped
from .expressions import Fields, Object, Type, Value, type_of
from .names import camel
from .site import Site

Role = Literal["function", "method", "static", "init", "constructor"]
_TUPLE_METHODS = ("count", "index")


class Signature:
    def __init__(self, catalog: Catalog, wrapped: Wrapped) -> None:
        self.wrapped, self.catalog = wrapped, catalog
        function, spec, at, _, owner = wrapped
        self.site = Site(catalog, owner, raw=catalog.raw_function(function.name, at))
        is_init = owner is not None and owner.create == function.name
        self.creates = creates = is_init or spec.effect == "create"
        if function.variadic:
            raise at.error(f"{function.name} is variadic, so it can only be raw")
        if owner is None and (spec.effect or spec.new or spec.assign or spec.remember):
            raise at.error("only a method has `effect`, `new`, `assign` or `remember`")
        if spec.new and spec.effect != "set":
            raise (at / "new").error("only a setter has `new`")
        self.arguments = Classifier(self.site, wrapped, creates=creates).arguments()
        has_self = any(isinstance(each, objects.This) for each in self.arguments.values())
        if spec.effect in ("set", "change") and not has_self:
            raise (at / "effect").error(f"{function.name} takes no object of this class")
        self.role: Role = "function" if owner is None else "method" if has_self else "static"
        if creates:
            self.role = "init" if is_init else "constructor"
        if owner is not None and (creates or has_self):
            self.site.scope["self"] = Value("self", Object(owner))
        default_name = catalog.names.function(function.name, owner.name if owner else "")
        self.name = "__init__" if is_init else spec.name or default_name

    @cached_property
    def visible(self) -> list[Argument]:
        """C's order, but with the handle first and whatever has a default last."""

        def rank(each: Argument) -> tuple[bool, bool]:
            is_handle = isinstance(each, objects.Instance) and each.info.spec.context is not None
            return each.default is not None, not is_handle

        return sorted((each for each in self.arguments.values() if each.is_visible), key=rank)

    @property
    def declarations(self) -> list[str]:
        required = [each.declaration for each in self.visible if each.default is None]
        named = [f"{e.declaration} = {e.default}" for e in self.visible if e.default is not None]
        return [*required, *["*"] * bool(named), *named]

    @cached_property
    def returned(self) -> Result | None:
        """What C itself returns, unless that is nothing, or a status that is checked."""
        function, spec, at = self.wrapped[:3]
        catalog = self.catalog
        if catalog.model.resolve(function.returns) == Builtin("void") or self.checks_status:
            return None
        if self.creates and not self.created:  # what it returns is the new object
            return None
        if spec.returns_status:
            return Result("returned", "int", "int(returned)")
        found = catalog.value_type(function.returns, at)
        if found is None:
            raise at.error(f"a function that returns {spell(function.returns)} can only be raw")
        code = f"{found.annotation}({{}})" if found.from_c == "{}" else found.from_c
        return Result("returned", found.annotation, code.format("returned"), type_of(found))

    @property
    def checks_status(self) -> bool:
        function, spec = self.wrapped[:2]
        return self.catalog.is_status(function.returns) and not spec.returns_status

    @cached_property
    def results(self) -> list[Result]:
        results = [self.returned, *(each.result for each in self.arguments.values())]
        found = [
            each._replace(name=f"{each.name}_") if each.name in _TUPLE_METHODS else each
            for each in results
            if each is not None
        ]
        if found and self.creates:
            raise self.wrapped.at.error("a constructor can have no other output")
        return found

    @property
    def is_preparable(self) -> bool:
        """Whether it launches and does nothing after that, so that the launch can be repeated."""
        spec, arguments = self.wrapped.spec, self.arguments.values()
        has_effects = spec.effect or spec.assign or spec.remember or spec.ensure or spec.fails
        return (
            self.checks_status
            and any(isinstance(each, objects.LaunchHandle) for each in arguments)
            and (spec.launches or any(each.uses_device for each in arguments))
            and not (has_effects or any(each.is_output or each.spec.keep for each in arguments))
        )

    @property
    def created(self) -> outputs.Created | None:
        return next((e for e in self.arguments.values() if isinstance(e, outputs.Created)), None)

    @property
    def result_class(self) -> str:
        """The name of the named tuple, for a function with several outputs."""
        owner = self.wrapped.owner
        topic = camel(f"{self.name}_".removeprefix("get_"))
        return self.wrapped.spec.result or f"{owner.name if owner else ''}{topic}Result"

    @property
    def annotation(self) -> str:
        if self.role == "constructor":
            return "Self"
        if len(self.results) > 1:
            return self.result_class
        return self.results[0].annotation if self.results else "None"

    @property
    def type(self) -> Type:
        if self.creates and self.wrapped.owner:
            return Object(self.wrapped.owner)
        if len(self.results) > 1:
            return Fields({each.name: each.type for each in self.results})
        return self.results[0].type if self.results else None

    @property
    def inputs(self) -> list[str]:
        """The C names of what a caller gives, in C's order."""
        given = self.arguments.items()
        return [name for name, e in given if e.is_visible or isinstance(e, objects.This)]

    def passing(self, given: dict[str, str]) -> str:
        """The Python arguments for these values, by C name."""
        return ", ".join(
            given[each.c_name] if each.default is None else f"{each.name}={given[each.c_name]}"
            for each in self.visible
        )

    def call(self, given: dict[str, str]) -> str:
        owner = self.wrapped.owner
        if owner is None:
            return f"{self.name}({self.passing(given)})"
        this = (name for name, each in self.arguments.items() if isinstance(each, objects.This))
        receiver = next((given[name] for name in this), owner.name)
        return f"{receiver}{f'.{self.name}' * (self.role != 'init')}({self.passing(given)})"
