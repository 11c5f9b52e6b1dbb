from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.convolution_reference import PLAIN, TRANSPOSED, VOLUME, Case
from tests.miopen.support import channels_last, random
from tests.support import assert_equals_reference

CONVOLUTION = miopen.ConvolutionMode.CONVOLUTION


class Direction(NamedTuple):
    name: str
    inputs: tuple  # in the order of the Find call
    output: str
    naive: int
    naive_transposed: int

    def method(self, conv, pattern):
        return getattr(conv, pattern.format(self.name))

    def queried(self, inputs):
        """Queries and immediate mode take `w` before `x`."""
        return inputs[::-1] if self.name == "forward" else inputs


FORWARD = Direction("forward", ("x", "w"), "y", 85, 86)
DIRECTIONS = [
    FORWARD,
    Direction("backward_data", ("dy", "w"), "dx", 86, 85),
    Direction("backward_weights", ("dy", "x"), "dw", 87, 87),
]
every_direction = pytest.mark.parametrize("direction", DIRECTIONS, ids=lambda each: each.name)

CASES = {
    "plain": PLAIN,
    "pointwise": Case(filters=(4, 6, 1, 1), pads=(0, 0)),
    "strided and dilated": Case(pads=(2, 0), strides=(1, 2), dilations=(2, 1)),
    "grouped": Case(filters=(4, 3, 3, 3)),
    "transposed": TRANSPOSED,
    "3-D": VOLUME,
    "channels last": Case(channels_last=True),
    "channels last, transposed": replace(TRANSPOSED, channels_last=True),
    "channels last, 3-D": replace(VOLUME, channels_last=True),
    # In these an array does not tell the stride of its one channel, which the kernels read.
    "channels last, depthwise": Case(filters=(6, 1, 3, 3), channels_last=True),
    "channels last, one input": Case((2, 1, 5, 7), (4, 1, 3, 3), channels_last=True),
    "channels last, one output": Case(filters=(1, 6, 3, 3), channels_last=True),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)


def set_up(case, direction, rng):
    values = case.solve(rng)
    inputs = [case.to_device(values[name]) for name in direction.inputs]
    return case.descriptor(), inputs, values[direction.output]


@every_case
@every_direction
def test_every_algorithm_that_find_gives(handle, rng, case, direction):
    conv, inputs, expected = set_up(case, direction, rng)
    conv.set_find_mode(miopen.ConvolutionFindMode.NORMAL)
    found = direction.method(conv, "find_{}_algorithm")(handle, *inputs, case.blank(expected))
    assert found
    for each in found:
        output = case.blank(expected)
        direction.method(conv, "{}")(handle, *inputs, each.algo, output)
        assert_equals_reference(output, expected)


@every_case
@every_direction
def test_every_solution_of_immediate_mode(handle, rng, case, direction):
    conv, inputs, expected = set_up(case, direction, rng)
    tensors = [*direction.queried(inputs), case.blank(expected)]
    solutions = direction.method(conv, "{}_get_solution")(handle, *tensors)
    assert 0 < len(solutions) <= direction.method(conv, "{}_get_solution_count")(handle, *tensors)
    naive = direction.naive_transposed if case.transposed else direction.naive
    for solution_id in {naive, *(each.solution_id for each in solutions)}:
        tensors[-1] = case.blank(expected)
        direction.method(conv, "{}_compile_solution")(handle, *tensors, solution_id)
        direction.method(conv, "{}_immediate")(handle, *tensors, solution_id)
        assert_equals_reference(tensors[-1], expected)


@every_direction
def test_float16(handle, rng, direction):
    case = Case(dtype="float16")
    conv, inputs, expected = set_up(case, direction, rng)
    output = case.blank(expected)
    run = direction.method(conv, "{}_immediate")
    run(handle, *direction.queried(inputs), output, direction.naive)
    assert_equals_reference(output, expected)


@pytest.mark.parametrize("dtype", ["int32", "float32"])
def test_int8_gives_a_wider_type(handle, rng, dtype):
    x, w = rng.integers(-9, 9, (2, 6, 5, 7)), rng.integers(-9, 9, (4, 6, 1, 1))
    conv, y = (
        miopen.ConvolutionDescriptor(CONVOLUTION, 0, 0, 1, 1, 1, 1),
        rocm.empty((2, 4, 5, 7), dtype),
    )
    conv.forward_immediate(handle, rocm.to_device(w, "int8"), rocm.to_device(x, "int8"), y, 85)
    assert_equals_reference(y, np.einsum("nchw,kc->nkhw", x, w[..., 0, 0]))


