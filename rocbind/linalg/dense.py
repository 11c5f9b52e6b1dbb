"""The product of a linear layer: evenly spaced rows times one dense matrix, perhaps with a bias.

Models make little else, and change its sizes all the time. A route and a plan take 350 µs to make
and 6% of a launch to follow, and PyTorch takes neither. So this one form is spelled out. Whatever
it declines goes the general way, which also words every refusal.
"""

from collections.abc import Callable
from ctypes import addressof, byref, c_int, sizeof
from functools import lru_cache
from typing import Any

from ..runtime.arrays.frameworks import framework_of
from ..runtime.arrays.frameworks.base import Framework
from ..runtime.arrays.memory import LOWEST_ADDRESS
from ..runtime.arrays.views import View
from ..runtime.launch.frames import WordFrames
from ..runtime.launch.numbers import ByPointer
from ..runtime.native.postponed import POSTPONED, raise_postponed, raises_postponed
from ..runtime.values.layouts import Layout, layout_of
from ..runtime.values.shapes import as_one_axis
from . import algorithms, descriptors, records
from .backend import backend_of
from .meaning import Strided
from .problem import FULL_ALIGNMENT, arrange
from .product import PLAIN, Launcher

_TYPES = ("float16", "bfloat16", "float32", "float64")
_A, _B, _D, _WORKSPACE, _STREAM = 5, 3, 10, 13, 15  # among the arguments of cuBLASLt's call
_FRAMES = WordFrames(16, (_A, _B, _D, _WORKSPACE, _STREAM))
_ODD = FULL_ALIGNMENT - 1


def launcher(
    a: Any,
    b: Any,
    out: Any,
    bias: Any,
    activation: Any,
    chosen: algorithms.Choice | None = None,
    *,
    transposes_b: bool = False,
) -> Launcher | None:
    """What launches on arrays like these, if they have this form."""
    arrays = [a, b] if out is None else [a, b, out]
    if bias is not None:
        arrays.append(bias)
    views: list[View] = []
    try:
        framework: Any = framework_of(a.__class__)
        for array in arrays:
            if framework is None or not isinstance(array, framework.arrays):
                return None
            views.append(view := framework.read(array))
            if view.twist or view.is_tracked or any(view.modes) or view.address & _ODD:
                return None
            if view.platform != "cuda" or view.device != views[0].device:
                return None
    except (TypeError, ValueError):
        return None
    x, w, *others = layouts = [view.described for view in views]
    if x.dtype not in _TYPES or len(w.shape) != 2 or not (x.shape and x.nbytes and w.dense):
        return None
    k, n = w.shape[::-1] if transposes_b else w.shape
    if (w.dtype, k, 1) != (x.dtype, x.shape[-1], x.strides[-1]) or k < 2 or n < 2:
        return None
    ld, m = as_one_axis(x.shape[:-1], x.strides[:-1]) or (0, 0)
    if not x.contiguous and (ld < k or (ld | k) & 7):
        return None
    result = layout_of(x.dtype, (*x.shape[:-1], n), None)
    if out is not None and others[0] != result:
        return None
    if bias is not None and others[-1] != layout_of(x.dtype, (n,), None):
        return None
    if activation not in (None, "relu", "gelu"):
        return None
    is_by_rows = w.contiguous != transposes_b
    form = _form(framework, views[0].device, x.dtype, is_by_rows, bias is not None, activation)
    call = form.call(m, k, n, ld or k, chosen)
    return call and form.launcher(arrays, layouts, result, out is None, *call)


