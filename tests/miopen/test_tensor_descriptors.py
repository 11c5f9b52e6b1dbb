import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from rocbind import Error, StateError, miopen
from rocbind.device import rocm
from rocbind.miopen import (
    DataType,
    RNNBaseLayout,
    SeqTensorDescriptor,
    TensorDescriptor,
    TensorLayout,
)
from tests.support import InterfaceArray

FLOAT = DataType.FLOAT


def test_4d_round_trip():
    tensor = TensorDescriptor.new_4d(DataType.HALF, 2, 3, 4, 5)
    assert tensor.get_4d() == (DataType.HALF, 2, 3, 4, 5, 60, 20, 5, 1)
    assert tensor.get_4d().n_stride == 60
    assert tensor.get_4d().data_type is DataType.HALF
    assert (tensor.get_size(), tensor.get_num_bytes()) == (4, 240)
    tensor.set_4d_ex(FLOAT, 2, 3, 4, 5, 200, 1, 40, 4)
    assert tensor.get_nd() == (FLOAT, (2, 3, 4, 5), (200, 1, 40, 4))
    assert tensor.get_num_bytes() == 4 * (1 + 200 + 2 + 120 + 16)


@given(
    st.sampled_from(DataType),
    st.lists(st.tuples(st.integers(1, 2**20), st.integers(1, 2**31 - 1)), min_size=1, max_size=8),
)
def test_nd_round_trip(data_type, axes):
    dims, strides = zip(*axes, strict=True)
    for setter in TensorDescriptor.set_nd, TensorDescriptor.set_nd_v2:
        tensor = TensorDescriptor()
        setter(tensor, data_type, dims, strides)
        assert tensor.get_nd() == (data_type, dims, strides)
        assert tensor.get_size() == len(dims)


def test_no_strides_means_row_major():
    assert TensorDescriptor(FLOAT, np.array([2, 3, 4]), None).get_nd().strides == (12, 4, 1)


@pytest.mark.parametrize(
    ("layout", "dims", "strides"),
    [
        (TensorLayout.NCHW, (2, 8, 3, 5), (120, 15, 5, 1)),
        (TensorLayout.NHWC, (2, 8, 3, 5), (120, 1, 40, 8)),
        (TensorLayout.CHWN, (2, 8, 3, 5), (1, 30, 10, 2)),
        (TensorLayout.NCDHW, (2, 8, 3, 5, 7), (840, 105, 35, 7, 1)),
        (TensorLayout.NDHWC, (2, 8, 3, 5, 7), (840, 1, 280, 56, 8)),
    ],
)
def test_layouts(layout, dims, strides):
    tensor = TensorDescriptor()
    tensor.set_nd_with_layout(FLOAT, layout, dims)
    assert tensor.get_nd() == (FLOAT, dims, strides)
    with pytest.raises(ValueError, match="as many dimensions as it has letters"):
        tensor.set_nd_with_layout(FLOAT, layout, dims[:3])


@pytest.mark.parametrize(
    ("layout", "stored"),
    [
        (TensorLayout.NCHWC4, (2, 2, 3, 5)),
        (TensorLayout.NCHWC8, (2, 1, 3, 5)),
        (TensorLayout.CHWNC4, (2, 3, 5, 2)),
        (TensorLayout.CHWNC8, (1, 3, 5, 2)),
    ],
)
def test_vectorized_layouts_count_vectors_and_take_no_buffer(layout, stored):
    tensor = TensorDescriptor()
    tensor.set_nd_with_layout(DataType.HALF, layout, (2, 8, 3, 5))
    assert (tensor.get_nd().dims, tensor.get_num_bytes()) == (stored, 480)
    with pytest.raises(ValueError, match="vectorized"):
        tensor.bind(rocm.empty(240, "float16"))
    with pytest.raises(ValueError, match="whole vectors"):
        tensor.set_nd_with_layout(DataType.HALF, layout, (8, 3, 3, 5))


