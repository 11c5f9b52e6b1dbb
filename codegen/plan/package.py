"""The plan of a whole package."""

from dataclasses import dataclass, field

from ..model.history import History
from ..problems import Problems, unknown
from ..spec.load import Spec, Topic
from .catalog import Catalog
from .classes import ClassPlan, ClassPlanner
from .coverage import Entry, plan_coverage
from .declarations import Declarer
from .enums import EnumPlan
from .functions import FunctionPlan, TuplePlan, plan_function, plan_record, plan_result
from .imports import DEVICE_NAMES, RUNTIME_NAMES
from .names import Namespace
from .raw import RawPlan

_MODULES = ("raw", "_library", "__init__")


@dataclass
class ModulePlan:
    name: str
    summary: str
    tuples: list[TuplePlan] = field(default_factory=list)
    classes: list[ClassPlan] = field(default_factory=list)
    functions: list[FunctionPlan] = field(default_factory=list)
    formulas: list[FunctionPlan] = field(default_factory=list)
    enums: list[EnumPlan] = field(default_factory=list)

    @property
    def exports(self) -> list[str]:
        kinds = (self.tuples, self.classes, self.functions, self.enums)
        return sorted(each.name for kind in kinds for each in kind)

    @property
    def private_names(self) -> list[str]:
        """What other modules of the package may import, beside the exports."""
        has_types = any(each.dtypes for each in self.enums)
        return [each.name for each in self.formulas] + ["ELEMENT_TYPES"] * has_types


@dataclass
class PackagePlan:
    name: str
    title: str
    summary: str
    releases: list[str]
    library: str  # the expression that makes the runtime's Library
    raw: RawPlan
    enums: list[EnumPlan]
    modules: list[ModulePlan]
    coverage: list[Entry]
    catalog: Catalog

    @property
    def library_imports(self) -> list[str]:
        library = self.catalog.library
        optional = {"Status": library.status, "VersionQuery": library.version.function}
        return ["Library", *(name for name, used in optional.items() if used)]


def plan_package(spec: Spec, history: History, problems: Problems) -> PackagePlan:
    """Raises with all problems: its own, and those already in `problems`."""
    reserved = RUNTIME_NAMES if spec.library.platform else RUNTIME_NAMES - DEVICE_NAMES
    exports = Namespace([*reserved, *_MODULES])
    catalog = Declarer(spec, history, exports, problems).catalog()
    modules = [_module(topic, catalog, exports, problems) for topic in spec.topics]
    modules += [_enum_module(topic, catalog) for topic in spec.topics]
    library = ""
    with problems.collecting():
        library = _library(catalog)
    coverage = []
    with problems.collecting():
        coverage = plan_coverage(catalog, problems)
    problems.raise_any()
    return PackagePlan(
        spec.library.name,
        spec.library.title,
        spec.library.summary or f"Checked bindings for {spec.library.title}.",
        [each.name for each in history.releases],
        library,
        catalog.raw.plan,
        sorted({each.name: each for each in catalog.enums.values()}.values(), key=lambda e: e.name),
        [each for each in modules if each.exports or each.formulas],
        coverage,
        catalog,
    )


def _module(topic: Topic, catalog: Catalog, exports: Namespace, problems: Problems) -> ModulePlan:
    # Importing a module makes it an attribute of its package, where it would hide a function.
    module = ModulePlan(f"_{topic.name}", topic.spec.summary or f"{catalog.library.title}.")
    if not module.name.isidentifier() or module.name in _MODULES:
        problems.add(topic.at.place, "a topic's file needs a name that a Python module can have")
    if topic.name in (f"{each.name}_enums" for each in catalog.spec.topics):
        problems.add(topic.at.place, "rename this file: another topic's enums take its name")
    module.tuples = [plan_record(e) for e in catalog.records.values() if e.topic == topic.name]
    for name, wrapped in catalog.wrapped.items():
        if wrapped.topic == topic.name:
            with problems.collecting():
                signature = catalog.signature(name)
                if len(signature.results) > 1:
                    exports.claim(signature.result_class, f"the result of {name}", wrapped.at)
                    module.tuples.append(plan_result(signature))
                if wrapped.owner is None:
                    if signature.name in ("int", "float", "bool", "str", "bytes", "property"):
                        raise wrapped.at.error(f"{name} needs a `name`: {signature.name} is taken")
                    exports.claim(signature.name, name, wrapped.at)
                    module.functions.append(plan_function(signature))
    for formula in catalog.formulas.values():
        if formula.topic == topic.name:
            with problems.collecting():
                module.formulas.append(formula.plan)
    for info in catalog.classes.values():
        if info.topic == topic.name:
            with problems.collecting():
                module.classes.append(ClassPlanner(info, catalog).plan())
    return module


def _enum_module(topic: Topic, catalog: Catalog) -> ModulePlan:
    """Enums are slow to import, so each topic's stand apart, and need no other module."""
    names = sorted(name for name, home in catalog.enum_topics.items() if home == topic.name)
    enums = [catalog.enums[name] for name in names]
    return ModulePlan(f"_{topic.name}_enums", f"The enums of `{topic.name}`.", enums=enums)


def _library(catalog: Catalog) -> str:
    library, at = catalog.library, catalog.spec.at
    places = library.load.model_dump(exclude_defaults=True)
    search = ", ".join(
        f"{key}={tuple(value) if isinstance(value, list) else value!r}"
        for key, value in places.items()
    )
    releases = {each.name: each.version for each in catalog.history.releases}
    parts = ["__name__", repr(library.title), f"Search({search})", f"releases={releases!r}"]
    if library.version.function:
        function = catalog.function(library.version.function, at / "version" / "function").name
        divisors = f", {tuple(library.version.divisors)}" * bool(library.version.divisors)
        handle = library.version.handle
        if handle is not None and handle not in catalog.classes:
            raise (at / "version" / "handle").error(unknown("class", handle, catalog.classes))
        options = divisors
        if handle is not None:
            lifetime = catalog.classes[handle].create, catalog.classes[handle].destroy
            if None in lifetime:
                raise (at / "version" / "handle").error(f"{handle} needs `create` and `destroy`")
            options += f", handle={lifetime!r}"
        parts.append(f"version=VersionQuery({function!r}{options})")
    if library.status:
        parts.append(f"status={_status(catalog)}")
    if library.platform:
        parts.append(f"platform={library.platform!r}")
    return f"Library({', '.join(parts)})"


def _status(catalog: Catalog) -> str:
    status, model, at = catalog.library.status, catalog.model, catalog.spec.at / "status"
    assert status is not None
    named = model.named(status.type)
    if named is None and status.type != "int":
        raise (at / "type").error(unknown("type", status.type, {*model.typedef, *model.enum}))
    numbers = {each.name: each.value for enum in model.enums for each in enum.enumerators}
    numbers |= {each.name: each.value for each in model.macros if isinstance(each.value, int)}
    for name in status.success:
        if name not in numbers:
            raise (at / "success").error(unknown("enumerator", name, numbers))
    parts = [f"success={tuple(numbers[name] for name in status.success)}"]
    enums = (catalog.enums.get(each) for each in catalog.spellings(named)) if named else ()
    parts += [f"enum={each.name!r}" for each in enums if each][:1]
    if status.text:
        parts.append(f"text={catalog.function(status.text, at / 'text').name!r}")
    return f"Status({', '.join(parts)})"
