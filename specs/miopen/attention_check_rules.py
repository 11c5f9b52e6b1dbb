"""MIOpen's gradient of attention knows no bias, and is wrong with dropout.

Whether the forward pass had either shows only on the device. A bias changes the sums of the
exponentials, so they are taken again without one, and compared with those that were given.
"""

from collections.abc import Mapping
from functools import lru_cache
from typing import Any

from rocbind.kernels.preparing import Correction, Part, refuse_where
from rocbind.runtime.packages import Layout

from . import ProblemDirection
from . import TensorArgumentId as Id
from ._attention_rules import named_tensors
from ._convolution_rules import described
from ._core_enums import ELEMENT_TYPES

_READ = {"q": Id.MHA_Q, "k": Id.MHA_K, "v": Id.MHA_V, "m": Id.MHA_M, "z": Id.MHA_Z_INV}
_READ |= {"descale_q": Id.MHA_DESCALE_Q, "descale_k": Id.MHA_DESCALE_K}
_READ |= {"rate": Id.MHA_DROPOUT_PROBABILITY}
_OF_SUMS = "fabs(m - own_m - log(z / own_z)) > 1e-4f + 1e-5f * fabs(own_m)"


@lru_cache(maxsize=64)
def _forward_solution(layout: Layout, scale: float) -> bytes:
    """It is found on a handle of its own, as a search drops the plans of its handle."""
    from . import Handle, MhaDescriptor, Problem

    problem = Problem.create_mha(MhaDescriptor(scale), ProblemDirection.FORWARD)
    for key in Id.MHA_Q, Id.MHA_K, Id.MHA_V, Id.MHA_O:
        problem.set_tensor_descriptor(key, described(layout))
    return problem.find_solutions(Handle())[0].save()


def _check_then_call(steps: Correction, given: Mapping[Id, Part], scale: float) -> None:
    from . import Solution

    tensors = dict(given)
    rate, m, z = map(tensors.pop, (Id.MHA_DROPOUT_PROBABILITY, Id.MHA_M, Id.MHA_Z_INV))
    message = "With dropout MIOpen's dq and dk are wrong, so the rate must be 0"
    refuse_where(steps, message, rate.shape, "rate != 0", rate=rate)
    q, own_m, own_z = tensors[Id.MHA_Q], *(steps.scratch("float32", m.shape) for _ in "mz")
    tensors |= {Id.MHA_O: steps.scratch(q.dtype, q.shape), Id.MHA_M: own_m, Id.MHA_Z_INV: own_z}
    forward = Solution.load(_forward_solution(q.layout, scale))
    steps.run(forward.run, steps.given["handle"], tensors)
    message = (
        "MIOpen's gradient takes no bias, so m and z must come from a forward pass without one, "
        "on this q and k and with this scale"
    )
    refuse_where(steps, message, m.shape, _OF_SUMS, m=m, z=z, own_m=own_m, own_z=own_z)
    steps.again()


def checked_solution_gradient(steps: Correction) -> None:
    given = {key: steps.part_of(steps.given["tensors"][key]) for key in _READ.values()}
    _check_then_call(steps, given, steps.given["self"]._steps[0].setting)


def checked_graph_gradient(steps: Correction) -> None:
    graph: Any = steps.given["self"].execution_plan_engine_config._graph
    ids, tensors = steps.given["variant_pack"].variant_pack_unique_ids, named_tensors(graph)
    given = {}
    for name, key in _READ.items():
        dtype, shape = (
            ELEMENT_TYPES.dtype(tensors[name].tensor_data_type),
            tensors[name].tensor_dimensions,
        )
        place = ids.index(tensors[name].tensor_unique_id)
        given[key] = steps.kept("variant_pack_data_pointers", dtype, shape, place)
    _check_then_call(steps, given, graph._attention[1])
