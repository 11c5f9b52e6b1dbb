import numpy as np
import pytest
from numpy.lib.stride_tricks import sliding_window_view

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import IndexType, PoolingDescriptor
from rocbind.miopen import PoolingMode as Mode
from rocbind.miopen import PoolingWorkspaceIndexMode as IndexMode
from tests.miopen.layer_support import column_major, with_gaps, zeros
from tests.miopen.support import channels_last, gradient
from tests.support import assert_equals_reference

IMAGE = (3, 2), (1, 0), (2, 1)
VOLUME = (2, 3, 2), (0, 1, 0), (1, 2, 2)


def pool(values, mode, window, pads, strides):
    padding = [(0, 0), (0, 0), *((pad, pad) for pad in pads)]
    filler = 0 if mode == Mode.AVERAGE_INCLUSIVE else np.nan
    padded = np.pad(values, padding, constant_values=filler)
    windows = sliding_window_view(padded, window, tuple(range(2, values.ndim)))
    windows = windows[(slice(None), slice(None), *(slice(None, None, step) for step in strides))]
    axes = tuple(range(-len(window), 0))
    return np.nanmax(windows, axes) if mode == Mode.MAX else np.nanmean(windows, axes)


def check_both_directions(handle, rng, pooling, shape, place=rocm.to_device, dtype="float32"):
    settings = pooling.get_nd()
    x64 = rng.permutation(np.prod(shape)).reshape(shape) / 64  # exact in float16, with no ties
    y64 = pool(x64, *settings)
    dy64 = rng.standard_normal(y64.shape)
    x, y, dy, dx = (place(each, dtype) for each in (x64, 0 * y64, dy64, 0 * x64))
    assert pooling.get_nd_forward_output_dim(x) == y64.shape
    workspace = None
    if settings.mode == Mode.MAX:
        workspace = rocm.empty(pooling.get_workspace_size(y), "uint8")
    pooling.forward(handle, x, y, do_backward=True, workspace=workspace)
    pooling.backward(handle, y, dy, x, dx, workspace=workspace)
    assert_equals_reference(y, y64)
    assert_equals_reference(dx, gradient(lambda v: (pool(v, *settings) * dy64).sum(), x64))


def test_settings_read_back():
    pooling = PoolingDescriptor.new_2d(Mode.AVERAGE, 3, 2, 1, 0, 2, 1)
    assert pooling.get_2d() == (Mode.AVERAGE, 3, 2, 1, 0, 2, 1)
    assert pooling.get_nd() == (Mode.AVERAGE, *IMAGE)
    assert pooling.get_forward_output_dim(zeros((2, 3, 5, 4))) == (2, 3, 3, 3)
    pooling.set_nd(Mode.MAX, *VOLUME)
    assert pooling.get_nd() == (Mode.MAX, *VOLUME)
    with pytest.raises(ValueError, match="two dimensions"):
        pooling.get_2d()


def test_the_workspace_follows_the_index_type_which_a_setter_resets():
    pooling, y = PoolingDescriptor.new_nd(Mode.MAX, *IMAGE), zeros((2, 3, 4, 5))
    pooling.set_index_type(IndexType.UINT32)
    pooling.set_workspace_index_mode(IndexMode.IMAGE)
    assert pooling.get_index_type() == IndexType.UINT32
    assert pooling.get_workspace_index_mode() == IndexMode.IMAGE
    assert pooling.get_workspace_size(y) == 480
    pooling.set_2d(Mode.MAX, 2, 2, 0, 0, 2, 2)
    assert pooling.get_index_type() == IndexType.UINT8
    assert pooling.get_workspace_index_mode() == IndexMode.MASK
    assert pooling.get_workspace_size(y) == PoolingDescriptor.get_uint8_workspace_size(y) == 120


