"""What becomes of the value that C itself returns."""

from collections.abc import Iterator

from ..expressions.nodes import Name, constant
from ..model import Builtin, Pointer, spell
from .catalog import Catalog, ValueType, Wrapped
from .steps import Scope, Step

RETURNED = "returned"  # its name in expressions


def returned_type(wrapped: Wrapped, catalog: Catalog) -> ValueType | None:
    returns, spec, at = wrapped.function.returns, wrapped.spec.returns, wrapped.at / "returns"
    resolved = catalog.model.resolve(returns)
    if spec.reason and not spec.error_if:
        raise at.error("`reason` goes with `error_if`")
    if spec.holds in ("str", "bytes"):
        if not isinstance(resolved, Pointer):
            raise at.error(f"{spell(returns)} is no pointer, so it holds no {spec.holds}")
        if spec.holds == "bytes" and spec.length is None:
            raise at.error("bytes need a `length`")
        return ValueType("borrowed", f"{spec.holds} | None", Name("c_void_p", "global"))
    if spec.length is not None:
        raise at.error("only a result that `holds` str or bytes has a `length`")
    if resolved == Builtin("void"):
        if spec.model_fields_set:
            raise at.error(f"{wrapped.function.name} returns nothing")
        return None
    found = catalog.value_type(
        Builtin("int") if wrapped.spec.returns_status else returns, at, spec.holds
    )
    if found is None:
        raise wrapped.at.error(
            f"a function that returns {spell(returns)} can only be raw, unless that is borrowed "
            "text or bytes: `returns: {holds: str}`"
        )
    return found


def result_steps(wrapped: Wrapped, scope: Scope) -> Iterator[Step]:
    spec, at = wrapped.spec.returns, wrapped.at / "returns"
    if spec.error_if:
        condition = scope.compile(spec.error_if, at / "error_if").node
        reason = scope.compile(spec.reason, at / "reason").node if spec.reason else constant("")
        yield scope.step("error_if", condition=condition, reason=reason)
    if spec.holds in ("str", "bytes"):
        length = scope.compile(spec.length, at / "length").node if spec.length else constant(None)
        yield scope.step("borrow", spec.holds, length=length)
