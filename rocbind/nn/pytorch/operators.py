"""The layers as operators of PyTorch, which tracing and tensor subclasses need."""

from collections.abc import Sequence
from typing import Any

import torch

from ..gradients import backward_task, kept, spread
from ..operations import OPERATIONS, Operation
from ..tasks import Task
from .fakes import unwritten

_MOST_ARRAYS = 6


def apply(
    operation: Operation,
    arrays: Sequence[Any],
    settings: tuple[Any, ...],
    out: Any,
    autotune: bool,
    is_saving: bool,
) -> Any:
    padded = [*arrays, *[None] * (_MOST_ARRAYS - len(arrays))]
    outputs = torch.ops.rocbind.layer(
        *padded, operation.name, *_encoded([autotune, *settings]), is_saving
    )
    for at in operation.updated[::-1]:
        if arrays[at] is not None:
            arrays[at].copy_(outputs[-1].detach())
            outputs = outputs[:-1]
    if out is not None and (out.shape != outputs[0].shape or out.dtype != outputs[0].dtype):
        raise ValueError("out must have the shape and the type of the result")
    return outputs if out is None else [out.copy_(outputs[0]), *outputs[1:]]


def _encoded(settings: Sequence[Any]) -> tuple[str, list[Any]]:
    """A word for each setting, and all their numbers. An operator takes nothing more general."""
    words: list[str] = []
    numbers: list[Any] = []
    for each in settings:
        if isinstance(each, list | tuple):
            inner, more = _encoded(each)
            words, numbers = [*words, "[", inner, "]"], numbers + more
        elif each is None or isinstance(each, str):
            words.append("none" if each is None else "'" + each.replace(" ", "\t"))
        else:
            words, numbers = [*words, "number"], [*numbers, each]
    return " ".join(words), numbers


def _decoded(words: str, numbers: Sequence[Any]) -> tuple[Any, ...]:
    nested, rest = [list[Any]()], iter(numbers)
    for word in filter(None, words.split(" ")):
        if word == "[":
            nested.append([])
        elif word == "]":
            nested[-2].append(tuple(nested.pop()))
        elif word == "number":  # tracing may have made it symbolic
            number = next(rest)
            plain = {torch.SymInt: int, torch.SymFloat: float, torch.SymBool: bool}.get(
                type(number)
            )
            nested[-1].append(plain(number) if plain else number)
        else:
            nested[-1].append(None if word == "none" else word[1:])
    return tuple(nested[0])


def _forward_task(*arguments: Any) -> Task:
    *arrays, name, words, numbers, is_saving = arguments
    operation, decoded = OPERATIONS[name], _decoded(words, numbers)
    autotune, settings = bool(decoded[0]), decoded[1:]
    return Task(
        operation, arrays[: len(operation.arrays)], settings, None, None, autotune, is_saving
    )


def _gradient_task(*arguments: Any) -> Task:
    *forward, dy, saved, needs = arguments
    return backward_task(_forward_task(*forward, False), dy, saved, needs)


def _compute(task: Task) -> list[Any]:
    """An operator changes no input, so it returns updated copies after its outputs."""
    arrays = [*task.arrays]
    updated = [at for at in task.updated if arrays[at] is not None]
    with torch.autocast("cuda", enabled=False), torch.no_grad():
        for at in updated:
            arrays[at] = arrays[at].clone()
        return [*task._replace(arrays=arrays).run(), *(arrays[at] for at in updated)]


def _save(ctx: Any, inputs: tuple[Any, ...], output: Sequence[Any]) -> None:
    task, ctx.described = _forward_task(*inputs), inputs[_MOST_ARRAYS:-1]
    copies = sum(task.arrays[at] is not None for at in task.updated)
    read = [None if at in task.updated else each for at, each in enumerate(task.arrays)]
    ctx.operation = task.operation
    ctx.save_for_backward(*read, *kept(task.operation, output[: len(output) - copies]))
    ctx.set_materialize_grads(False)


def _gradients(ctx: Any, gradients: Sequence[Any]) -> tuple[Any, ...]:
    count, saved = len(ctx.operation.arrays), [*ctx.saved_tensors]
    inputs, saved = [*saved[:count], *[None] * (_MOST_ARRAYS - count)], saved[count:]
    needs = [*ctx.needs_input_grad[: ctx.operation.differentiable]]
    found = torch.ops.rocbind.layer_backward(*inputs, *ctx.described, gradients[0], saved, needs)
    return *spread(found, needs), *[None] * (len(ctx.needs_input_grad) - len(needs))


_INPUTS = "".join(f"Tensor? array{at}, " for at in range(_MOST_ARRAYS))
_INPUTS += "str name, str words, Scalar[] numbers"
_library = torch.library.Library("rocbind", "FRAGMENT")  # type: ignore[no-untyped-call]


def _define(name: str, rest: str, task_of: Any) -> None:
    tags = torch.Tag.needs_fixed_stride_order  # the outputs' strides follow the inputs'
    _library.define(f"{name}({_INPUTS}, {rest}) -> Tensor[]", tags=[tags])  # type: ignore[no-untyped-call]
    name = f"rocbind::{name}"
    torch.library.impl(name, "default", lambda *given: _compute(task_of(*given)), lib=_library)
    torch.library.register_fake(name, lambda *given: unwritten(task_of(*given)), lib=_library)


_define("layer", "bool is_saving", _forward_task)
_define("layer_backward", "Tensor gradient, Tensor[] saved, bool[] needs", _gradient_task)
torch.library.register_autograd("rocbind::layer", _gradients, setup_context=_save, lib=_library)
