"""What a Graph makes of its notes, and what it refuses. None of this needs a GPU."""

import pytest
import torch

import rocbind
from rocbind import cudnn
from rocbind.cudnn._backend_rules import uses_of
from rocbind.cudnn._graph_rules import _Description

from .graphs import TRIALS, Mode, Norm, Pool, Trial, fused_convolution
from .support import Type, described_h100


def array(*shape, dtype=torch.float16):
    return torch.empty(shape, dtype=dtype)


def last(*shape):
    return array(*shape).contiguous(memory_format=torch.channels_last)


@pytest.mark.parametrize(
    ("build", "dtype", "is_channels_last"), [e for e in TRIALS if e.values[1] == torch.float16]
)
def test_cudnn_takes_the_operations_and_writes_only_the_outputs(build, dtype, is_channels_last):
    build(trial := Trial("cpu", dtype, is_channels_last))
    described = _Description(trial.graph)
    uses = [each for operation in described.operations for each in uses_of(operation)]
    sources = [described.sources[each.tensor.tensor_unique_id] for each in uses if each.writes]
    written = {id(trial.arguments[each]) for each in sources if isinstance(each, int)}
    assert written == {id(each) for each, _ in trial.expected}


@pytest.mark.parametrize("has_residual", [False, True])
def test_a_fused_convolution_has_an_engine(has_residual):
    fused_convolution(trial := Trial("cpu", torch.float16, True), has_residual, "relu")
    assert trial.graph.execution_plan(described_h100()).execution_plan_workspace_size >= 0


@pytest.mark.parametrize("tf32", [False, True])
def test_float32_is_rounded_only_if_that_is_allowed(tf32):
    graph = cudnn.Graph()
    x, w, y = (last(*e).float() for e in ((8, 64, 28, 28), (64, 64, 3, 3), (8, 64, 26, 26)))
    graph.output(graph.convolution(graph.input(x), graph.input(w)), y)
    plan = graph.execution_plan(described_h100(), tf32=tf32)
    notes = plan.execution_plan_engine_config.enginecfg_engine.engine_numerical_note
    assert (cudnn.BackendNumericalNote.TENSOR_CORE in notes) == tf32


def pooled_without_indices(graph, x):
    y = graph.input(last(2, 8, 3, 3))
    graph.output(graph.pooling_backward(Pool.MAXPOOL, y, x, y, 2), last(*x.shape))


def unread(graph, x):
    graph.relu(x)
    graph.output(-x, last(*x.shape))


def input_written(graph, x):
    graph.operation(Type.OPERATION_RESHAPE_DESCRIPTOR, xdesc=x, ydesc=graph.input(last(*x.shape)))


def never_computed(graph, x):
    graph.output(-x, last(*x.shape))
    graph.output(graph.result(x.shape), last(*x.shape))


@pytest.mark.parametrize(
    ("note", "message"),
    [
        (lambda g, x: None, "no operation"),
        (lambda g, x: g.input(array(0, 3)), "empty"),
        (lambda g, x: g.input(array(1, 3).expand(2, 3)), "size of 1"),
        (lambda g, x: x + g.input(array(8)), "ranks must be equal"),
        (lambda g, x: x + g.input(array(1, 3, 1, 1)), "or be 1"),
        (lambda g, x: x + cudnn.Graph().input(array(1, 1, 1, 1)), "another graph"),
        (lambda g, x: x + "1", "operand"),
        (lambda g, x: x.reshape(-1), "contiguous"),
        (lambda g, x: g.output(x, last(*x.shape)), "result of an operation"),
        (lambda g, x: g.output(-x, last(2, 8, 6, 5)), "must have shape"),
        (lambda g, x: g.pointwise(Mode.ADD, x), "takes 2 operands"),
        (lambda g, x: g.output(g.pointwise(Mode.EXP, x, alfa=1), last(*x.shape)), "has no alfa"),
        (lambda g, x: g.convolution(x, g.input(last(4, 3, 3, 3))), "filters must be"),
        (lambda g, x: g.convolution(x, g.input(last(4, 8, 7, 7))), "window must fit"),
        (lambda g, x: g.convolution(x, x, stride=0), "stride must be"),
        (lambda g, x: g.convolution_backward_data(x, x, x.shape), "dy must have shape"),
        (lambda g, x: g.pooling(Pool.MAXPOOL, x, 2, padding=2), "smaller than the window"),
        (lambda g, x: g.reduction(cudnn.ReduceTensorOp.ADD, x, [4]), "no such axis"),
        (lambda g, x: g.norm(Norm.BATCH_NORM, x, x), "scale must have shape"),
        (lambda g, x: g.attention(x, x, x), "must be dense"),
        (lambda g, x: x @ g.input(array(2, 8, 5, 6)), "shapes must be"),
        (pooled_without_indices, "needs the indices"),
        (unread, "Nothing reads"),
        (input_written, "which is an input"),
        (never_computed, "No operation computes argument 2"),
    ],
)
def test_a_graph_that_makes_no_sense_is_refused(note, message):
    graph = cudnn.Graph()
    with pytest.raises((TypeError, ValueError), match=message):
        note(graph, graph.input(last(2, 8, 6, 6)))
        graph.execution_plan(described_h100())


def test_a_broadcast_that_a_convolution_s_engine_would_misread_is_refused():
    graph, x = cudnn.Graph(), last(2, 8, 6, 6)
    convolved = graph.convolution(graph.input(x), graph.input(last(8, 8, 1, 1)))
    graph.output(graph.relu(convolved + graph.input(last(2, 8, 1, 1))), x)
    with pytest.raises(rocbind.Error, match="no engine"):
        graph.execution_plan(described_h100())


def test_a_graph_that_no_engine_has_says_so():
    graph, x = cudnn.Graph(), last(2, 8, 6, 6)
    first, w = graph.input(x), graph.input(last(8, 8, 1, 1))
    graph.output(
        graph.convolution(graph.pooling(Pool.MAXPOOL, graph.convolution(first, w), 1), w), x
    )
    with pytest.raises(rocbind.Error, match="no engine for this graph"):
        graph.execution_plan(described_h100())


def test_attention_refuses_a_bias_that_it_would_misread():
    graph = cudnn.Graph()
    q, bias = (graph.input(array(2, 1, rows, 16)) for rows in (16, 1))
    statistics = graph.input(torch.zeros(2, 1, 16, 1))
    with pytest.raises(ValueError, match="several rows or columns"):
        graph.attention(q, q, q, bias=graph.input(array(2, 1, 1, 1)))
    with pytest.raises(ValueError, match="a row for each"):
        graph.attention_backward(q, q, q, q, q, statistics, bias=bias)


def attention_s_gradient(steps):
    graph, q = cudnn.Graph(), array(2, 1, steps, 16)
    inputs = map(graph.input, [*[q] * 5, torch.zeros(2, 1, steps, 1)])
    for each in graph.attention_backward(*inputs):
        graph.output(each, q)
    return graph


def test_attention_s_gradient_is_not_passed_off_as_deterministic():
    with pytest.raises(rocbind.Error, match="never deterministic"):
        attention_s_gradient(128).execution_plan(described_h100(), deterministic=True)


def test_an_old_release_gets_whole_tiles_of_keys_for_attention_s_gradient():
    reason = "multiple of 128 keys" if cudnn.get_version() <= 91500 else "never deterministic"
    with pytest.raises(rocbind.Error, match=reason):
        attention_s_gradient(100).execution_plan(described_h100(), deterministic=True)
