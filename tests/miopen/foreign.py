"""Fakes of what the stand-in lacks: other libraries' arrays on ROCm, and work that takes time.

The arrays hold real device memory, so that real kernels run on them.
"""

import threading
from types import SimpleNamespace

from rocbind import hip
from rocbind.runtime.values.shapes import packed


class Runtime:
    """The real HIP calls, logged. While `busy`, no queued work counts as finished."""

    def __init__(self):
        self.log, self.busy, self.raw = [], False, hip.raw

    def __getattr__(self, name):
        def call(*arguments):
            self.log.append((name, *arguments))
            return getattr(hip, name)(*arguments)

        return call

    def event_query(self, event):
        return hip.Status.NOT_READY if self.busy else hip.event_query(event)

    def calls(self, name):
        return [entry[1:] for entry in self.log if entry[0] == name]

    def waits(self):
        """Each (stream that was made to wait, stream that it waits for)."""
        recorded_on, found = {}, []
        for name, *arguments in self.log:  # events are used again
            if name == "event_record":
                recorded_on[arguments[0]] = arguments[1]
            elif name == "stream_wait_event":
                found.append((arguments[0], recorded_on[arguments[1]]))
        return found


class DLPackArray:
    def __init__(self, array):
        self.array, self.streams = array, []

    def __dlpack_device__(self):
        return self.array.__dlpack_device__()

    def __dlpack__(self, **options):
        self.streams.append(options["stream"])
        return self.array.__dlpack__(**options)


class Framework(threading.local):
    """Each thread has a current stream."""

    stream, records = 0, True


def fake_torch(framework):
    """As much of PyTorch's ROCm build as array intake reads."""

    class Tensor:
        layout, dtype, is_cuda, is_nested = "strided", "torch.float32", True, False
        requires_grad, version, __torch_dispatch__ = False, 0, None

        def __init__(self, array):
            self.array, self.shape = array, array.shape
            self.stride, self.get_device = lambda: packed(array.shape), lambda: array.device
            self.is_conj = self.is_neg = lambda: False
            storage = SimpleNamespace(data_ptr=array.as_raw, nbytes=lambda: array.nbytes)
            self.untyped_storage = lambda: storage

        def data_ptr(self):
            return self.array.as_raw()

    def increment_version(tensors):
        for each in tensors:
            each.version += 1

    return SimpleNamespace(
        Tensor=Tensor,
        strided="strided",
        version=SimpleNamespace(hip="7.2"),
        is_grad_enabled=lambda: framework.records,
        is_autocast_enabled=bool,
        cuda=SimpleNamespace(current_device=hip.get_device),
        autograd=SimpleNamespace(
            forward_ad=SimpleNamespace(_current_level=-1),
            graph=SimpleNamespace(increment_version=increment_version),
        ),
        _C=SimpleNamespace(_cuda_getCurrentRawStream=lambda device: framework.stream),
    )


def fake_cupy(framework):
    """As much of CuPy's ROCm build as array intake reads."""

    class Tensor:
        def __init__(self, array):
            self.shape, self.dtype = array.shape, array.dtype
            self.strides = tuple(array.dtype.itemsize * each for each in packed(array.shape))
            self.data = SimpleNamespace(ptr=array.as_raw(), device_id=array.device, owner=array)

    cuda = SimpleNamespace(
        runtime=SimpleNamespace(is_hip=True, getDevice=hip.get_device),
        get_current_stream=lambda device: SimpleNamespace(ptr=framework.stream),
    )
    return SimpleNamespace(ndarray=Tensor, Tensor=Tensor, cuda=cuda)
