"""Functions and named tuples, ready to be laid out."""

from dataclasses import dataclass, field

from ..model import prototype
from .bodies import Body
from .catalog import RecordInfo
from .names import field_name
from .signatures import Signature

_DECORATORS = {"static": ["staticmethod"], "constructor": ["classmethod"]}
_RECEIVERS = {"method": ["self"], "init": ["self"], "constructor": ["cls"]}


@dataclass
class FunctionPlan:
    name: str
    parameters: list[str]
    returns: str
    body: list[str]
    decorators: list[str] = field(default_factory=list)
    summary: str = ""
    prototype: str = ""
    notes: list[str] = field(default_factory=list)

    @property
    def header(self) -> str:
        return f"def {self.name}({', '.join(self.parameters)}) -> {self.returns}:"


@dataclass
class TuplePlan:
    name: str
    summary: str
    fields: list[str]
    methods: list[FunctionPlan] = field(default_factory=list)


def plan_function(signature: Signature) -> FunctionPlan:
    function, spec = signature.wrapped[:2]
    body = Body(signature).lines()
    since, removed = signature.catalog.history.function_presence(function.name)
    title = signature.catalog.library.title
    notes = [f"{each.name}: {each.note}." for each in signature.visible if each.note]
    notes += [f"{message}." for message in spec.require]
    notes += ["Beta: the library may change or remove it."] * function.beta
    notes += [f"Needs {title} {since} or later."] * bool(since)
    notes += [f"Removed in {title} {removed}."] * bool(removed)
    return FunctionPlan(
        signature.name,
        [*_RECEIVERS.get(signature.role, []), *signature.declarations],
        signature.annotation,
        body,
        _DECORATORS.get(signature.role, []) + ["preparable(library)"] * signature.is_preparable,
        spec.summary or ("Create the object." if signature.creates else f"Call {function.name}."),
        prototype(function),
        notes,
    )


def plan_result(signature: Signature) -> TuplePlan:
    owner = signature.wrapped.owner
    name = f"{owner.name}.{signature.name}" if owner else signature.name
    fields = [f"{each.name}: {each.annotation}" for each in signature.results]
    return TuplePlan(signature.result_class, f"What `{name}` returns.", fields)


def plan_record(info: RecordInfo) -> TuplePlan:
    values = (
        found.from_c.format(f"struct.{field_name(name)}") for name, found in info.fields.values()
    )
    body = [f"return cls({', '.join(values)})"]
    convert = FunctionPlan("_of", ["cls", "struct: Any"], "Self", body, ["classmethod"])
    fields = [f"{name}: {found.annotation}" for name, (_, found) in info.fields.items()]
    return TuplePlan(info.name, info.summary, fields, [convert])
