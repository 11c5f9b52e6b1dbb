"""The least that a launch can cost: the bare ctypes call, with one needed step added at a time."""

import inspect
from collections.abc import Callable, Sequence
from threading import RLock
from typing import Any

import cupy
import torch

import rocbind


def loops(
    prepared: rocbind.Prepared, tensors: Sequence[Any], arrays: Sequence[Any]
) -> dict[str, Callable[[], None]]:
    """Each makes the prepared launch's own call of C, once for each of `arrays`."""
    prepared()
    checked = inspect.getclosurevars(prepared).nonlocals["call"]
    replay = checked._replay
    addresses = [each.data_ptr() for each in checked._buffers.values()]
    call = replay._function.bare
    words = replay._frame(addresses, replay._settled.stream).arguments
    lock, stream = RLock(), torch._C._cuda_getCurrentRawStream
    first, second, third = (each.data_ptr for each in tensors)

    def bare() -> None:
        for _ in arrays:
            call(*words)

    def locked() -> None:
        for _ in arrays:
            lock.acquire()
            call(*words)
            lock.release()

    def asking_pytorch() -> None:
        for _ in arrays:
            lock.acquire()
            stream(0), first(), second(), third()
            call(*words)
            lock.release()

    def asking_cupy() -> None:
        for three in arrays:
            for each in three:
                data = each.data
                _ = each.dtype, each.shape, each._c_contiguous, data.device_id, data.ptr
            lock.acquire()
            cupy.cuda.get_current_stream(0)
            call(*words)
            lock.release()

    return {
        "ctypes, unchecked": bare,
        "floor: with the lock": locked,
        "floor: and PyTorch's stream and addresses": asking_pytorch,
        "floor: or CuPy's stream and layouts": asking_cupy,
    }
