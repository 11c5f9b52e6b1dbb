"""The one-shot matmul, and the plans that it keeps."""

import os
from collections.abc import Hashable
from typing import TYPE_CHECKING, Any

from ..runtime.arrays import buffers
from ..runtime.arrays.streams import StreamLike
from ..runtime.arrays.views import ArrayLike
from ..runtime.launch.cache import PlanCache
from ..runtime.native.locks import new_lock
from . import records
from .operands import Options, given_extras, signature_of
from .plan import ArrayT, scalars_of
from .problem import Activation
from .product import Product, choose, launch_first, tune

if TYPE_CHECKING:
    from numpy.typing import DTypeLike

MAX_SHAPES = 4096

_ONE = 1
_PLAIN = (_ONE, 0)
_lock = new_lock()
_products: PlanCache[Product] = PlanCache(MAX_SHAPES)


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
    extras: tuple[Any, ...] = ()
    names: tuple[str, ...] = ()
    if not (c is None and bias is None and a_scale is None and b_scale is None):
        named = given_extras(c, bias, a_scale, b_scale)
        extras, names = tuple(named.values()), tuple(named)
    scalars = _PLAIN
    if alpha is not _ONE or beta is not None or c is not None:
        scalars = scalars_of(alpha, beta, c is not None)
    try:
        key: Hashable = (a.shape, b.shape, out is None, activation, dtype, compute_type, names)  # type: ignore[union-attr]
        products = _products.get(key, ())
    except (AttributeError, TypeError):  # an array need not have a shape, nor one that is a tuple
        layouts = buffers.view(a, "a").layout, buffers.view(b, "b").layout
        key = (layouts, out is None, *map(repr, (activation, dtype, compute_type)), names)
        products = _products.get(key, ())
    for plan, allocate, is_tuned in products:
        if is_tuned or not autotune:
            result: ArrayT = allocate() if out is None else out
            if plan.launch((a, b, result) + extras, scalars, stream):  # noqa: RUF005, which is slower
                return result
    given = {"a": a, "b": b, "out": out, **dict(zip(names, extras, strict=True))}
    signature = signature_of(given, Options(activation, dtype, compute_type))
    choice = choose(signature, given)
    if autotune and not choice.is_tuned:
        choice = tune(signature, given, None)
    result, product = launch_first(signature, choice, given, scalars, stream)
    if product is not None:
        with _lock:
            _products.add(key, product)
    return result


def clear_cache() -> None:
    """Drop the plans that `matmul` keeps."""
    with _lock:
        _products.clear()


def load_tuning(path: str | os.PathLike[str]) -> int:
    """Have new plans use the results in a file, and return their number.

    A damaged file, and results for another version of the library, are ignored with a warning.
    """
    count = records.load(path)
    clear_cache()
    return count
