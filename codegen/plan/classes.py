"""A class: its lifetime, constructors, methods, attributes and facts."""

from dataclasses import dataclass, field

from ..problems import Problems, unknown
from ..spec.schema import ArraySpec, FromArraySpec
from .attributes import plan_attributes
from .catalog import Catalog, ClassInfo
from .expressions import LAYOUT, Object, Value
from .functions import FunctionPlan, plan_function
from .names import Namespace
from .signatures import Signature
from .site import Site, block

ARRAY_FACTS = ("dtype", "shape", "strides", "nbytes")
_INHERITED = ("close", "closed", "as_raw", "from_raw", "from_array", "bind")
_INHERITED_PRIVATE = (
    *("library", "destroy", "starts_ready", "resource", "owned", "adopt", "borrow", "lent"),
    *("child", "owning", "root", "describe", "use", "changed", "keep", "expect", "remember"),
    *(
        "of",
        "shared",
        "struct",
        "hold",
        "bytes",
        "follow",
        "require_device",
        "get_stream",
        "set_stream",
    ),
)


@dataclass
class ClassPlan:
    name: str
    base: str
    summary: str
    notes: list[str] = field(default_factory=list)
    statements: list[str] = field(default_factory=list)
    attributes: list[str] = field(default_factory=list)
    methods: list[FunctionPlan] = field(default_factory=list)


