"""A graph that is made of descriptors, with no Graph."""

import json
from ctypes import CDLL, byref, c_uint64, c_void_p

import numpy as np
import pytest
import torch
import torch.nn.functional as F

import rocbind
from rocbind import cudnn

from .support import TYPES, Type, assert_close, blank, finalized, random

pytestmark = pytest.mark.gpu


def tensor(unique_id, array, alignment=16, **attributes):
    return finalized(
        Type.TENSOR_DESCRIPTOR,
        tensor_unique_id=unique_id,
        tensor_data_type=TYPES[array.dtype],
        tensor_dimensions=array.shape,
        tensor_strides=array.stride(),
        tensor_byte_alignment=alignment,
        **attributes,
    )


def first_plan(handle, operation, note=None):
    graph = finalized(
        Type.OPERATIONGRAPH_DESCRIPTOR, operationgraph_ops=[operation], operationgraph_handle=handle
    )
    found = finalized(
        Type.ENGINEHEUR_DESCRIPTOR,
        engineheur_operation_graph=graph,
        engineheur_mode=cudnn.BackendHeurMode.A,
    ).engineheur_results
    found = (e for e in found if note is None or note in e.enginecfg_engine.engine_behavior_note)
    return finalized(
        Type.EXECUTION_PLAN_DESCRIPTOR,
        execution_plan_handle=handle,
        execution_plan_engine_config=next(found),
    )


def pack(plan, arrays, **changes):
    nbytes = plan.execution_plan_workspace_size
    attributes = {
        "variant_pack_unique_ids": range(len(arrays)),
        "variant_pack_data_pointers": arrays,
        "variant_pack_workspace": torch.empty(nbytes + 1, dtype=torch.uint8, device="cuda"),
    }
    return finalized(Type.VARIANT_PACK_DESCRIPTOR, **attributes | changes)


def convolution(handle, alignment=16):
    (x, xs), (w, ws) = random(2, 8, 6, 6, dtype=torch.half), random(8, 8, 3, 3, dtype=torch.half)
    settings = finalized(
        Type.CONVOLUTION_DESCRIPTOR,
        convolution_comp_type=cudnn.DataType.FLOAT,
        convolution_conv_mode=cudnn.ConvolutionMode.CROSS_CORRELATION,
        convolution_spatial_dims=2,
        **{f"convolution_{each}": (1, 1) for each in ("dilations", "filter_strides")},
        **{f"convolution_{each}_paddings": (1, 1) for each in ("pre", "post")},
    )
    arrays = [x, w, blank(*x.shape, dtype=x.dtype)]
    given = {name: tensor(at, arrays[at], alignment) for at, name in enumerate("xwy")}
    given |= {"conv_desc": settings, "alpha": 1, "beta": 0}
    operation = finalized(
        Type.OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
        **{f"operation_convolution_forward_{name}": each for name, each in given.items()},
    )
    return first_plan(handle, operation), arrays, F.conv2d(xs, ws, padding=1)


def product(handle, x, note=None):
    """A plan that multiplies by a number on the host."""
    settings = finalized(
        Type.POINTWISE_DESCRIPTOR,
        pointwise_mode=cudnn.PointwiseMode.MUL,
        pointwise_math_prec=cudnn.DataType.FLOAT,
    )
    operation = finalized(
        Type.OPERATION_POINTWISE_DESCRIPTOR,
        operation_pointwise_pw_descriptor=settings,
        operation_pointwise_xdesc=tensor(0, x),
        operation_pointwise_bdesc=tensor(1, torch.empty(1, 1, 1), tensor_is_by_value=True),
        operation_pointwise_ydesc=tensor(2, x),
    )
    return first_plan(handle, operation, note)


def test_a_plan_executes(handle):
    plan, arrays, expected = convolution(handle)
    before = [each._version for each in arrays]
    plan.execute(handle, pack(plan, arrays))
    assert_close(arrays[2], expected)
    assert [e._version > old for e, old in zip(arrays, before, strict=True)] == [0, 0, 1]
    assert "engine" in json.loads(plan.execution_plan_json_representation)


