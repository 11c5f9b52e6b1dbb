"""The API reference. All of its text is Markdown by the time that it leaves this module."""

import re
from dataclasses import dataclass, field

from ..plan.attributes import key_enum, property_name
from ..plan.catalog import Catalog, ClassInfo
from ..plan.classes import ClassPlan
from ..plan.enums import EnumPlan
from ..plan.functions import FunctionPlan, TuplePlan
from ..plan.package import PackagePlan
from ..spec.attributes import AttributeSpec
from .interface import VARIES, Data, attribute_entries
from .markdown import escape

# Only a span that could be no markup even without its backticks stays a code span.
_CODE_SPAN = re.compile(r"( ?`[\w (),.=+*/%^-]+` ?)")
_BLOCK_MARKER = re.compile(r"^(\d*)([-+=.)])")


@dataclass
class Member:
    name: str
    summary: str
    code: list[str]  # statements
    notes: list[str] = field(default_factory=list)
    prototype: str = ""


@dataclass
class Class:
    name: str
    summary: str
    methods: list[Member]
    properties: dict[str, list[str]]  # list items, by the line that introduces them


@dataclass
class Section:
    title: str
    classes: list[Class]
    functions: list[Member]
    tuples: list[Member]


@dataclass
class Enum:
    name: str
    summary: str
    members: list[tuple[str, str, str]]  # its name, its C names, remarks


@dataclass
class Reference:
    sections: list[Section]
    enums: list[Enum]


def plan_reference(plan: PackagePlan) -> Reference:
    sections = [
        Section(
            prose(module.summary.removesuffix(".")),
            [_class(each, plan.catalog) for each in module.classes],
            [_function(each) for each in module.functions],
            [_tuple(each) for each in module.tuples],
        )
        for module in plan.modules
        if module.classes or module.functions or module.tuples
    ]
    return Reference(sections, [_enum(each) for each in plan.enums])


def prose(text: str) -> str:
    """A spec's text as a paragraph in which nothing is markup but plain code spans."""
    pieces = _CODE_SPAN.split(" ".join(text.split()))
    escaped = [each if index % 2 else escape(each) for index, each in enumerate(pieces)]
    return _BLOCK_MARKER.sub(r"\1\\\2", "".join(escaped))


def _function(plan: FunctionPlan, prefix: str = "") -> Member:
    public = [each for each in plan.decorators if not each.startswith("preparable")]
    code = [*(f"@{each}" for each in public), plan.header.removesuffix(":")]
    notes = [prose(each) for each in plan.notes]
    notes += ["`rocbind.prepare` takes it."] * (public != plan.decorators)
    return Member(prefix + plan.name, prose(plan.summary), code, notes, plan.prototype)


def _tuple(plan: TuplePlan) -> Member:
    code = [f"class {plan.name}(NamedTuple):", *(f"    {each}" for each in plan.fields)]
    return Member(plan.name, prose(plan.summary), code)


def _class(plan: ClassPlan, catalog: Catalog) -> Class:
    info = catalog.classes[plan.name]
    methods: dict[str, Member] = {}
    for each in plan.methods:
        # Without a summary it is private, an overload, or a constructor that only refuses.
        if each.summary:
            methods[each.name] = member = _function(each, f"{plan.name}.")
            overloads = [e for e in plan.methods if e.name == each.name and not e.body]
            member.code = [e.header.removesuffix(":") for e in overloads] or member.code
    notes = ["Other calls return one; it cannot be created directly."] * (info.create is None)
    notes += ["It also has `from_array` and `bind`."] * (info.spec.array is not None)
    summary = prose(" ".join([plan.summary, *plan.notes, *notes]))
    return Class(plan.name, summary, list(methods.values()), _properties(info, catalog))


def _properties(info: ClassInfo, catalog: Catalog) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    entries = attribute_entries(info, catalog)
    for family in info.spec.attributes:
        keys = key_enum(family, info.at, catalog)
        title = "Properties"
        title += f" of type `{catalog.enumerators[family.variant]}`" if family.variant else ""
        title += ", set before it is finalized and read after" * family.staged
        releases = {each.partition(" ")[0]: _remark(each) for each in keys.members}
        for c_name, spec in family.members.items():
            name = property_name(c_name, spec, keys, info.at)
            entry, remark = entries[f"{info.name}.{name}"], releases[keys.by_c_name[c_name]]
            notes = _property_notes(spec, entry, catalog)
            notes.append(f"Its key is `{entry['key']}`{f' ({remark})' * bool(remark)}.")
            item = f"`{name}: {_annotation(entry['parameters']['value'])}`."
            groups.setdefault(title, []).append(f"{item} {prose(' '.join(notes))}")
    return groups


def _property_notes(spec: AttributeSpec, entry: Data, catalog: Catalog) -> list[str]:
    value = entry["parameters"]["value"]
    bounded = value.get("item", value)
    notes = [spec.summary] * bool(spec.summary) + ["Read-only."] * (entry["role"] != "attribute")
    for words, key, text in (("At least", "min", spec.min), ("At most", "max", spec.max)):
        if key in bounded:
            notes.append(f"{words} {text if bounded[key] == VARIES else bounded[key]}.")
    if spec.variants:
        variants = (f"`{catalog.enumerators[each]}`" for each in spec.variants)
        notes.append(f"Of type {' or '.join(variants)}.")
    return notes + [f"{message}." for message in spec.require]


def _remark(statement: str) -> str:
    """What an enum member's statement says of its releases."""
    return statement.partition("  # ")[2]


def _annotation(value: Data) -> str:
    if value["kind"] == "sequence":
        return f"tuple[{_annotation(value['item'])}, ...]"
    name = "Buffer" if value["kind"] == "buffer" else value.get("class", value["kind"])
    return f"{name} | None" if "optional" in value else f"{name}"


def _enum(plan: EnumPlan) -> Enum:
    members = []
    for statement in plan.members:
        assignment = statement.partition("  # ")[0]
        name = assignment.partition(" ")[0]
        c_names = ", ".join(each for each, python in plan.by_c_name.items() if python == name)
        members.append((assignment, escape(c_names), _remark(statement)))
    summary = plan.summary + " It is a bit mask." * plan.flags
    return Enum(plan.name, prose(summary), members)
