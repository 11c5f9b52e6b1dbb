"""Runs a layer on device arrays, beside PyTorch's on the CPU in float64."""

import ctypes

import numpy as np
import torch
import torch.nn.functional as F
from torch.nn.attention import SDPBackend, sdpa_kernel

from rocbind import nn
from rocbind.device import rocm
from rocbind.device.array import Array
from rocbind.runtime.values.layouts import layout_of
from tests.support import TOLERANCES

FLOATS = [torch.float32, torch.float16, torch.bfloat16]


def name_of(dtype):
    return str(dtype).removeprefix("torch.")


def mapped(function, value):
    return function(value) if isinstance(value, torch.Tensor) else value


def _memory_of(tensor):
    """All from its first element to its last, so that a copy can have the same strides."""
    layout = layout_of(name_of(tensor.dtype), tuple(tensor.shape), tensor.stride())
    return tensor.detach().as_strided((layout.nbytes // tensor.itemsize,), (1,)), layout


class OurArrays:
    """rocbind's own arrays, whose gradients come from `vjp`."""

    def __init__(self, memory=rocm):
        self._memory = memory

    def put(self, tensor):
        flat, layout = _memory_of(tensor)
        data = self._memory.to_device(flat.clone().view(torch.uint8).numpy())
        return Array(data._rocbind_view.owner, layout)

    def get(self, array):
        values = np.ascontiguousarray(array.to_numpy()).reshape(array.shape)
        return torch.from_numpy(values.copy()).to(getattr(torch, str(array.dtype)))

    def differentiate(self, function, args, kwargs, wanted):
        result, backward = nn.vjp(function, *args, **kwargs)
        keywords = [each for each in wanted if isinstance(each, str)]

        def gradients(dy):
            found = dict(zip([*range(len(args)), *keywords], backward(dy, *keywords), strict=True))
            return [found[each] for each in wanted]

        return result, gradients


class Tensors:
    """PyTorch's tensors on a GPU, whose gradients come from autograd."""

    def put(self, tensor):
        flat, start = (
            _memory_of(tensor)[0],
            tensor.storage_offset() % 16,
        )  # which sets its alignment
        memory = torch.cat([flat.new_zeros(start), flat]).cuda()
        return memory.as_strided(tensor.shape, tensor.stride(), start).detach()

    def get(self, tensor):
        return tensor.detach().cpu()

    def differentiate(self, function, args, kwargs, wanted):
        given = dict(enumerate(args)) | kwargs
        inputs = [given[each].requires_grad_() for each in wanted]
        result = function(*args, **kwargs)
        first = result[0] if isinstance(result, tuple) else result
        return result, lambda dy: torch.autograd.grad(first, inputs, dy)


def assert_close(actual, reference, dtype, slack=1, size=0):
    """`size` is that of the terms, for a result in which they may cancel."""
    assert actual.shape == reference.shape
    if not reference.is_floating_point():
        assert actual.equal(reference)
        return
    reference = reference.detach()
    largest = float(reference.nan_to_num(0, 0, 0).abs().numpy().max(initial=size))
    limit = slack * TOLERANCES[name_of(dtype)] * largest + torch.finfo(dtype).smallest_normal
    rounded = torch.where(reference.to(actual.dtype).isinf(), reference * torch.inf, reference)
    torch.testing.assert_close(actual.double(), rounded, rtol=0, atol=limit, equal_nan=True)


def reference_of(name):
    def fused(*args, add=None, activation=None, autotune=False, **kwargs):
        with sdpa_kernel(SDPBackend.MATH):  # the others lose a row that is far below 0
            result = getattr(F, name)(*args, **kwargs)
        result = result if add is None else result + add
        return getattr(F, activation)(result) if activation else result

    return fused


def assert_equals_pytorch(arrays, name, *args, constant=(), **kwargs):
    """The result, the updated arguments and the gradients, of a plain call and a recorded one."""
    given, function = dict(enumerate(args)) | kwargs, getattr(nn, name)
    constant = {"batch_norm": (1, 2), "cross_entropy": (2, "weight")}.get(name, constant)
    floating = [k for k, e in given.items() if torch.is_tensor(e) and e.is_floating_point()]
    wanted, dtype = [each for each in floating if each not in constant], args[0].dtype

    def split(values):
        return [values[at] for at in range(len(args))], {key: values[key] for key in kwargs}

    wide = given | {k: given[k].detach().double().requires_grad_(k in wanted) for k in floating}
    expected = reference_of(name)(*split(wide)[0], **split(wide)[1])
    expected = expected if isinstance(expected, tuple) else (expected,)
    for is_recorded in False, True:
        placed = {key: mapped(arrays.put, each) for key, each in given.items()}
        if is_recorded:
            found, gradients = arrays.differentiate(function, *split(placed), wanted)
        else:
            found = function(*split(placed)[0], **split(placed)[1])
        found = [*map(arrays.get, found if isinstance(found, tuple) else [found])]
        assert found[0].dtype == kwargs.get("dtype", dtype)
        for one, other in zip(found, expected, strict=True):
            assert_close(one, other, dtype, 2, size=0.1 * ("norm" in name))
        for key in floating:
            assert_close(arrays.get(placed[key]), wide[key], dtype)
    dy = torch.empty_like(found[0]).normal_(generator=torch.Generator().manual_seed(0))
    inputs = [wide[each] for each in wanted]
    references = torch.autograd.grad(expected[0], inputs, dy.double(), materialize_grads=True)
    for key, one, other in zip(wanted, gradients(arrays.put(dy)), references, strict=True):
        assert arrays.get(one).dtype == given[key].dtype
        assert_close(arrays.get(one), other, dtype, 4, size=1)


def multiply_on_the_host(steps, given):
    """A fake of hipBLASLt's product, on the stand-in's memory, which is the host's."""
    cells = {name: ctypes.c_void_p() for name in given}
    layouts = {name: each.layout for name, each in given.items()}
    offsets = {name: each.offset for name, each in given.items()}
    for name, each in given.items():
        each.memory.cells.append(cells[name])

    def tensor(name):
        dtype, shape, strides, nbytes = layouts[name][:4]
        if not nbytes:
            return torch.empty(shape, dtype=getattr(torch, dtype))
        memory = (ctypes.c_char * nbytes).from_address(cells[name].value + offsets[name])
        return torch.frombuffer(memory, dtype=getattr(torch, dtype)).as_strided(shape, strides)

    def multiply():
        bias = tensor("bias").float() if "bias" in layouts else 0
        tensor("out").copy_(tensor("a").float() @ tensor("b").float() + bias)

    steps.on_host(multiply)
