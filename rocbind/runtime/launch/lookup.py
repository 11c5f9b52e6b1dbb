"""The plain call: finds its plan on the handle, or runs the checks and makes one."""

from collections.abc import Callable, Hashable, Sequence
from functools import partial
from numbers import Number
from operator import is_
from typing import Any, TypeAlias, TypeVar

from ..arrays import buffers
from ..arrays.operands import Bound
from ..objects.descriptors import Descriptor
from ..objects.resources import reachable
from .calls import Launch
from .guard import guard, objects_in
from .plans import Plan

Checks: TypeAlias = Callable[..., Launch]  # generated, with the parameters of its function
FunctionT = TypeVar("FunctionT", bound=Callable[..., None])

NO_KEY: Any = []  # a key that holds this cannot be hashed, so its call is checked each time
_IMMUTABLE = (int, float, str, bytes, type(None), Number)


def checked_by(checks: Checks) -> Callable[[FunctionT], FunctionT]:
    """Mark a function that does nothing but check and launch, so that it can be prepared."""

    def mark(function: FunctionT) -> FunctionT:
        vars(function)["_checks_"] = checks
        return function

    return mark


def launch(
    checks: Checks,
    arguments: tuple[Any, ...],
    handle: Any,
    objects: tuple[Any, ...],
    memory: tuple[Any, ...],
    scalars: tuple[Any, ...],
    values: tuple[Any, ...],
    outcomes: tuple[Any, ...],
    stream: Any,
) -> None:
    """`arguments` are all that `checks` takes, and the rest are the same ones by their kinds.

    `values` are the host values that the checks depend on. They depend on `scalars` only through
    the comparisons whose `outcomes` are given.
    """
    parts, arrays = [checks, outcomes], list[Any]()
    try:
        for each in objects:
            parts.append(each._resource_.serial if isinstance(each, Descriptor) else _key_of(each))
        _spread(memory, parts, arrays)
        key: Hashable = (*parts, _frozen(values)) if values else tuple(parts)
        plans = handle._resource_.launches.get(key, ())
    except (AttributeError, TypeError, ValueError, OverflowError):  # the checks will say why
        key, plans = None, ()
    for plan in plans:
        if plan.launch(arrays, scalars, stream):
            return
    guard(objects_in(arguments), partial(_check_and_launch, checks, arguments, key, arrays))


def _check_and_launch(checks: Checks, arguments: Any, key: Hashable, arrays: list[Any]) -> None:
    call, plan, is_lasting = plan_of(checks, arguments)
    sources = [each.source for each in call.buffers[: len(call.buffers) - len(call.kept)]]
    is_same = len(sources) == len(arrays) and all(map(is_, sources, arrays))
    is_kept = is_lasting and is_same and key is not None
    try:
        if is_kept:
            call.handle._resource_.launches.add(key, plan)
        plan.launch_checked(call)
    finally:
        if not is_kept:
            plan.retire()


def plan_of(checks: Checks, arguments: Sequence[Any]) -> tuple[Launch, Plan, bool]:
    """Under `guard`: the checked call, its plan, and whether that can serve later calls too."""
    watched = reachable(each._resource_ for each in objects_in(arguments))
    caches = [(each, each.cache) for each in watched]
    call = checks(*arguments)
    names = checks.__code__.co_varnames
    places = {name: place for place, name in enumerate(names)}
    call.buffers.sort(key=lambda each: places.get(each.name.partition("[")[0], len(names)))
    # Checks that have left a note would find another state next time.
    is_lasting = all(
        each.cache is cache and (not each.is_exposed or each is call.handle._resource_)
        for each, cache in caches
    )
    return call, Plan(call, watched), is_lasting


def _spread(memory: Any, parts: list[Any], arrays: list[Any]) -> None:
    """Add these arguments' buffers to `arrays`, and what is quick to read of them to a key."""
    for each in memory:
        cls = type(each)
        if each is None:
            parts.append(None)
        elif cls is Bound:
            parts.append(each.descriptor._resource_.serial)
            arrays.append(each.buffer)
        elif cls is list or cls is tuple:
            parts.append((list, len(each)))
            _spread(each, parts, arrays)
        elif cls is dict:
            on_host = {key: value for key, value in each.items() if isinstance(value, Number)}
            parts += dict, _frozen([*each]), _frozen([*on_host]), _frozen([*on_host.values()])
            _spread([each[key] for key in each if key not in on_host], parts, arrays)
        else:
            parts.append(getattr(each, "shape", cls))
            arrays.append(each)


def _key_of(value: Any) -> Hashable:
    """For an argument that only describes: an object, a binding, an array, or several."""
    if value is None:
        return None
    if type(value) in (list, tuple):
        return list, *map(_key_of, value)
    value = value.descriptor if isinstance(value, Bound) else value
    return (
        value._resource_.serial if isinstance(value, Descriptor) else buffers.view(value, "").layout
    )


def _frozen(values: Any) -> Hashable:
    """With the types, as `True == 1 == 1.0` and a check takes only some of them."""
    types = tuple(map(type, values))
    if all(map(isinstance, values, [_IMMUTABLE] * len(types))):
        return types, tuple(values)
    return types, *(
        _frozen(each) if cls in (list, tuple) else each if issubclass(cls, _IMMUTABLE) else NO_KEY
        for cls, each in zip(types, values, strict=True)
    )
