from itertools import groupby, product

import numpy as np
import pytest

from rocbind import StateError, StatusError, miopen
from rocbind.device import rocm
from tests.miopen import foreign
from tests.miopen.support import gradient, loaded_release, on_device, random
from tests.support import assert_equals_reference

FLOAT = miopen.DataType.FLOAT
SHAPE = (4, 2, 3)


def reference(probabilities, targets, input_lengths, blank):
    """Each loss, by summing over every path that spells its target."""
    likelihoods = [
        sum(
            probabilities[range(length), index, path].prod()
            for path in product(range(SHAPE[2]), repeat=length)
            if [label for label, _ in groupby(path) if label != blank] == target
        )
        for index, (target, length) in enumerate(zip(targets, input_lengths, strict=True))
    ]
    return -np.log(likelihoods)


def softmax(logits):
    return np.exp(logits) / np.exp(logits).sum(-1, keepdims=True)


def test_loss_and_gradient_of_logits(handle, rng):
    ctc = miopen.CTCLossDescriptor(FLOAT, 0, True)
    (logits, logits64), losses, gradients = random(rng, SHAPE), rocm.empty(2), rocm.empty(SHAPE)
    problem = [1, 2, 2], [2, 1], [4, 4]
    workspace = rocm.empty(ctc.get_workspace_size(handle, logits, gradients, *problem), "uint8")
    ctc.loss(handle, logits, *problem, losses, gradients, workspace=workspace)

    def expected(values):
        return reference(softmax(values), [[1, 2], [2]], [4, 4], 0)

    assert_equals_reference(losses, expected(logits64))
    assert_equals_reference(gradients, gradient(lambda values: expected(values).sum(), logits64))


def test_log_probabilities_with_a_repeated_label_and_a_short_input(handle, rng):
    ctc = miopen.CTCLossDescriptor(FLOAT, 2, False)
    assert ctc.get() == (FLOAT, 2, False)
    logs, logs64 = on_device(np.log(softmax(rng.standard_normal(SHAPE))))
    losses, (gradients, _) = rocm.empty(2), on_device(np.full(SHAPE, np.nan))
    ctc.loss(handle, logs, [1, 1, 0], [2, 1], [4, 3], losses, gradients)

    def expected(probabilities):
        return reference(probabilities, [[1, 1], [0]], [4, 3], 2)

    assert_equals_reference(losses, expected(np.exp(logs64)))
    assert_equals_reference(gradients, gradient(lambda p: expected(p).sum(), np.exp(logs64)))


@pytest.mark.parametrize(
    ("blank", "problem", "message"),
    [
        (0, ([1, 2], [2, 1], [4, 4]), "labels must have 3 items"),
        (0, ([1, 2], [2], [4, 4]), "label_lengths must have 2 items"),
        (0, ([1, 2], [1, 1], [4]), "input_lengths must have 2 items"),
        (0, ([1, 2], [2, 0], [4, 4]), r"label_lengths\[1\] must be at least 1"),
        (0, ([1, -1], [1, 1], [4, 4]), r"labels\[1\] must be at least 0"),
        (0, ([1, 3], [1, 1], [4, 4]), "a class other than the blank"),
        (1, ([1, 2], [1, 1], [4, 4]), "a class other than the blank"),
        (3, ([1, 2], [1, 1], [4, 4]), "blank must be one of the classes"),
        (0, ([1, 2], [1, 1], [4, 5]), "more steps"),
    ],
)
def test_targets_are_checked(handle, blank, problem, message):
    ctc = miopen.CTCLossDescriptor(FLOAT, blank, True)
    scores, gradients = rocm.empty(SHAPE), rocm.empty(SHAPE)
    with pytest.raises(ValueError, match=message):
        ctc.get_workspace_size(handle, scores, gradients, *problem)
    with pytest.raises(ValueError, match=message):
        ctc.loss(handle, scores, *problem, rocm.empty(2), gradients)


def test_an_unset_descriptor_gives_no_defaults():
    with pytest.raises(StateError, match="has not been set"):
        miopen.CTCLossDescriptor().get()


def test_a_target_that_no_path_spells_is_declined(handle):
    ctc, scores = miopen.CTCLossDescriptor(FLOAT, 0, True), rocm.empty(SHAPE)
    with pytest.raises(StatusError, match="miopenGetCTCLossWorkspaceSize"):
        ctc.get_workspace_size(handle, scores, scores, [1, 1, 2], [2, 1], [2, 4])


def test_float16_is_refused(handle):
    """On a handle that has run float32, MIOpen would reuse that kernel and overrun the buffers."""
    with pytest.raises(ValueError, match="FLOAT"):
        miopen.CTCLossDescriptor(miopen.DataType.HALF, 0, True)
    scores, losses, gradients = (rocm.empty(shape, "float16") for shape in (SHAPE, 2, SHAPE))
    ctc = miopen.CTCLossDescriptor(FLOAT, 0, True)
    with pytest.raises(ValueError, match="float32"):
        ctc.loss(handle, scores, [1, 2], [1, 1], [4, 4], losses, gradients)


def test_before_rocm_7_it_waits_for_its_stream(monkeypatch):
    """MIOpen then fills the workspace on the null stream, while earlier work may be using it."""
    ctc, stream = miopen.CTCLossDescriptor(FLOAT, 0, True), rocm.Stream()
    handle, x, losses, dx = miopen.Handle(stream=stream), *map(rocm.zeros, (SHAPE, 2, SHAPE))
    monkeypatch.setattr(rocm._platform, "api", runtime := foreign.Runtime())
    for _ in range(2):
        ctc.loss(handle, x, [1, 2], [1, 1], [4, 4], losses, dx)
    waits = runtime.calls("stream_synchronize")
    assert waits == [(stream.as_raw(),)] * 2 * (loaded_release() == "6.4.3")
