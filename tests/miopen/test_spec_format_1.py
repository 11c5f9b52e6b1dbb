"""Each key that format 2 has changed, as the released spec of format 1 uses it."""

import numpy as np
import pytest

from rocbind.device import rocm
from tests.codegen.support import import_package
from tests.formats.support import generate_from_format_1
from tests.miopen.support import random
from tests.support import assert_equals_reference


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    return import_package(generate_from_format_1("miopen", tmp_path_factory.mktemp("format 1")))


def test_needed_and_stream(old):
    handle, x, y = (
        old.Handle(stream=rocm.Stream()),
        rocm.zeros((1, 4, 2, 2)),
        rocm.empty((1, 4, 2, 2)),
    )
    lrn = old.LRNDescriptor(old.LRNMode.CROSS_CHANNEL, 3, 1e-4, 0.75, 2.0)
    lrn.forward(handle, x, y)
    assert not y.to_numpy().any()
    with pytest.raises(ValueError, match="workspace is required"):
        lrn.forward(handle, x, y, do_backward=True)


def test_formulas_passed_as_and_record(old, rng):
    conv, handle = old.ConvolutionDescriptor(), old.Handle()
    conv.set(old.ConvolutionMode.CONVOLUTION, 0, 0, 1, 1, 1, 1)
    (x, values), (w, weights) = random(rng, (2, 3, 4, 4)), random(rng, (5, 3, 1, 1))
    conv.forward_immediate(handle, w, x, y := rocm.empty((2, 5, 4, 4)), 85)
    assert_equals_reference(y, np.einsum("nchw,kc->nkhw", values, weights[..., 0, 0]))
    assert conv.forward_get_solution(handle, w, x, y)[0].solution_id > 0
    with pytest.raises(ValueError, match="y must have the shape that x and w give"):
        conv.forward_immediate(handle, w, x, rocm.empty((2, 5, 4, 3)), 85)


def test_slot(old):
    options, first, second = old.FindOptions(), rocm.empty(4), rocm.empty(4)
    options.set_preallocated_tensor(old.TensorArgumentId.SOFTMAX_X, first)
    options.set_preallocated_tensor(old.TensorArgumentId.SOFTMAX_Y, second)
    assert [each.source for each in options._resource_.kept.values()] == [first, second]


def test_tagged_attributes_are_counted_as_miopen_does(old):
    tensor = old.BackendDescriptor(old.BackendDescriptorType.TENSOR_DESCRIPTOR)
    tensor.tensor_unique_id, tensor.tensor_data_type = 1, old.DataType.FLOAT
    tensor.tensor_dimensions, tensor.tensor_strides = (2, 3, 4, 5), (60, 20, 5, 1)
    tensor.finalize()
    assert tensor.tensor_dimensions == (2, 3, 4, 5)
