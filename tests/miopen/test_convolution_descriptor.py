import pytest

import rocbind
from rocbind import miopen
from rocbind.miopen import ConvolutionDescriptor, ConvolutionMode


def tensor(*shape):
    return miopen.TensorDescriptor(miopen.DataType.FLOAT, shape, None)


def test_settings_read_back():
    conv = ConvolutionDescriptor(ConvolutionMode.TRANSPOSE, 1, 2, 3, 4, 5, 6)
    assert conv.get() == (ConvolutionMode.TRANSPOSE, 1, 2, 3, 4, 5, 6)
    conv.set_nd((0, 1, 2), (3, 4, 5), (6, 7, 8), ConvolutionMode.DEPTHWISE)
    assert conv.get_nd() == (3, (0, 1, 2), (3, 4, 5), (6, 7, 8), ConvolutionMode.CONVOLUTION)
    assert conv.get_spatial_dim() == 3
    with pytest.raises(ValueError, match="must be 2-D"):
        conv.get()


def test_an_unset_descriptor_has_no_defaults():
    with pytest.raises(rocbind.StateError):
        ConvolutionDescriptor().get_forward_output_dim(tensor(1, 1, 3, 3), tensor(1, 1, 1, 1))


@pytest.mark.parametrize("sizes", [((), (), ()), ((0, 0), (1,), (1, 1)), ((0,), (0,), (1,))])
def test_sizes_must_be_whole_and_positive(sizes):
    with pytest.raises(ValueError, match=r"dimension|strides"):
        ConvolutionDescriptor.new_nd(*sizes, ConvolutionMode.CONVOLUTION)


def test_attributes_and_find_mode():
    conv = ConvolutionDescriptor(ConvolutionMode.CONVOLUTION, 0, 0, 1, 1, 1, 1)
    assert (conv.fp16_alt_impl, conv.deterministic) == (-1, False)
    conv.fp16_alt_impl, conv.deterministic = 1, True
    conv.set_attribute(miopen.ConvolutionAttrib.FP8_ROUNDING_MODE, miopen.F8RoundingMode.STANDARD)
    conv.set_find_mode(miopen.ConvolutionFindMode.FAST)
    assert (conv.fp16_alt_impl, conv.deterministic) == (1, True)
    assert conv.fp8_rounding_mode is miopen.F8RoundingMode.STANDARD
    assert conv.get_attribute(miopen.ConvolutionAttrib.DETERMINISTIC) is True
    assert conv.get_find_mode() is miopen.ConvolutionFindMode.FAST


def test_setting_again_resets_the_groups_and_the_old_filters_are_refused():
    conv = ConvolutionDescriptor(ConvolutionMode.CONVOLUTION, 0, 0, 1, 1, 1, 1)
    conv.set_group_count(2)
    x, w = tensor(2, 6, 5, 7), tensor(4, 3, 3, 3)
    assert conv.get_forward_output_dim(x, w) == (2, 4, 3, 5)
    conv.set(ConvolutionMode.CONVOLUTION, 0, 0, 1, 1, 1, 1)
    assert conv.get_group_count() == 1
    with pytest.raises(ValueError, match="match the channels"):
        conv.get_forward_output_dim(x, w)


def test_output_padding_of_a_transposed_convolution():
    conv = ConvolutionDescriptor(ConvolutionMode.TRANSPOSE, 1, 1, 2, 3, 1, 1)
    x, w = tensor(2, 4, 3, 4), tensor(4, 5, 3, 3)
    assert conv.get_forward_output_dim(x, w) == (2, 5, 5, 10)
    conv.set_transpose_output_padding(1, 0)
    assert conv.get_forward_output_dim(x, w) == (2, 5, 6, 10)
    conv.set_transpose_nd_output_padding([0, 2])
    assert conv.get_nd_forward_output_dim(x, w) == (2, 5, 5, 12)
    with pytest.raises(ValueError, match="one padding for each"):
        conv.set_transpose_nd_output_padding([0, 0, 0])


def test_the_output_shape_has_the_rank_of_the_input():
    conv = ConvolutionDescriptor.new_nd(
        (0, 1, 2), (1, 2, 1), (1, 1, 2), ConvolutionMode.CONVOLUTION
    )
    w = tensor(4, 3, 2, 3, 3)
    assert conv.get_nd_forward_output_dim(tensor(2, 3, 5, 6, 7), w) == (2, 4, 4, 3, 7)
    with pytest.raises(ValueError, match="two dimensions more"):
        conv.get_nd_forward_output_dim(tensor(2, 3, 5), w)


@pytest.mark.parametrize(
    ("mode", "pad", "stride"),
    [("TRANSPOSE", 9, 1), ("TRANSPOSE", 0, 2**30), ("CONVOLUTION", 2**31 - 1, 1)],
)
def test_an_output_size_that_miopen_clamps_or_cuts_is_an_error(mode, pad, stride):
    conv = ConvolutionDescriptor(ConvolutionMode[mode], pad, 0, stride, 1, 1, 1)
    for query in (conv.get_forward_output_dim, conv.get_nd_forward_output_dim):
        with pytest.raises(rocbind.Error, match="under 1, or does not fit"):
            query(tensor(1, 1, 5, 5), tensor(1, 1, 1, 1))
