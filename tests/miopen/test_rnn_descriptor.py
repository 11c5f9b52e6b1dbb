"""An RNN's settings, its dropout descriptor, its sizes and its weights."""

import gc
import weakref
from itertools import product

import numpy as np
import pytest

from rocbind import Error, StateError, miopen
from rocbind.device import rocm
from tests.miopen.rnn_reference import GATES, Network
from tests.miopen.support import on_device, random
from tests.support import assert_equals_reference

FLOAT = miopen.DataType.FLOAT
NETWORK = Network("GRU", layers=2, directions=2)


def step(batch=1, size=NETWORK.inputs):
    return miopen.TensorDescriptor(FLOAT, (batch, size), None)


def new_dropout(handle):
    states = rocm.empty(miopen.DropoutDescriptor.get_states_size(handle), "uint8")
    dropout = miopen.DropoutDescriptor()
    dropout.restore(handle, 0.5, states, 7)
    return dropout, weakref.ref(states)


def parts(*kinds):
    """Each (layer, id) as MIOpen counts them, with its positions in the weights."""
    gates, positions = GATES[NETWORK.mode], NETWORK.positions()
    for layer, direction, (half, kind) in product(range(2), range(2), enumerate(kinds)):
        for gate, index in enumerate(np.split(positions[kind, layer, direction], gates)):
            yield 2 * layer + direction, half * gates + gate, index


def test_settings_read_back():
    rnn = NETWORK.descriptor()
    expected = {
        "mode": miopen.RNNMode.GRU,
        "algo": miopen.RNNAlgo.DEFAULT,
        "input_mode": miopen.RNNInputMode.LINEAR,
        "direction": miopen.RNNDirectionMode.BIDIRECTION,
        "bias_mode": miopen.RNNBiasMode.WITH_BIAS,
        "hidden_size": 4,
        "layers": 2,
    }
    assert rnn.get()._asdict() == expected
    assert rnn.get_v2()._asdict().items() > (expected | {"data_type": FLOAT}).items()
    assert rnn.get_padding_mode() is miopen.RNNPaddingMode.NOT_PADDED
    rnn.set_padding_mode(miopen.RNNPaddingMode.WITH_PADDING)
    assert rnn.get_padding_mode() is miopen.RNNPaddingMode.WITH_PADDING


def test_an_unset_rnn_gives_no_defaults():
    with pytest.raises(StateError, match="has not been set"):
        miopen.RNNDescriptor().get()


def test_an_rnn_keeps_its_dropout_and_lends_it(handle):
    dropout, states = new_dropout(handle)
    rnn, address = NETWORK.descriptor(dropout), dropout.as_raw()
    dropout.close()
    gc.collect()
    rnn.get_v2().dropout.close()
    lent = rnn.get_v2().dropout
    assert (lent.as_raw(), lent.get(handle).dropout) == (address, 0.5)
    lent.restore(handle, 0.25, states(), 7)
    assert rnn.get_v2().dropout.get(handle).dropout == 0.25
    rnn.close()
    assert states() is None
    with pytest.raises(StateError, match="closed"):
        lent.get(handle)


def test_the_built_in_dropout_can_only_be_read(handle):
    """Nothing would keep its states alive."""
    built_in = NETWORK.descriptor().get_v2().dropout
    assert built_in.get(handle)[:2] == (0, 0)
    states = rocm.empty(built_in.get_states_size(handle), "uint8")
    with pytest.raises(ValueError, match="set_v2"):
        built_in.restore(handle, 0.5, states, 7)


def test_sizes(handle):
    rnn, steps = NETWORK.descriptor(), [step(3), step(1)]
    assert rnn.get_params_size(handle, step()) == 4 * NETWORK.weights
    assert rnn.get_params_descriptor(handle, step()).get_num_bytes() == 4 * NETWORK.weights
    assert rnn.get_hidden_tensor_size(handle, steps) == 4 * (4 * 3 * 4)
    assert rnn.get_input_tensor_size(handle, steps) == 4 * (4 * 3)
    rnn.set_padding_mode(miopen.RNNPaddingMode.WITH_PADDING)
    assert rnn.get_input_tensor_size(handle, steps) == 4 * (6 * 3)


