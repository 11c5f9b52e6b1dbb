"""Find 2.0, on convolutions."""

import gc
import weakref
from contextlib import suppress
from dataclasses import replace

import msgpack
import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import FindOptions, Problem, Solution
from rocbind.miopen import ProblemDirection as Direction
from rocbind.miopen import TensorArgumentId as Id
from tests.miopen.convolution_reference import PLAIN, TRANSPOSED, VOLUME, Case
from tests.miopen.problem_support import by_id, describe, found_and_reloaded
from tests.miopen.support import channels_last
from tests.support import assert_equals_reference

# What X, W and Y hold in each direction, and which of them is computed.
ROLES = {
    Direction.FORWARD: (("x", "w", "y"), Id.CONVOLUTION_Y),
    Direction.BACKWARD: (("dx", "w", "dy"), Id.CONVOLUTION_X),
    Direction.BACKWARD_WEIGHTS: (("x", "dw", "dy"), Id.CONVOLUTION_W),
}
CASES = {
    "plain": PLAIN,
    "transposed": TRANSPOSED,
    "channels last, 3-D": replace(VOLUME, channels_last=True),
    "channels last, depthwise": Case(filters=(6, 1, 3, 3), channels_last=True),
}


class Convolution:
    def __init__(self, rng, case=PLAIN, direction=Direction.FORWARD):
        solved, (names, self.output) = case.solve(rng), ROLES[direction]
        x, w, y = (solved[name] for name in names)
        values = by_id("convolution", x=x, w=w, y=y)
        self.case, self.expected = case, values[self.output]
        self.tensors = {key: case.to_device(each) for key, each in values.items()}
        self.problem = describe(Problem.create_conv(case.descriptor(), direction), self.tensors)

    def check(self, handle, solution, **options):
        output = self.case.blank(self.expected)
        solution.run(handle, self.tensors | {self.output: output}, **options)
        assert_equals_reference(output, self.expected)


@pytest.fixture
def plain(rng):
    return Convolution(rng)


@pytest.fixture
def solution(handle, plain):
    return plain.problem.find_solutions(handle, max_solutions=1)[0]


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
@pytest.mark.parametrize("direction", ROLES, ids=lambda each: each.name)
def test_every_solution_found_or_loaded(handle, rng, case, direction):
    convolution = Convolution(rng, case, direction)
    for solution in found_and_reloaded(handle, convolution.problem):
        convolution.check(handle, solution)


def test_what_a_solution_tells(handle, plain, solution):
    x, w, y = plain.tensors.values()
    listed = {e.solution_id: e for e in PLAIN.descriptor().forward_get_solution(handle, w, x, y)}
    same = listed[solution.get_solver_id()]
    assert solution.get_workspace_size() == same.workspace_size
    assert miopen.get_solver_id_conv_algorithm(same.solution_id) is same.algorithm
    assert solution.get_size() == len(solution.save())
    assert Solution.load(solution.save()).get_time() == solution.get_time() > 0
    with pytest.raises(rocbind.StatusError, match="miopenGetSolverIdConvAlgorithm"):
        miopen.get_solver_id_conv_algorithm(0)


def test_a_solution_with_its_kernels_outlives_its_problem_and_handle(plain):
    options = FindOptions()
    options.set_attach_binaries(True)
    with miopen.Handle() as first, plain.problem:
        found = plain.problem.find_solutions(first, options=options)[0]
    assert b"\x7fELF" in found.save()
    with miopen.Handle() as second:
        plain.check(second, found)
        plain.check(second, Solution.load(bytearray(found.save())))


def test_options_order_and_limit_the_search(handle, rng):
    # Shapes of their own: a stored result would stand in for the search.
    first, second = (Convolution(rng, Case(large=(n, 6, 5, 7))) for n in (4, 5))
    options = FindOptions()
    options.set_tuning(False)
    options.set_results_order(miopen.FindResultsOrder.BY_WORKSPACE_SIZE)
    found = first.problem.find_solutions(handle, options=options)
    sizes = [each.get_workspace_size() for each in found]
    assert sizes == sorted(sizes)
    options.set_workspace_limit(0)
    found = second.problem.find_solutions(handle, options=options)
    assert {each.get_workspace_size() for each in found} == {0}


def test_options_keep_their_buffers(handle, plain):
    options, y, workspace = FindOptions(), PLAIN.blank(plain.expected), rocm.empty(9000, "uint8")
    for key, tensor in (plain.tensors | {Id.CONVOLUTION_Y: y}).items():
        options.set_preallocated_tensor(key, tensor)
    options.set_preallocated_workspace(workspace)
    with pytest.raises(ValueError, match="ignores a second buffer"):
        options.set_preallocated_tensor(Id.CONVOLUTION_Y, plain.tensors[Id.CONVOLUTION_Y])
    kept = [weakref.ref(y), weakref.ref(workspace)]
    del y, workspace, tensor
    gc.collect()
    plain.check(handle, plain.problem.find_solutions(handle, options=options)[0])
    assert all(each() is not None for each in kept)
    options.close()
    assert all(each() is None for each in kept)


def test_a_preallocated_tensor_must_suit_the_problem(handle, plain):
    options = FindOptions()
    options.set_preallocated_tensor(Id.CONVOLUTION_Y, rocm.empty((2, 4, 5, 6)))
    with pytest.raises(ValueError, match="as the problem describes it"):
        plain.problem.find_solutions(handle, options=options)
    with pytest.raises(ValueError, match="that of a tensor"):
        options.set_preallocated_tensor(Id.BATCHNORM_EPSILON, rocm.empty(1, "float64"))