@every_direction
def test_workspaces_are_checked_against_the_solver(handle, rng, direction):
    # Its own shape: a stored result would hide the solvers that have lost.
    case = Case(large=(3, 6, 5, 7))
    conv, inputs, expected = set_up(case, direction, rng)
    conv.set_find_mode(miopen.ConvolutionFindMode.NORMAL)
    output = case.blank(expected)
    tensors = [*direction.queried(inputs), output]
    room = rocm.empty((direction.method(conv, "{}_get_workspace_size")(handle, *tensors),), "uint8")
    found = direction.method(conv, "find_{}_algorithm")(handle, *inputs, output, workspace=room)
    hungry = max(found, key=lambda each: each.memory)
    solutions = direction.method(conv, "{}_get_solution")(handle, *tensors)
    solution_id = next(each.solution_id for each in solutions if each.algorithm == hungry.algo)
    size = direction.method(conv, "{}_get_solution_workspace_size")(handle, *tensors, solution_id)
    assert size == hungry.memory > 0

    for pattern, arguments in [
        ("{}", [*inputs, hungry.algo, output]),
        ("{}_immediate", [*tensors, solution_id]),
    ]:
        run = direction.method(conv, pattern)
        with pytest.raises(ValueError, match=f"workspace must have at least {size} bytes"):
            run(handle, *arguments, workspace=rocm.empty((size - 1,), "uint8"))
        miopen.set_tensor(handle, output, np.nan)
        run(handle, *arguments, workspace=rocm.empty((size,), "uint8"))
        assert_equals_reference(output, expected)


def test_an_algorithm_needs_a_find_call_on_the_same_handle(rng):
    conv, inputs, expected = set_up(PLAIN, FORWARD, rng)
    with miopen.Handle() as fresh, pytest.raises(rocbind.StatusError, match="ConvolutionForward"):
        conv.forward(fresh, *inputs, miopen.ConvFwdAlgorithm.DIRECT, PLAIN.blank(expected))


@pytest.mark.parametrize("case", [PLAIN, VOLUME], ids=["2-D", "3-D"])
def test_a_scale_that_the_kernel_would_ignore_raises(handle, rng, case):
    conv, inputs, expected = set_up(case, FORWARD, rng)
    y = case.blank(expected)
    for each in conv.find_forward_algorithm(handle, *inputs, y):
        with pytest.raises(rocbind.StatusError):
            conv.forward(handle, *inputs, each.algo, y, alpha=2, beta=0.5)


@every_direction
@pytest.mark.parametrize("pattern", ["{}_immediate", "{}_compile_solution"])
def test_a_solver_for_another_problem_is_refused(handle, rng, direction, pattern):
    conv, inputs, expected = set_up(PLAIN, direction, rng)
    tensors = [*direction.queried(inputs), PLAIN.blank(expected)]
    # No solver, one for large filters, one that is no convolution, and the other directions'.
    for solution_id in {0, 8, 107, 85, 86, 87, 2**63} - {direction.naive}:
        with pytest.raises(ValueError, match="The solution must be"):
            direction.method(conv, pattern)(handle, *tensors, solution_id)


def test_a_prepared_convolution_runs_on_new_input(handle, rng):
    conv, (x, w), expected = set_up(PLAIN, FORWARD, rng)
    y = PLAIN.blank(expected)
    launch = rocbind.prepare(conv.forward_immediate, handle, w, PLAIN.blank(x), y, 85)
    launch(x=x)
    assert_equals_reference(y, expected)


def floats(*shape):
    return rocm.empty(shape, "float32")


MISFITS = {
    "two dimensions more": {"x": lambda: floats(2, 6, 35)},
    "match the channels": {"w": lambda: floats(4, 5, 3, 3)},
    "no larger than x": {"w": lambda: floats(4, 6, 8, 3)},
    "y must have the shape": {"y": lambda: floats(2, 4, 5, 6)},
    "shape that x and w give": {"y": lambda: floats(1, 4, 5, 7)},
    "one type": {"w": lambda: rocm.empty((4, 6, 3, 3), "float16")},
    "all be contiguous": {"y": lambda: channels_last(np.zeros((2, 4, 5, 7)))},
    "no gaps": {
        "x": lambda: miopen.TensorDescriptor(
            miopen.DataType.FLOAT, (2, 6, 5, 7), (240, 40, 8, 1)
        ).bind(floats(480))
    },
}


