"""Turns the notes of a graph into descriptors, and finds an engine for them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from math import prod
from typing import Any

from rocbind.nvrtc import version as nvrtc_version
from rocbind.runtime.packages import (
    Error,
    LibraryNotFoundError,
    StatusError,
    instance,
    layout_of,
    require,
    size_in_bytes,
)

from . import BackendDescriptor, BackendHeurMode, DataType, Handle
from . import BackendDescriptorType as Type
from . import BackendNumericalNote as Note
from ._attention_rules import Attention
from ._backend_rules import CONVOLUTION_ALIGNMENT, uses_of
from ._core_enums import ELEMENT_TYPES
from ._launch_rules import Constant, GraphPlan, Scratch, Source
from ._node_rules import GraphTensor, Part

_ON_IMAGES = ("CONVOLUTION", "RESAMPLE", "NORM")
_NEVER = {Note.DOWN_CONVERT_INPUTS, Note.REDUCED_PRECISION_REDUCTION}


@cache
def _attribute(kind: Type, name: str) -> str:
    """The shortest of this type's attributes whose name ends so."""
    own = [key for key, e in vars(BackendDescriptor).items() if getattr(e, "variant", -1) == kind]
    fitting = [each for each in own if f"_{each}".endswith(f"_{name}")]
    if not fitting:
        raise TypeError(f"a {kind.name} has no {name}; it has {', '.join(own)}")
    return min(fitting, key=len)


def finalized(kind: Type, /, **attributes: Any) -> BackendDescriptor:
    descriptor = BackendDescriptor(kind)
    for name, value in attributes.items():
        setattr(descriptor, _attribute(Type(kind), name), value)
    descriptor.finalize()
    return descriptor


def _is_elementwise(operation: Part) -> bool:
    """Whether it treats all axes alike."""
    settings = [each for each in operation.attributes.values() if isinstance(each, Part)]
    kinds = Type.POINTWISE_DESCRIPTOR, Type.REDUCTION_DESCRIPTOR
    has_axis = any(name.endswith("axis") for each in settings for name in each.attributes)
    return any(each.type in kinds for each in settings) and not has_axis


def _mergeable_axes(operations: list[Part]) -> list[int] | None:
    """Each axis that, in every tensor, can be one with the next."""
    tensors = [t for e in operations for t in e.attributes.values() if isinstance(t, GraphTensor)]
    if len({len(each.shape) for each in tensors}) != 1:
        return None

    def merges(axis: int) -> bool:
        pairs = [(e.shape[axis : axis + 2], e.strides[axis : axis + 2]) for e in tensors]
        whole = {sizes for sizes, _ in pairs} - {(1, 1)}
        are_dense = all(prod(sizes) == 1 or one == two * sizes[1] for sizes, (one, two) in pairs)
        return len(whole) < 2 and are_dense

    rank = len(tensors[0].shape)
    found = [*filter(merges, range(rank - 1))]
    return found[::-1][: max(rank - 3, 0)][::-1]


