"""The product of a linear layer: contiguous rows times one dense matrix, perhaps with a bias.

Models make little else, and change its sizes all the time. A route and a plan take 350 µs to make
and 6% of a launch to follow, and PyTorch takes neither. So this one form is spelled out. Whatever
it declines goes the general way, which also words every refusal.
"""

from collections.abc import Callable
from ctypes import addressof, byref, c_int, c_void_p
from functools import lru_cache
from math import prod
from typing import Any

from ..runtime.arrays.frameworks import framework_of
from ..runtime.arrays.frameworks.base import Framework
from ..runtime.arrays.memory import LOWEST_ADDRESS
from ..runtime.arrays.views import View
from ..runtime.launch.frames import frame_of_words
from ..runtime.launch.numbers import ByPointer
from ..runtime.launch.scratch import call_with_scratch
from ..runtime.native.postponed import POSTPONED, raise_postponed, raises_postponed
from ..runtime.values.layouts import Layout, layout_of
from . import algorithms, descriptors, records
from .backend import Backend, backend_of
from .meaning import Strided
from .problem import FULL_ALIGNMENT, Problem, arrange
from .product import PLAIN, Launcher

_TYPES = ("float16", "bfloat16", "float32", "float64")
_B, _A, _C, _D, _WORKSPACE, _STREAM = 3, 5, 8, 10, 13, 15  # among the arguments of cuBLASLt's call
_ODD = FULL_ALIGNMENT - 1


def launcher(
    a: Any, b: Any, out: Any, bias: Any, activation: Any, chosen: algorithms.Choice | None = None
) -> Launcher | None:
    """What launches on arrays like these, if they have this form."""
    arrays = [each for each in (a, b, out, bias) if each is not None]
    try:
        framework: Any = framework_of(a.__class__)
        is_known = framework and all(isinstance(each, framework.arrays) for each in arrays)
        views: list[View] = [*map(framework.read, arrays)] if is_known else []
    except (TypeError, ValueError):
        return None
    if len(views) < 2 or b is None or activation not in (None, "relu", "gelu"):
        return None
    x, w, device = views[0].described, views[1].described, views[0].device
    if x.dtype not in _TYPES or not (x.contiguous and x.shape and x.nbytes and len(w.shape) == 2):
        return None
    (k, n), result = w.shape, layout_of(x.dtype, (*x.shape[:-1], w.shape[1]), None)
    if (w.dtype, k) != (x.dtype, x.shape[-1]) or min(k, n) < 2 or not w.dense:
        return None
    wanted = [x, w] + [result] * (out is not None)
    wanted += [] if bias is None else [layout_of(x.dtype, (n,), None)]
    for view, layout in zip(views, wanted, strict=True):
        is_usual = not (view.twist or view.is_tracked or any(view.modes) or view.address & _ODD)
        if not is_usual or (view.layout, view.platform, view.device) != (layout, "cuda", device):
            return None
    backend = backend_of("cuda", device)
    if backend.platform.current_device() != device:
        return None
    form = _form(backend, x.dtype, w.contiguous, bias is not None, activation)
    call = form.call(prod(x.shape[:-1]), k, n, chosen)
    return call and _launcher(framework, backend, arrays, wanted, result, out is None, *call)