def test_inference_needs_no_reserve_space(handle):
    rnn, x = NETWORK.descriptor(), rocm.empty((2, 3, NETWORK.inputs))
    training, inference = (rnn.get_temp_space_sizes(handle, x, mode) for mode in miopen.RNNFWDMode)
    assert training.reserve_space_size == rnn.get_training_reserve_size(handle, [step(3)] * 2)
    assert inference == (rnn.get_workspace_size(handle, [step(3)] * 2), 0)


def test_weight_matrices_are_copied_row_by_row(handle, rng):
    """MIOpen's own setter would store all but the first transposed."""
    rnn, (source, source64) = NETWORK.descriptor(), random(rng, NETWORK.weights)
    target, expected = on_device(np.zeros(NETWORK.weights))
    for layer, matrix_id, index in parts("input", "hidden"):
        found = rnn.get_layer_param_offset(layer, step(), matrix_id)
        assert (found.descriptor.get_nd().dims, found.offset) == (index.shape, index.min())
        assert rnn.get_layer_param_size(handle, layer, step(), matrix_id) == 4 * index.size
        matrix = rocm.empty(index.shape)
        rnn.get_layer_param(handle, layer, step(), source, matrix_id, matrix)
        assert_equals_reference(matrix, source64[index])
        rnn.set_layer_param(handle, layer, step(), target, matrix_id, matrix)
        expected[index] = source64[index]
    assert_equals_reference(target, expected)


def test_biases_are_copied(handle, rng):
    rnn, (source, source64) = NETWORK.descriptor(), random(rng, NETWORK.weights)
    target, expected = on_device(np.zeros(NETWORK.weights))
    for layer, bias_id, index in parts("input bias", "hidden bias"):
        found = rnn.get_layer_bias_offset(layer, step(), bias_id)
        assert (found.descriptor.get_nd().dims, found.offset) == (index.shape, index.min())
        assert rnn.get_layer_bias_size(handle, layer, bias_id) == 4 * index.size
        bias = rocm.empty(index.shape)
        rnn.get_layer_bias(handle, layer, step(), source, bias_id, bias)
        assert_equals_reference(bias, source64[index])
        rnn.set_layer_bias(handle, layer, step(), target, bias_id, bias)
        expected[index] = source64[index]
    assert_equals_reference(target, expected)


@pytest.mark.parametrize(("layer", "part"), [(0, 999), (0, 6), (0, -1), (4, 0), (-1, 0)])
def test_a_part_that_does_not_exist_has_no_offset(layer, part):
    rnn = NETWORK.descriptor()
    for query in rnn.get_layer_param_offset, rnn.get_layer_bias_offset:
        with pytest.raises(ValueError, match="must be at"):
            query(layer, step(), part)


def test_a_matrix_of_another_shape_is_refused(handle):
    rnn, w = NETWORK.descriptor(), rocm.empty(NETWORK.weights)
    for copy in rnn.get_layer_param, rnn.set_layer_param:
        with pytest.raises(ValueError, match="shape"):
            copy(handle, 0, step(), w, 0, rocm.empty((3, 4)))


def test_a_network_without_biases_has_none_to_copy(handle):
    network = Network(bias=False)
    rnn, w = network.descriptor(), rocm.empty(network.weights)
    with pytest.raises(ValueError, match="must have biases"):
        rnn.get_layer_bias(handle, 0, step(), w, 0, rocm.empty(4))


def test_queries_that_would_crash_or_overflow_are_refused(handle):
    rnn = NETWORK.descriptor()
    with pytest.raises(ValueError, match="at least one step"):
        rnn.get_workspace_size(handle, [])
    with pytest.raises(ValueError, match="rank 2"):
        rnn.get_params_size(handle, rocm.empty(3))
    with pytest.raises(ValueError, match="hidden size"):
        Network(skip=True).descriptor().get_params_descriptor(handle, step())
    with pytest.raises(ValueError, match=r"2\^31"):
        Network(hidden=2**16).descriptor()
    with pytest.raises(Error, match=r"2\^31"):
        rnn.get_params_descriptor(handle, step(size=2**30))
