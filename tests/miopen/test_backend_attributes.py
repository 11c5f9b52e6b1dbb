"""The attributes of backend descriptors: their types, stages and ownership."""

import gc
import weakref

import pytest

from rocbind import StateError, StatusError, miopen
from rocbind.device import rocm
from rocbind.runtime.attributes import Attribute
from tests.miopen.graphs import (
    FLOAT,
    FusedConvolution,
    convolution,
    made,
    pointwise,
    tensor,
    unfinished,
)

Name = miopen.BackendAttributeName
HALF = miopen.DataType.HALF


def examples(handle):
    """(type, the prefix of its attributes, values) for every attribute that can be set."""
    a, b, c, one = tensor(1, 2, 3, 3), tensor(1, 2, 3, 3), tensor(1, 2, 3, 3), tensor(1)
    scaled = {"conv_desc": convolution(), "alpha": 0.1, "beta": 0.2}
    select, backward = (
        made("POINTWISE", mode=miopen.PointwiseMode[mode], math_prec=FLOAT)
        for mode in ("BINARY_SELECT", "RELU_BWD")
    )
    maximum = {"operator": miopen.ReduceTensorOp.MAX, "comp_type": HALF}
    normal = {
        "distribution": miopen.RngDistribution.NORMAL,
        "normal_dist_mean": 0.1,
        "normal_dist_standard_deviation": 0.2,
        "uniform_dist_minimum": 0.3,
        "uniform_dist_maximum": 0.4,
        "bernoulli_dist_probability": 0.6,
    }
    fused = FusedConvolution(handle)
    engine = {"operation_graph": fused.graph, "global_index": 0, "sm_count_target": 7}
    configuration = fused.plan().execution_plan_engine_config
    prefixes = {
        "OPERATION_CONVOLUTION_BACKWARD_DATA": "operation_convolution_bwd_data",
        "OPERATION_CONVOLUTION_BACKWARD_FILTER": "operation_convolution_bwd_filter",
    }
    values = [
        (
            "TENSOR",
            dict(
                unique_id=-(2**40),
                data_type=HALF,
                is_virtual=True,
                dimensions=(2, 3),
                strides=(2**33, 1),
            ),
        ),
        (
            "CONVOLUTION",
            dict(
                comp_type=HALF,
                conv_mode=miopen.ConvolutionMode.TRANSPOSE,
                spatial_dims=2,
                dilations=(1, 2),
                filter_strides=(3, 4),
                pre_paddings=(0, 5),
                post_paddings=(6, 7),
            ),
        ),
        ("OPERATION_CONVOLUTION_FORWARD", dict(x=a, w=b, y=c, **scaled)),
        ("OPERATION_CONVOLUTION_BACKWARD_DATA", dict(dx=a, w=b, dy=c, **scaled)),
        ("OPERATION_CONVOLUTION_BACKWARD_FILTER", dict(x=a, dw=b, dy=c, **scaled)),
        (
            "POINTWISE",
            dict(
                mode=miopen.PointwiseMode.ELU_FWD,
                math_prec=HALF,
                nan_propagation=miopen.NanPropagation.PROPAGATE_NAN,
                relu_lower_clip=0.5,
                relu_upper_clip=1.5,
                relu_lower_clip_slope=2.5,
                elu_alpha=3.5,
                softplus_beta=4.5,
                swish_beta=5.5,
                axis=2,
            ),
        ),
        (
            "OPERATION_POINTWISE",
            dict(
                pw_descriptor=select,
                xdesc=a,
                bdesc=b,
                tdesc=c,
                ydesc=tensor(1, 2, 3, 3),
                alpha1=0.5,
                alpha2=1.5,
            ),
        ),
        ("OPERATION_POINTWISE", dict(pw_descriptor=backward, ydesc=a, dydesc=b, dxdesc=c)),
        ("MATMUL", dict(comp_type=HALF)),
        (
            "OPERATION_MATMUL",
            dict(
                desc=made("MATMUL", comp_type=FLOAT),
                adesc=a,
                bdesc=b,
                cdesc=c,
                irregularly_strided_batch_count=2,
                gemm_m_override_desc=one,
                gemm_n_override_desc=tensor(1),
                gemm_k_override_desc=tensor(1),
            ),
        ),
        ("REDUCTION", maximum),
        (
            "OPERATION_REDUCTION",
            dict(desc=made("REDUCTION", **maximum), xdesc=a, ydesc=tensor(1, 2, 3, 1)),
        ),
        ("OPERATION_RESHAPE", dict(xdesc=a, ydesc=b)),
        ("RNG", normal),
        (
            "OPERATION_RNG",
            dict(desc=made("RNG", **normal), ydesc=a, seed=one, offset_desc=tensor(1)),
        ),
        ("OPERATIONGRAPH", dict(handle=handle, ops=(pointwise("EXP", xdesc=a, ydesc=b),))),
        ("ENGINE", engine),
        ("ENGINECFG", dict(engine=made("ENGINE", **engine))),
        (
            "ENGINEHEUR",
            dict(
                mode=miopen.BackendHeurMode.FALLBACK, operation_graph=fused.graph, sm_count_target=7
            ),
        ),
        (
            "EXECUTION_PLAN",
            dict(handle=handle, engine_config=configuration, run_only_intermediate_uids=(5, 6)),
        ),
        (
            "VARIANT_PACK",
            dict(
                unique_ids=(1, 2),
                data_pointers=(rocm.empty(4), rocm.empty(4)),
                workspace=rocm.empty(4),
            ),
        ),
    ]
    return [(kind, prefixes.get(kind, kind.lower()), each) for kind, each in values]


