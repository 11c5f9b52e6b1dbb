import pytest
import torch
import torch.nn.functional as F

import rocbind
from rocbind import cudnn
from rocbind.cudnn._graph_rules import _Description, finalized

from .graphs import TRIALS, Trial
from .support import Type, assert_close, blank, random

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize(("build", "dtype", "is_channels_last"), TRIALS)
def test_a_graph_equals_pytorch(handle, build, dtype, is_channels_last):
    build(trial := Trial("cuda", dtype, is_channels_last))
    for each in filter(None, (trial.before, trial)):
        each.graph.build(handle, **each.options)(*each.arguments)
    for array, reference in trial.expected:
        is_rounded = array.dtype == torch.float32 and (
            trial.options.get("tf32") or dtype.itemsize < 4
        )
        assert_close(array, reference, 300 if is_rounded else trial.slack)


@pytest.mark.parametrize("after", ["nothing", "a product"])
@pytest.mark.parametrize(("rank", "pattern"), [(r, e) for r in (3, 4) for e in range(1 << r)])
@pytest.mark.parametrize("is_negated", [False, True])
def test_a_broadcast_is_right_or_has_no_engine(handle, is_negated, pattern, rank, after):
    trial = Trial("cuda", torch.float16, channels_last=True)
    x, xs = trial.random(*(2, 16, 24, 8)[:rank])
    if after == "a product":
        w, ws = trial.random(*(16, 16, 1, 1) if rank == 4 else (2, 24, 24), scale=0.25)
        x, xs = (trial.graph.convolution(x, w), F.conv2d(xs, ws)) if rank == 4 else (x @ w, xs @ ws)
    b, bs = trial.random(*(size if pattern >> at & 1 else 1 for at, size in enumerate(xs.shape)))
    trial.output(x * (-b if is_negated else b), xs * (-bs if is_negated else bs))
    try:
        plan = trial.graph.build(handle)
    except rocbind.Error as failure:
        assert "no engine" in str(failure)
        assert pattern < (1 << rank) - 1 or is_negated
    else:
        plan(*trial.arguments)
        assert_close(*trial.expected[0], 2)


def images(*shape):
    return random(*shape, dtype=torch.float16)[0].contiguous(memory_format=torch.channels_last)


def operands():
    return images(2, 16, 8, 8), images(8, 16, 3, 3), images(1, 8, 1, 1), images(2, 8, 8, 8)


def expected(x, w, bias, _=None):
    return F.conv2d(x.double(), w.double(), bias.double().flatten(), padding=1).relu()


@pytest.fixture
def plan(handle):
    (*inputs, y), graph = operands(), cudnn.Graph()
    x, w, bias = map(graph.input, inputs)
    graph.output(graph.relu(graph.convolution(x, w, padding=1) + bias), y)
    return graph.build(handle)


def test_each_launch_takes_new_arrays(plan):
    every = [operands() for _ in range(4)]
    for each in every * 2:
        plan(*each)
    for each in every:
        assert_close(each[-1], expected(*each))


def test_a_release_whose_packs_hide_their_addresses_gets_new_packs(plan, monkeypatch):
    """The release is a fake."""
    monkeypatch.setattr(cudnn._launch_rules, "_cells_in", lambda *arguments: None)
    test_each_launch_takes_new_arrays(plan)


def test_a_scalar_changes_between_launches(handle):
    (x, xs), graph, outputs = random(2, 8, 4, 4), cudnn.Graph(), blank(3, 2, 8, 4, 4)
    graph.output(graph.input(x) * graph.scalar(), outputs[0])
    plan = graph.build(handle)
    for factor, y in enumerate(outputs):
        plan(x, factor, y)
    assert_close(outputs, torch.stack([xs * factor for factor in range(3)]))


def test_cupy_arrays_fit_a_plan_made_for_pytorch(plan):
    import cupy

    plan(*map(cupy.from_dlpack, given := operands()))
    assert_close(given[-1], expected(*given))


