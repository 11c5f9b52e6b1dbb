"""The one-shot matmul, and the plans that it keeps."""

import os
from collections.abc import Hashable
from threading import RLock
from typing import TYPE_CHECKING, Any

from ..runtime.arrays import ArrayLike
from ..runtime.fingerprints import fingerprints
from ..runtime.streams import StreamLike
from . import records
from .launcher import Launcher
from .operands import Options, Signature, given_extras, signature_of
from .plan import ArrayT, settings_of
from .problem import FULL_ALIGNMENT, Activation

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

MAX_PLANS = 256
MAX_WORKSPACE_BYTES = 256 << 20

_LOW_BITS = FULL_ALIGNMENT - 1
_NO_EXTRAS: dict[str, Any] = {}

_lock = RLock()
_plans: dict[Signature, Launcher] = {}  # oldest first
_by_fingerprints: dict[Hashable, Launcher] = {}  # a quicker way to the same plans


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
    arrays: list[Any] = [a, b] if out is None else [a, b, out]
    extras = _NO_EXTRAS
    if not (c is None and bias is None and a_scale is None and b_scale is None):
        extras = given_extras(c, bias, a_scale, b_scale)
        arrays += extras.values()
    settings = (alpha, 0, stream)
    if beta is not None or c is not None:
        settings = settings_of(alpha, beta, stream, c is not None)
    addresses, keys = fingerprints(arrays)
    low_bits = [each & _LOW_BITS for each in addresses]
    key: Any = (activation, dtype, compute_type, *extras, *keys, *low_bits)
    launcher = _by_fingerprints.get(key)
    if launcher is None:
        given = {"a": a, "b": b, "out": out, **extras}
        launcher = _find(given, Options(activation, dtype, compute_type), key, keys)
    if autotune and not launcher.is_tuned:
        launcher.tune({"a": a, "b": b, **extras}, None)
    if out is None:
        out = launcher.allocate(a)
        (address,), (found,) = fingerprints([out])
        arrays.insert(2, out)
        addresses.insert(2, address)
        keys.insert(2, found)
    launcher.launch(arrays, addresses, keys, settings)
    result: ArrayT = out
    return result


def _find(given: dict[str, Any], options: Options, key: Hashable, keys: list[Hashable]) -> Launcher:
    signature = signature_of(given, options)
    with _lock:
        launcher = _plans.pop(signature, None)
        if launcher is None:
            launcher = Launcher(signature)
            launcher.plan(given)
        _plans[signature] = launcher
        while len(_plans) > MAX_PLANS or _workspace_bytes() > MAX_WORKSPACE_BYTES:
            del _plans[next(iter(_plans))]
            _by_fingerprints.clear()
        if len(_by_fingerprints) >= 4 * MAX_PLANS:
            _by_fingerprints.clear()
        if None not in keys:
            _by_fingerprints[key] = launcher
    return launcher


def _workspace_bytes() -> int:
    return sum(each.workspace_bytes for each in _plans.values())


def clear_cache() -> None:
    """Drop the plans that `matmul` keeps, and free their scratch memory."""
    with _lock:
        _plans.clear()
        _by_fingerprints.clear()


def load_tuning(path: str | os.PathLike[str]) -> int:
    """Have new plans use the results in a file, and return their number.

    A damaged file, and results for another version of the library, are ignored with a warning.
    """
    count = records.load(path)
    clear_cache()
    return count
