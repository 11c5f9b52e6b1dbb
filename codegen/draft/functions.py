"""Decides what a draft says of one function, and what it must ask."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..model import Builtin, CType, Function, Model, Parameter, Pointer, spell
from . import conventions, naming, parameters
from .entries import Entry
from .lifetimes import handle_of, new_object
from .statuses import Status

_READING = {"get", "query", "version"}
_ENDING = naming.DESTROYING | {
    *("shutdown", "cleanup", "terminate", "exit", "abort", "unref", "finish", "end", "done"),
    *("drop", "kill", "dealloc", "uninit", "fini", "term"),
}


@dataclass
class Drafter:
    model: Model
    status: Status | None
    arrays: Collection[tuple[str, int]]  # the parameters that are declared with brackets
    has_platform: bool
    descriptor: str  # the convention, if there is one
    scalars: Mapping[str, Any] | None  # the rule for them
    classes: dict[str, str]  # by handle: the name of each that is decided
    contexts: set[str]  # those of them through which work reaches a device

    def creator(self, function: Function) -> Entry:
        made, entry = new_object(self.model, function), _entry(function)
        assert made is not None
        self._ask_about_parameters(entry, function, {made[1]}, borrows=False)
        if made[1] is not None:
            self.ask_about_verdict(entry, function)
        return entry

    def ask_about_verdict(self, entry: Entry, function: Function) -> None:
        returns = function.returns
        if not (self._is_status(returns) or self.model.resolve(returns) == Builtin("void")):
            entry.ask(f"{function.name} returns {spell(returns)}: is that the library's `status`?")

    def function(
        self, function: Function, said: list[str], handle: str | None, setters: Sequence[Function]
    ) -> Entry:
        model, entry, takes = self.model, _entry(function), function.parameters
        this = next((e for e in takes if handle and handle_of(model, e.type) == handle), None)
        is_getter, is_setter = bool(_READING.intersection(said)), is_setting(said)
        brackets = {at for at in range(len(takes)) if (function.name, at) in self.arrays}
        outputs = []
        if is_getter:
            outputs = parameters.single_outputs(model, function, said, setters, brackets)
            outputs += [e.name for e in takes if _points_to_stream(e) and self.has_platform]
        if outputs:
            entry.keys["out"] = outputs
        sizes = parameters.lists_of_sizes(model, function, brackets, outputs)
        for name, keys in sizes.items() if is_getter or is_setter else ():
            entry.give(name, **keys)
        for each in takes if is_setter and this and self.has_platform else ():
            is_context = each is not this and handle_of(model, each.type) in self.contexts
            if is_context or conventions.is_stream(each.type):
                entry.give(each.name, keep=True)
        settled = {this and this.name, *outputs, *entry.keys.get("parameters", ())}
        others = [handle_of(model, each.type) for each in takes if each is not this]
        launches = not (is_setter and this) and not self.contexts.isdisjoint(others)
        self._ask_about_parameters(entry, function, settled, borrows=is_getter or launches)
        if launches and entry.is_decided and not is_getter:
            entry.ask("does it work on buffers that its objects hold? see `launches`")
        is_plain_int = self.status is not None and self.status.type == "int"
        # A getter with no output gives its answer so; and a bare `int` may be any number.
        only_answers = is_getter and len(takes) <= 1 and not {"check", "start"} & set(said)
        gives_answer = only_answers or (is_plain_int and not is_setter)
        if self._is_status(function.returns) and gives_answer and not outputs and entry.is_decided:
            entry.keys["returns_status"] = True
        only_reads = this is not None and spell(model.resolve(this.type)).startswith("const ")
        if _ENDING.intersection(said):
            entry.ask("what does it end or free, and may Python still hold that?")
        elif this and len(takes) == 1 and not (is_getter or is_setter or only_reads):
            entry.ask(f"does `{this.name}` outlive the call? if so, it is a method")
        elif is_setter and self.has_platform and {"pointer", "mode"} <= set(said):
            entry.ask("would C then read scalars from the device? `on_device` says when")
        returns = function.returns
        is_value = parameters.is_scalar(model, returns) or parameters.is_text(model, returns)
        if not is_value and model.resolve(returns) != Builtin("void"):
            entry.ask(f"it returns {spell(returns)}: who owns that? see `returns`")
        return entry

    def _ask_about_parameters(
        self, entry: Entry, function: Function, settled: set[Any], *, borrows: bool
    ) -> None:
        model = self.model
        objects = {e.name.lower(): handle_of(model, e.type) or "" for e in function.parameters}
        for each in function.parameters:
            if each.name in settled or self._is_settled(each, borrows=borrows):
                continue
            handle = handle_of(model, each.type)
            paired = objects.get(self.descriptor.replace("{}", each.name).lower(), "")
            if paired in self.classes and spell(each.type).endswith("void*"):
                entry.ask(
                    f"what array does a {self.classes[paired]} describe? give that class `array` "
                    "and its `facts`, and each buffer is checked against its descriptor"
                )
            elif self.has_platform and conventions.is_scalar_pointer(model, each):
                entry.ask("a number of which type, in this call?", each.name, scalar='"float32"')
            elif parameters.is_array_of_pointers(model, each.type):
                entry.ask("it takes an array of pointers, which only `raw` can pass")
            elif parameters.is_opaque(model, each.type) and handle not in self.classes:
                entry.ask(
                    f"which class stands for `{handle}`, and does C keep or free such an object?"
                )
            else:
                is_known = handle in self.classes
                text = parameters.question(model, each.type, self.has_platform, is_known)
                entry.ask(text, each.name)
        entry.questions = list(dict.fromkeys(entry.questions))
        if function.variadic:
            entry.ask("it is variadic, so only `raw` can call it")

    def _is_settled(self, each: Parameter, *, borrows: bool) -> bool:
        rule = self.scalars or {"named": (), "typed": ()}
        return (
            parameters.is_plain_input(self.model, each)
            or (borrows and handle_of(self.model, each.type) in self.classes)
            or (self.has_platform and conventions.is_stream(each.type))
            or (each.name in rule["named"] and spell(each.type) in rule["typed"])
        )

    def _is_status(self, ctype: CType) -> bool:
        return self.status is not None and spell(ctype) == self.status.type


def is_setting(said: Sequence[str]) -> bool:
    return "set" in said and "is" not in said


def _entry(function: Function) -> Entry:
    return Entry(function.name, types={e.name: spell(e.type) for e in function.parameters})


def _points_to_stream(parameter: Parameter) -> bool:
    return isinstance(parameter.type, Pointer) and conventions.is_stream(parameter.type.to)
