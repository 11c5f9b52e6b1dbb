"""Asks the library which of its algorithms suit a problem."""

from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import StatusError
from .backend import Backend
from .descriptors import layouts_of, shared_operation
from .problem import Problem

MAX_WORKSPACE_BYTES = 32 << 20


class Choice(NamedTuple):
    algo: Any
    workspace_size: int


def candidates(backend: Backend, problem: Problem, count: int) -> list[Choice]:
    """The heuristic's results, with the one that it expects to be fastest first."""
    api, matrices = backend.api, (problem.first, problem.second, problem.c or problem.d, problem.d)
    preference = preference_of(backend, tuple(each.alignment for each in matrices))
    asked = backend.handle, shared_operation(backend, problem), *layouts_of(backend, problem)
    try:
        results = api.matmul_algo_get_heuristic(*asked, preference, count=count)
    except StatusError as failure:
        if failure.status not in (api.Status.NOT_SUPPORTED, api.Status.INVALID_VALUE):
            raise
        raise backend.lacks(problem) from failure
    if not (usable := [Choice(e.algo, e.workspace_size) for e in results if not e.state]):
        raise backend.lacks(problem)
    return usable


@lru_cache(maxsize=256)
def preference_of(backend: Backend, alignments: tuple[int, ...]) -> Any:
    preference = backend.api.MatmulPreference()
    preference.max_workspace_bytes = MAX_WORKSPACE_BYTES
    for letter, alignment in zip("abcd", alignments, strict=True) if backend.is_cuda else ():
        setattr(preference, f"min_alignment_{letter}_bytes", alignment)
    return preference
