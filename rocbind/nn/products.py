"""Matrix products within an operation, and the linear layer."""

from collections.abc import Iterator
from math import prod
from typing import Any

from ..linalg import NoAlgorithmError, records
from ..linalg.algorithms import Choice, candidates
from ..linalg.product import PLAIN, checked
from ..linalg.routes import Options, route_of, strided
from ..runtime.arrays.streams import StreamLike
from ..runtime.launch.series import Part
from ..runtime.values.shapes import as_one_axis
from .activations import activate, before_activation, fusing, require_activation, saves_its_input
from .arguments import broadcasts_to, floating, require
from .operations import apply
from .recording import Recorder
from .views import ranked, transposed, with_ones


def multiply(steps: Recorder, out: Part, a: Part, b: Part, bias: Part | None = None) -> Part:
    """Record `out = a @ b + bias` on `linalg`'s route, in float32 if no kernel has these types."""
    given = {"a": a, "b": b, "out": out} | ({"bias": bias} if bias else {})
    if b.shape[-3:-2] == (1,) and (rows := _as_rows(a)) and (results := _as_rows(out)):
        given |= {"a": rows, "out": results}  # so `b` is read once, and needs no copy
    try:
        _on_route(steps, given)
    except NoAlgorithmError:
        if all(each.dtype == "float32" for each in given.values()):
            raise
        wide = {name: steps.scratch("float32", each.shape) for name, each in given.items()}
        for name in given.keys() - {"out"}:
            steps.copy(wide[name], given[name])
        _on_route(steps, wide)
        steps.copy(given["out"], wide["out"])
    return out


def _as_rows(part: Part) -> Part | None:
    """View the matrices along the last batch axis as one, if they lie so."""
    shape, strides = part.shape, part.layout.strides
    if len(shape) > 2 and (found := as_one_axis(shape[-3:-1], strides[-3:-1])):
        rows = shape[-3] * shape[-2]
        return part.seen_as(
            (*shape[:-3], 1, rows, shape[-1]), (*strides[:-2], found[0], strides[-1])
        )
    return None


def _on_route(steps: Recorder, given: dict[str, Part]) -> None:
    backend, passed = steps.backend, dict(given)
    arrays = tuple((name, strided(each._rocbind_view)) for name, each in given.items())
    route = route_of(backend, arrays, Options())
    if (problem := route.problem) is None:
        return
    whole = {name: given[name].seen_as(*each.given[1:3]) for name, each in route.copies.items()}
    for name, each in route.copies.items():
        passed[name] = steps.scratch(*each.layout[:3])
        if name != "out":
            steps.copy(passed[name], whole[name])

    def offer(wanted: str | None) -> Iterator[tuple[str, Choice]]:
        for count in 1, records.CANDIDATES:  # the whole list is slow to get
            for each in candidates(backend, problem, count)[count > 1 :]:
                if wanted in (None, name := records.digest(each)):
                    yield name, each

    choice = steps.choose(records.key_of(backend, problem), offer)
    views = {name: each._rocbind_view for name, each in passed.items()}
    steps.add(checked(route, choice, passed, views, PLAIN, None))
    if "out" in whole:
        steps.copy(whole["out"], passed["out"])


def _rows(steps: Recorder, part: Part) -> Part:
    """View all axes but the last as one, in a copy if need be."""
    shape = prod(part.shape[:-1]), part.shape[-1]
    if found := as_one_axis(part.shape[:-1], part.layout.strides[:-1]):
        return part.seen_as(shape, (found[0], part.layout.strides[-1]))
    return steps.copy(steps.scratch(part.dtype, part.shape), part).seen_as(shape)


def _forward(
    steps: Recorder, x: Part, w: Part, bias: Part | None, add: Part | None, activation: Any
) -> Iterator[None]:
    floating(input=x, weight=w, bias=bias, add=add)
    require_activation(activation)
    require(len(w.shape) in (1, 2), f"weight must have 1 or 2 axes, not {len(w.shape)}")
    require(
        x.shape[-1:] == w.shape[-1:],
        f"input must have the last size of weight {w.shape}, not {x.shape}",
    )
    shape = x.shape[:-1] + w.shape[:-1]
    broadcasts_to(bias, "bias", shape)
    broadcasts_to(add, "add", shape)
    y = steps.output(x.dtype, shape)
    z = steps.output(x.dtype, shape) if saves_its_input(steps, activation) else y
    yield
    fused = bias if bias and bias.shape == w.shape[:-1] else None
    product = with_ones(z, len(shape), 2 - len(w.shape))
    multiply(steps, product, x, transposed(ranked(w, 2)), ranked(fused, 1))
    terms = {"bias": None if fused else ranked(bias, len(shape)), "add": ranked(add, len(shape))}
    if any(terms.values()) or (activation and z is y):
        activate(steps, z, activation if z is y else None, z=z, **terms)
    if z is not y:
        activate(steps, y, activation, z=z)


def _backward(
    steps: Recorder,
    dy: Part,
    x: Part,
    w: Part,
    bias: Part | None,
    add: Part | None,
    activation: Any,
) -> Iterator[None]:
    dx, dw, dbias, dadd = steps.gradients(x, w, bias, add)
    yield
    dy = before_activation(steps, dy, activation, dadd)
    steps.sum_into(dbias, dy)
    dy = with_ones(dy, len(dy.shape), 2 - len(w.shape))
    if dx:
        multiply(steps, dx, dy, ranked(w, 2))
    if dw:
        multiply(steps, ranked(dw, 2), transposed(_rows(steps, dy)), _rows(steps, x))


_LINEAR, _RECTIFIED = fusing(
    "linear", "input weight bias add", _forward, _backward,
    required=2, unread=["bias", "add"], autocast="narrow",
)  # fmt: skip


def linear(
    input: Any,
    weight: Any,
    bias: Any = None,
    *,
    add: Any = None,
    activation: str | None = None,
    out: Any = None,
    stream: StreamLike | None = None,
    autotune: bool = False,
) -> Any:
    """Compute `activation(input @ weight.T + bias + add)`."""
    operation = _RECTIFIED if activation == "relu" else _LINEAR
    return apply(operation, (input, weight, bias, add), (activation,), out, stream, autotune)[0]