def comparable(value):
    if isinstance(value, tuple):
        return tuple(map(comparable, value))
    return value._as_parameter_.value if hasattr(value, "from_raw") else (type(value), value)


def test_every_attribute_reads_back_as_it_was_set(handle):
    """This also shows that each of the 20 types is created under the loaded release's number."""
    seen, operations = set(), []
    for kind, prefix, values in examples(handle):
        descriptor = made(kind, prefix, **values)
        for name, value in values.items():
            assert comparable(getattr(descriptor, f"{prefix}_{name}")) == comparable(value), name
            seen.add(f"{prefix}_{name}")
        operations += [descriptor] * kind.startswith("OPERATION_")
    members = vars(miopen.BackendDescriptor).items()
    assert seen == {name for name, e in members if isinstance(e, Attribute) and not e.read_only}
    for operation in operations:
        graph = made("OPERATIONGRAPH", handle=handle, ops=[operation])
        assert graph.operationgraph_engine_global_count == 0


def test_attributes_are_set_before_finalizing_and_read_after():
    matmul = unfinished("MATMUL")
    with pytest.raises(StatusError, match="miopenBackendFinalize"):
        matmul.finalize()
    matmul.set_attribute(Name.MATMUL_COMP_TYPE, HALF)
    with pytest.raises(StateError, match="read only after"):
        _ = matmul.matmul_comp_type
    matmul.finalize()
    with pytest.raises(StateError, match="set only before"):
        matmul.matmul_comp_type = FLOAT
    with pytest.raises(ValueError, match="already"):
        matmul.finalize()
    assert matmul.get_attribute(Name.MATMUL_COMP_TYPE) is HALF


def test_a_type_has_only_its_own_attributes():
    with pytest.raises(AttributeError, match="TENSOR_DESCRIPTOR, not MATMUL_DESCRIPTOR"):
        unfinished("MATMUL", tensor_unique_id=1)
    with pytest.raises(AttributeError, match="belongs to"):
        _ = tensor(2).matmul_comp_type
    with pytest.raises(ValueError, match="not wrapped"):
        unfinished("TENSOR").set_attribute(Name.TENSOR_VECTOR_COUNT, 4)
    with pytest.raises(StatusError, match="miopenBackendCreateDescriptor"):
        unfinished("RESAMPLE")


def test_a_descriptor_must_be_finalized_and_of_the_right_type():
    """MIOpen would keep a pointer to a refused operand, and take a tensor for an operation."""
    operation = unfinished("OPERATION_CONVOLUTION_FORWARD")
    with pytest.raises(TypeError, match="TENSOR_DESCRIPTOR, not CONVOLUTION_DESCRIPTOR"):
        operation.operation_convolution_forward_x = convolution()
    with pytest.raises(StateError, match="not been finalized"):
        operation.operation_convolution_forward_x = unfinished("TENSOR")
    with pytest.raises(TypeError, match="NoneType"):
        operation.operation_convolution_forward_x = None
    with pytest.raises(ValueError, match="rank 3"):
        operation.operation_convolution_forward_x = tensor(4)
    with pytest.raises(ValueError, match="rank 4"):
        unfinished("OPERATION_MATMUL", operation_matmul_adesc=tensor(4))
    with pytest.raises(TypeError, match=r"operationgraph_ops\[0\]"):
        unfinished("OPERATIONGRAPH", operationgraph_ops=[tensor(2)])


def test_an_operand_that_was_not_set_reads_as_none():
    assert pointwise("EXP", xdesc=tensor(2), ydesc=tensor(2)).operation_pointwise_bdesc is None


def test_an_operation_keeps_its_operands_and_lends_them():
    x = tensor(2, 3)
    operation = made("OPERATION_RESHAPE", xdesc=x, ydesc=tensor(6))
    x.close()
    gc.collect()
    operation.operation_reshape_xdesc.close()
    lent = operation.operation_reshape_ydesc
    assert (operation.operation_reshape_xdesc.tensor_dimensions, lent.tensor_dimensions) == (
        (2, 3),
        (6,),
    )
    lent_x = operation.operation_reshape_xdesc
    operation.close()
    assert lent_x.closed


def test_a_variant_pack_keeps_its_arrays():
    arrays = [rocm.empty(4) for _ in range(3)]
    alive = [weakref.ref(each) for each in arrays]
    pack = made("VARIANT_PACK", unique_ids=[1, 2], data_pointers=arrays[:2], workspace=arrays[2])
    del arrays
    gc.collect()
    assert all(each() is not None for each in alive)
    pack.close()
    assert all(each() is None for each in alive)
    with pytest.raises(TypeError, match=r"data_pointers\[1\] must not be None"):
        unfinished("VARIANT_PACK", variant_pack_data_pointers=[rocm.empty(4), None])


def test_a_descriptor_that_other_code_made_can_only_be_read():
    own = tensor(2, 3)
    foreign = miopen.BackendDescriptor.from_raw(own._as_parameter_.value)
    assert foreign.tensor_dimensions == (2, 3)
    with pytest.raises(StateError, match="set only before"):
        foreign.tensor_unique_id = 1
    with pytest.raises(TypeError, match="an unknown one"):
        unfinished("OPERATION_RESHAPE", operation_reshape_xdesc=foreign)
