"""The cheapest way to tell that an array lies as another did, for the arrays that allow it."""

import sys
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from .arrays import View

# An address, and a key that is equal for arrays of one kind, layout and device.
Fingerprint: TypeAlias = tuple[int, Hashable]


class Guard(NamedTuple):
    """Something that a launch relies on: `read(*arguments)` must still give `expected`."""

    read: Callable[..., object]
    expected: object
    arguments: tuple[object, ...] = ()


def _of_torch(tensor: Any) -> Fingerprint:
    try:
        key = (tensor.dtype, tensor.shape, tensor.stride(), tensor.get_device(), tensor.is_neg())
        return tensor.data_ptr(), (*key, tensor.is_conj()) if key[0].is_complex else key
    except RuntimeError:  # it has no strided memory
        return UNKNOWN


def _of_cupy(array: Any) -> Fingerprint:
    data = array.data
    return data.ptr, (array.dtype, array.shape, array.strides, data.device_id)


def _of_own(array: Any) -> Fingerprint:
    memory = array._memory
    return memory.address, (array._layout, memory.platform, memory.device, memory.stream)


UNKNOWN: Fingerprint = (0, None)


class _Readers(dict[type, Callable[[Any], Fingerprint]]):
    def __missing__(self, cls: type) -> Callable[[Any], Fingerprint]:
        torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
        if cls is int:
            self[cls] = lambda address: (address, int) if 0 < address < 1 << 64 else UNKNOWN
        elif hasattr(cls, "_rocbind_view"):
            self[cls] = _of_own
        elif torch is not None and issubclass(cls, torch.Tensor):
            self[cls] = _of_torch
        elif cupy is not None and issubclass(cls, cupy.ndarray):
            self[cls] = _of_cupy
        else:
            return lambda array: UNKNOWN
        return self[cls]


READERS = _Readers()


def fingerprints(arrays: Iterable[Any]) -> tuple[list[int], list[Hashable]]:
    """The addresses, and the keys. An array that needs a full intake has the key None."""
    addresses, keys = [], []
    for array in arrays:
        address, key = READERS[type(array)](array)
        addresses.append(address)
        keys.append(key)
    return addresses, keys


class Likeness(NamedTuple):
    """Python text, quicker than comparing keys, that is true only of arrays that lie alike."""

    test: str  # its fields are the values, by number, and `array[index]`
    values: Sequence[object]
    address: str  # what follows an array's name to give its address


def likeness(arrays: Sequence[Any]) -> Likeness | None:
    """A test that other arrays lie as these do, if all are PyTorch's or all are CuPy's."""
    readers = {READERS[type(each)] for each in arrays}
    if readers == {_of_torch}:
        return _torch_likeness(arrays)
    return _cupy_likeness(arrays) if readers == {_of_cupy} else None


def _torch_likeness(tensors: Sequence[Any]) -> Likeness | None:
    # What torch.compile checks its inputs with. It is private, and we can do without.
    try:
        guards = sys.modules["torch"]._C._dynamo.guards.TensorGuards
        check = guards(*tensors, dynamic_dims_sizes=None, dynamic_dims_strides=None).check
    except (AttributeError, TypeError):
        return None
    names = ", ".join(f"{{array[{index}]}}" for index in range(len(tensors)))
    return Likeness(f"{{}}({names})", [check], ".data_ptr()")


def _cupy_likeness(arrays: Sequence[Any]) -> Likeness:
    tests: list[str] = []
    values: list[object] = []
    for index, array in enumerate(arrays):
        # CuPy's private flag is quicker to read than the strides, which follow from it.
        order = "_c_contiguous" if getattr(array, "_c_contiguous", False) else "strides"
        test = f"type(X) is {{}} and X.dtype is {{}} and X.shape == {{}} and X.{order} == {{}}"
        test += " and (X_data := X.data).device_id == {}"
        tests.append(test.replace("X", f"{{array[{index}]}}"))
        values += type(array), array.dtype, array.shape, getattr(array, order), array.data.device_id
    return Likeness(" and ".join(tests), values, "_data.ptr")


def stream_guard(view: View) -> Guard | None:
    """That the current stream of the array's framework stays what it is now."""
    reader = READERS[type(view.source)]
    if reader is _of_torch:
        read = sys.modules["torch"]._C._cuda_getCurrentRawStream
    elif reader is _of_cupy:
        read = sys.modules["cupy"].cuda.get_current_stream
    else:
        return None
    return Guard(read, read(view.device), (view.device,))


def array_guard(view: View) -> Guard | None:
    """That a tensor has not been moved, or one of our arrays used on another stream."""
    source: Any = view.source
    reader = READERS[type(source)]
    if reader is _of_torch:
        return Guard(source.data_ptr, view.address)
    if reader is _of_own:
        return Guard(getattr, source._memory.stream, (source._memory, "stream"))
    return None
