"""cuDNN's graphs within an operation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from .. import cudnn
from ..linalg import records
from ..runtime.launch.series import Part
from .recording import Recorder

ALIGNMENT = 16  # bytes, which its kernels take for granted


def record_graph(steps: Recorder, key: records.Key, graph: Any, arguments: Sequence[Part]) -> None:
    offer = partial(graph._named_plans, steps.call.handle, steps.is_deterministic)
    plan = steps.choose(key, offer)
    notes = plan.execution_plan.execution_plan_engine_config.enginecfg_engine.engine_numerical_note
    steps.may_vary |= graph._varies or cudnn.BackendNumericalNote.NONDETERMINISTIC in notes
    steps.add(plan._launch_on(arguments), plan)
