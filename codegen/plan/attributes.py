"""Attributes: each enumerator of a get and set pair becomes a typed property."""

from dataclasses import dataclass, field

from ..builtin_types import BUILTIN_TYPES
from ..model import Builtin
from ..problems import Problems, unknown
from ..spec.attributes import AttributeSpec, FamilySpec
from ..spec.document import At
from .catalog import Catalog, ClassInfo
from .enums import EnumPlan
from .expressions import Memory, Object, Value
from .functions import FunctionPlan
from .names import Namespace, safe
from .site import Site, block

POINTER = "void*"
_NUMBERS = {"int": "Integer", "float": "Real"}
# The runtime's class for a family, by the number of parameters that its getter has.
_FAMILIES = {5: "Family", 3: "DirectFamily"}


@dataclass
class AttributesPlan:
    statements: list[str] = field(default_factory=list)
    methods: list[FunctionPlan] = field(default_factory=list)


def key_enum(family: FamilySpec, at: At, catalog: Catalog) -> EnumPlan:
    getter = catalog.function(family.get, at / "get")
    found = None
    if len(getter.parameters) in _FAMILIES:
        found = catalog.value_type(getter.parameters[1].type, at / "get")
    if found is None or found.enum is None:
        raise (at / "get").error(
            f"{getter.name} must take (object, key, buffer, size, written) or (object, key, value)"
        )
    return found.enum


def property_name(c_name: str, spec: AttributeSpec, keys: EnumPlan, at: At) -> str:
    if c_name not in keys.by_c_name:
        raise at.error(unknown(f"member of {keys.name},", c_name, keys.by_c_name))
    return spec.name or safe(keys.by_c_name[c_name].lower())


def plan_attributes(info: ClassInfo, namespace: Namespace, catalog: Catalog) -> AttributesPlan:
    plan, problems, families = AttributesPlan(), Problems(), {}
    for index, family in enumerate(info.spec.attributes):
        at = info.at / "attributes" / index
        keys = key_enum(family, at, catalog)
        variable = namespace.fresh("_attributes" if index == 0 else f"_attributes_{index + 1}")
        families[variable] = keys.name
        functions = [(key, getattr(family, key)) for key in ("get", "set")]
        raw = ", ".join(catalog.raw_function(name, at / key) for key, name in functions if name)
        runtime = _FAMILIES[len(catalog.function(family.get, at).parameters)]
        plan.statements.append(f"{variable} = attributes.{runtime}({keys.name}, {raw})")
        for c_name, spec in family.members.items():
            with problems.collecting():
                where = at / "members" / c_name
                name = namespace.claim(property_name(c_name, spec, keys, where), c_name, where)
                key = f"{keys.name}.{keys.by_c_name[c_name]}"
                parts = [variable, key, _kind(spec, where, catalog), repr(spec.summary or c_name)]
                parts += _access(spec, where, catalog)
                if spec.require or spec.require_if_keeping:
                    plan.methods.append(_guard(info, name, spec, where, catalog))
                    parts.append(f"guard={plan.methods[-1].name!r}")
                    parts += ["guards_kept=True"] * (not spec.require and not spec.unreadable)
                runtime = "Unreadable" if spec.unreadable else "Attribute"
                plan.statements.append(f"{name} = attributes.{runtime}({', '.join(parts)})")
    problems.raise_any()
    if families:
        plan.methods += _by_enumerator(families)
    return plan


def _access(spec: AttributeSpec, at: At, catalog: Catalog) -> list[str]:
    if spec.unreadable and spec.read_only:
        raise (at / "unreadable").error("an attribute cannot be both unreadable and read-only")
    if spec.initial is None:
        return ["read_only=True"] * spec.read_only
    if not spec.unreadable:
        raise (at / "initial").error("only an `unreadable` attribute has an `initial` value")
    return [f"initial={Site(catalog, None).constant(spec.initial, at / 'initial')}"]


def _kind(spec: AttributeSpec, at: At, catalog: Catalog) -> str:
    kind = _single_kind(spec, at, catalog)
    if spec.none is not None:
        kind = f"attributes.Nullable({kind}, {spec.none})"
    return f"attributes.Many({kind})" if spec.many else kind


def _single_kind(spec: AttributeSpec, at: At, catalog: Catalog) -> str:
    if spec.type == POINTER:
        if spec.access is None:
            raise at.error("say whether C will `read` or `write` this device memory, with `access`")
        options = {"writes": spec.access == "write", "dtype": spec.dtype, "nbytes": spec.bytes}
        given = ", ".join(f"{key}={value!r}" for key, value in options.items() if value)
        return f"attributes.DevicePointer({given})"
    ctype = Builtin(spec.type) if spec.type in BUILTIN_TYPES else catalog.model.named(spec.type)
    if ctype is not None and (info := catalog.class_of(ctype)):
        return f"attributes.Reference({info.name})"
    found = catalog.value_type(ctype, at, holds=spec.holds) if ctype else None
    if found is None or found.info or found.kind == "text":
        valid = {*BUILTIN_TYPES, POINTER, *catalog.model.enum}
        valid |= {each.c_type.name for each in catalog.classes.values()}
        raise (at / "type").error(unknown("type", spec.type, valid))
    if found.enum:
        kind = "Mask" if found.enum.flags else "Member"
        return f"attributes.{kind}({found.ctype}, {found.enum.name})"
    if found.kind == "bool":
        return f"attributes.Boolean({found.ctype})"
    site = Site(catalog, None)
    limits = (("minimum", "min", spec.min), ("maximum", "max", spec.max))
    bounds = [f", {word}={site.constant(text, at / key)}" for word, key, text in limits if text]
    return f"attributes.{_NUMBERS[found.kind]}({found.ctype}{''.join(bounds)})"


def _guard(
    info: ClassInfo, name: str, spec: AttributeSpec, at: At, catalog: Catalog
) -> FunctionPlan:
    is_pointer = spec.type == POINTER
    value = Value("value", Memory("value")) if is_pointer else Value("value", shown=name)
    site = Site(catalog, info, scope={"self": Value("self", Object(info)), "value": value})

    def refusals(key: str) -> list[str]:
        conditions = getattr(spec, key).items()
        return [
            line for why, text in conditions for line in site.refusal(why, text, at / key / why)
        ]

    body = [*refusals("require"), *block("if self._resource.kept:", refusals("require_if_keeping"))]
    return FunctionPlan(f"_require_{name}", ["self", "value: Any"], "None", body)


def _by_enumerator(families: dict[str, str]) -> list[FunctionPlan]:
    parameter = f"attribute: {' | '.join(families.values())}"
    find = f"attributes.find(attribute, {', '.join(f'self.{each}' for each in families)})"
    return [
        FunctionPlan(
            "get_attribute",
            ["self", parameter],
            "Any",
            [f"return {find}.__get__(self)"],
            summary="Read the property that an enumerator names.",
        ),
        FunctionPlan(
            "set_attribute",
            ["self", parameter, "value: Any"],
            "None",
            [f"{find}.__set__(self, value)"],
            summary="Set the property that an enumerator names.",
        ),
    ]
