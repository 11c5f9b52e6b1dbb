"""PyTorch. Its private functions are many times quicker; each has a public one to fall back on."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import attrgetter, is_, itemgetter
from typing import Any

from ...native.lazy import lazy
from ...values.layouts import Layout, layout_of
from ..streams import PER_THREAD, StreamRef
from ..views import Twist, View
from .base import Allocator, Framework, Guards, RowGuards

_requires_grad, _is_nested = attrgetter("requires_grad"), attrgetter("is_nested")


@cache
def _dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


def _private(holder: Any, path: str, public: Any) -> Any:
    for name in path.split("."):
        holder = getattr(holder, name, None)
    return public if holder is None else holder


class PyTorch(Framework):
    def __init__(self, torch: Any) -> None:
        self._torch, self._platform = torch, "rocm" if torch.version.hip else "cuda"
        self.arrays, self.key, self.address_of = torch.Tensor, self._key, torch.Tensor.data_ptr
        self._current_stream: Callable[[int], int] = _private(
            torch,
            "_C._cuda_getCurrentRawStream",
            lambda at: torch.cuda.current_stream(at).cuda_stream,
        )
        self._guards = _private(torch, "_C._dynamo.guards.TensorGuards", None)
        self._count_modes = _private(torch, "_C._len_torch_dispatch_stack", int)
        is_tracing = _private(torch, "jit.is_tracing", bool)  # which is deprecated, and may go
        self._is_jit_tracing = _private(torch, "_C._is_tracing", is_tracing)
        self._forward_mode = torch.autograd.forward_ad
        # No guard sees a tangent, so none may exist. Without this name, a tensor is always asked.
        state = vars(self._forward_mode)
        self.ordinary = (
            (state, "_current_level", -1) if "_current_level" in state else ({"": 0}, "", 1)
        )
        public = torch.autograd.graph.increment_version
        self.mark_written = _private(torch, "_C._increment_version", public)
        try:
            self.mark_written(())
        except (TypeError, RuntimeError):  # before 2.5 it takes one tensor
            self.mark_written = lambda tensors: [*map(public, tensors)]

    def is_recorded(self, tensor: Any) -> bool:
        return bool(tensor.requires_grad and self._torch.is_grad_enabled())

    def is_tracked(self, tensor: Any) -> bool:
        """Whether autograd, backward or forward, has to know of what is computed from it."""
        if self.is_recorded(tensor):
            return True
        return not self.is_ordinary() and self._forward_mode.unpack_dual(tensor).tangent is not None

    def is_dispatched(self, tensor: Any) -> bool:
        """Whether Python code stands behind it, as behind a fake or a distributed tensor."""
        return type(tensor).__torch_dispatch__ is not self._torch.Tensor.__torch_dispatch__

    def modes(self) -> tuple[bool, int]:
        """Whether autocast is on, and how many modes are watching the dispatcher."""
        return self._torch.is_autocast_enabled(), self._count_modes()

    def wants_determinism(self) -> bool:
        is_pinned = self._torch.backends.cudnn.deterministic
        return bool(is_pinned or self._torch.are_deterministic_algorithms_enabled())

    def read(self, tensor: Any) -> View:
        if self._is_jit_tracing():
            raise ValueError("torch.jit.trace would take this call's result for a constant")
        if tensor.layout is not self._torch.strided or tensor.is_nested:
            raise ValueError("the memory of a sparse or nested tensor cannot be used")
        if type(tensor) is not self.arrays and self.is_dispatched(tensor):
            raise ValueError(f"a {type(tensor).__name__} has no plain memory; pass a plain tensor")
        layout = layout_of(_dtype_name(tensor.dtype), tensor.shape, tensor.stride())
        if not tensor.is_cuda:
            return View(0, layout, "host")
        try:
            address, storage = tensor.data_ptr(), tensor.untyped_storage()
            start, nbytes = storage.data_ptr(), storage.nbytes()
        except RuntimeError:
            raise ValueError("it has no memory of its own, as inside torch.func") from None
        if layout.nbytes and not (start and address + layout.nbytes <= start + nbytes):
            raise ValueError("it has no memory: its storage has been freed or cut short")
        device, conjugated, negated = tensor.get_device(), tensor.is_conj(), tensor.is_neg()
        view = View(
            address,
            layout,
            self._platform,
            device,
            None,
            tensor,
            framework=self,
            modes=self.modes(),
        )
        view.stream, view.is_tracked = (
            StreamRef(self._current_stream(device)),
            self.is_tracked(tensor),
        )
        view.twist = Twist((), conjugated, negated) if conjugated or negated else None
        return view

    def _key(self, tensor: Any) -> Hashable:
        try:
            view = self.read(tensor)
        except (TypeError, ValueError):
            return object()
        return object() if view.is_tracked else (view.key, view.twist)

    def guards(self, tensors: Sequence[Any]) -> Guards:
        """Use torch.compile's own guard. It refuses a tensor that comes twice."""
        unique = dict(zip(map(id, tensors), tensors, strict=True)).values()
        try:
            fits = _unless_nested(self._exactly(*unique), len(unique))
        except TypeError:
            return super().guards(tensors)
        if len(unique) < len(tensors):
            firsts = [*map([*map(id, tensors)].index, map(id, tensors))]
            fits = partial(_fit_with_repeats, fits, itemgetter(*firsts), [*dict.fromkeys(firsts)])
        return fits, self._bar(tensors)

    def _exactly(self, *tensors: Any) -> Any:
        return self._guards(*tensors, dynamic_dims_sizes=None, dynamic_dims_strides=None).check

    def _bar(self, tensors: Sequence[Any]) -> Any:
        return self._torch.is_grad_enabled if any(map(_requires_grad, tensors)) else None

    def row_guards(self, tensors: Sequence[Any], loose: Sequence[int]) -> RowGuards:
        """Compare the cheapest thing that tells the layout: bytes, shape, or shape and strides."""
        if self._guards is None or len({*map(id, tensors)}) < len(tensors):
            return super().row_guards(tensors, loose)
        sizes, strides = [[*e.shape] for e in tensors], [[*e.stride()] for e in tensors]
        are_matrices = all(strides[at] == [sizes[at][-1], 1] for at in loose)
        for at in loose:
            sizes[at][:-1] = [None] * (len(sizes[at]) - 1)
            strides[at] = strides[at] if are_matrices else [None] * len(sizes[at])
        try:
            guards = self._guards(*tensors, dynamic_dims_sizes=sizes, dynamic_dims_strides=strides)
        except TypeError:
            return super().row_guards(tensors, loose)
        found = partial(
            RowGuards, guards.check, self._bar(tensors), exactly=self._exactly, may_nest=True
        )
        if are_matrices:
            return found(attrgetter("nbytes"), None, True)
        if all(tensors[at].is_contiguous() for at in loose):
            return found(attrgetter("shape"), self._torch.Tensor.is_contiguous, True)
        return found(lambda tensor: (tensor.shape, tensor.stride()))

    def stream_reader(self, device: int) -> Callable[[], int]:
        return partial(self._current_stream, device)

    def device_reader(self) -> Callable[[], int]:
        public = self._torch.cuda.current_device
        read: Callable[[], int] = _private(self._torch, "_C._cuda_getDevice", public)
        return read

    def has_type(self, dtype: str) -> bool:
        return hasattr(self._torch, dtype)

    def maker(self, layout: Layout, device: int, call_on: Any) -> Callable[[], Any]:
        dtype, given = getattr(self._torch, layout.dtype), (layout.shape, layout.strides)
        if self._empty is not None:
            return partial(self._empty, *given, dtype)
        where = self._torch.device("cuda", device)
        return partial(self._torch.empty_strided, *given, dtype=dtype, device=where)

    @lazy
    def _empty(self) -> Any:
        """The allocator of compiled code. It takes no device, so it serves only on a lone GPU."""
        is_alone = self._torch.cuda.device_count() == 1
        return (
            _private(self._torch, "_C._dynamo.guards._empty_strided_cuda", None)
            if is_alone
            else None
        )

    def allocator(self, stream: int, is_capturing: Callable[[int], object]) -> Allocator | None:
        # It gives each graph memory of its own, but takes all per-thread streams for one.
        return None if stream == PER_THREAD else self._allocator

    @lazy
    def _allocator(self) -> Allocator:
        private, public = self._torch._C, self._torch.cuda
        with suppress(AttributeError):
            take = private._cuda_cudaCachingAllocator_raw_alloc
            return take, private._cuda_cudaCachingAllocator_raw_delete
        return (
            lambda nbytes, stream: public.caching_allocator_alloc(nbytes, stream=stream),
            public.caching_allocator_delete,
        )


