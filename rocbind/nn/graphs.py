"""cuDNN's graphs within an operation."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from ..linalg import records
from ..runtime.launch.series import Part
from .recording import Recorder

ALIGNMENT = 16  # bytes, which its kernels take for granted


def record_graph(steps: Recorder, key: records.Key, graph: Any, arguments: Sequence[Part]) -> None:
    plan = steps.choose(key, partial(graph._named_plans, steps.call.handle))
    steps.add(plan._launch_on(arguments), plan)