class _Description:
    """The descriptors of one graph."""

    def __init__(self, graph: Graph) -> None:
        self._parameters, self._tensors = graph._parameters, dict[GraphTensor, BackendDescriptor]()
        on_images = any(word in e.type.name for e in graph._operations for word in _ON_IMAGES)
        if any("CONVOLUTION" in each.type.name for each in graph._operations):
            for place, each in enumerate(graph._parameters):
                message = f"Argument {place} must be aligned to {CONVOLUTION_ALIGNMENT} bytes"
                require(each.alignment % CONVOLUTION_ALIGNMENT == 0, f"{message}, to be convolved")
        layouts = [each.layout for each in graph._parameters if len(each.layout.shape) > 3]
        is_last = any(e.strides[1] == 1 < min(e.shape[1], prod(e.shape[2:])) for e in layouts)
        self._has_channels_last = on_images and is_last
        # The engines of such a graph read channels-last images, or else three axes.
        is_merged = not is_last and all(map(_is_elementwise, graph._operations))
        self._merged = _mergeable_axes(graph._operations) if is_merged else None
        self.sources: list[Source] = [
            None
        ]  # by unique id, as some engines refuse id 0; None if virtual
        self.operations = [*map(self._described, graph._operations)]
        self._require_whole()

    def _described(self, value: Any) -> Any:
        if isinstance(value, Part):
            given = {name: self._described(each) for name, each in value.attributes.items()}
            return finalized(value.type, **given)
        if isinstance(value, GraphTensor):
            if value not in self._tensors:
                self._tensors[value] = self._tensor(value)
            return self._tensors[value]
        return [*map(self._described, value)] if isinstance(value, list | tuple) else value

    def _tensor(self, tensor: GraphTensor) -> BackendDescriptor:
        source: Source = tensor._place
        alignment = 16 if tensor._place is None else self._parameters[tensor._place].alignment
        if tensor._constant is not None:
            source, alignment = Constant(tensor._constant, tensor.dtype), 0
        elif source is None and tensor._is_stored:
            source = Scratch(layout_of(tensor.dtype, tensor.shape, tensor.strides).nbytes)
        self.sources.append(source)
        is_bits = tensor.dtype == "bool" and source is None
        return finalized(
            Type.TENSOR_DESCRIPTOR,
            unique_id=len(self.sources) - 1,
            data_type=DataType.BOOLEAN if is_bits else ELEMENT_TYPES.member(tensor.dtype),
            **self._axes(tensor, is_in_memory=source is not None),
            byte_alignment=alignment or max(16, size_in_bytes(1, tensor.dtype)),
            is_virtual=source is None,
            is_by_value=not alignment,
        )

    def _axes(self, tensor: GraphTensor, *, is_in_memory: bool) -> dict[str, list[int]]:
        shape, strides, step = [*tensor.shape], [*tensor.strides], 1
        if self._merged is not None:
            for axis in reversed(self._merged):
                strides[axis : axis + 2] = [strides[axis + 1]]
                shape[axis : axis + 2] = [shape[axis] * shape[axis + 1]]
            while len(shape) < 3:
                shape, strides = [1, *shape], [strides[0] * shape[0], *strides]
        # cuDNN tells a layout by its strides, also by those of axes of size 1.
        if self._has_channels_last and len(shape) > 3:
            for axis in (1, *range(len(shape) - 1, 1, -1), 0):
                strides[axis] = strides[axis] if shape[axis] > 1 and is_in_memory else step
                step = max(step, strides[axis] * shape[axis])
        return {"dimensions": shape, "strides": strides}

    def _require_whole(self) -> None:
        uses = [each for operation in self.operations for each in uses_of(operation)]
        written = [each.tensor.tensor_unique_id for each in uses if each.writes]
        read = {each.tensor.tensor_unique_id for each in uses if not each.writes}
        for unique_id, (tensor, source) in enumerate(
            zip(self._tensors, self.sources[1:], strict=True), 1
        ):
            if not tensor._is_given and tensor._constant is None:
                require(written.count(unique_id) == 1, f"One operation must compute {tensor}")
                message = f"Nothing reads {tensor}; make it an output"
                require(source is not None or unique_id in read, message)
            elif unique_id in written:
                is_updated = isinstance(source, int) and self._parameters[source].writes
                require(is_updated, f"An operation writes {tensor}, which is an input")
        for place, each in enumerate(self._parameters):
            is_filled = place in [self.sources[unique_id] for unique_id in written]
            require(is_filled or not each.writes, f"No operation computes argument {place}")


