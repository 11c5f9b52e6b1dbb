"""Train a small convolutional network on an AMD GPU, with MIOpen and NumPy alone.

The network tells which way a noisy line runs: convolution, bias, ReLU and max pooling, then a
dense layer and softmax. NumPy makes the data; every step of training runs on the device.
"""

import numpy as np
from numpy.typing import NDArray

from rocbind import miopen
from rocbind.device import Array, rocm

BATCH, SIDE, FILTERS, CLASSES, STEPS = 32, 8, 8, 4, 40
DIRECTIONS = np.array([(0, 1), (1, 0), (1, 1), (1, -1)])

rng = np.random.default_rng(0)
handle = miopen.Handle()
SUM = miopen.ReduceTensorDescriptor(
    miopen.ReduceTensorOp.ADD,
    miopen.DataType.FLOAT,
    miopen.NanPropagation.PROPAGATE_NAN,
    miopen.ReduceTensorIndices.NO_INDICES,
    miopen.IndicesType.INDICES_32BIT,
)


def draw_lines() -> tuple[NDArray[np.float64], NDArray[np.int64]]:
    """A batch of new images, and the class of each."""
    images = rng.normal(scale=0.2, size=(BATCH, 1, SIDE, SIDE))
    labels = rng.integers(CLASSES, size=BATCH)
    for image, label in zip(images, labels, strict=True):
        points = rng.integers(SIDE, size=2) + np.arange(SIDE)[:, None] * DIRECTIONS[label]
        rows, columns = points.T % SIDE
        image[0, rows, columns] += 1
    return images, labels


class Tensor:
    """A value, and the gradient of the loss with respect to it."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.value: Array = rocm.zeros(shape)
        self.grad: Array = rocm.zeros(shape)


class Parameter(Tensor):
    def __init__(self, shape: tuple[int, ...], scale: float) -> None:
        super().__init__(shape)
        self.value.copy_from(rng.normal(scale=scale, size=shape))
        self.mean, self.square = rocm.zeros(shape), rocm.zeros(shape)

    def update(self, step: int) -> None:
        miopen.fused_adam(
            handle, self.value, self.grad, self.mean, self.square, state_step=step, lr=0.05
        )


class Convolution:
    def __init__(self, x: Tensor, filters: int, size: int, pad: int) -> None:
        channels = x.value.shape[1]
        self.x = x
        self.weight = Parameter((filters, channels, size, size), (channels * size**2) ** -0.5)
        self.bias = Parameter((1, filters, 1, 1), 0)
        self.op = op = miopen.ConvolutionDescriptor.new_nd(
            (pad, pad), (1, 1), (1, 1), miopen.ConvolutionMode.CONVOLUTION
        )
        w = self.weight
        self.y = y = Tensor(op.get_nd_forward_output_dim(x.value, w.value))
        # Find times the algorithms of each direction, and lists the fastest first.
        self.for_y = op.find_forward_algorithm(handle, x.value, w.value, y.value)[0].algo
        self.for_x = op.find_backward_data_algorithm(handle, y.grad, w.value, x.grad)[0].algo
        self.for_w = op.find_backward_weights_algorithm(handle, y.grad, x.value, w.grad)[0].algo

    def forward(self) -> None:
        self.op.forward(handle, self.x.value, self.weight.value, self.for_y, self.y.value)
        miopen.convolution_forward_bias(handle, self.bias.value, self.y.value)

    def backward(self) -> None:
        dy = self.y.grad
        self.op.backward_data(handle, dy, self.weight.value, self.for_x, self.x.grad)
        self.op.backward_weights(handle, dy, self.x.value, self.for_w, self.weight.grad)
        SUM.reduce(handle, dy, self.bias.grad)


class ReLU:
    def __init__(self, x: Tensor) -> None:
        self.op = miopen.ActivationDescriptor(miopen.ActivationMode.RELU, 0, 0, 0)
        self.x, self.y = x, Tensor(x.value.shape)

    def forward(self) -> None:
        self.op.forward(handle, self.x.value, self.y.value)

    def backward(self) -> None:
        self.op.backward(handle, self.y.value, self.y.grad, self.x.value, self.x.grad)


class MaxPool:
    def __init__(self, x: Tensor, size: int) -> None:
        window = (size, size)
        self.op = miopen.PoolingDescriptor.new_nd(miopen.PoolingMode.MAX, window, (0, 0), window)
        self.x, self.y = x, Tensor(self.op.get_nd_forward_output_dim(x.value))
        self.indices = rocm.empty(self.op.get_workspace_size(self.y.value), "uint8")

    def forward(self) -> None:
        self.op.forward(
            handle, self.x.value, self.y.value, do_backward=True, workspace=self.indices
        )

    def backward(self) -> None:
        x, y = self.x, self.y
        self.op.backward(handle, y.value, y.grad, x.value, x.grad, workspace=self.indices)


class LogSoftmax:
    SETTINGS = miopen.SoftmaxAlgorithm.LOG, miopen.SoftmaxMode.CHANNEL

    def __init__(self, x: Tensor) -> None:
        self.x, self.y = x, Tensor(x.value.shape)

    def forward(self) -> None:
        miopen.softmax_forward_v2(handle, self.x.value, self.y.value, *self.SETTINGS)

    def backward(self) -> None:
        miopen.softmax_backward_v2(handle, self.y.value, self.y.grad, self.x.grad, *self.SETTINGS)


def main() -> None:
    features = Convolution(Tensor((BATCH, 1, SIDE, SIDE)), FILTERS, size=3, pad=1)
    relu = ReLU(features.y)
    pool = MaxPool(relu.y, size=4)
    dense = Convolution(pool.y, CLASSES, size=SIDE // 4, pad=0)  # it covers its whole input
    softmax = LogSoftmax(dense.y)
    layers = features, relu, pool, dense, softmax

    for step in range(1, STEPS + 1):
        images, labels = draw_lines()
        features.x.value.copy_from(images)
        # The loss is the mean of -log(probability of the right class): this is its gradient.
        softmax.y.grad.copy_from(-np.eye(CLASSES)[labels, :, None, None] / BATCH)
        for layer in layers:
            layer.forward()
        for layer in reversed(layers):
            layer.backward()
        for parameter in features.weight, features.bias, dense.weight, dense.bias:
            parameter.update(step)

        if step == 1 or step % 10 == 0:
            scores = softmax.y.value.to_numpy().reshape(BATCH, CLASSES)
            loss, accuracy = (
                -scores[range(BATCH), labels].mean(),
                (scores.argmax(1) == labels).mean(),
            )
            print(f"step {step:2}: loss {loss:.3f}, accuracy {accuracy:.0%}")


if __name__ == "__main__":
    main()
