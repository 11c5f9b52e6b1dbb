"""Decides what a draft says of each enum, object and function."""

from collections import defaultdict
from typing import Any

from ..model import Builtin, CType, Enum, Function, Named, spell
from ..plan.names import Names
from ..spec.schema import LibrarySpec
from . import naming, parameters
from .entries import ClassEntry, Entry, Outline
from .lifetimes import Lifetime, find_lifetimes, handle_of, new_object
from .reading import Api
from .statuses import find_status

_READING = {"get", "query", "version"}
_ENDING = naming.DESTROYING | {"shutdown", "cleanup", "terminate", "exit", "abort", "unref"}
_VARIANTS = {"ex", "v2", "v3"}


class Outliner:
    def __init__(self, api: Api, name: str, soname: str) -> None:
        self._api, self._model, self._prefix = api, api.model, api.prefix
        self._status = find_status(api.model)
        self._library: dict[str, Any] = {"name": name, "title": name}
        self._library |= {"prefixes": [api.prefix]} if api.prefix else {}
        self._library["header"] = api.spec.model_dump(exclude_defaults=True)
        self._library["load"] = {"sonames": [soname]}
        if self._status:
            type_name, success, text = self._status
            self._library["status"] = {"type": type_name, "success": [success]}
            self._library["status"] |= {"text": text} if text else {}
        self._names = Names(LibrarySpec.model_validate(self._library))
        self._taken: set[str] = set()

    def outline(self) -> Outline:
        model = self._model
        renamed = {each.name for each in model.macros if each.form == "alias"}
        functions = [e for e in model.functions if e.linkage == "c" and e.name not in renamed]
        lifetimes = find_lifetimes(model, functions, self._prefix)
        paired = {e.name for each in lifetimes.values() for e in (each.destroyer, *each.creators)}
        groups: dict[str | None, list[Function]] = defaultdict(list)
        for function in functions:
            if function.name not in paired:
                groups[self._owner(function, lifetimes)].append(function)
        classes = [self._class(handle, each, groups[handle]) for handle, each in lifetimes.items()]
        typedefs = defaultdict(list)
        for each in model.typedefs:
            typedefs[model.resolve(each.type)].append(each.name)
        enums = [self._enum(each, typedefs[Named("enum", each.name)]) for each in model.enums]
        return Outline(
            self._library,
            sorted(filter(None, enums), key=lambda each: each.name),
            sorted(classes, key=lambda each: each.name),
            [self._function(each, self._words(each), None, []) for each in groups[None]],
        )

    def _words(self, function: Function) -> list[str]:
        return naming.words(function.name, self._prefix)

    def _owner(self, function: Function, lifetimes: dict[str, Lifetime]) -> str | None:
        """Of the objects that it takes, the one that its name speaks of most."""
        handles = [handle_of(self._model, each.type) for each in function.parameters]
        said = set(self._words(function))
        owners = [each for each in handles if each is not None and each in lifetimes]
        return max(owners, key=lambda each: len(lifetimes[each].nouns & said), default=None)

    def _type_name(self, c_name: str) -> str:
        name = naming.type_name(c_name, self._prefix, self._taken)
        self._taken.add(name)
        return name

    def _enum(self, enum: Enum, typedefs: list[str]) -> Entry | None:
        members = [each.name for each in enum.enumerators]
        if not members or (enum.name == f"enum_{members[0]}" and not typedefs):
            return None  # only a list of constants
        c_name = min(typedefs or [enum.name], key=len)
        keys: dict[str, Any] = {"type": c_name}
        if start := naming.shared_start(members):
            keys["prefix"] = start
        values = [each.value for each in enum.enumerators]
        is_mask = {"flag", "flags", "mask", "bits"}.intersection(naming.words(c_name))
        if is_mask and min(values) >= 0 and sorted(values) != list(range(max(4, len(values)))):
            keys["flags"] = True
        return Entry(self._type_name(c_name), keys)

    def _class(self, handle: str, lifetime: Lifetime, functions: list[Function]) -> ClassEntry:
        name = self._type_name(lifetime.type)
        nouns = {*naming.words(name), *lifetime.nouns}
        creators = [self._creator(each) for each in lifetime.creators]
        creators.sort(key=lambda each: not each.is_decided)
        for each in creators[1:]:
            each.keys["effect"] = "create"
        rests = {e.name: [w for w in self._words(e) if w not in nouns] for e in functions}
        setters = [each for each in functions if "set" in rests[each.name]]
        has_whole_setter = ["set"] in rests.values()
        methods = []
        for function in functions:
            rest = rests[function.name]
            entry = self._function(function, rest, handle, [*lifetime.creators, *setters])
            if rest in (["set"], ["get"]) and self._names.function(function.name, name) != rest[0]:
                entry.keys = {"name": rest[0], **entry.keys}
            if "set" in rest:
                # Beside fooSetBar, fooSet4dBar and fooSetBarEx also set all of the object.
                last = [word for word in self._words(function) if word not in _VARIANTS][-1]
                is_whole = has_whole_setter and (last in nouns or last == "set")
                entry.keys["effect"] = "set" if is_whole else "change"
            methods.append(entry)
        methods.sort(key=lambda each: (rests[each.name] != ["set"], rests[each.name] != ["get"]))
        keys = {"type": lifetime.type, "create": creators[0].name}
        entry = ClassEntry(name, keys | {"destroy": lifetime.destroyer.name})
        entry.methods = creators + methods
        if not self._reports_plainly(lifetime.destroyer):
            entry.questions.append(self._unknown_result(lifetime.destroyer))
        return entry

    def _creator(self, function: Function) -> Entry:
        made, entry = new_object(self._model, function), Entry(function.name)
        assert made is not None
        self._ask_about_parameters(entry, function, {made[1]})
        if made[1] is not None and not self._reports_plainly(function):
            entry.questions.append(self._unknown_result(function))
        return entry

    def _function(
        self, function: Function, said: list[str], handle: str | None, setters: list[Function]
    ) -> Entry:
        model, entry = self._model, Entry(function.name)
        this = next((e for e in function.parameters if handle_of(model, e.type) == handle), None)
        this = this if handle else None
        is_getter = bool(_READING.intersection(said))
        outputs = []
        if is_getter:
            arrays = range(len(function.parameters))
            declared = {at for at in arrays if (function.name, at) in self._api.arrays}
            outputs = parameters.single_outputs(model, function, said, setters, declared)
        self._ask_about_parameters(entry, function, {this and this.name, *outputs})
        entry.keys |= {"out": outputs} if outputs else {}
        is_plain_int = self._status is not None and self._status.type == "int"
        # A getter with no output gives its answer so; and a bare `int` may be any number.
        gives_answer = is_getter or (is_plain_int and "set" not in said)
        if self._is_status(function.returns) and gives_answer and not outputs and entry.is_decided:
            entry.keys["returns_status"] = True
        only_reads = this is not None and spell(model.resolve(this.type)).startswith("const ")
        if _ENDING.intersection(said):
            entry.questions.append("what does it end or free, and may Python still hold that?")
        elif this and not (is_getter or "set" in said or only_reads):
            entry.questions.append(f"does `{this.name}` outlive the call? if so, it is a method")
        returns = function.returns
        is_value = parameters.is_scalar(model, returns) or parameters.is_text(model, returns)
        if not is_value and model.resolve(returns) != Builtin("void"):
            entry.questions.append(
                f"it returns {spell(returns)}: who owns that, and how long is it?"
            )
        return entry

    def _ask_about_parameters(self, entry: Entry, function: Function, settled: set[Any]) -> None:
        for each in function.parameters:
            if each.name not in settled and not parameters.is_plain_input(self._model, each):
                question = parameters.question(self._model, each.type)
                entry.parameter_questions[each.name] = f"{spell(each.type)}: {question}"
        if function.variadic:
            entry.questions.append("it is variadic, so only `raw` can call it")

    def _is_status(self, ctype: CType) -> bool:
        return self._status is not None and spell(ctype) == self._status.type

    def _reports_plainly(self, function: Function) -> bool:
        returns = function.returns
        return self._is_status(returns) or self._model.resolve(returns) == Builtin("void")

    @staticmethod
    def _unknown_result(function: Function) -> str:
        return f"{function.name} returns {spell(function.returns)}: is that the library's `status`?"
