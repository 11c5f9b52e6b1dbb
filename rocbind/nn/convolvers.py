"""One convolution, or one of its gradients, on cuDNN or MIOpen."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from .. import cudnn, miopen
from ..errors import Error
from ..kernels.elements import compute
from ..linalg import records
from ..runtime.launch.series import Part
from ..runtime.values.layouts import layout_of
from .graphs import ALIGNMENT, record_graph
from .recording import Recorder
from .views import image_strides, is_channels_last


class Geometry(NamedTuple):
    stride: tuple[int, ...]
    padding: tuple[int, ...]
    dilation: tuple[int, ...]
    groups: int


class Problem(NamedTuple):
    """`y` is `x` convolved with `w`. The one that is `written` follows from the other two."""

    geometry: Geometry
    written: str
    arrays: dict[str, Part]  # x, w and y; and for cuDNN to fuse, add and bias
    has_relu: bool = False

    def key(self, steps: Recorder) -> records.Key:
        layouts = ", ".join(f"{name} of {each.layout}" for name, each in self.arrays.items())
        text = f"convolution to {self.written}{' with ReLU' * self.has_relu}: {layouts}"
        return steps.key_of(f"{text}, {tuple(self.geometry)}")


def _on_cudnn(steps: Recorder, problem: Problem) -> None:
    graph: Any = cudnn.Graph()  # whose annotations do not know of parts
    arrays, options = dict(problem.arrays), problem.geometry._asdict()
    target, _ = arrays.pop(problem.written), options.pop("groups")
    given = {name: graph.input(each) for name, each in arrays.items()}
    if problem.written == "x":
        result = graph.convolution_backward_data(given["y"], given["w"], target.shape, **options)
    elif problem.written == "w":
        result = graph.convolution_backward_filter(given["y"], given["x"], target.shape, **options)
    else:
        result = graph.convolution(given.pop("x"), given.pop("w"), **options)
        for each in given.values():
            result += each
    graph.output(graph.relu(result) if problem.has_relu else result, target)
    record_graph(steps, problem.key(steps), graph, [*arrays.values(), target])


# By the array that is written: the start of MIOpen's names, and the order of its arguments.
_MIOPEN_CALLS = {
    "y": ("forward", "wxy"),
    "x": ("backward_data", "ywx"),
    "w": ("backward_weights", "yxw"),
}


def _on_miopen(steps: Recorder, problem: Problem) -> None:
    (stride, padding, dilation, groups), handle = problem.geometry, steps.call.handle
    mode, (direction, order) = miopen.ConvolutionMode.CONVOLUTION, _MIOPEN_CALLS[problem.written]
    descriptor = miopen.ConvolutionDescriptor.new_nd(padding, stride, dilation, mode)
    descriptor.set_group_count(groups)
    descriptor.deterministic, steps.may_vary = steps.is_deterministic, not steps.is_deterministic
    arrays = [problem.arrays[name] for name in order]

    def offer(wanted: str | None) -> Iterator[tuple[str, int]]:
        for each in getattr(descriptor, f"{direction}_get_solution")(handle, *arrays):
            if wanted in (None, name := f"solver {each.solution_id}"):
                yield name, each.solution_id

    solver = steps.choose(problem.key(steps), offer)
    steps.run(getattr(descriptor, f"{direction}_immediate"), handle, *arrays, solver)


def convolve(steps: Recorder, problem: Problem, *, is_exact: bool = False) -> None:
    """Try the arrays' own form first, and unless `is_exact`, copies in other layouts and types."""
    target = problem.arrays[problem.written]
    if not all(all(each.shape) for each in problem.arrays.values()):
        compute(steps, target, "0")
        return
    is_last = any(is_channels_last(problem.arrays[name]) for name in "xy")
    forms = [
        (dtype, last) for dtype in (target.dtype, "float32") for last in (is_last, not is_last)
    ]
    *first, last = [*dict.fromkeys(forms)][: 1 if is_exact else None]
    for form in first:
        try:
            return _in_form(steps, problem, *form)
        except (Error, ValueError):  # the library has declined it, or would get it wrong
            continue
    _in_form(steps, problem, *last)


def _in_form(steps: Recorder, problem: Problem, dtype: str, channels_last: bool) -> None:
    with steps.attempt():
        staged = dict(problem.arrays)
        for name, each in problem.arrays.items():
            layout = layout_of(dtype, each.shape, image_strides(each.shape, channels_last))
            if each.layout != layout or not each.is_aligned(ALIGNMENT):
                staged[name] = steps.scratch(*layout[:3])
                if name != problem.written:
                    steps.copy(staged[name], each)
        (_on_cudnn if steps.backend.is_cuda else _on_miopen)(steps, problem._replace(arrays=staged))
        if staged[problem.written] is not problem.arrays[problem.written]:
            steps.copy(problem.arrays[problem.written], staged[problem.written])
