"""What RNNs compute, and the calls that they refuse."""

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.rnn_reference import Network
from tests.miopen.rnn_runs import BATCH_MAJOR, FLOAT, PACKED, PADDED, SequenceRun, StepRun
from tests.miopen.support import loaded_release
from tests.support import assert_equals_reference

LSTM = Network("LSTM", layers=2)
LENGTHS = (3, 2, 1)
INFERENCE = miopen.RNNFWDMode.INFERENCE
both_interfaces = pytest.mark.parametrize("interface", [StepRun, SequenceRun])


def check(run, rate=None):
    run.infer()
    for actual, reference in run.compared(training=False).values():
        assert_equals_reference(actual, reference)
    run.train()
    for actual, reference in run.compared(True, rate and run.masks(rate)).values():
        assert_equals_reference(actual, reference)


@pytest.fixture(scope="module")
def dropout(handle):
    states = rocm.empty(miopen.DropoutDescriptor.get_states_size(handle), "uint8")
    return miopen.DropoutDescriptor(handle, 0.25, states, 7)


@both_interfaces
@pytest.mark.parametrize(
    "network",
    [
        LSTM,
        Network("LSTM", layers=2, directions=2),
        Network("LSTM", layers=2, skip=True),
        Network("LSTM", layers=2, algo="ROUNDED_DYNAMIC"),
        Network("GRU", layers=2, directions=2),
        Network("TANH", layers=2),
        Network("RELU", layers=2),
    ],
    ids=["lstm", "bidirectional", "skip", "dynamic", "gru", "tanh", "relu"],
)
def test_inference_and_training(handle, interface, network):
    check(interface(handle, network, LENGTHS))


@pytest.mark.parametrize(
    ("interface", "layout", "lengths", "spare"),
    [
        (StepRun, PADDED, LENGTHS, 0),
        (SequenceRun, PACKED, (2, 2, 2), 0),
        (SequenceRun, PADDED, (2, 2, 2), 0),
        (SequenceRun, PADDED, (1, 3, 2), 0),
        (SequenceRun, BATCH_MAJOR, (1, 3, 2), 1),
    ],
)
def test_layouts(handle, interface, layout, lengths, spare):
    check(interface(handle, LSTM, lengths, layout, spare=spare))


@both_interfaces
def test_omitted_states_count_as_zero(handle, interface):
    states = ["hx", "cx", "hy", "cy", "dhx", "dcx", "dhy", "dcy"]
    check(interface(handle, Network("LSTM", layers=2, bias=False), LENGTHS, omit=states))


@both_interfaces
def test_dropout_between_layers(handle, interface, dropout):
    run = interface(handle, LSTM, LENGTHS, dropout=dropout)
    check(run, rate=0.25)
    first = run.masks(0.25)[:, run.running]
    assert 0.5 < np.mean(first != 0) < 1
    check(run, rate=0.25)
    assert (run.masks(0.25)[:, run.running] != first).any()


def test_dropout_on_unsorted_sequences(handle, dropout):
    check(SequenceRun(handle, LSTM, (1, 3, 2), PADDED, dropout=dropout), rate=0.25)


@both_interfaces
def test_dropout_in_a_long_lstm_is_applied_or_refused(handle, interface, dropout):
    """From 32 steps on, 6.4.3 takes a path that silently leaves dropout out."""
    run = interface(handle, LSTM, (32,), dropout=dropout)
    if loaded_release() == "6.4.3":
        with pytest.raises(ValueError, match="FUNDAMENTAL"):
            run.train()
        run = interface(handle, Network(layers=2, algo="FUNDAMENTAL"), (32,), dropout=dropout)
    run.train()
    for actual, reference in run.compared(True, run.masks(0.25)).values():
        assert_equals_reference(actual, reference)


def test_plain_arrays_are_sequences_of_one_length(handle):
    run = SequenceRun(handle, LSTM, (2, 2, 2), PADDED)
    x, y, w = run.given("x", "y", "w").values()
    run.rnn.forward(handle, INFERENCE, x, y, w, **run.given("hx", "cx"))
    assert_equals_reference(*run.compared(training=False)["y"])


