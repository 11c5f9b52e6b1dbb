"""One matmul with its algorithm, as a plan of the library's own `matmul`."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from ..runtime.arrays import buffers
from ..runtime.attributes.quick import AddressCell
from ..runtime.launch.guard import guard
from ..runtime.launch.plans import Plan
from . import records, tuning
from .backend import Descriptors
from .operands import Signature, allocator
from .problem import FULL_ALIGNMENT

Scalars = tuple[Any, Any]  # alpha and beta


class Choice(NamedTuple):
    candidate: Any  # one of the heuristic's results; None if the result is empty
    is_tuned: bool


def choose(signature: Signature, given: Mapping[str, Any]) -> Choice:
    """The algorithm that tuning has found, or else the heuristic's first."""
    if not signature.layouts["out"].nbytes:
        return Choice(None, False)
    descriptors = Descriptors(signature.backend, signature.problem)
    descriptors.point_to(given)
    recorded = records.find(descriptors, tuning.CANDIDATES)
    return Choice(recorded or descriptors.candidates(1)[0], recorded is not None)


def tune(
    signature: Signature, given: Mapping[str, Any], progress: tuning.Progress | None
) -> Choice:
    inputs = {name: each for name, each in given.items() if name != "out"}
    require_fit(signature, inputs)
    if not signature.layouts["out"].nbytes:
        return Choice(None, True)
    best = tuning.fastest(signature, inputs, progress)
    records.add(signature, best)
    return Choice(best, True)


class Product(NamedTuple):
    """Its plan takes arrays in the order of the signature, if they are of the kinds first given."""

    plan: Plan
    allocate: Callable[[], Any]
    is_tuned: bool

    @property
    def is_live(self) -> bool:
        return self.plan.is_live

    def retire(self) -> None:
        self.plan.retire()


def launch_first(
    signature: Signature, choice: Choice, given: Mapping[str, Any], scalars: Scalars, stream: Any
) -> tuple[Any, Product | None]:
    """The result, and what can launch this again; nothing can if the result is empty."""
    backend, layouts, problem = signature
    allocate = allocator(type(given["a"]), layouts["out"], backend)
    given = {**given, "out": allocate() if given["out"] is None else given["out"]}
    require_fit(signature, given)
    if choice.candidate is None:
        return given["out"], None
    descriptors = Descriptors(backend, problem)
    descriptors.point_to(given)
    arguments = *descriptors.arguments(given), *scalars, choice.candidate.algo, None, stream
    plan = guard([backend.handle], partial(_plan_and_launch, descriptors, arguments, list(given)))
    return given["out"], Product(plan, allocate, choice.is_tuned)


def _plan_and_launch(
    descriptors: Descriptors, arguments: tuple[Any, ...], order: list[str]
) -> Plan:
    call = descriptors.backend.api.matmul._checks_(*arguments)
    taken = {each.name: each for each in call.buffers}
    theirs = {name: f"desc's {attribute}" for name, attribute in descriptors.attributes.items()}
    theirs |= {"out": "d"} | ({"a": "b", "b": "a"} if descriptors.problem.swapped else {})
    call.buffers, call.kept = [taken[theirs.get(name, name)] for name in order], []
    for name, each in zip(order, call.buffers, strict=True):
        each.aligned_to(FULL_ALIGNMENT)  # so that the algorithm depends on the arrays alone
        if attribute := descriptors.attributes.get(name):
            each.cells.append(AddressCell(descriptors.desc, attribute))
    plan = Plan(call)
    plan.launch_checked(call)
    return plan


def require_fit(signature: Signature, given: Mapping[str, Any]) -> None:
    """Say what does not fit under our own names, which the library's call would swap."""
    backend, layouts, problem = signature
    a, b = (problem.first, problem.second)[:: -1 if problem.swapped else 1]
    matrices = {"a": a, "b": b, "c": problem.c, "out": problem.d, "bias": problem.d}
    views = {}
    for name, array in given.items():
        view = buffers.take(array, backend.platform.name, name, writes=name == "out")
        if view.layout != layouts[name]:
            planned, found = layouts[name], view.layout or "an address"
            raise ValueError(f"{name} must be {planned}, as it was planned, not {found}")
        if view.device not in (None, backend.device):
            raise ValueError(f"{name} must be on device {backend.device}, not {view.device}")
        if (matrix := matrices.get(name)) and view.alignment < matrix.alignment:
            raise ValueError(
                f"{name} must be aligned to {matrix.alignment} bytes, as it was planned, "
                f"not {view.alignment}"
            )
        views[name] = view
    out = views.pop("out", None)
    for name, view in views.items():
        is_out = name == "c" and out and (view.address, view.layout) == (out.address, out.layout)
        if out is not None and buffers.overlap(out, view) and not is_out:
            raise ValueError(f"out must not share memory with {name}, unless it is c itself")
