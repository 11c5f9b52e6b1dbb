"""The third pass: the steps of a wrapped function, from its checks to its effects."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from ..expressions.nodes import Name, Node, constant, member
from ..expressions.vocabulary import Value, Vocabulary
from ..model.history import Presence
from ..problems import Problems
from .arguments import Argument, value_of
from .catalog import Catalog
from .checks import plan_checks, take
from .launches import Key, key_of
from .parameters import OUTPUTS
from .results import RETURNED, result_steps
from .signatures import Signature
from .steps import Scope, Step

_PLAIN = {"fixed", "derived", "number", "numbers", "blob", "text", "address", "stream", "scalar"}
_PLAIN |= {"host", "created", "out_value", "out_array"}


@dataclass(frozen=True)
class Function:
    signature: Signature
    presence: Presence
    defaults: Mapping[str, Node]  # by C name, as are the values
    values: Mapping[str, Value]
    before: tuple[Step, ...]
    probes: tuple[Step, ...]  # the rooms that are made for each of two calls
    records: tuple[Step, ...]  # what must be noted of `self`, once C has changed it
    after: tuple[Step, ...]
    key: Key | None  # of a launch that can be repeated
    has_call: bool  # whether it takes device memory in
    is_guarded: bool  # whether it uses objects, or C may call back
    takes_corrections: bool  # whether it creates a handle on which they can be turned off


def plan_function(signature: Signature, catalog: Catalog, words: Vocabulary) -> Function:
    function, spec, at, _, owner = signature.wrapped
    arguments, problems = signature.arguments, Problems()
    has_self = signature.creates or signature.role == "method"
    scope = Scope(words, owner if has_self else None, signature.taken)
    has_call = any(each.uses_device or each.kind == "handle" for each in arguments.values())
    if has_call and catalog.library.platform is None:
        raise at.error("a library with device memory needs a `platform`")
    if any(each.is_scratch for each in arguments.values()) and not signature.of_kind("handle"):
        raise at.error("scratch belongs to a handle, and this function takes none")
    if (spec.remember or spec.assign) and not has_self:
        raise at.error("`remember` and `assign` need an object, and this function takes none")
    values = {name: value_of(each, arguments) for name, each in arguments.items()}
    outputs = {name for name, each in arguments.items() if arguments[each.source].kind in OUTPUTS}
    scope.values |= {name: value for name, value in values.items() if name not in outputs}
    defaults = {
        each.c_name: scope.constant(each.spec.default, each.at / "default")
        for each in signature.visible
        if each.spec.default is not None
    }
    before = plan_checks(signature, scope, problems)
    before += *_corrections(signature, scope, words), *_last_steps(signature, scope)
    if signature.returned:
        values.setdefault(RETURNED, Value(Name("_returned"), signature.returned.seen))
    scope.values |= values
    probes = [take(each, signature, scope) for each in arguments.values() if each.spec.probe]
    effects = list(_effects(signature, scope))
    # What a change leaves behind is noted in one go, unless that takes its results.
    is_change = signature.role == "method"
    records = [
        each
        for each in effects
        if is_change and each.kind in ("keep", "mark_set", "remember")
        if outputs.isdisjoint(each.reads) and RETURNED not in each.reads
    ]
    return Function(
        *(signature, catalog.history.stated_presence(function.name), defaults, values),
        *(tuple(before), tuple(probes), tuple(records)),
        tuple(each for each in effects if each not in records),
        key_of(signature, before) if signature.is_preparable else None,
        has_call,
        catalog.has_callbacks or any(each.kind not in _PLAIN for each in arguments.values()),
        bool(signature.creates and owner and owner.spec.context and catalog.has_corrections),
    )


def _corrections(signature: Signature, scope: Scope, words: Vocabulary) -> Iterator[Step]:
    spec, at = signature.wrapped.spec, signature.wrapped.at / "corrections"
    if spec.corrections and not signature.is_preparable:
        raise at.error("only a function that launches and returns nothing can be corrected")
    of_rule = Scope(words)
    of_rule.values["steps"] = Value(Name("_steps"))
    for number, (message, each) in enumerate(spec.corrections.items()):
        rule = of_rule.compile(f"{each.by}(steps)", at / message / "by").node
        when, unsafe = (
            scope.compile(getattr(each, key), at / message / key).node
            for key in ("when", "unsafe_if")
        )
        yield scope.step("correct", (number, message), when=when, unsafe=unsafe, rule=rule)


def _last_steps(signature: Signature, scope: Scope) -> Iterator[Step]:
    for each in signature.arguments.values():
        if each.is_scratch:
            key = "zeros" if each.kind == "zeros" else "scratch"
            sizes = {} if each.spec.scratch == "true" else scope.keys(each, key)
            yield scope.step("scratch", each, **sizes)
        elif each.kind == "callback" and not signature.creates:  # C may keep it even if it fails
            owner = Name("self") if signature.role == "method" else constant(None)
            yield scope.step("keep_callback", each, owner=owner)
    for each in signature.of_kind("handle"):  # a launch that fails, or is prepared, counts too
        yield from scope.remember(
            Name(each.name), each.cls, each.spec.remember, each.at / "remember"
        )


def _effects(signature: Signature, scope: Scope) -> Iterator[Step]:
    _, spec, at, _, owner = signature.wrapped
    yield from result_steps(signature.wrapped, scope)
    if signature.creates:
        yield scope.step("adopt")
    if spec.effect in ("set", "change"):
        yield scope.step("mark_set")
    for each in signature.arguments.values():
        if each.is_kept or (each.kind == "host" and each.writes and signature.creates):
            if "self" not in scope.values:
                raise (each.at / "keep").error("only a method has an object that can keep this")
            slot = (
                {"keep": constant(each.name)}
                if each.spec.keep in ("true", "false")
                else scope.keys(each, "keep")
            )
            yield scope.step("keep", each, slot=slot["keep"])
        elif each.kind == "callback" and signature.creates:
            yield scope.step("keep_callback", each, owner=Name("self"))
        elif each.kind in OUTPUTS - {"created"} and not each.is_length:
            yield scope.step("convert", each, **scope.keys(each, "instead"))
            yield from _notes_of_result(each, scope)
    yield from scope.remember(Name("self"), owner, spec.remember, at / "remember")
    yield from scope.assign(owner, spec.assign, at / "assign")
    for status, text in spec.fails.items():
        code, broken = (
            scope.constant(status, at / "fails"),
            scope.compile(text, at / "fails" / status),
        )
        yield scope.step("fails", status=code, condition=broken.node)
    for message, text in spec.ensure.items():
        yield scope.step(
            "ensure", message, condition=scope.compile(text, at / "ensure" / message).node
        )


def _notes_of_result(each: Argument, scope: Scope) -> Iterator[Step]:
    """In an array of records they go to the object in each, and may read `item`."""
    if not each.spec.remember:
        return
    at, info, outer = each.at / "remember", each.cls, scope.values
    target: Node = Name(each.name if each.kind == "out_object" else "_item")
    if each.kind == "out_array":
        record = each.type and each.type.record
        held = (
            [(name, e.type.cls) for name, e in record.fields.items() if e.type.cls]
            if record
            else []
        )
        if len(held) != 1 or each.type is None:
            raise at.error("`remember` needs records that hold one object each")
        scope.values = outer | {"item": Value(target, each.type.seen)}
        target, info = member(target, held[0][0]), held[0][1]
    (step,) = scope.remember(target, info, each.spec.remember, at)
    scope.values = outer
    yield Step("remember_result", each, step.values, step.named)
