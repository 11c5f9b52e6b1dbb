"""The arrays of one matmul: where they are, and what problem they pose."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from ..device.host import dtype_name
from ..runtime.arrays import buffers
from ..runtime.arrays.frameworks import framework_of
from ..runtime.arrays.views import View
from ..runtime.values.layouts import Layout
from .backend import VENDORS, Backend, backend_of
from .problem import FULL_ALIGNMENT, Problem, problem_of, result_layout

EXTRAS = ("c", "bias", "a_scale", "b_scale")


class Options(NamedTuple):
    activation: str | None
    dtype: Any
    compute_type: str | None


class Signature(NamedTuple):
    """All that a plan depends on."""

    backend: Backend
    layouts: dict[str, Layout]  # of a, b, out, and the extras in their order
    problem: Problem


def given_extras(*values: Any) -> dict[str, Any]:
    return {name: each for name, each in zip(EXTRAS, values, strict=True) if each is not None}


def signature_of(given: Mapping[str, Any], options: Options) -> Signature:
    """`given` holds a, b, out, which may be None, and the extras."""
    views = {
        name: buffers.view(each, name)
        for name, each in given.items()
        if each is not None or name != "out"
    }
    backend = _backend_of(views)
    layouts = {name: view.described for name, view in views.items()}
    dtype = None if options.dtype is None else _dtype_name(options.dtype)
    out = layouts.setdefault("out", result_layout(layouts["a"], layouts["b"], dtype))
    if dtype not in (None, out.dtype):
        raise TypeError(f"out must be of {dtype}, as dtype says, not {out.dtype}")
    alignments = {"out": FULL_ALIGNMENT} | {name: view.alignment for name, view in views.items()}
    problem = problem_of(layouts, alignments, options.activation, options.compute_type)
    return Signature(backend, {name: layouts[name] for name in given}, problem)


def _dtype_name(dtype: Any) -> str:
    is_torch = type(dtype).__module__ == "torch"
    return dtype_name(str(dtype).removeprefix("torch.") if is_torch else dtype)


def _backend_of(views: Mapping[str, View]) -> Backend:
    """That of `a`, once all arrays are known to lie on its device."""
    platform = next((view.platform for view in views.values() if view.platform in VENDORS), None)
    present = (name for name, (memory, _) in VENDORS.items() if memory.available())
    platform = platform or next(present, "cuda")
    runtime = VENDORS[platform][0]._platform
    devices = {}
    for name, view in views.items():
        buffers.require_platform(view, platform, name)
        devices[name] = runtime.device_of(view.address) if view.platform is None else view.device
        if devices[name] is None:
            raise ValueError(f"{name} is not in {runtime.title} device memory")
        if devices[name] != devices["a"]:
            raise ValueError(
                f"{name} must be on device {devices['a']}, as a is, not {devices[name]}"
            )
    return backend_of(platform, devices["a"])


def allocator(cls: type, layout: Layout, backend: Backend) -> Callable[[], Any]:
    """Makes results for an `a` of this class: PyTorch's, CuPy's, or else rocbind's own."""
    if not layout.contiguous:
        return partial(_refuse_to_allocate, layout)
    if framework := framework_of(cls):
        return framework.maker(layout, backend.device)
    empty = partial(backend.memory.empty, layout.shape, layout.dtype)
    return partial(backend.platform.call_on, backend.device, empty)


def _refuse_to_allocate(layout: Layout) -> None:
    raise TypeError(f"out must be given, as the plan was made for {layout}")