@pytest.mark.parametrize(
    ("message", "shapes"),
    [
        ("lacks a descriptor.*CONVOLUTION_W", {Id.CONVOLUTION_W: None}),
        ("does not take.*BIAS", {Id.BIAS: (1, 4, 1, 1)}),
        ("y must have the shape", {Id.CONVOLUTION_Y: (2, 4, 5, 6)}),
        ("two dimensions more", {Id.CONVOLUTION_X: (5,)}),
    ],
)
def test_a_problem_must_be_whole_and_consistent(handle, plain, message, shapes):
    shapes = {key: each.shape for key, each in plain.tensors.items()} | shapes
    problem = Problem.create_conv(PLAIN.descriptor(), Direction.FORWARD)
    describe(problem, {key: rocm.empty(shape) for key, shape in shapes.items() if shape})
    with pytest.raises(ValueError, match=message):
        problem.find_solutions(handle)
    with pytest.raises(ValueError, match=message):
        problem.fuse(Problem.create_bias(Direction.FORWARD))


def test_descriptors_that_miopen_would_ignore_or_misread():
    problem = Problem.create_conv(PLAIN.descriptor(), Direction.FORWARD)
    problem.set_tensor_descriptor(Id.CONVOLUTION_W, rocm.empty((6, 1, 3, 3)))
    with pytest.raises(ValueError, match="ignores a second descriptor"):
        problem.set_tensor_descriptor(Id.CONVOLUTION_W, rocm.empty((4, 6, 3, 3)))
    with pytest.raises(ValueError, match="first tensor must be channels-last"):
        problem.set_tensor_descriptor(Id.CONVOLUTION_X, channels_last(np.zeros((2, 6, 5, 7))))
    gaps = miopen.TensorDescriptor(miopen.DataType.FLOAT, (2, 6, 5, 7), (240, 40, 8, 1))
    with pytest.raises(ValueError, match="no gaps"):
        Problem.create_bias(Direction.FORWARD).set_tensor_descriptor(Id.BIAS_X, gaps)
    with pytest.raises(ValueError, match="no INFERENCE"):
        Problem.create_conv(PLAIN.descriptor(), Direction.INFERENCE)


@pytest.mark.parametrize("origin", ["found", "loaded", "borrowed"])
def test_a_run_takes_exactly_the_tensors_of_the_problem(handle, plain, solution, origin):
    if origin != "found":
        solution = loaded = Solution.load(solution.save())
    if origin == "borrowed":
        # Not through `as_raw`, which would let the borrower share what rocbind knows.
        solution = Solution.from_raw(loaded._as_parameter_.value)
    x, w, y = plain.tensors.values()
    for message, tensors in {
        "lacks CONVOLUTION_W": by_id("convolution", x=x, y=y),
        "has BIAS, but takes": plain.tensors | {Id.BIAS: w},
        r"tensors\[CONVOLUTION_Y\] must have shape": by_id("convolution", x=x, w=w, y=x),
        "must have strides": plain.tensors | {Id.CONVOLUTION_X: channels_last(x.to_numpy())},
        "and only then": plain.tensors | {Id.BATCHNORM_EPSILON: 1e-5},
        "mask only for": plain.tensors | {Id.MHA_MASK: miopen.MhaMask.CAUSAL},
    }.items():
        with pytest.raises(ValueError, match=message):
            solution.run(handle, tensors)
    plain.check(handle, solution)


def test_a_prepared_run(handle, plain, solution):
    y = PLAIN.blank(plain.expected)
    launch = rocbind.prepare(solution.run, handle, plain.tensors | {Id.CONVOLUTION_Y: y})
    for _ in range(3):
        miopen.set_tensor(handle, y, np.nan)
        launch()
        assert_equals_reference(y, plain.expected)


def test_data_that_is_no_saved_solution(solution):
    saved = solution.save()
    for data in (b"", saved[:-1], saved + b"\n", b"\x91" * 100_000):
        with pytest.raises(ValueError, match="not a saved object"):
            Solution.load(data)
    for data in (b"\x80", without_checksum(saved).replace(b"version\x01", b"version\x02")):
        with pytest.raises(rocbind.StatusError, match="miopenLoadSolution"):
            Solution.load(data)


def without_checksum(saved):
    """As C saves it, and as rocbind did."""
    return msgpack.packb({k: v for k, v in msgpack.unpackb(saved).items() if "rocbind" not in k})


def test_a_flipped_bit_is_refused_or_changes_nothing(handle, plain, solution):
    saved, loaded = solution.save(), []
    for place in range(len(saved)):
        damaged = bytearray(saved)
        damaged[place] ^= 1 << place % 8
        with suppress(ValueError, rocbind.Error):
            loaded.append(Solution.load(damaged).save())
    assert len(loaded) < 20  # those in the checksum's own key
    assert set(loaded) <= {Solution.load(saved).save()}


def test_data_without_a_checksum_loads_unless_its_solver_is_unknown(handle, plain, solution):
    saved = without_checksum(solution.save())
    plain.check(handle, Solution.load(saved))
    unknown = msgpack.packb(msgpack.unpackb(saved) | {"solver": "OfAnotherRelease"})
    with pytest.raises(rocbind.Error, match="solver is not in this release"):
        Solution.load(unknown)