def test_a_cast_type_leaves_the_tensor_as_it_is():
    tensor = TensorDescriptor.new_4d(DataType.HALF, 2, 3, 4, 5)
    tensor.set_cast_type(DataType.FLOAT8_FNUZ)
    assert tensor.get_nd() == (DataType.HALF, (2, 3, 4, 5), (60, 20, 5, 1))


@pytest.mark.parametrize(
    "query",
    [
        lambda: TensorDescriptor().get_4d(),
        lambda: TensorDescriptor().get_nd(),
        lambda: TensorDescriptor().get_size(),
        lambda: TensorDescriptor().get_num_bytes(),
        lambda: TensorDescriptor().bind(0x1000),
        lambda: SeqTensorDescriptor().get_rnn_data_seq_tensor(),
        lambda: miopen.LRNDescriptor().get(),
        lambda: miopen.LRNDescriptor.get_workspace_size(TensorDescriptor()),
        lambda: miopen.ReduceTensorDescriptor().get(),
    ],
)
def test_unset_descriptors_cannot_be_read(query):
    with pytest.raises(StateError, match="has not been set"):
        query()


@pytest.mark.parametrize("rank", [2, 3, 5])
def test_get_4d_needs_rank_4(rank):
    with pytest.raises(ValueError, match="rank 4"):
        TensorDescriptor(FLOAT, (2,) * rank, None).get_4d()


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((FLOAT, (2, 3), (3,)), ValueError, "strides must be as many"),
        ((FLOAT, (2, 3), ()), ValueError, "strides must be as many"),
        ((FLOAT, (), None), ValueError, "at least one dimension"),
        ((FLOAT, (2, 0), None), ValueError, r"dims\[1\]"),
        ((FLOAT, (2, 3), (3, -1)), ValueError, r"strides\[1\]"),
        ((FLOAT, (2, 2**32 + 3), None), OverflowError, r"dims\[1\]"),
        ((FLOAT, (2, 3.0), None), TypeError, r"dims\[1\]"),
        ((FLOAT, (2**30,) * 3, None), ValueError, r"2\^60"),
        ((99, (2,), None), ValueError, "data_type"),
        ((miopen.TensorOp.MUL, (2,), None), TypeError, "data_type"),
    ],
)
def test_a_refused_set_changes_nothing(arguments, error, message):
    tensor = TensorDescriptor(DataType.HALF, (7,), None)
    with pytest.raises(error, match=message):
        tensor.set_nd(*arguments)
    assert tensor.get_nd() == (DataType.HALF, (7,), (1,))


def test_sizes_whose_bytes_would_wrap_are_refused():
    with pytest.raises(OverflowError, match="c: 4294967299"):
        TensorDescriptor.new_4d(FLOAT, 1, 2**32 + 3, 1, 1)
    with pytest.raises(ValueError, match=r"2\^60"):
        TensorDescriptor().set_nd_v2(FLOAT, (2**40, 2**40), None)


@pytest.mark.parametrize(
    "describe",
    [
        lambda tensor: tensor.set_4d(FLOAT, 2, 4096, 1024, 1024),
        lambda tensor: tensor.set_4d(FLOAT, 2, 2048, 1024, 1024),
        lambda tensor: tensor.set_4d(FLOAT, 2, 4097, 1024, 1024),
        lambda tensor: tensor.set_nd(FLOAT, (2, 4097, 1024, 1024), None),
        lambda tensor: tensor.set_nd_v2(FLOAT, (2**32 + 5, 1, 1, 1), None),
        lambda tensor: tensor.set_nd_with_layout(FLOAT, TensorLayout.NHWC, (1, 4097, 1024, 1024)),
        lambda tensor: tensor.set_nd_with_layout(FLOAT, TensorLayout.CHWN, (4097, 1, 1024, 1024)),
        lambda tensor: tensor.set_nd_with_layout(FLOAT, TensorLayout.CHWNC4, (1025, 4, 1024, 1024)),
    ],
)
def test_a_truncated_result_is_never_passed_on(describe):
    tensor = TensorDescriptor()
    describe(tensor)
    assert tensor.get_num_bytes() >= 2**34
    for getter in tensor.get_4d, tensor.get_nd:
        with pytest.raises(Error, match="32 bits"):
            getter()
    tensor.set_4d(FLOAT, 1, 2, 3, 4)
    assert tensor.get_nd().dims == (1, 2, 3, 4)


