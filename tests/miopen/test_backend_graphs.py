"""Graphs, engines and plans, on a fused convolution, whose kernel needs an AMD GPU."""

import gc

import pytest

from rocbind import StatusError, miopen
from rocbind.device import rocm
from tests.miopen.graphs import FusedConvolution, made, pointwise, tensor
from tests.support import run_python


def test_a_plan_passes_every_check_and_reaches_the_library(handle):
    fused = FusedConvolution(handle)
    assert fused.graph.operationgraph_engine_global_count == 1
    (found,) = fused.heuristics().engineheur_results
    for plan in fused.plan(), fused.plan(found):
        assert plan.execution_plan_workspace_size == 0
        with pytest.raises(StatusError, match="miopenBackendExecute"):
            plan.execute(handle, fused.variant_pack())


def test_the_library_gets_as_far_as_looking_for_a_kernel():
    """Its log shows the problem that it read from the graph."""
    done = run_python(
        """
        from rocbind import StatusError, miopen
        from tests.miopen.graphs import FusedConvolution

        fused = FusedConvolution(miopen.Handle())
        try:
            fused.plan().execute(fused.handle, fused.variant_pack())
        except StatusError:
            pass
        """,
        MIOPEN_LOG_LEVEL="6",
    )
    assert "3x5x5x3x3x4x5x5x2xNCHWxFP32" in done.stderr
    assert "tensorScaleAddbiasOnActivFwd" in done.stderr
    assert "No supported fusion solvers" in done.stderr


def test_a_plan_keeps_all_that_it_was_built_from():
    handle = miopen.Handle()
    fused = FusedConvolution(handle)
    heuristics, pack = fused.heuristics(), fused.variant_pack()
    plan = fused.plan(heuristics.engineheur_results[0])
    for each in heuristics, fused.graph, *fused.operations, *fused.tensors, handle:
        each.close()
    del fused
    gc.collect()
    with pytest.raises(StatusError, match="miopenBackendExecute"):
        plan.execute(plan.execution_plan_handle, pack)
    lent = plan.execution_plan_handle
    plan.close()
    assert lent.closed


def test_a_graph_without_an_engine_has_no_results(handle):
    operations = [pointwise("EXP", xdesc=tensor(2), ydesc=tensor(2))]
    graph = made("OPERATIONGRAPH", handle=handle, ops=operations)
    heuristics = made("ENGINEHEUR", mode=miopen.BackendHeurMode.INSTANT, operation_graph=graph)
    assert heuristics.engineheur_results == ()
    with pytest.raises(StatusError, match="miopenBackendFinalize"):
        made("ENGINE", operation_graph=graph, global_index=0)


def test_an_operation_belongs_to_one_graph(handle):
    operations = FusedConvolution(handle).operations
    with pytest.raises(ValueError, match="only once"):
        made("OPERATIONGRAPH", handle=handle, ops=operations)


def test_a_cycle_is_refused(handle):
    a, b = tensor(2), tensor(2)
    operations = [pointwise("EXP", xdesc=a, ydesc=b), pointwise("EXP", xdesc=b, ydesc=a)]
    with pytest.raises(ValueError, match="must come after"):
        made("OPERATIONGRAPH", handle=handle, ops=operations)


@pytest.mark.parametrize(
    ("replacement", "message"),
    [(None, "a buffer for each"), ((199, "float32"), "enough bytes"), ((200, "int32"), "type")],
)
def test_the_variant_pack_must_fit_the_graph(handle, replacement, message):
    fused = FusedConvolution(handle)
    output, _ = fused.buffers.popitem()
    if replacement:
        fused.buffers[output] = rocm.empty(*replacement)
    with pytest.raises(ValueError, match=message):
        fused.plan().execute(handle, fused.variant_pack())


def test_only_a_plan_runs_and_only_on_a_variant_pack(handle):
    fused = FusedConvolution(handle)
    with pytest.raises(ValueError, match="Only an execution plan"):
        fused.graph.execute(handle, fused.variant_pack())
    with pytest.raises(ValueError, match="VARIANT_PACK"):
        fused.plan().execute(handle, fused.graph)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"size": 3}, "y must have the shape"),
        ({"bias": (1, 1, 5, 1)}, "must be a bias"),
        ({"virtual": False}, "virtual"),
        ({"beta": 1}, "beta 0"),
        ({"alpha": 2}, "alpha other than 1"),
        ({"relu": {"relu_upper_clip": 6}}, "clipped"),
    ],
)
def test_what_the_fused_convolution_would_ignore_is_refused(handle, mistake, message):
    fused = FusedConvolution(handle, **mistake)
    with pytest.raises(ValueError, match=message):
        fused.plan().execute(handle, fused.variant_pack())