def test_a_tensor_by_value_takes_a_numpy_scalar(handle):
    (x, xs), y = random(2, 8, 16), blank(2, 8, 16)
    plan = product(handle, x)
    plan.execute(handle, pack(plan, [x, np.float32(3), y]))
    assert_close(y, 3 * xs)
    for wrong in np.float64(3), blank(1):
        with pytest.raises(ValueError, match="tensor 1 is by value"):
            plan.execute(handle, pack(plan, [x, wrong, y]))


@pytest.mark.parametrize("place", range(3))
@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda array: array.flatten()[:-1], "bytes of float16"),
        (lambda array: array.bfloat16(), "bytes of float16"),
        (lambda array: array.contiguous(memory_format=torch.channels_last), "strides"),
        (lambda array: array.flatten().repeat(2)[2:], "aligned to 16"),
        (lambda array: np.float16(1), "not a number"),
    ],
)
def test_each_buffer_is_checked_against_its_tensor(handle, place, spoil, message):
    plan, arrays, _ = convolution(handle, alignment=4)
    plan.execute(handle, pack(plan, arrays))
    arrays[place] = spoil(arrays[place])
    with pytest.raises(ValueError, match=f"tensor {place} .*{message}"):
        plan.execute(handle, pack(plan, arrays))


def test_a_pack_must_be_whole_and_apart(handle):
    plan, (x, w, y), _ = convolution(handle)
    with pytest.raises(ValueError, match="a buffer for each tensor"):
        plan.execute(handle, pack(plan, [x, w]))
    with pytest.raises(ValueError, match="share memory"):
        plan.execute(handle, pack(plan, [x, w, x]))
    with pytest.raises(ValueError, match="EXECUTION_PLAN"):
        tensor(0, x).execute(handle, pack(plan, [x, w, y]))
    if plan.execution_plan_workspace_size:
        with pytest.raises(ValueError, match="workspace"):
            plan.execute(handle, pack(plan, [x, w, y], variant_pack_workspace=x[:0]))


def test_a_cuda_graph_is_populated_and_updated(handle):
    driver, graph = CDLL("libcuda.so.1"), c_void_p()
    (x, xs), outputs = random(2, 8, 16), blank(2, 2, 8, 16)
    plan = product(handle, x, cudnn.BackendBehaviorNote.SUPPORTS_CUDA_GRAPH_NATIVE_API)
    assert driver.cuGraphCreate(byref(graph), 0) == 0
    for y, record in zip(outputs, (plan.populate_cuda_graph, plan.update_cuda_graph), strict=True):
        buffers, runnable = pack(plan, [x, np.float32(3), y]), c_void_p()
        record(handle, buffers, graph.value)
        assert driver.cuGraphInstantiateWithFlags(byref(runnable), graph, c_uint64(0)) == 0
        assert driver.cuGraphLaunch(runnable, None) == 0
        assert_close(y, 3 * xs)
        driver.cuGraphExecDestroy(runnable)
    driver.cuGraphDestroy(graph)


def test_a_handle_keeps_to_the_stream_that_it_is_given(handle):
    (x, xs), y, stream = random(4, 9), blank(4, 9), torch.cuda.Stream()
    handle.set_stream(stream)
    assert handle.get_stream() == stream.cuda_stream
    torch.cuda._sleep(20_000_000)
    cudnn.softmax_forward(handle, x.neg_(), y)
    assert_close(y, (-xs).softmax(1))


def test_this_gpu_is_described_for_planning_elsewhere(handle):
    here = finalized(Type.DEVICEPROP_DESCRIPTOR, deviceprop_handle=handle)
    described = json.loads(here.deviceprop_json_representation)
    assert (
        described["multiProcessorCount"]
        == torch.cuda.get_device_properties(0).multi_processor_count
    )


def test_a_prepared_execution_repeats(handle):
    plan, arrays, expected = convolution(handle)
    again = rocbind.prepare(plan.execute, handle, pack(plan, arrays))
    arrays[0].neg_()
    again()
    assert_close(arrays[2], -expected)
