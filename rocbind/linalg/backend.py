"""The library of a device, and a problem in its descriptors."""

import os
from collections.abc import Mapping
from functools import cache, cached_property
from typing import Any

from .. import cublaslt, hipblaslt
from ..device import cuda, rocm
from ..errors import Error, StatusError
from ..runtime.arrays.platform import Platform
from ..runtime.native.library import Library
from .problem import Matrix, Problem

# By platform: its memory, and its matmul library.
VENDORS: dict[str, tuple[Any, Any]] = {"cuda": (cuda, cublaslt), "rocm": (rocm, hipblaslt)}
MAX_WORKSPACE_BYTES = 32 << 20


class NoAlgorithmError(Error):
    """The library cannot compute this matmul on this device."""


class Backend:
    """One device, with a handle of its matmul library."""

    def __init__(self, platform: str, device: int) -> None:
        self.device = device
        self.memory, self.api = VENDORS[platform]
        self.platform: Platform = self.memory._platform
        self.library: Library = self.api.Handle._library_

    @cached_property
    def handle(self) -> Any:
        return self.platform.call_on(self.device, self.api.Handle)

    @cached_property
    def identity(self) -> dict[str, str]:
        """All but the problem that decides which algorithm is fastest."""
        return {
            "library": self.library.title,
            "version": ".".join(map(str, self.library.version)),
            "device": self.platform.describe_device(self.device),
        }


backend_of = cache(Backend)
os.register_at_fork(after_in_child=backend_of.cache_clear)


class Descriptors:
    """A problem as the library is told it."""

    def __init__(self, backend: Backend, problem: Problem) -> None:
        self.backend, self.problem = backend, problem
        self._api = backend.api
        self._types = backend.api._core_enums.ELEMENT_TYPES
        self.desc = self._operation()
        self._matrices = (problem.first, problem.second, problem.c or problem.d, problem.d)
        self._layouts = [self._layout(each) for each in self._matrices]
        scales = ("b_scale", "a_scale") if problem.swapped else ("a_scale", "b_scale")
        # The descriptor's attribute for each array that it points to.
        self.attributes = {
            "bias": "bias_pointer",
            scales[0]: "a_scale_pointer",
            scales[1]: "b_scale_pointer",
        }

    def _operation(self) -> Any:
        api, problem = self._api, self.problem
        members = api.ComputeType.__members__
        compute = members.get(f"COMPUTE_{problem.compute_type}")
        if compute is None:
            valid = ", ".join(name.removeprefix("COMPUTE_") for name in members)
            raise ValueError(f"compute_type must be one of {valid}, not {problem.compute_type!r}")
        desc = api.MatmulDescriptor(compute, self._types.member(self._scalar_type()))
        desc.transpose_a = api.Operation.T if problem.first.transposed else api.Operation.N
        desc.transpose_b = api.Operation.T if problem.second.transposed else api.Operation.N
        if steps := [*filter(None, [problem.activation]), *["bias"] * problem.bias]:
            desc.epilogue = api.Epilogue["_".join(steps).upper()]
        if problem.vector_scales:
            desc.a_scale_mode = desc.b_scale_mode = api.MatmulMatrixScale.OUTER_VEC_32F
        return desc

    def _scalar_type(self) -> str:
        bits, kind = int(self.problem.compute_type[:2]), self.problem.compute_type[2]
        if self.problem.d.dtype.startswith("complex"):
            return f"complex{2 * bits}"
        if self.backend.platform.name == "rocm":
            bits = max(bits, 32)  # hipBLASLt has no 16-bit scale type
        return f"{'int' if kind == 'I' else 'float'}{bits}"

    def _layout(self, matrix: Matrix) -> Any:
        layout = self._api.MatrixLayout(self._types.member(matrix.dtype), *matrix[1:4])
        layout.batch_count = self.problem.batch
        layout.strided_batch_offset = matrix.batch_offset
        return layout

    def point_to(self, buffers: Mapping[str, Any]) -> None:
        """Give the descriptor the bias and the scales among these buffers."""
        for name, attribute in self.attributes.items():
            if name in buffers:
                setattr(self.desc, attribute, buffers[name])

    def arguments(self, buffers: Mapping[str, Any]) -> tuple[Any, ...]:
        """The positional arguments of the library's `matmul`."""
        names = ("b", "a", "c", "out") if self.problem.swapped else ("a", "b", "c", "out")
        operands = [
            layout.bind(buffers[name]) if name in buffers else None
            for layout, name in zip(self._layouts, names, strict=True)
        ]
        return self.backend.handle, self.desc, *operands

    def candidates(self, count: int) -> list[Any]:
        """The heuristic's results, with the one that it expects to be fastest first."""
        api, backend = self._api, self.backend
        preference = api.MatmulPreference()
        preference.max_workspace_bytes = MAX_WORKSPACE_BYTES
        for letter, matrix in zip("abcd", self._matrices, strict=True):
            if hasattr(api.MatmulPreference, attribute := f"min_alignment_{letter}_bytes"):
                setattr(preference, attribute, matrix.alignment)
        asked = (backend.handle, self.desc, *self._layouts, preference)
        refusal = None
        try:
            results = api.matmul_algo_get_heuristic(*asked, count=count)
        except StatusError as failure:
            if failure.status not in (api.Status.NOT_SUPPORTED, api.Status.INVALID_VALUE):
                raise
            results, refusal = (), failure
        usable = [each for each in results if each.state == api.Status.SUCCESS]
        if not usable:
            raise NoAlgorithmError(
                f"{backend.library.title} has no algorithm for {self.problem}; more are offered "
                "where every row or column starts at a multiple of 16 bytes"
            ) from refusal
        return usable
