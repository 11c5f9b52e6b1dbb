"""What every kind of argument can contribute."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import ClassVar, NamedTuple

from ...model import CType, Parameter
from ...spec.document import At
from ...spec.schema import ParameterSpec
from ..catalog import ValueType
from ..expressions import Type, Value
from ..site import Site

Check = Callable[[], list[str]]


class Result(NamedTuple):
    name: str
    annotation: str
    code: str
    type: Type = None


class Argument:
    """One C parameter. `KEYS` are the keys of a spec that mean something for its kind."""

    KEYS: ClassVar[frozenset[str]] = frozenset()
    is_visible: ClassVar[bool] = True  # in the Python signature
    is_output: ClassVar[bool] = False
    uses_objects: ClassVar[bool] = False

    def __init__(
        self, site: Site, parameter: Parameter, spec: ParameterSpec, at: At, name: str
    ) -> None:
        self.site, self.catalog = site, site.catalog
        self.c_name, self.c_type = parameter.name, parameter.type
        self.spec, self.at, self.name = spec, at, name
        self.siblings: dict[str, Argument] = {}

    @property
    def uses_device(self) -> bool:
        return False

    @property
    def annotation(self) -> str:
        raise NotImplementedError

    @property
    def declaration(self) -> str:
        return f"{self.name}: {self.annotation}{' | None' * self.spec.optional}"

    @cached_property
    def default(self) -> str | None:
        text = self.spec.default
        return None if text is None else self.site.constant(text, self.at / "default")

    @property
    def value(self) -> Value | None:
        """What expressions see under the C name."""
        return Value(self.name, shown=self.name)

    @property
    def provider(self) -> str:
        """The C name of the argument whose step makes this one's value."""
        return self.c_name

    def prepare(self) -> list[str]:
        """The statements that check and convert it."""
        return []

    def checks(self) -> Iterator[Check]:
        """Further checks, each placed as early as what it reads allows."""
        return iter(())

    @property
    def passed(self) -> str:
        """What C is given."""
        return self.name

    def finish(self) -> list[str]:
        """The statements after a call that has succeeded."""
        return []

    @property
    def result(self) -> Result | None:
        return None

    @property
    def note(self) -> str:
        """What the docstring says of it."""
        return ""

    def code(self, key: str) -> str:
        return self.site.code(getattr(self.spec, key), self.at / key)

    def local(self, suffix: str) -> str:
        return self.site.namespace.fresh(f"{self.name.rstrip('_')}_{suffix}")

    def unless_none(self, expression: str, instead: str = "None") -> str:
        if not self.spec.optional:
            return expression
        return f"{instead} if {self.name} is None else {expression}"

    def kept(self, value: str) -> list[str]:
        if not self.spec.keep:
            return []
        if "self" not in self.site.scope:
            raise (self.at / "keep").error("only a method has an object that can keep this")
        slot = repr(self.name) if self.spec.slot is None else self.code("slot")
        return [f"self._keep({slot}, {value})"]

    def value_type(self, ctype: CType) -> ValueType | None:
        return self.catalog.value_type(
            ctype, self.at, holds=self.spec.holds, record=self.spec.record
        )

    @property
    def target(self) -> CType:
        """The type that it points to."""
        target = self.catalog.pointee(self.c_type)
        if target is None:
            raise self.at.error(f"{self.c_name} is not a pointer")
        return target


class Derived(Argument):
    """A parameter that follows from another: an array's length, a buffer's size or descriptor."""

    is_visible = False
    source = ""

    @property
    def provider(self) -> str:
        return self.source

    @property
    def value(self) -> Value | None:
        return self._source.derived(self.c_name)

    @property
    def passed(self) -> str:
        return self._source.derived_passed(self.c_name)

    @property
    def _source(self) -> "Deriving":
        source = self.siblings[self.source]
        assert isinstance(source, Deriving)
        return source


class Deriving(Argument):
    """An argument that also gives other C parameters their values."""

    def derived(self, c_name: str) -> Value:
        raise NotImplementedError

    def derived_passed(self, c_name: str) -> str:
        return self.derived(c_name).code

    def derives(self, c_name: str | None) -> bool:
        other = self.siblings.get(c_name or "")
        return isinstance(other, Derived) and other.source == self.c_name
