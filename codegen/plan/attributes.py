"""Attributes: each enumerator of a get and set pair becomes a typed property."""

from dataclasses import dataclass, field

from ..model import Builtin
from ..model.builtin_types import BUILTIN_TYPES
from ..problems import Problems, unknown
from ..spec.attributes import AttributeSpec, FamilySpec
from ..spec.document import At
from .catalog import Catalog, ClassInfo
from .enums import EnumPlan
from .expressions import Items, Memory, Object, Value, attribute_type
from .functions import FunctionPlan
from .names import Namespace, safe
from .site import Site, block

POINTER = "void*"
_NUMBERS = {"int": "Integer", "float": "Real"}
# The runtime's class for a family, by the number of parameters that its getter has.
_FAMILIES = {5: "Family", 3: "DirectFamily", 6: "TaggedFamily"}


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
            f"{getter.name} must take (object, key, buffer, size, written), (object, key, value) "
            "or (object, key, tag, capacity, count, items)"
        )
    return found.enum


def property_name(c_name: str, spec: AttributeSpec, keys: EnumPlan, at: At) -> str:
    if c_name not in keys.by_c_name:
        raise at.error(unknown(f"member of {keys.name},", c_name, keys.by_c_name))
    return spec.name or safe(keys.by_c_name[c_name].lower())


def plan_attributes(info: ClassInfo, namespace: Namespace, catalog: Catalog) -> AttributesPlan:
    plan, problems = AttributesPlan(), Problems()
    variables: dict[str, str] = {}  # by the code that makes each family, which variants share
    key_names: dict[str, str] = {}
    for index, family in enumerate(info.spec.attributes):
        at = info.at / "attributes" / index
        keys = key_enum(family, at, catalog)
        code = _family(family, keys, info, at, catalog)
        if code not in variables:
            number = f"_{len(variables) + 1}" if variables else ""
            variables[code] = namespace.fresh(f"_attributes{number}")
            key_names[variables[code]] = keys.name
            plan.statements.append(f"{variables[code]} = {code}")
        for c_name, spec in family.members.items():
            with problems.collecting():
                where = at / "members" / c_name
                name = namespace.claim(property_name(c_name, spec, keys, where), c_name, where)
                key = f"{keys.name}.{keys.by_c_name[c_name]}"
                kind = _kind(spec, info, where, catalog)
                parts = [variables[code], key, kind, repr(spec.summary or c_name)]
                parts += [*_access(spec, where, catalog), *_labels(family, spec, at, catalog)]
                for keyword, method in _hooks(info, name, spec, where, catalog).items():
                    plan.methods.append(method)
                    parts.append(f"{keyword}={method.name!r}")
                parts += ["guards_kept=True"] * bool(spec.require_if_keeping and not spec.require)
                runtime = "Unreadable" if spec.unreadable else "Attribute"
                plan.statements.append(f"{name} = attributes.{runtime}({', '.join(parts)})")
    problems.raise_any()
    if key_names:
        plan.methods += _by_enumerator(key_names)
    return plan


def _family(family: FamilySpec, keys: EnumPlan, info: ClassInfo, at: At, catalog: Catalog) -> str:
    runtime = _FAMILIES[len(catalog.function(family.get, at).parameters)]
    if (runtime == "TaggedFamily") != bool(family.tags):
        raise at.error("a family has `tags` exactly when its getter takes a type tag")
    for key, fact in (("staged", "sealed"), ("variant", "variant")):
        if getattr(family, key):
            _require_fact(info, fact, at / key)
    functions = [(key, getattr(family, key)) for key in ("get", "set")]
    raw = ", ".join(catalog.raw_function(name, at / key) for key, name in functions if name)
    return f"attributes.{runtime}({keys.name}, {raw}{', staged=True' * family.staged})"


def _require_fact(info: ClassInfo, name: str, at: At) -> None:
    if name not in {*info.spec.facts, *info.spec.notes}:
        raise at.error(f"for this, {info.name} needs a fact or note called {name!r}")


def _enumerator(name: str, at: At, catalog: Catalog) -> str:
    if name not in catalog.enumerators:
        raise at.error(unknown("wrapped enumerator", name, catalog.enumerators))
    return catalog.enumerators[name]


def _labels(family: FamilySpec, spec: AttributeSpec, at: At, catalog: Catalog) -> list[str]:
    """The enumerators that say what type it has, and which objects have it."""
    labels = []
    if family.tags:
        if spec.type not in family.tags:
            raise (at / "tags").error(f"there is no tag for the type {spec.type}")
        labels.append(
            f"tag={_enumerator(family.tags[spec.type], at / 'tags' / spec.type, catalog)}"
        )
    if family.variant:
        labels.append(f"variant={_enumerator(family.variant, at / 'variant', catalog)}")
    return labels


def _access(spec: AttributeSpec, at: At, catalog: Catalog) -> list[str]:
    if spec.unreadable and spec.read_only:
        raise (at / "unreadable").error("an attribute cannot be both unreadable and read-only")
    if spec.initial is None:
        return ["read_only=True"] * spec.read_only
    if not spec.unreadable:
        raise (at / "initial").error("only an `unreadable` attribute has an `initial` value")
    return [f"initial={Site(catalog, None).constant(spec.initial, at / 'initial')}"]


def _kind(spec: AttributeSpec, owner: ClassInfo, at: At, catalog: Catalog) -> str:
    if spec.type == owner.c_type.name:
        if spec.variants:
            _require_fact(owner, "variant", at / "variants")
        variants = ", ".join(_enumerator(each, at / "variants", catalog) for each in spec.variants)
        kind = f"attributes.Peer[{owner.name!r}]({variants})"
    elif spec.variants:
        raise (at / "variants").error("only an attribute of its owner's own type has `variants`")
    else:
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


def _hooks(
    info: ClassInfo, name: str, spec: AttributeSpec, at: At, catalog: Catalog
) -> dict[str, FunctionPlan]:
    """The private methods that the property calls, by the keyword under which it takes each."""
    found = attribute_type(spec, catalog)
    if spec.type == POINTER:
        found = Items(Memory("value")) if spec.many else Memory("value")
    item = found.item if isinstance(found, Items) else found
    value = Value("value", found, shown="" if item else name)
    site = Site(catalog, info, scope={"self": Value("self", Object(info)), "value": value})

    def refusals(key: str) -> list[str]:
        conditions = getattr(spec, key).items()
        return [
            line for why, text in conditions for line in site.refusal(why, text, at / key / why)
        ]

    parameters, hooks = ["self", "value: Any"], {}
    body = [*refusals("require"), *block("if self._resource.kept:", refusals("require_if_keeping"))]
    if body:
        hooks["guard"] = FunctionPlan(f"_require_{name}", parameters, "None", body)
    if spec.remember:
        if not isinstance(item, Object):
            raise (at / "remember").error("only an attribute that holds objects has `remember`")
        del site.scope["value"]
        body = site.notes("value", item.info, spec.remember, at / "remember")
        hooks["remember"] = FunctionPlan(f"_remember_{name}", parameters, "None", body)
    return hooks


def _by_enumerator(families: dict[str, str]) -> list[FunctionPlan]:
    parameter = f"attribute: {' | '.join(dict.fromkeys(families.values()))}"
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