def test_a_launch_follows_the_current_stream(plan):
    for stream in torch.cuda.Stream(), torch.cuda.Stream():
        with torch.cuda.stream(stream):
            given = operands()
            torch.cuda._sleep(20_000_000)
            given[0].neg_()
            plan(*given)
            assert_close(given[-1], expected(*given))


def test_a_launch_is_captured(plan):
    given, captured = operands(), torch.cuda.CUDAGraph()
    plan(*given)
    with torch.cuda.graph(captured):
        plan(*given)
    plan(*operands())
    given[0].neg_()
    captured.replay()
    assert_close(given[-1], expected(*given))


def test_a_write_is_counted_for_autograd(plan):
    given = operands()
    before = [each._version for each in given]
    plan(*given)
    assert [e._version > old for e, old in zip(given, before, strict=True)] == [0, 0, 0, 1]


def shifted(array):
    return torch.empty(array.numel() + 1, dtype=array.dtype, device="cuda")[1:].as_strided(
        array.shape, array.stride()
    )


def test_a_convolution_is_not_built_on_a_misaligned_array(handle):
    (x, w, bias, y), graph = operands(), cudnn.Graph()
    convolved = graph.convolution(graph.input(x), graph.input(w), padding=1)
    graph.output(convolved + graph.input(shifted(bias)), y)
    with pytest.raises(ValueError, match="Argument 2 must be aligned to 16"):
        graph.build(handle)


def test_attention_refuses_a_kernel_cache(handle):
    graph, (q, _) = cudnn.Graph(), random(1, 2, 32, 64, dtype=torch.half)
    graph.output(graph.attention(*map(graph.input, [q] * 3))[0], q)
    settings = {"ops": _Description(graph).operations, "is_dynamic_shape_enabled": True}
    notes = finalized(Type.OPERATIONGRAPH_DESCRIPTOR, handle=handle, **settings)
    found = finalized(
        Type.ENGINEHEUR_DESCRIPTOR, operation_graph=notes, mode=cudnn.BackendHeurMode.A
    )
    cache = finalized(Type.KERNEL_CACHE_DESCRIPTOR, operation_graph=notes)
    plan = {"engine_config": found.engineheur_results[0], "kernel_cache": cache}
    with pytest.raises(ValueError, match="kernel cache"):
        finalized(Type.EXECUTION_PLAN_DESCRIPTOR, handle=handle, **plan)


SPOILERS = {
    "None": lambda array: None,
    "a number": lambda array: 1.0,
    "an address": lambda array: array.data_ptr(),
    "on the host": lambda array: array.cpu(),
    "halved": lambda array: array[:, : array.shape[1] // 2],
    "of another type": lambda array: array.view(torch.bfloat16),
    "with gaps": lambda array: array.repeat_interleave(2, 1)[:, ::2],
    "misaligned": shifted,
    "in need of a gradient": lambda array: array.clone().requires_grad_(),
}


@pytest.mark.parametrize("spoil", SPOILERS)
@pytest.mark.parametrize("is_warm", [False, True])
def test_each_argument_is_checked(plan, is_warm, spoil):
    given = operands()
    if is_warm:
        plan(*given)
    for place, each in enumerate(given):
        with pytest.raises((TypeError, ValueError, RuntimeError), match=f"argument {place}"):
            plan(*given[:place], SPOILERS[spoil](each), *given[place + 1 :])
    torch.cuda.synchronize()


def test_an_output_may_not_overlap_an_input(plan):
    x, w, bias, y = operands()
    plan(x, w, bias, y)
    with pytest.raises(ValueError, match="share memory"):
        plan(x, w, bias, x.as_strided(y.shape, y.stride()))


def test_the_count_of_arguments_is_checked(plan):
    with pytest.raises(TypeError, match="takes 4 arguments, not 3"):
        plan(*operands()[:3])


def test_a_plan_outlives_its_descriptor_but_not_its_handle(plan):
    plan(*operands())
    plan.execution_plan.close()
    plan(*(given := operands()))
    assert_close(given[-1], expected(*given))
    plan.handle.close()
    with pytest.raises(rocbind.StateError, match="closed"):
        plan(*given)
