"""Helpers for the tests of Find 2.0."""

from rocbind import miopen


def by_id(prefix, **tensors):
    """Keywords such as `x` become the keys of `Solution.run`, such as CONVOLUTION_X."""
    return {
        miopen.TensorArgumentId[f"{prefix}_{name}".strip("_").upper()]: tensor
        for name, tensor in tensors.items()
    }


def describe(problem, tensors):
    for key, tensor in tensors.items():
        problem.set_tensor_descriptor(key, tensor)
    return problem


def found_and_reloaded(handle, problem):
    """Every solution, and what saving and loading makes of it."""
    found = problem.find_solutions(handle)
    assert found
    return [*found, *(miopen.Solution.load(each.save()) for each in found)]
