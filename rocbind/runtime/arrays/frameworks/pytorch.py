"""PyTorch. Its private functions are many times quicker; each has a public one to fall back on."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import suppress
from functools import cache, partial
from operator import methodcaller
from typing import Any

from ...native.lazy import lazy
from ...values.layouts import Layout, layout_of
from ..streams import PER_THREAD, StreamRef
from ..views import View
from .base import Allocator, Framework, Matcher


@cache
def _dtype_name(dtype: object) -> str:
    return str(dtype).removeprefix("torch.")


class PyTorch(Framework):
    def __init__(self, torch: Any) -> None:
        self._torch, self._platform = torch, "rocm" if torch.version.hip else "cuda"
        self.key, self.address_of = self._key, methodcaller("data_ptr")
        self._current_stream: Callable[[int], int] = getattr(
            torch._C,
            "_cuda_getCurrentRawStream",
            lambda device: torch.cuda.current_stream(device).cuda_stream,
        )

    def _is_plain_memory(self, tensor: Any) -> bool:
        return tensor.layout is self._torch.strided and not (tensor.is_conj() or tensor.is_neg())

    def read(self, tensor: Any) -> View:
        if not self._is_plain_memory(tensor):
            raise ValueError("the memory of a sparse, conjugated or negated tensor cannot be used")
        layout = layout_of(_dtype_name(tensor.dtype), tensor.shape, tensor.stride())
        if not tensor.is_cuda:
            return View(tensor.data_ptr(), layout, "host")
        device = tensor.get_device()
        place = self._platform, device, StreamRef(self._current_stream(device))
        return View(tensor.data_ptr(), layout, *place, tensor, framework=self)

    def _key(self, tensor: Any) -> Hashable:
        if not (self._is_plain_memory(tensor) and tensor.is_cuda):
            return None
        return tensor.dtype, tensor.shape, tensor.stride(), tensor.get_device()

    def matcher(self, tensors: Sequence[Any]) -> Matcher:
        # What torch.compile checks its inputs with. It refuses a tensor that is given twice.
        with suppress(AttributeError, TypeError):
            guards = self._torch._C._dynamo.guards.TensorGuards
            fits = guards(*tensors, dynamic_dims_sizes=None, dynamic_dims_strides=None).check
            if fits(*tensors):
                return fits, self._torch.Tensor.data_ptr
        return super().matcher(tensors)

    def stream_reader(self, device: int) -> Callable[[], int]:
        return partial(self._current_stream, device)

    def device_reader(self) -> Callable[[], int]:
        public: Callable[[], int] = self._torch.cuda.current_device
        return getattr(self._torch._C, "_cuda_getDevice", public)

    def maker(self, layout: Layout, device: int) -> Callable[[], Any]:
        torch = self._torch
        dtype = getattr(torch, layout.dtype)
        return partial(torch.empty, layout.shape, dtype=dtype, device=torch.device("cuda", device))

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