class _Form:
    """All of a problem but its sizes."""

    def __init__(self, backend: Backend, problem: Problem) -> None:
        self._backend, self._problem, self._raw = backend, problem, backend.api.raw
        self._desc = descriptors.shared_operation(backend, problem)
        self._preference = algorithms.preference_of(backend, (FULL_ALIGNMENT,) * 4)
        self._type = backend.types.member(problem.d.dtype)._to_c()
        dtype = descriptors.scalar_type(backend, problem)
        self._scalars = [ByPointer(dtype, "").set(each)._as_parameter_ for each in PLAIN]
        self.layout = lru_cache(maxsize=256)(self._layout)

    def _layout(self, rows: int, cols: int) -> Any:
        create, made = self._raw.cublasLtMatrixLayoutCreate, c_void_p()
        create.check(byref(made), self._type, rows, cols, rows)
        return self._backend.api.MatrixLayout._owning_(made.value, create)

    def call(self, m: int, k: int, n: int, chosen: algorithms.Choice | None) -> Any:
        """The words of C's call, the cell for a bias, and what the words point to."""
        backend, problem, desc, bias = self._backend, self._problem, self._desc, None
        stored = (k, n) if problem.first.transposed else (n, k)
        b, a, d = self.layout(*stored), self.layout(k, m), self.layout(n, m)
        if chosen is None and records.has_any():
            sizes = zip(
                (problem.first, problem.second, problem.d), (stored, (k, m), (n, m)), strict=True
            )
            first, second, last = (e._replace(rows=r, cols=c, ld=r) for e, (r, c) in sizes)
            chosen = records.find(backend, problem._replace(first=first, second=second, d=last))
        if chosen is None:
            found, count = self._raw.cublasLtMatmulHeuristicResult_t(), c_int()
            asked = (
                backend.handle,
                desc,
                b,
                a,
                d,
                d,
                self._preference,
                1,
                byref(found),
                byref(count),
            )
            if self._raw.cublasLtMatmulAlgoGetHeuristic.call(*asked) or found.state or not count:
                return None
            algo, nbytes = addressof(found), found.workspaceSize  # the algorithm comes first in it
        else:
            found, algo, nbytes = chosen, chosen.algo._as_parameter_.value, chosen.workspace_size
        if problem.bias:
            desc = descriptors.operation(backend, problem)
            bias = descriptors.cell_of(backend, desc, "bias_pointer")
        handle, of_desc, of_b, of_a, of_d = [
            e._as_parameter_.value for e in (backend.handle, desc, b, a, d)
        ]
        one, zero = map(addressof, self._scalars)
        words = [handle, of_desc, one, 0, of_b, 0, of_a, zero, 0, of_d, 0, of_d, algo, 0, nbytes, 0]
        return words, bias, (self, desc, b, a, d, found)


@lru_cache(maxsize=256)
def _form(backend: Backend, dtype: str, is_by_rows: bool, has_bias: bool, activation: Any) -> _Form:
    square = Strided(dtype, (2, 2), (2, 1), FULL_ALIGNMENT)
    arrays = {"a": square, "b": square if is_by_rows else square.seen_as((2, 2), (1, 2))}
    arrays |= {"out": square} | ({"bias": square.seen_as((2,), (1,))} if has_bias else {})
    return _Form(backend, arrange(arrays, activation, None, is_strict=False).problem)


def _launcher(
    framework: Framework,
    backend: Backend,
    arrays: list[Any],
    layouts: list[Layout],
    result: Layout,
    is_fresh: bool,
    words: list[int],
    bias_cell: Any,
    owners: object,
) -> Launcher:
    arguments, cells = frame_of_words(words, (_A, _B, _C, _D, _WORKSPACE, _STREAM))
    a_cell, b_cell, c_cell, d_cell, workspace_cell, stream_cell = cells
    platform, device, call = backend.platform, backend.device, backend.matmul.bare
    fits, read, mark_written = (
        framework.matcher(arrays),
        framework.address_of,
        framework.mark_written,
    )
    allocate: Any = is_fresh and framework.maker(result, device, platform.call_on)
    current_stream, (state, name, usual) = framework.stream_reader(device), framework.ordinary
    current_device: Callable[[], int] | None = None
    if platform.device_count > 1:
        current_device = framework.device_reader()
    scratch = words[_WORKSPACE + 1] and [(words[_WORKSPACE + 1], [workspace_cell], False)]
    low, a_bytes, b_bytes = -result.nbytes, layouts[0].nbytes, layouts[1].nbytes
    bias_bytes = layouts[-1].nbytes
    # Whoever holds this may use the cells. Anyone else declines, and gets a launcher of their own.
    idle = [owners]

    @raises_postponed
    def launch(a: Any, b: Any, out: Any, extras: Any, scalars: Any, stream: Any) -> Any:
        if scalars is not PLAIN or stream is not None or state[name] != usual:
            return None
        if current_device is not None and current_device() != device:
            return None
        if out is None:
            if not (fits(a, b, *extras) if extras else fits(a, b)):
                return None
            x, y, z = read(a), read(b), read(out := allocate())
        elif fits(a, b, out, *extras) if extras else fits(a, b, out):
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
            a_cell.value, b_cell.value = x, y
            c_cell.value = d_cell.value = z
            stream_cell.value = address = current_stream()
            if not scratch:
                status = call(*arguments)
            elif allocator := framework.allocator(address, platform.api.stream_is_capturing):
                status = call_with_scratch(
                    call, arguments, scratch, allocator, address, platform.api
                )
            else:
                return None
            if status:
                raise backend.matmul.error(status)
            return out
        finally:
            idle.append(token)
            if POSTPONED:
                raise_postponed()

    return launch