class Graph(Attention):
    """A computation for cuDNN to fuse. Note its inputs, operations and outputs, then `build` it."""

    def build(
        self, handle: Handle, *, tf32: bool = False, deterministic: bool = False
    ) -> GraphPlan:
        """The plan of the first engine that cuDNN's heuristics offer. Nothing is timed.

        An engine that rounds float32 to TF32 is taken only with `tf32`. None is taken that narrows
        its inputs or its sums in another way.
        """
        instance(handle, Handle, "handle")
        described = _Description(self)
        plan = handle._state_().platform.call_on(
            handle._state_().device, self._first_plan, described, handle, tf32, deterministic
        )
        return GraphPlan(handle, plan, self._parameters, described.sources)

    def execution_plan(
        self, device: BackendDescriptor, *, tf32: bool = False, deterministic: bool = False
    ) -> BackendDescriptor:
        """What `build` would launch on the GPU that a DEVICEPROP_DESCRIPTOR describes.

        It needs no GPU, and raises as `build` does if no engine has this graph.
        """
        return self._first_plan(_Description(self), device, tf32, deterministic)

    def _named_plans(
        self, handle: Handle, deterministic: bool, wanted: str | None
    ) -> Iterator[tuple[str, GraphPlan]]:
        """The plan of each engine in turn, or of the one with this name, for tuning."""
        described = _Description(self)
        for name, plan in self._plans(described, handle, False, deterministic, [], wanted):
            yield name, GraphPlan(handle, plan, self._parameters, described.sources)

    def _first_plan(
        self, described: _Description, target: Any, tf32: bool, deterministic: bool
    ) -> BackendDescriptor:
        reasons = list[str]()
        for _, plan in self._plans(described, target, tf32, deterministic, reasons):
            return plan
        told = [*dict.fromkeys(reasons)][:3] or ["Its heuristics offer none"]
        raise Error(f"cuDNN has no engine for this graph. {'. '.join(told)}")

    def _plans(
        self,
        described: _Description,
        target: Any,
        tf32: bool,
        deterministic: bool,
        reasons: list[str],
        wanted: str | None = None,
    ) -> Iterator[tuple[str, BackendDescriptor]]:
        require(described.operations, "The graph has no operation")
        if (deterministic and self._varies) or self._fault:
            reasons.append(self._fault or "The gradient of attention is never deterministic")
            return
        try:
            nvrtc_version()  # cuDNN looks for it by name alone, and so finds it once it is loaded
        except LibraryNotFoundError as failure:
            reasons.append(f"Most engines need NVRTC; {failure.remedy}")
        is_handle = isinstance(target, Handle)
        on_handle = {"handle": target} if is_handle else {}
        on_device = {} if is_handle else {"deviceprop": target}
        graph = finalized(Type.OPERATIONGRAPH_DESCRIPTOR, ops=described.operations, **on_handle)
        unwanted = _NEVER | ({Note.NONDETERMINISTIC} if deterministic else set())
        unwanted |= set() if tf32 or not self._multiplies_float32() else {Note.TENSOR_CORE}
        for configuration in _configurations(graph, on_device, reasons):
            engine, knobs = configuration.enginecfg_engine, configuration.enginecfg_knob_choices
            values = sorted((int(e.knob_choice_knob_type), e.knob_choice_knob_value) for e in knobs)
            name = f"engine {engine.engine_global_index} {values}"
            if barred := unwanted.intersection(engine.engine_numerical_note):
                hint = "; tf32=True allows it" * (barred == {Note.TENSOR_CORE})
                reasons.append(f"One was passed over for {min(barred).name}{hint}")
            elif wanted in (None, name):
                try:
                    kind = Type.EXECUTION_PLAN_DESCRIPTOR
                    plan = finalized(kind, engine_config=configuration, **on_handle, **on_device)
                except (StatusError, ValueError) as failure:
                    reasons.append(f"One was declined: {failure}")
                else:
                    yield name, plan

    def _multiplies_float32(self) -> bool:
        """Whether a product has a factor that is float32 in memory, or has only such factors."""
        for each in self._operations:
            if "CONVOLUTION" in each.type.name or "MATMUL" in each.type.name:
                tensors = [e for e in each.attributes.values() if isinstance(e, GraphTensor)]
                wide = [e for e in tensors if e.dtype == "float32"]
                if any(e._is_given for e in wide) or wide == tensors:
                    return True
        return False


def _configurations(
    graph: BackendDescriptor, device: dict[str, Any], reasons: list[str]
) -> Iterator[BackendDescriptor]:
    for mode in BackendHeurMode.A, BackendHeurMode.FALLBACK:
        try:
            found = finalized(
                Type.ENGINEHEUR_DESCRIPTOR, operation_graph=graph, mode=mode, **device
            )
            yield from found.engineheur_results
        except StatusError as failure:
            reasons.append(str(failure))