def _unless_nested(check: Callable[..., bool], count: int) -> Callable[..., bool]:
    """PyTorch's guard ends the process if it meets a nested tensor."""

    def fits(*tensors: Any) -> bool:
        try:
            return not any(map(_is_nested, tensors)) and check(*tensors)
        except AttributeError:
            return False

    def fits_one(first: Any) -> bool:  # the usual counts, and quicker
        return not getattr(first, "is_nested", True) and check(first)

    def fits_two(first: Any, second: Any) -> bool:
        try:
            is_nested = first.is_nested or second.is_nested
        except AttributeError:
            return False
        return not is_nested and check(first, second)

    def fits_three(first: Any, second: Any, third: Any) -> bool:
        try:
            is_nested = first.is_nested or second.is_nested or third.is_nested
        except AttributeError:
            return False
        return not is_nested and check(first, second, third)

    def fits_four(first: Any, second: Any, third: Any, fourth: Any) -> bool:
        try:
            is_nested = first.is_nested or second.is_nested or third.is_nested or fourth.is_nested
        except AttributeError:
            return False
        return not is_nested and check(first, second, third, fourth)

    return {1: fits_one, 2: fits_two, 3: fits_three, 4: fits_four}.get(count, fits)  # type: ignore[return-value]


def _fit_with_repeats(fits: Any, firsts: Any, places: list[int], *tensors: Any) -> bool:
    are_repeated = all(map(is_, tensors, firsts(tensors)))
    return are_repeated and bool(fits(*map(tensors.__getitem__, places)))
