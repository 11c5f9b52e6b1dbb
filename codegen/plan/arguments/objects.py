"""Inputs that are objects of generated classes."""

from collections.abc import Iterator
from functools import cached_property

from ...problems import unknown
from ..catalog import ClassInfo
from ..expressions import Items, Object, Value, compile_expression
from ..site import block
from .base import Argument, Check
from .host import Counted

ANY = "any"  # in `has`: lifts what the conventions ask for


class Instance(Argument):
    KEYS = frozenset({"optional", "default", "keep", "slot", "has", "like", "passed_as"})
    uses_objects = True

    @cached_property
    def info(self) -> ClassInfo:
        info = self.catalog.class_of(self.c_type)
        assert info is not None
        return info

    @property
    def _takes_arrays(self) -> bool:
        from_array = self.info.spec.array and self.info.spec.array.from_array
        return bool(from_array) and not self.spec.keep

    @property
    def annotation(self) -> str:
        return f"Described[{self.info.name}]" if self._takes_arrays else self.info.name

    @cached_property
    def _checked(self) -> str:
        if not self._takes_arrays:
            return self.name
        return self.local("checked" if self.name.endswith("desc") else "desc")

    @cached_property
    def passed(self) -> str:
        return self._checked if self.spec.passed_as is None else self.local("passed")

    @property
    def value(self) -> Value:
        return Value(self._checked, Object(self.info), self.name)

    def prepare(self) -> list[str]:
        name, cls = self.name, self.info.name
        if self._takes_arrays:
            return [f"{self._checked} = {self.unless_none(f'{cls}._of({name}, {name!r})')}"]
        function = "call.instance" if self.site.has_call else "check.instance"
        return [f"{name} = {self.unless_none(f'{function}({name}, {cls}, {name!r})')}"]

    def checks(self) -> Iterator[Check]:
        yield from expectations(self, self.info, self._checked)
        yield from substitution(self, self.passed)

    def finish(self) -> list[str]:
        return self.kept(self.passed)

    @property
    def note(self) -> str:
        return "kept alive by this object" if self.spec.keep else ""


class LaunchHandle(Instance):
    """The handle of a launch, which the launch itself checks."""

    KEYS = frozenset({"remember"})

    def prepare(self) -> list[str]:
        return []

    def notes(self) -> list[str]:
        """These come before the launch: one that fails, or is prepared, counts too."""
        return self.site.notes(self.name, self.info, self.spec.remember, self.at / "remember")


class This(Argument):
    """The object whose method this is."""

    is_visible = False
    uses_objects = True
    needs_to_be_set = True

    @property
    def value(self) -> Value:
        assert self.site.owner is not None
        return Value("self", Object(self.site.owner))

    @property
    def passed(self) -> str:
        return "self"

    def prepare(self) -> list[str]:
        assert self.site.owner is not None
        # Python lets `Class.method(other)` pass any object as self.
        cls = self.site.owner.name
        if not self.needs_to_be_set:
            return [f"self._use_as({cls}, ready=False)"]
        return [f"call.use(self, {cls})" if self.site.has_call else f"self._use_as({cls})"]


class Instances(Counted):
    KEYS = frozenset({"length"})
    uses_objects = True

    @cached_property
    def info(self) -> ClassInfo:
        info = self.catalog.class_of(self.target)
        assert info is not None
        return info

    @property
    def annotation(self) -> str:
        item = f"Described[{self.info.name}]" if self.info.spec.array else self.info.name
        return f"Sequence[{item}]"

    @cached_property
    def _checked(self) -> str:
        return self.local("checked")

    @property
    def value(self) -> Value:
        return Value(self._checked, Items(Object(self.info)), self.name)

    def prepare(self) -> list[str]:
        cls = self.info.name
        item = (
            f"{cls}._of" if self.info.spec.array else f"lambda x, at: check.instance(x, {cls}, at)"
        )
        return [f"{self._checked} = check.sequence({self.name}, {self.name!r}, {item})"]

    @property
    def passed(self) -> str:
        return f"marshal.pointers({self._checked})"


def substitution(argument: Argument, local: str) -> Iterator[Check]:
    """`passed_as`: C gets an equivalent descriptor, where it would misread the one given."""
    if argument.spec.passed_as is not None:
        yield lambda: [f"{local} = {argument.code('passed_as')}"]


def expectations(argument: Argument, info: ClassInfo, descriptor: str) -> Iterator[Check]:
    """The checks that `has` and `like` ask for: constants at once, the others when they can."""
    spec, at, site = argument.spec, argument.at, argument.site
    wanted = {key: (text, at / "has" / key) for key, text in spec.has.items()}
    if spec.like is not None:
        for key in ("dtype", "shape", "strides"):
            wanted.setdefault(key, (f"{spec.like}.{key}", at / "like"))
    facts = {*info.spec.facts, *info.spec.notes}
    for key, (_, where) in wanted.items():
        if key not in facts:
            raise where.error(unknown(f"fact of {info.name},", key, facts))

    def check(of_others: bool) -> list[str]:
        pairs = []
        for key, (text, where) in wanted.items():
            if text != ANY:
                compiled = compile_expression(text, where, site.scope, site.catalog)
                if bool(compiled.names) == of_others:
                    site.reads += compiled.names
                    pairs.append(f"{key}={compiled.code}")
        if not pairs:
            return []
        site.reads.append(argument.c_name)
        line = f"{descriptor}._expect({argument.name!r}, {', '.join(pairs)})"
        if spec.optional and spec.otherwise is None:
            return block(f"if {descriptor} is not None:", [line])
        return [line]

    yield lambda: check(False)
    yield lambda: check(True)
