"""A class: its methods, attributes and facts, and how it describes arrays."""

from collections.abc import Mapping
from dataclasses import dataclass

from ..expressions.compiler import invoke
from ..expressions.nodes import Name, Node, member
from ..expressions.types import LAYOUT
from ..expressions.vocabulary import Value, Vocabulary
from ..problems import Problems, unknown
from ..spec.schema import FromArraySpec
from .attributes import Attribute, plan_attributes
from .bodies import Function
from .catalog import Catalog, ClassInfo
from .names import IN_EVERY_CLASS, Namespace
from .steps import Scope, Step

ARRAY_FACTS = ("dtype", "shape", "strides", "nbytes")


@dataclass(frozen=True)
class Class:
    info: ClassInfo
    methods: tuple[Function, ...]
    first_setter: Function | None  # if the constructor takes its arguments too
    stream_functions: Mapping[str, str]  # a handle's get_stream and set_stream, by C name
    destroy_gives_status: bool
    attributes: tuple[Attribute, ...]
    facts: Mapping[str, Node]
    notes: Mapping[str, Node]
    array_conditions: tuple[Step, ...]
    from_array: tuple[Step, ...]


def plan_class(
    info: ClassInfo, functions: Mapping[str, Function], catalog: Catalog, words: Vocabulary
) -> Class:
    spec, at, problems, names = info.spec, info.at, Problems(), Namespace(IN_EVERY_CLASS)
    methods = [functions[name] for name in info.methods if name in functions]
    for each in methods:
        function, its, where = each.signature.wrapped[:3]
        with problems.collecting():
            names.claim(each.signature.name, function.name, where)
            if its.new is not None:
                names.claim(its.new, f"the `new` of {function.name}", where / "new")
    attributes: tuple[Attribute, ...] = ()
    with problems.collecting():
        attributes = plan_attributes(info, names, catalog, words)
    scope, facts, notes = Scope(words, info), {}, {}
    for name, text in spec.facts.items():
        with problems.collecting():
            facts[name] = scope.compile(text, at / "facts" / name).node
    for name, text in spec.notes.items():
        with problems.collecting():
            if name in spec.facts:
                raise (at / "notes" / name).error(f"{name!r} is already a fact")
            notes[name] = scope.constant(text, at / "notes" / name)
    conditions, from_array, streams = [], [], {}
    with problems.collecting():
        for key in ("get_stream", "set_stream"):
            if name := getattr(spec.context, key, ""):
                streams[key] = catalog.function(name, at / "context" / key).name
        if streams and spec.context and spec.context.one_stream:
            raise (at / "context" / "one_stream").error("this handle holds its stream itself")
        if spec.array is not None:
            for name in sorted(set(ARRAY_FACTS) - spec.facts.keys()):
                raise (at / "array").error(f"a class that describes arrays needs the fact {name!r}")
            conditions = scope.conditions(spec.array.require, at / "array" / "require")
            if spec.array.from_array is not None:
                from_array = _from_array(spec.array.from_array, info, functions, words)
    problems.raise_any()
    is_bare = any(e.signature.role == "init" and not e.signature.visible for e in methods)
    setters = (each for each in methods if each.signature.wrapped.spec.effect == "set")
    destroy = info.destroy and catalog.model.function[info.destroy]
    return Class(
        *(info, tuple(methods), next(setters, None) if is_bare else None, streams),
        bool(destroy and catalog.is_status(destroy.returns)),
        *(attributes, facts, notes),
        *(tuple(conditions), tuple(from_array)),
    )


def _from_array(
    spec: FromArraySpec, info: ClassInfo, functions: Mapping[str, Function], words: Vocabulary
) -> list[Step]:
    at = info.at / "array" / "from_array"
    if spec.call not in info.methods:
        raise (at / "call").error(unknown("method", spec.call, info.methods))
    callee, signature = (
        words.callees[spec.call](),
        getattr(functions.get(spec.call), "signature", None),
    )
    if signature is None:
        return []
    expected = [each.c_name for each in signature.visible]
    if sorted(spec.arguments) != sorted(expected):
        raise (at / "arguments").error(f"{spec.call} takes ({', '.join(expected)})")
    scope = Scope(words, None, ["array"])
    scope.values["array"] = Value(Name("array"), LAYOUT, "array")
    steps = [scope.let(name, text, at / "let" / name) for name, text in spec.let.items()]
    steps += scope.conditions(spec.require, at / "require")
    given = scope.nodes(spec.arguments, at / "arguments")
    given |= {each.c_name: Name("self") for each in signature.of_kind("this")}
    if signature.creates:  # on `cls`, so that a subclass describes an array as itself
        own = Name("cls") if signature.role == "init" else member(Name("cls"), signature.name)
        callee = callee._replace(function=own)
    steps.append(scope.step("describe", signature.creates, call=invoke(callee, given)))
    return [*steps, *scope.assign(info, spec.assign, at / "assign")]