def test_an_unset_descriptor_is_refused():
    pooling = PoolingDescriptor()
    with pytest.raises(rocbind.StateError):
        pooling.get_2d()
    with pytest.raises(rocbind.StateError):
        pooling.get_forward_output_dim(zeros((1, 1, 4, 4)))
    with pytest.raises(rocbind.StateError):
        pooling.set_index_type(IndexType.UINT16)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ((99, *IMAGE), "mode"),
        ((Mode.MAX, (2, 2), (0, 0), (0, 1)), "strides"),
        ((Mode.MAX, (2, 0), (0, 0), (1, 1)), "window"),
        ((Mode.MAX, (2, 2), (0,), (1, 1)), "pads"),
        ((Mode.MAX, (), (), ()), "at least one dimension"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        PoolingDescriptor.new_nd(*settings)


def test_a_stride_of_zero_never_reaches_the_division():
    with pytest.raises(ValueError, match="stride_h"):
        PoolingDescriptor(Mode.MAX, 2, 2, 0, 0, 0, 1)


@pytest.mark.parametrize("mode", Mode)
@pytest.mark.parametrize(("shape", "window"), [((2, 2, 5, 4), IMAGE), ((1, 2, 3, 4, 4), VOLUME)])
def test_every_mode(handle, rng, mode, shape, window):
    check_both_directions(handle, rng, PoolingDescriptor.new_nd(mode, *window), shape)


def test_wide_indices_into_the_image_in_float16(handle, rng):
    pooling = PoolingDescriptor.new_nd(Mode.MAX, *IMAGE)
    pooling.set_workspace_index_mode(IndexMode.IMAGE)
    x, y = zeros((1, 1, 17, 16), "float16"), zeros((1, 1, 9, 15), "float16")
    with pytest.raises(rocbind.StatusError, match="index type"):  # 8 bits cannot count 272 pixels
        pooling.forward(handle, x, y, do_backward=True, workspace=zeros(135, "uint8"))
    pooling.set_index_type(IndexType.UINT16)
    check_both_directions(handle, rng, pooling, x.shape, dtype="float16")


@pytest.mark.parametrize(
    ("mode", "window", "place"),
    [
        (Mode.MAX, IMAGE, channels_last),
        (Mode.AVERAGE, IMAGE, column_major),
        (Mode.AVERAGE, ((5, 4), (0, 0), (1, 1)), channels_last),  # its output is row-major too
    ],
)
def test_other_layouts(handle, rng, mode, window, place):
    check_both_directions(handle, rng, PoolingDescriptor.new_nd(mode, *window), (2, 2, 5, 4), place)


def test_inference_needs_no_workspace(handle, rng):
    values = rng.standard_normal((2, 2, 5, 4))
    y = rocm.empty((2, 2, 3, 3))
    PoolingDescriptor.new_nd(Mode.MAX, *IMAGE).forward(handle, channels_last(values), y)
    assert_equals_reference(y, pool(values, Mode.MAX, *IMAGE))


def test_max_pooling_requires_its_whole_workspace(handle):
    pooling = PoolingDescriptor(Mode.MAX, 2, 2, 0, 0, 2, 2)
    pooling.set_index_type(IndexType.UINT32)
    x, y, dx = zeros((1, 2, 4, 4)), zeros((1, 2, 2, 2)), zeros((1, 2, 4, 4))
    with pytest.raises(ValueError, match="workspace is required"):
        pooling.forward(handle, x, y, do_backward=True)
    with pytest.raises(ValueError, match="workspace is required"):
        pooling.backward(handle, y, y, x, dx)
    short = zeros(PoolingDescriptor.get_uint8_workspace_size(y), "uint8")
    with pytest.raises(ValueError, match="at least 32 bytes"):
        pooling.backward(handle, y, y, x, dx, workspace=short)


@pytest.mark.parametrize(
    ("x_shape", "y_shape", "pads", "message"),
    [
        ((1, 1, 4, 4), (1, 1, 3, 2), (0, 0), "y must have shape"),
        ((1, 1, 1, 4), (1, 1, 1, 2), (0, 0), "window must fit"),
        ((1, 4, 4), (1, 2, 2), (0, 0), "two more dimensions"),
        ((1, 1, 4, 4), (1, 1, 4, 2), (2, 0), "pad must be smaller"),
    ],
)
def test_bad_shapes_are_refused(handle, x_shape, y_shape, pads, message):
    pooling = PoolingDescriptor.new_nd(Mode.MAX, (2, 2), pads, (2, 2))
    with pytest.raises(ValueError, match=message):
        pooling.forward(handle, zeros(x_shape), zeros(y_shape))


def test_gaps_and_other_types_are_refused(handle):
    pooling = PoolingDescriptor(Mode.AVERAGE, 2, 2, 0, 0, 2, 2)
    with pytest.raises(ValueError, match="x must be dense"):
        pooling.forward(handle, with_gaps(1, 1, 4, 4), zeros((1, 1, 2, 2)))
    x, dx, y = (zeros((1, 1, size, size), "float64") for size in (4, 4, 2))
    with pytest.raises(ValueError, match="float32, float16 or bfloat16"):
        pooling.backward(handle, y, y, x, dx)


def test_a_row_major_array_that_is_described_as_nhwc(handle, rng):
    def place(values, dtype):
        descriptor = miopen.TensorDescriptor()
        descriptor.set_nd_with_layout(miopen.DataType.FLOAT, miopen.TensorLayout.NHWC, values.shape)
        return descriptor.bind(rocm.to_device(values, dtype))

    values = rng.standard_normal((2, 1, 5, 4))
    y = place(np.zeros((2, 1, 3, 3)), "float32")
    PoolingDescriptor.new_nd(Mode.AVERAGE, *IMAGE).forward(handle, place(values, "float32"), y)
    assert_equals_reference(y.buffer, pool(values, Mode.AVERAGE, *IMAGE))