def test_truncation_is_found_in_a_descriptor_that_other_code_set():
    tensor = TensorDescriptor.new_4d(FLOAT, 1, 2, 3, 4)
    miopen.raw.miopenSet4dTensorDescriptor.check(tensor.as_raw(), FLOAT, 2, 4097, 1024, 1024)
    with pytest.raises(Error, match="32 bits"):
        tensor.get_nd()


@pytest.mark.parametrize(
    ("array", "expected"),
    [
        (np.zeros((2, 3), "float16"), (DataType.HALF, (2, 3), (3, 1))),
        (np.zeros((2, 3), "int8").T, (DataType.INT8, (3, 2), (1, 3))),
        (np.zeros((4, 6))[1::2, 2:5], (DataType.DOUBLE, (2, 3), (12, 1))),
        (np.zeros(3, "int64")[None, :, None], (DataType.INT64, (1, 3, 1), (3, 1, 1))),
        (np.zeros((), "int32"), (DataType.INT32, (1,), (1,))),
        (InterfaceArray((2, 3), strides=(4, 8)), (FLOAT, (2, 3), (1, 2))),
    ],
)
def test_from_array(array, expected):
    assert TensorDescriptor.from_array(array).get_nd() == expected


@pytest.mark.parametrize(
    ("dtype", "data_type"),
    [
        ("bfloat16", DataType.BFLOAT16),
        ("float8_e4m3fnuz", DataType.FLOAT8_FNUZ),
        ("float8_e5m2fnuz", DataType.BFLOAT8_FNUZ),
    ],
)
def test_from_array_knows_the_types_that_numpy_lacks(dtype, data_type):
    assert TensorDescriptor.from_array(rocm.empty(3, dtype)).get_nd().data_type is data_type


@pytest.mark.parametrize(
    ("array", "error", "message"),
    [
        (np.zeros((2, 0)), ValueError, "empty"),
        (np.broadcast_to(np.zeros(3), (2, 3)), ValueError, "broadcast"),
        (np.zeros(3)[::-1], ValueError, "negative strides"),
        (np.zeros(3, "complex64"), TypeError, "no complex64"),
        (InterfaceArray((2**32 + 3,)), OverflowError, "4294967299"),
        ([1.0, 2.0], TypeError, "not an array"),
    ],
)
def test_from_array_refuses_what_miopen_cannot_describe(array, error, message):
    with pytest.raises(error, match=message):
        TensorDescriptor.from_array(array)


@pytest.mark.parametrize("layout", [each for each in RNNBaseLayout if each])
@pytest.mark.parametrize("lengths", [(6,), (6, 4, 1), (3, 6, 2), (2,) * 100])
def test_sequence_round_trip(layout, lengths):
    sequences = SeqTensorDescriptor()
    sequences.set_rnn_data_seq_tensor(FLOAT, layout, 6, 5, lengths)
    found = sequences.get_rnn_data_seq_tensor()
    assert found == (FLOAT, layout, 6, 5, lengths)
    assert found.sequence_lens == lengths


@pytest.mark.parametrize(
    ("layout", "lengths", "message"),
    [
        (RNNBaseLayout.SEQ_MAJOR_PADDED, (6, 7), r"sequence_lens\[1\] must be at most 6"),
        (RNNBaseLayout.SEQ_MAJOR_PADDED, (6, -1), r"sequence_lens\[1\] must be at least"),
        (RNNBaseLayout.SEQ_MAJOR_PADDED, (), "at least one sequence"),
        (RNNBaseLayout.UNKNOWN_LAYOUT, (6,), "layout"),
    ],
)
def test_bad_sequences_are_refused(layout, lengths, message):
    with pytest.raises(ValueError, match=message):
        SeqTensorDescriptor().set_rnn_data_seq_tensor(FLOAT, layout, 6, 5, lengths)