def test_a_prepared_call_runs_again(handle):
    run = StepRun(handle, LSTM, LENGTHS)
    x, y, w = run.given("x", "y", "w").values()
    arguments = handle, run.x_steps, x, w, run.y_steps, rocm.empty(y.shape)
    call = rocbind.prepare(run.rnn.forward_inference, *arguments, **run.given("hx", "cx"))
    call()
    call(y=y)
    assert_equals_reference(*run.compared(training=False)["y"])


@both_interfaces
def test_biases_need_a_first_hidden_state(handle, interface):
    """Without one, inference drops the first step's recurrent bias, and training may not."""
    with pytest.raises(ValueError, match="needs hx"):
        interface(handle, LSTM, LENGTHS, omit=["hx"]).infer()


@both_interfaces
def test_only_an_lstm_has_a_cell_state(handle, interface):
    run = interface(handle, Network("GRU"), LENGTHS)
    run.arrays["cy"] = rocm.empty(run.arrays["hy"].shape)
    with pytest.raises(ValueError, match="cell state"):
        run.infer()


@both_interfaces
@pytest.mark.parametrize("shape", [(3, 2, 4), (2, 4, 4)])
def test_a_state_of_another_shape_is_refused(handle, interface, shape):
    run = interface(handle, LSTM, LENGTHS)
    run.arrays["hx"] = rocm.empty(shape)
    with pytest.raises(ValueError, match=r"hx must have shape \(2, 3, 4\)"):
        run.infer()


@both_interfaces
def test_a_mask_for_dropout_is_refused(handle, interface, dropout):
    masked = miopen.DropoutDescriptor()
    masked.restore(handle, 0.25, dropout.get(handle).states, 7, use_mask=True)
    with pytest.raises(ValueError, match="use_mask"):
        interface(handle, LSTM, LENGTHS, dropout=masked).train()


@pytest.mark.parametrize(
    ("name", "shapes", "message"),
    [
        ("x_steps", [(3, 3), (1, 3), (2, 3)], "batch must not grow"),
        ("x_steps", [(3, 3), (2, 2), (1, 3)], "one vector size"),
        ("x_steps", [(3,), (2,), (1,)], r"\(batch, vector\)"),
        ("y_steps", [(3, 4), (2, 4)], "y_steps must have 3 items"),
        ("y_steps", [(3, 3), (2, 3), (1, 3)], "Each output step"),
        ("y_steps", [(3, 4), (1, 4), (1, 4)], "Each output step"),
    ],
)
def test_steps_are_checked(handle, name, shapes, message):
    run = StepRun(handle, LSTM, LENGTHS)
    setattr(run, name, [miopen.TensorDescriptor(FLOAT, shape, None) for shape in shapes])
    with pytest.raises(ValueError, match=message):
        run.infer()


def test_packed_sequences_must_be_sorted(handle):
    with pytest.raises(ValueError, match="longest first"):
        SequenceRun(handle, LSTM, (1, 3, 2)).infer()


def test_input_and_output_must_be_the_same_sequences(handle):
    run, other = (SequenceRun(handle, LSTM, each, PADDED) for each in [LENGTHS, (3, 1, 2)])
    x, y, w = run.bound("x"), other.bound("y"), run.arrays["w"]
    with pytest.raises(ValueError, match="y must have sequence lens"):
        run.rnn.forward(handle, INFERENCE, x, y, w, **run.given("hx"))


def test_training_needs_a_reserve_space(handle):
    run = SequenceRun(handle, LSTM, LENGTHS)
    x, y, w = run.bound("x"), run.bound("y"), run.arrays["w"]
    with pytest.raises(ValueError, match="reserve_space is required"):
        run.rnn.forward(handle, miopen.RNNFWDMode.TRAINING, x, y, w, **run.given("hx"))


def test_the_padding_of_more_sequences_than_one_launch_is_told_of(handle, rng):
    run = SequenceRun(handle, LSTM, rng.integers(1, 3, 600).tolist(), PADDED)
    run.infer()
    assert_equals_reference(*run.compared(False)["y"])