@every_direction
@pytest.mark.parametrize("message", MISFITS)
def test_tensors_that_do_not_fit_are_refused(handle, direction, message):
    tensors = {"x": floats(2, 6, 5, 7), "w": floats(4, 6, 3, 3), "y": floats(2, 4, 5, 7)}
    tensors |= {name: make() for name, make in MISFITS[message].items()}
    *inputs, output = (tensors[name[-1]] for name in (*direction.inputs, direction.output))
    conv, queried = PLAIN.descriptor(), [*direction.queried(inputs), output]
    for pattern, arguments in [
        ("find_{}_algorithm", [*inputs, output]),
        ("{}", [*inputs, 1, output]),
        ("{}_immediate", [*queried, direction.naive]),
        ("{}_get_workspace_size", queried),
        ("{}_get_solution", queried),
        ("{}_get_solution_count", queried),
    ]:
        with pytest.raises(ValueError, match=message):
            direction.method(conv, pattern)(handle, *arguments)


def test_a_cast_type_is_not_dropped_with_unusual_strides(handle):
    w = miopen.TensorDescriptor.from_array(floats(6, 1, 3, 3))
    w.set_cast_type(miopen.DataType.HALF)
    x = channels_last(np.zeros((2, 6, 5, 7)))
    conv = Case(filters=(6, 1, 3, 3)).descriptor()
    with pytest.raises(ValueError, match="cast type"):
        conv.forward_get_workspace_size(handle, w, x, x)


def test_only_two_or_three_dimensions_are_convolved(handle):
    conv = miopen.ConvolutionDescriptor.new_nd([0], [1], [1], CONVOLUTION)
    x, w, y = floats(1, 2, 5), floats(3, 2, 2), floats(1, 3, 4)
    with pytest.raises(ValueError, match="2 or 3 dimensions"):
        conv.forward_immediate(handle, w, x, y, 85)


@pytest.mark.parametrize("shape", [(2, 4, 5, 7), (2, 3, 2, 4, 5), (3, 300)])
def test_bias_and_its_gradient(handle, rng, shape):
    channels = (1, shape[1], *[1] * (len(shape) - 2))
    (y, y64), (b, b64) = random(rng, shape), random(rng, channels)
    db = rocm.empty(channels, "float32")
    miopen.convolution_backward_bias(handle, y, db)
    assert_equals_reference(db, y64.sum((0, *range(2, len(shape))), keepdims=True))
    miopen.convolution_forward_bias(handle, b, y)
    assert_equals_reference(y, y64 + b64)


def test_bias_refuses_what_its_kernels_would_misread(handle):
    y, b = floats(2, 4, 5, 7), floats(1, 4, 1, 1)
    with pytest.raises(ValueError, match="alpha must be 1"):
        miopen.convolution_forward_bias(handle, b, y, alpha=2)
    with pytest.raises(ValueError, match="b must have shape"):
        miopen.convolution_forward_bias(handle, floats(1, 3, 1, 1), y)
    with pytest.raises(ValueError, match="float32, float16 or bfloat16"):
        miopen.convolution_backward_bias(
            handle, rocm.empty(y.shape, "float64"), rocm.empty(b.shape, "float64")
        )


def test_scratch_is_not_sized_by_the_find_database(rng, monkeypatch):
    """The short records are fakes: only the databases of real GPUs have them."""
    handle, conv, values = miopen.Handle(), PLAIN.descriptor(), PLAIN.solve(rng)
    conv.set_find_mode(miopen.ConvolutionFindMode.NORMAL)
    x, w, y = (PLAIN.to_device(values[name]) for name in "xwy")
    gemm, listed = miopen.ConvFwdAlgorithm.GEMM, type(conv).forward_get_solution
    size = {each.algo: each.memory for each in conv.find_forward_algorithm(handle, x, w, y)}[gemm]

    def short(*args, **kwargs):
        return [e._replace(workspace_size=size - 240) for e in listed(*args, **kwargs)]

    monkeypatch.setattr(type(conv), "forward_get_solution", short)
    conv.forward(handle, x, w, gemm, y := PLAIN.blank(y))
    assert_equals_reference(y, values["y"])
    with pytest.raises(ValueError, match=f"at least {size} bytes"):
        conv.forward(handle, x, w, gemm, y, workspace=rocm.empty(size - 240, "uint8"))
