"""Asks the library which of its algorithms suit a problem."""

from ctypes import byref
from functools import lru_cache
from typing import Any, NamedTuple

from ..errors import StatusError
from .backend import Backend
from .descriptors import layouts_of, shared_operation
from .problem import Matrix, Problem

MAX_WORKSPACE_BYTES = 32 << 20


class Choice(NamedTuple):
    algo: Any
    workspace_size: int


def candidates(backend: Backend, problem: Problem, count: int) -> list[Choice]:
    """The heuristic's results, with the one that it expects to be fastest first."""
    api, matrices = backend.api, (problem.first, problem.second, problem.c or problem.d, problem.d)
    preference = _preference(backend, tuple(each.alignment for each in matrices))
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
def _preference(backend: Backend, alignments: tuple[int, ...]) -> Any:
    preference = backend.api.MatmulPreference()
    preference.max_workspace_bytes = MAX_WORKSPACE_BYTES
    for letter, alignment in zip("abcd", alignments, strict=True) if backend.is_cuda else ():
        setattr(preference, f"min_alignment_{letter}_bytes", alignment)
    return preference


@lru_cache(maxsize=1024)
def first_choice(backend: Backend, problem: Problem) -> Choice:
    return candidates(backend, problem, 1)[0]


def nearby_choice(backend: Backend, problem: Problem) -> Choice:
    """The first choice for up to 1/16 more rows. The heuristic takes ten launches' time, and
    programs change their rows all the time. It depends on the problem alone, so results repeat."""
    batch, _, second, c, d, swapped, *_ = problem
    step = max(8, 1 << max(d.cols.bit_length() - 5, 0))
    is_plain = batch == 1 and swapped and not (second.transposed or problem.more)
    if not (backend.is_cuda and is_plain and d.cols > 16 and d.cols % step):
        return first_choice(backend, problem)
    cols = d.cols - d.cols % step + step
    second, d, c = _widened(second, cols), _widened(d, cols), c and _widened(c, cols)
    algo = first_choice(backend, problem._replace(second=second, c=c, d=d)).algo
    found = backend.api.raw.cublasLtMatmulHeuristicResult_t()
    asked = backend.handle, shared_operation(backend, problem), *layouts_of(backend, problem)
    check = backend.api.raw.cublasLtMatmulAlgoCheck.call
    status = backend.platform.call_on(backend.device, check, *asked, algo, byref(found))
    if status or found.workspaceSize > MAX_WORKSPACE_BYTES:
        return first_choice(backend, problem)
    return Choice(algo, found.workspaceSize)


def _widened(matrix: Matrix, cols: int) -> Matrix:
    dtype, rows, _, ld, offset, transposed, alignment = matrix
    return Matrix(dtype, rows, cols, ld, offset, transposed, alignment)
