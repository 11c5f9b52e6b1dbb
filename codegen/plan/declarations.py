"""The first pass: checks what a spec declares against the model, and enters it in the catalog."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..model import CType, Named, Pointer, Record
from ..model.history import History
from ..problems import InputError, Problems, unknown
from ..spec.document import At
from ..spec.load import Spec, Topic
from ..spec.nodes import is_pattern, matches
from ..spec.schema import ClassSpec, EnumSpec, FunctionSpec, RecordSpec
from .catalog import NONE, Catalog, ClassInfo, RecordField, RecordInfo, Wrapped
from .enums import plan_enum
from .names import Namespace, field_name, is_reserved_type_name
from .raw import RawPlanner


class Declarer:
    def __init__(
        self, spec: Spec, history: History, exports: Namespace, problems: Problems
    ) -> None:
        self._spec, self._exports, self._problems = spec, exports, problems
        self._conventions = spec.library.conventions
        self._families: list[tuple[str, FunctionSpec, At, str, ClassInfo | None]] = []
        classes = [each for topic in spec.topics for each in topic.spec.classes.items()]
        handles = {self._c_type(name, each.type) for name, each in classes}
        self._catalog = Catalog(spec, history, RawPlanner(history, handles))

    def catalog(self) -> Catalog:
        catalog = self._catalog
        for key, declare in (
            ("enums", self._enum),
            ("classes", self._class),
            ("records", self._record),
        ):
            for topic in self._spec.topics:
                for name, spec in getattr(topic.spec, key).items():
                    c_type, at = self._c_type(name, spec.type), topic.at / key / name
                    with self._entry(name, c_type):
                        if is_reserved_type_name(name):
                            raise at.error(f"Python or rocbind already uses the name {name!r}")
                        self._exports.claim(name, f"{c_type} in {topic.name}", at)
                        declare(name, c_type, spec, at, topic)
        for info in catalog.classes.values():
            self._members(info)
        for topic in self._spec.topics:
            for name, function in topic.spec.functions.items():
                self._wrap(name, function, topic.at / "functions" / name, topic.name, None)
        for family in self._families:
            self._wrap_family(*family)
        return catalog

    def _wrap_family(
        self, family: str, spec: FunctionSpec, at: At, topic: str, owner: ClassInfo | None
    ) -> None:
        """It takes the functions that no name, and no earlier pattern, has taken."""
        catalog = self._catalog
        taken = {*self._spec.named_functions(), *(e.destroy for e in catalog.classes.values())}
        left_raw = [each for topic in self._spec.topics for each in topic.spec.raw_only]
        for pattern in family.split("|"):
            found = [each for each in catalog.model.functions if matches(each.name, pattern)]
            if not found:
                self._problems.add(at.place, unknown("function", pattern, catalog.model.function))
            for name in (each.name for each in found if not each.variadic):
                is_bound = ("function", name) not in catalog.skipped
                is_taken = name in taken or name in catalog.wrapped
                if is_bound and not is_taken and not any(matches(name, e) for e in left_raw):
                    self._wrap(name, spec, at, topic, owner)

    @contextmanager
    def _entry(self, *names: str) -> Iterator[None]:
        """Record an entry's problems, and keep what rests on it from adding more."""
        with self._problems.collecting():
            try:
                yield
            except InputError:
                self._catalog.broken.update(names)
                raise

    def _c_type(self, name: str, given: str | None) -> str:
        return given or self._conventions.type.replace("{}", name) or name

    def _enum(self, name: str, c_type: str, spec: EnumSpec, at: At, topic: Topic) -> None:
        catalog = self._catalog
        baseline = catalog.library.version.baseline or next(
            each.name for each in catalog.history.releases if not each.noted
        )
        plan = plan_enum(name, c_type, spec, at, catalog.history, catalog.names, baseline)
        catalog.enums[name], catalog.enum_topics[name] = plan, topic.name
        catalog.enums.setdefault(plan.c_name, plan)
        for c_name, member in plan.by_c_name.items():
            catalog.enumerators.setdefault(c_name, (name, member))

    def _named_type(self, c_type: str, at: At) -> Named:
        model = self._catalog.model
        named = model.named(c_type)
        if named is None:
            raise (at / "type").error(unknown("type", c_type, {*model.typedef, *model.record}))
        return named

    def _complete_record(self, named: Named) -> Record | None:
        model = self._catalog.model
        resolved = model.resolve(named)
        if isinstance(resolved, Named) and resolved.kind == "record":
            record = model.record[resolved.name]
            is_skipped = ("struct", record.name) in self._catalog.skipped
            return record if record.fields and not is_skipped else None
        return None

    def _class(self, name: str, c_type: str, spec: ClassSpec, at: At, topic: Topic) -> None:
        catalog, named = self._catalog, self._named_type(c_type, at)
        resolved = catalog.model.resolve(named)
        if not isinstance(resolved, Pointer) and getattr(resolved, "kind", "") != "record":
            raise (at / "type").error(f"{c_type} is neither a pointer nor a struct")
        if (spec.array or spec.context) and catalog.library.platform is None:
            raise at.error("a library with device memory needs a `platform`")
        lifetime = []
        for key in ("create", "destroy"):
            function = getattr(spec, key) or getattr(self._conventions, key).replace("{}", name)
            if not function:
                raise at.error(f"say which function is its `{key}`, or that there is `{NONE}`")
            lifetime.append(None if function == NONE else catalog.function(function, at / key).name)
        create, destroy = lifetime
        is_value = destroy is None and self._complete_record(named) is not None
        info = ClassInfo(name, spec, at, topic.name, named, is_value, create, destroy)
        catalog.add_class(info)
        if destroy is not None:
            takes = catalog.model.function[destroy].parameters
            if len(takes) != 1 or not _is_object(takes[0].type, info, catalog):
                del catalog.classes[name]
                raise (at / "destroy").error(f"{destroy} must take one {c_type}, and nothing else")

    def _record(self, name: str, c_type: str, spec: RecordSpec, at: At, topic: Topic) -> None:
        catalog = self._catalog
        record = self._complete_record(self._named_type(c_type, at))
        if record is None:
            raise (at / "type").error(f"{c_type} is not a struct that the raw layer binds")
        types = dict(self._fields(record))
        fields, names = {}, Namespace(["count", "index"])
        for c_name in [*spec.fields, *spec.names]:
            if c_name not in types:
                raise (at / "fields").error(unknown("field", c_name, types))
            found = catalog.value_type(types[c_name], at / "fields")
            if found is None:
                raise (at / "fields").error(f"the field {c_name} is not a plain value")
            python = spec.names.get(c_name) or catalog.names.parameter(c_name)
            fields[names.claim(python, c_name, at / "fields")] = RecordField(
                field_name(c_name), found
            )
        summary = spec.summary or f"C's `{c_type}`."
        catalog.records[name] = RecordInfo(name, record.name, summary, topic.name, fields)

    def _fields(self, record: Record) -> Iterator[tuple[str, CType]]:
        for each in record.fields:
            if each.anonymous and isinstance(each.type, Named):
                yield from self._fields(self._catalog.model.record[each.type.name])
            else:
                yield each.name, each.type

    def _members(self, info: ClassInfo) -> None:
        methods = {info.create: FunctionSpec()} if info.create else {}
        for name, spec in (methods | info.spec.methods).items():
            self._wrap(name, spec, info.at / "methods" / name, info.topic, info)
        for index, family in enumerate(info.spec.attributes):
            at = info.at / "attributes" / index
            for c_name, attribute in family.members.items():
                with self._problems.collecting():
                    keys = self._catalog.attribute_keys(family, at)
                    name = keys.property_name(c_name, attribute.name, at / "members" / c_name)
                    info.attributes[name] = attribute

    def _wrap(
        self, name: str, spec: FunctionSpec, at: At, topic: str, owner: ClassInfo | None
    ) -> None:
        if is_pattern(name):
            self._families.append((name, spec, at, topic, owner))
            return
        with self._entry(name):
            function = self._catalog.function(name, at)
            for info in self._catalog.classes.values():
                if info.destroy == function.name:
                    raise at.error(
                        f"{name} destroys a {info.name}, and `close()` would do so again; "
                        "leave it out, as `close()` calls it"
                    )
            if earlier := self._catalog.wrapped.get(function.name):
                raise at.error(f"{name} is already wrapped, at {earlier.at.place}")
            self._catalog.wrapped[function.name] = Wrapped(function, spec, at, topic, owner)
            if owner is not None:
                owner.methods.append(function.name)


def _is_object(ctype: CType, info: ClassInfo, catalog: Catalog) -> bool:
    found = catalog.class_of(ctype)  # two classes may share a C type
    return found is not None and found.c_type == info.c_type
