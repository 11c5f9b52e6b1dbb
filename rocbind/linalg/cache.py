"""The one-shot matmul, and the plans that it keeps."""

import os
from collections.abc import Hashable
from threading import RLock
from typing import TYPE_CHECKING, Any

from ..runtime.arrays import ArrayLike
from ..runtime.streams import StreamLike
from . import records
from .launcher import Launcher
from .operands import Options, Signature, given_extras, signature_of
from .plan import ArrayT, settings_of
from .problem import Activation

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

MAX_PLANS = 256
MAX_WORKSPACE_BYTES = 256 << 20

_PLANS_A_HINT = 4
_NO_EXTRAS: dict[str, Any] = {}

_lock = RLock()
# Oldest first. A launcher is quick for one kind of array at a time, so each kind has its own.
_plans: dict[tuple[Signature, type], Launcher] = {}
# The latest plans for such shapes and options. Each refuses arrays that are not its own.
_by_hint: dict[Hashable, tuple[Launcher, ...]] = {}


def matmul(
    a: ArrayT,
    b: ArrayLike,
    *,
    out: Any = None,
    c: ArrayLike | None = None,
    alpha: complex = 1,
    beta: complex | None = None,
    bias: ArrayLike | None = None,
    activation: Activation | None = None,
    a_scale: ArrayLike | None = None,
    b_scale: ArrayLike | None = None,
    dtype: "DTypeLike | object" = None,
    compute_type: str | None = None,
    stream: StreamLike | None = None,
    autotune: bool = False,
) -> ArrayT:
    """Compute `activation(alpha * a @ b + beta * c + bias)`.

    out: where the result goes; it may be `c`. Without it, an array of the kind of `a` is made.
    beta: 1 if `c` is given.
    bias: an item for each column of the result.
    a_scale, b_scale: float32 arrays by which float8 matrices are multiplied.
    dtype: that of the result; by default that of `a`, bfloat16 for float8, and int32 for int8.
    compute_type: the library's name for the precision, such as "32F_FAST_TF32".
    autotune: time the library's candidates, unless that has been done for this problem.
    """
    extras, names = _NO_EXTRAS, None
    if not (c is None and bias is None and a_scale is None and b_scale is None):
        extras = given_extras(c, bias, a_scale, b_scale)
        names = tuple(extras)
    settings = (alpha, 0, stream)
    if beta is not None or c is not None:
        settings = settings_of(alpha, beta, stream, c is not None)
    try:
        hint: Any = (type(a), a.shape, b.shape, out is None, activation, dtype, compute_type, names)  # type: ignore[union-attr]
        launchers = _by_hint.get(hint, ())
    except (AttributeError, TypeError):  # an array need not have a shape, nor one that is a tuple
        hint, launchers = None, ()
    for launcher in launchers:
        checked = launcher.checked
        if checked is None or checked.settings != settings or (autotune and not launcher.is_tuned):
            continue
        result: ArrayT = launcher.allocate(a) if out is None else out
        if (
            launcher.launch_quickly((a, b, result, *extras.values()), settings)
            if extras
            else checked.replay.shortcut(a, b, result)
        ):
            return result
    given = {"a": a, "b": b, "out": out, **extras}
    launcher = _find(given, Options(activation, dtype, compute_type), hint)
    if autotune and not launcher.is_tuned:
        launcher.tune({"a": a, "b": b, **extras}, None)
    result = launcher.allocate(a) if out is None else out
    launcher.launch((a, b, result, *extras.values()), settings)
    return result


def _find(given: dict[str, Any], options: Options, hint: Hashable) -> Launcher:
    signature = signature_of(given, options)
    key = signature, type(given["a"])
    with _lock:
        launcher = _plans.pop(key, None)
        if launcher is None:
            launcher = Launcher(signature)
            launcher.plan(given)
        _plans[key] = launcher
        while len(_plans) > MAX_PLANS or _workspace_bytes() > MAX_WORKSPACE_BYTES:
            del _plans[next(iter(_plans))]
            _by_hint.clear()
        if len(_by_hint) >= 4 * MAX_PLANS:
            _by_hint.clear()
        if hint is not None:
            others = (each for each in _by_hint.get(hint, ()) if each is not launcher)
            _by_hint[hint] = (launcher, *others)[:_PLANS_A_HINT]
    return launcher


def _workspace_bytes() -> int:
    return sum(each.workspace_bytes for each in _plans.values())


def clear_cache() -> None:
    """Drop the plans that `matmul` keeps, and free their scratch memory."""
    with _lock:
        _plans.clear()
        _by_hint.clear()


def load_tuning(path: str | os.PathLike[str]) -> int:
    """Have new plans use the results in a file, and return their number.

    A damaged file, and results for another version of the library, are ignored with a warning.
    """
    count = records.load(path)
    clear_cache()
    return count