class _Form:
    """All of a problem but its sizes."""

    def __init__(
        self,
        framework: Framework,
        device: int,
        dtype: str,
        is_by_rows: bool,
        has_bias: bool,
        activation: Any,
    ) -> None:
        square = Strided(dtype, (2, 2), (2, 1), FULL_ALIGNMENT)
        arrays = {"a": square, "b": square if is_by_rows else square.seen_as((2, 2), (1, 2))}
        arrays |= {"out": square} | ({"bias": square.seen_as((2,), (1,))} if has_bias else {})
        self._problem = problem = arrange(arrays, activation, None, is_strict=False).problem
        self._framework, self._backend = framework, (backend := backend_of("cuda", device))
        self._desc = descriptors.shared_operation(backend, problem)
        self._preference = algorithms.preference_of(backend, (FULL_ALIGNMENT,) * 4)
        self._type = backend.types.member(dtype)._to_c()
        scalar = descriptors.scalar_type(backend, problem)
        self._scalars = [ByPointer(scalar, "").set(each)._as_parameter_ for each in PLAIN]
        self._current_stream = framework.stream_reader(device)
        self._current_device: Callable[[], int] | None = None
        if backend.platform.device_count > 1:
            self._current_device = framework.device_reader()

    def call(self, m: int, k: int, n: int, ld: int, chosen: algorithms.Choice | None) -> Any:
        """The words of C's call, the cell for a bias, and what the words point to."""
        backend, problem, desc, bias = self._backend, self._problem, self._desc, None
        if self._current_device and self._current_device() != backend.device:
            return None
        raw, owners = backend.api.raw, []
        sizes = (k, n, k) if problem.first.transposed else (n, k, n), (k, m, ld), (n, m, n)
        for size in sizes:  # in memory of our own, which needs no finalizer
            owners.append(layout := raw.cublasLtMatrixLayoutOpaque_t())
            place = addressof(layout), sizeof(layout)
            if raw.cublasLtMatrixLayoutInit_internal.call(*place, self._type, *size):
                return None
        b, a, d = map(addressof, owners)
        if chosen is None and records.has_any():
            sized = zip((problem.first, problem.second, problem.d), sizes, strict=True)
            first, second, last = (e._replace(rows=r, cols=c, ld=s) for e, (r, c, s) in sized)
            chosen = records.find(backend, problem._replace(first=first, second=second, d=last))
        handle = backend.handle._as_parameter_.value
        if chosen is None:
            found, count = raw.cublasLtMatmulHeuristicResult_t(), c_int()
            asked = handle, desc._as_parameter_, b, a, d, d, self._preference._as_parameter_
            status = raw.cublasLtMatmulAlgoGetHeuristic.call(*asked, 1, byref(found), byref(count))
            if status or found.state or not count:
                return None
            algo, nbytes = addressof(found), found.workspaceSize  # the algorithm comes first in it
        else:
            found, algo, nbytes = chosen, chosen.algo._as_parameter_.value, chosen.workspace_size
        if problem.bias:
            desc = descriptors.operation(backend, problem)
            bias = descriptors.cell_of(backend, desc, "bias_pointer")
        (one, zero), operation = map(addressof, self._scalars), desc._as_parameter_.value
        words = handle, operation, one, 0, b, 0, a, zero, 0, d, 0, d, algo, 0, nbytes, 0
        return words, bias, (self, desc, found, owners)

    def launcher(
        self,
        arrays: list[Any],
        layouts: list[Layout],
        result: Layout,
        is_fresh: bool,
        words: tuple[int, ...],
        bias_cell: Any,
        owners: object,
    ) -> Launcher:
        framework, backend, device = self._framework, self._backend, self._backend.device
        arguments, (a_cell, b_cell, d_cell, workspace_cell, stream_cell) = _FRAMES.of(words)
        call, call_on = backend.matmul.bare, backend.platform.call_on
        fits, is_barred = framework.guards(arrays)
        if self._current_device is not None:
            is_barred = _or_elsewhere(is_barred, self._current_device, device)
        read, mark_written = framework.address_of, framework.mark_written
        current_stream, (state, name, usual) = self._current_stream, framework.ordinary
        allocate: Any = is_fresh and framework.maker(result, device, call_on)
        take_scratch: Any = (nbytes := words[_WORKSPACE + 1]) and self._scratch_taker(nbytes)
        low, a_bytes, b_bytes = -result.nbytes, layouts[0].nbytes, layouts[1].nbytes
        bias_bytes = layouts[-1].nbytes
        # Whoever holds this may use the cells. Anyone else declines, and gets another launcher.
        idle = [owners]

        @raises_postponed
        def launch(a: Any, b: Any, out: Any, extras: Any, scalars: Any, stream: Any) -> Any:
            if scalars is not PLAIN or stream is not None or state[name] != usual:
                return None
            if is_barred is not None and is_barred():
                return None
            if out is None:
                if not (fits(a, b, extras[0]) if extras else fits(a, b)):
                    return None
                x, y, z = read(a), read(b), read(out := allocate())
            elif fits(a, b, out, extras[0]) if extras else fits(a, b, out):
                x, y, z = read(a), read(b), read(out)
                if z < LOWEST_ADDRESS or z & _ODD or low < z - x < a_bytes or low < z - y < b_bytes:
                    return None
                if mark_written is not None:
                    mark_written((out,))
            else:
                return None
            if x < LOWEST_ADDRESS or y < LOWEST_ADDRESS or (x | y) & _ODD:
                return None
            try:
                token = idle.pop()
            except IndexError:
                return None
            try:
                if extras:
                    bias_cell.value = w = read(extras[0])
                    if w < LOWEST_ADDRESS or w & _ODD or low < z - w < bias_bytes:
                        return None
                a_cell.value, b_cell.value, d_cell.value = x, y, z
                stream_cell.value = address = current_stream()
                if take_scratch:
                    if (scratch := take_scratch(address)) is None:
                        return None
                    workspace_cell.value = read(scratch)
                if status := call(*arguments):
                    raise backend.matmul.error(status)
                return out
            finally:
                idle.append(token)
                if POSTPONED:
                    raise_postponed()

        return launch

    def _scratch_taker(self, nbytes: int) -> Callable[[int], Any]:
        """Gives an array on the current stream, unless the framework's would not be safe there."""
        framework, platform = self._framework, self._backend.platform
        layout = layout_of("uint8", (nbytes,), None)
        make = framework.maker(layout, self._backend.device, platform.call_on)
        allocator, is_capturing = framework.allocator, platform.api.stream_is_capturing
        return lambda stream: make() if allocator(stream, is_capturing) else None


_form = lru_cache(maxsize=256)(_Form)


def _or_elsewhere(is_barred: Any, current: Callable[[], int], device: int) -> Callable[[], bool]:
    return lambda: current() != device or (is_barred is not None and is_barred())
