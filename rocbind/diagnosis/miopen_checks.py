"""The self-test of MIOpen: each family of kernels, and our corrections of them."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from .. import miopen
from .bench import Bench, Check, Pairs

SHAPE = 2, 6, 10, 10


def _windows(values: Any) -> Any:
    return sliding_window_view(np.pad(values, [(0, 0), (0, 0), (1, 1), (1, 1)]), (3, 3), (2, 3))


def convolution(bench: Bench) -> Pairs:
    handle, mode = miopen.Handle(), miopen.ConvolutionMode.CONVOLUTION
    conv = miopen.ConvolutionDescriptor.new_nd((1, 1), (1, 1), (1, 1), mode)
    (x, inputs), (w, weights) = bench.random(*SHAPE), bench.random(8, 6, 3, 3)
    (dy, gradient), y = bench.random(2, 8, 10, 10), bench.empty(2, 8, 10, 10)
    dx, dw = bench.empty(*SHAPE), bench.empty(*w.shape)
    conv.forward(handle, x, w, conv.find_forward_algorithm(handle, x, w, y)[0].algo, y)
    yield y, np.einsum("nchwij,kcij->nkhw", _windows(inputs), weights)
    for_x = conv.find_backward_data_algorithm(handle, dy, w, dx)[0]
    conv.backward_data(handle, dy, w, for_x.algo, dx)
    yield dx, np.einsum("nkhwij,kcij->nchw", _windows(gradient), weights[..., ::-1, ::-1])
    for_w = conv.find_backward_weights_algorithm(handle, dy, x, dw)[0]
    conv.backward_weights(handle, dy, x, for_w.algo, dw)
    yield dw, np.einsum("nchwij,nkhw->kcij", _windows(inputs), gradient)


def activation(bench: Bench) -> Pairs:
    handle, tanh = miopen.Handle(), miopen.ActivationDescriptor(miopen.ActivationMode.TANH, 1, 1, 0)
    (x, inputs), (dy, gradient) = bench.random(*SHAPE), bench.random(*SHAPE)
    tanh.forward(handle, x, y := bench.empty(*SHAPE))
    yield y, np.tanh(inputs)
    tanh.backward(handle, y, dy, x, dx := bench.empty(*SHAPE))
    yield dx, gradient / np.cosh(inputs) ** 2


def pooling(bench: Bench) -> Pairs:
    pool = miopen.PoolingDescriptor.new_nd(miopen.PoolingMode.MAX, (2, 2), (0, 0), (2, 2))
    x, inputs = bench.random(*SHAPE)
    pool.forward(miopen.Handle(), x, y := bench.empty(2, 6, 5, 5))
    yield y, inputs.reshape(2, 6, 5, 2, 5, 2).max((3, 5))


def softmax(bench: Bench) -> Pairs:
    x, inputs = bench.random(3, 1001, 1, 1)
    miopen.softmax_forward(miopen.Handle(), x, y := bench.empty(*x.shape))
    yield y, np.exp(inputs) / np.exp(inputs).sum(1, keepdims=True)


def _standardized(values: Any, axes: tuple[int, ...]) -> Any:
    centred = values - values.mean(axes, keepdims=True)
    return centred / np.sqrt(values.var(axes, keepdims=True) + 1e-5)


def batch_norm(bench: Bench) -> Pairs:
    (x, inputs), y, mode = bench.random(*SHAPE), bench.empty(*SHAPE), miopen.BatchNormMode.SPATIAL
    (scale, factors), (bias, terms) = (bench.random(1, 6, 1, 1, dtype="float32") for _ in range(2))
    miopen.batch_normalization_forward_training(miopen.Handle(), mode, x, y, scale, bias)
    yield y, _standardized(inputs, (0, 2, 3)) * factors + terms


def layer_norm(bench: Bench) -> Pairs:
    (x, inputs), (weight, factors) = bench.random(5, 384), bench.random(384)
    bias, terms = bench.random(384)
    y, mean, rstd = bench.empty(5, 384), bench.empty(5), bench.empty(5)
    mode = miopen.NormMode.WEIGHT_BIAS
    miopen.layer_norm_forward(miopen.Handle(), mode, x, weight, bias, 1, y, mean, rstd)
    yield y, _standardized(inputs, (1,)) * factors + terms


def reduction(bench: Bench) -> Pairs:
    mean = miopen.ReduceTensorDescriptor(
        miopen.ReduceTensorOp.AVG,
        miopen.DataType.FLOAT,
        miopen.NanPropagation.PROPAGATE_NAN,
        miopen.ReduceTensorIndices.NO_INDICES,
        miopen.IndicesType.INDICES_32BIT,
    )
    x, inputs = bench.random(3, 1025, 7)
    mean.reduce(miopen.Handle(), x, y := bench.empty(3, 1, 7))
    yield y, inputs.mean(1)


def streams(bench: Bench) -> Pairs:
    """Each sum needs the one before, which ran on another stream."""
    (total, expected), (term, values) = bench.random(*SHAPE), bench.random(1, 6, 1, 1)
    handle, some = miopen.Handle(), [bench.memory.Stream() for _ in range(3)]
    for stream in some * 2:
        handle.set_stream(stream)
        miopen.op_tensor(handle, miopen.TensorOp.ADD, total, term, total)
    yield total, expected + 6 * values


_USUAL = "float32", "float16"
CHECKS = [
    Check("convolution and its gradients", convolution, _USUAL),
    Check("tanh and its gradient", activation, (*_USUAL, "bfloat16")),
    Check("max pooling", pooling, _USUAL),
    Check("softmax", softmax, (*_USUAL, "bfloat16")),
    Check("batch norm", batch_norm, _USUAL),
    Check("layer norm", layer_norm, _USUAL),
    Check("a mean", reduction, _USUAL),
    Check("three streams in turn", streams, ("float32",)),
]
