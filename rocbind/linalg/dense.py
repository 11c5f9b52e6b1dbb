"""The product of a linear layer: evenly spaced rows times one dense matrix, perhaps with a bias.

Models make little else, and change its sizes all the time. A route and a plan take 350 µs to make
and 6% of a launch to follow, and PyTorch takes neither. So this one form is spelled out. Whatever
it declines goes the general way, which also words every refusal.
"""

from collections.abc import Callable
from ctypes import addressof, byref, c_int, c_void_p, sizeof
from functools import lru_cache
from math import prod
from typing import Any, NamedTuple

from ..runtime.arrays.frameworks import framework_of
from ..runtime.arrays.frameworks.base import Framework
from ..runtime.arrays.memory import LOWEST_ADDRESS
from ..runtime.arrays.views import View
from ..runtime.launch.cache import PlanCache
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
    weights = (b,) if bias is None else (b, bias)
    try:
        framework: Any = framework_of(a.__class__)
        if not (framework and (view := _usual(framework, a))):
            return None
        x, key = view.described, (b.nbytes, len(weights), activation, transposes_b)
        for layer in _layers.get(key, ()):
            if layer.form.framework is framework and layer.fits(*weights):
                break
        else:
            if not (made := _layer(framework, weights, activation, transposes_b)):
                return None
            _layers.add(key, layer := made)
        _, form, k, n, sizes = layer
        if (x.dtype, view.device, x.shape[-1:]) != (form.dtype, form.device, (k,)) or not x.nbytes:
            return None
        result = layout_of(x.dtype, (*x.shape[:-1], n), None)
        if out is not None:
            written = _usual(framework, out)
            if not written or (written.layout, written.device) != (result, view.device):
                return None
    except (AttributeError, TypeError, ValueError, RuntimeError):
        return None
    ld, m = k, prod(x.shape) // k
    if not x.contiguous:
        ld, _ = as_one_axis(x.shape[:-1], x.strides[:-1]) or (0, 0)
        if x.strides[-1] != 1 or ld < k or (ld | k) & 7:
            return None
    arrays = (a, *weights) if out is None else (a, b, out, *weights[1:])
    call = form.call(m, k, n, ld, chosen)
    return call and form.launcher(arrays, (x.nbytes, *sizes), result, out is None, *call)


def _usual(framework: Framework, array: Any) -> View | None:
    if not isinstance(array, framework.arrays):
        return None
    view = framework.read(array)
    is_odd = view.twist or view.is_tracked or any(view.modes) or view.address & _ODD
    return None if is_odd or view.platform != "cuda" else view


class _Layer(NamedTuple):
    """What has been read of a matrix and its bias, whose sizes seldom change."""

    fits: Callable[..., bool]
    form: "_Form"
    k: int
    n: int
    sizes: tuple[int, int]  # in bytes


_layers: PlanCache[_Layer] = PlanCache(256)


def forget() -> None:
    _layers.forget(bool)


def _layer(
    framework: Framework, weights: tuple[Any, ...], activation: Any, transposes_b: bool
) -> _Layer | None:
    matrix, *biases = (_usual(framework, each) for each in weights)
    if not matrix or activation not in (None, "relu", "gelu"):
        return None
    w = matrix.described
    if w.dtype not in _TYPES or len(w.shape) != 2 or min(w.shape) < 2 or not w.dense:
        return None
    k, n = w.shape[::-1] if transposes_b else w.shape
    row = layout_of(w.dtype, (n,), None)
    if not all(e and (e.layout, e.device) == (row, matrix.device) for e in biases):
        return None
    is_by_rows = w.contiguous != transposes_b
    form = _form(framework, matrix.device, w.dtype, is_by_rows, bool(biases), activation)
    return _Layer(framework.matcher(weights), form, k, n, (w.nbytes, row.nbytes))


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
        self.framework, self.device, self.dtype = framework, device, dtype
        self._backend = backend = backend_of("cuda", device)
        self._desc = descriptors.shared_operation(backend, problem)
        self._bias_offset = has_bias and descriptors.offset_of(
            backend, descriptors.operation(backend, problem), "bias_pointer"
        )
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
        backend, problem, bias = self._backend, self._problem, None
        is_elsewhere = self._current_device and self._current_device() != self.device
        if is_elsewhere or self._bias_offset is None:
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
        handle, desc = backend.handle._as_parameter_.value, self._desc._as_parameter_.value
        if chosen is None:
            found, count = raw.cublasLtMatmulHeuristicResult_t(), c_int()
            asked = handle, desc, b, a, d, d, self._preference._as_parameter_
            status = raw.cublasLtMatmulAlgoGetHeuristic.call(*asked, 1, byref(found), byref(count))
            if status or found.state or not count:
                return None
            algo, nbytes = addressof(found), found.workspaceSize  # the algorithm comes first in it
        else:
            found, algo, nbytes = chosen, chosen.algo._as_parameter_.value, chosen.workspace_size
        if problem.bias:
            owners.append(descriptors.Words.from_buffer_copy(descriptors.Words.from_address(desc)))
            desc = addressof(owners[-1])
            bias = c_void_p.from_address(desc + self._bias_offset)
        one, zero = map(addressof, self._scalars)
        words = handle, desc, one, 0, b, 0, a, zero, 0, d, 0, d, algo, 0, nbytes, 0
        return words, bias, (self, found, owners)

    def launcher(
        self,
        arrays: tuple[Any, ...],
        sizes: tuple[int, int, int],
        result: Layout,
        is_fresh: bool,
        words: tuple[int, ...],
        bias_cell: Any,
        owners: object,
    ) -> Launcher:
        framework, backend, device = self.framework, self._backend, self.device
        arguments, (a_cell, b_cell, d_cell, workspace_cell, stream_cell) = _FRAMES.of(words)
        call, call_on = backend.matmul.bare, backend.platform.call_on
        fits, is_barred = framework.guards(arrays)
        if self._current_device is not None:
            is_barred = _or_elsewhere(is_barred, self._current_device, device)
        read, mark_written = framework.address_of, framework.mark_written
        current_stream, (state, name, usual) = self._current_stream, framework.ordinary
        allocate: Any = is_fresh and framework.maker(result, device, call_on)
        take_scratch: Any = (nbytes := words[_WORKSPACE + 1]) and self._scratch_taker(nbytes)
        low, (a_bytes, b_bytes, bias_bytes) = -result.nbytes, sizes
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
        framework, platform = self.framework, self._backend.platform
        layout = layout_of("uint8", (nbytes,), None)
        make = framework.maker(layout, self.device, platform.call_on)
        allocator, is_capturing = framework.allocator, platform.api.stream_is_capturing
        return lambda stream: make() if allocator(stream, is_capturing) else None


_form = lru_cache(maxsize=256)(_Form)


def _or_elsewhere(is_barred: Any, current: Callable[[], int], device: int) -> Callable[[], bool]:
    return lambda: current() != device or (is_barred is not None and is_barred())