class ClassPlanner:
    def __init__(self, info: ClassInfo, catalog: Catalog) -> None:
        self._info, self._catalog = info, catalog
        self._spec, self._at = info.spec, info.at
        self._names = Namespace([*_INHERITED, *(f"_{each}" for each in _INHERITED_PRIVATE)])

    def plan(self) -> ClassPlan:
        info, spec, problems = self._info, self._spec, Problems()
        summary = spec.summary or f"C's `{info.c_type.name}`."
        plan = ClassPlan(info.name, self._base(), summary, self._notes())
        with problems.collecting():
            plan.statements = self._statements()
        if info.create is None:
            plan.methods.append(self._no_constructor())
        for name in info.methods:
            with problems.collecting():
                plan.methods += self._methods(self._catalog.signature(name))
        with problems.collecting():
            attributes = plan_attributes(info, self._names, self._catalog)
            plan.attributes = attributes.statements
            plan.methods += attributes.methods
        if spec.array is not None:
            with problems.collecting():
                plan.methods += self._array_methods(spec.array)
        for key, entries in (("facts", spec.facts), ("notes", spec.notes)):
            for name, text in entries.items():
                with problems.collecting():
                    plan.methods.append(self._fact(key, name, text))
        problems.raise_any()
        return plan

    def _base(self) -> str:
        if self._info.is_value:
            return "ValueDescriptor"
        if self._spec.context is not None:
            return "Context"
        return "Descriptor" if self._spec.array is None else "ArrayDescriptor"

    def _notes(self) -> list[str]:
        info = self._info
        if info.destroy is not None:
            return [f"`close()`, `with` or collection destroys it, through {info.destroy}."]
        if info.create is not None and not info.is_value:
            return ["The library has no function that destroys it: each one leaks a little."]
        return []

    def _statements(self) -> list[str]:
        info, catalog, at = self._info, self._catalog, self._at
        lines = ["_library = library"]
        if info.is_value:
            lines.append(f"_struct = raw.{catalog.raw.type_name(info.c_type)}")
        if info.destroy is not None:
            lines.append(f"_destroy = {catalog.raw_function(info.destroy, at / 'destroy')}")
        if info.has_setter:
            lines.append("_starts_ready = False")
        for key in ("get_stream", "set_stream"):
            if name := getattr(self._spec.context, key, None):
                lines.append(f"_{key} = {catalog.raw_function(name, at / 'context' / key)}")
        return lines

    def _no_constructor(self) -> FunctionPlan:
        message = f"a {self._info.name} is not created directly; other calls return one"
        return FunctionPlan("__init__", ["self"], "None", [f"raise TypeError({message!r})"])

    def _methods(self, signature: Signature) -> list[FunctionPlan]:
        function, spec, at = signature.wrapped[:3]
        method = plan_function(signature)
        self._names.claim(method.name, function.name, at)
        if signature.role == "init" and not signature.visible and self._info.has_setter:
            return self._settable_constructor(method)
        if spec.new is None:
            return [method]
        passing = signature.passing({each.c_name: each.name for each in signature.visible})
        new = FunctionPlan(
            self._names.claim(spec.new, f"the `new` of {function.name}", at / "new"),
            ["cls", *signature.declarations],
            "Self",
            ["self = cls()", f"self.{method.name}({passing})", "return self"],
            ["classmethod"],
            f"Create one, and `{method.name}` it.",
        )
        return [method, new]

    def _settable_constructor(self, create: FunctionPlan) -> list[FunctionPlan]:
        """With arguments, the constructor also calls the first setter."""
        first = next(name for name, each in self._spec.methods.items() if each.effect == "set")
        setter = self._catalog.signature(self._catalog.function(first, self._at).name)
        overloads = [
            FunctionPlan("__init__", ["self", *parameters], "None", [], ["overload"])
            for parameters in ([], setter.declarations)
        ]
        create.summary = f"Create it unset or, given the arguments of `{setter.name}`, set."
        create.parameters += ["*args: Any", "**kwargs: Any"]
        create.body += block("if args or kwargs:", [f"self.{setter.name}(*args, **kwargs)"])
        return [*overloads, create]

    def _site(self) -> Site:
        return Site(self._catalog, self._info, scope={"self": Value("self", Object(self._info))})

    def _fact(self, key: str, name: str, text: str) -> FunctionPlan:
        at = self._at / key / name
        private = self._names.claim(f"_{name}", f"{key} {name}", at)
        if key == "notes":
            code = f"self._resource.notes.get({name!r}, {self._site().constant(text, at)})"
            return FunctionPlan(private, ["self"], "Any", [f"return {code}"], ["property"])
        body = [f"return {self._site().code(text, at)}"]
        return FunctionPlan(private, ["self"], "Any", body, ["fact"])

    def _array_methods(self, array: ArraySpec) -> list[FunctionPlan]:
        at, site = self._at / "array", self._site()
        for name in ARRAY_FACTS:
            if name not in self._spec.facts:
                raise at.error(f"a class that describes arrays needs the fact {name!r}")
        body = []
        for message, text in array.require.items():
            broken = site.compile(text, at / "require" / message).negated
            body += block(f"if {broken}:", [f"raise self._invalid(name, {message!r})"])
        methods = [FunctionPlan("_require_valid", ["self", "name: str"], "None", body)] * bool(body)
        if array.from_array is not None:
            methods.append(self._from_layout(array.from_array))
        return methods

    def _from_layout(self, spec: FromArraySpec) -> FunctionPlan:
        catalog, at = self._catalog, self._at / "array" / "from_array"
        own = [name for name, each in catalog.wrapped.items() if each.owner is self._info]
        if spec.call not in own:
            raise (at / "call").error(unknown("method", spec.call, own))
        signature = catalog.signature(spec.call)
        expected = [each.c_name for each in signature.visible]
        if sorted(spec.arguments) != sorted(expected):
            raise (at / "arguments").error(f"{spec.call} takes ({', '.join(expected)})")
        site = Site(catalog, self._info, Namespace(["array"]))
        site.scope["array"] = Value("array", LAYOUT, "array")
        body = []
        for name, text in spec.let.items():
            body += site.let(name, text, at / "let" / name)
        for message, text in spec.require.items():
            body += site.refusal(message, text, at / "require" / message)
        given = {
            key: site.code(text, at / "arguments" / key) for key, text in spec.arguments.items()
        }
        passing = signature.passing(given)
        if signature.role == "method":
            body += ["self = cls()", f"self.{signature.name}({passing})"]
        else:
            body.append(f"self = cls{f'.{signature.name}' * (signature.role != 'init')}({passing})")
        body += [*site.assignments(spec.assign, at / "assign"), "return self"]
        return FunctionPlan("_from_layout", ["cls", "array: Layout"], "Self", body, ["classmethod"])
