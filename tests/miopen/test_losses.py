import numpy as np
import pytest

from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import LossReductionMode as Reduction
from tests.miopen.layer_support import column_major, declined_by, zeros
from tests.miopen.support import gradient, on_device, random
from tests.support import assert_equals_reference

REDUCE = {
    Reduction.NONE: lambda losses: losses,
    Reduction.SUM: lambda losses: np.array([losses.sum()]),
    Reduction.MEAN: lambda losses: np.array([losses.mean()]),
}


@pytest.mark.parametrize("reduction", Reduction)
def test_soft_margin_in_mixed_layouts(handle, rng, reduction):
    shape = (3, 10, 9)  # more than one pass of the sum covers
    x64 = random(rng, shape)[1]
    x, (target, target64) = column_major(x64), on_device(rng.choice([-1, 1], shape))

    def loss(values):
        return REDUCE[reduction](np.log1p(np.exp(-values * target64)))

    output, dx = rocm.empty(loss(x64).shape), column_major(np.zeros(shape))
    size = miopen.get_soft_margin_loss_forward_workspace_size(handle, x, target, output, reduction)
    workspace = rocm.empty(size, "uint8") if size else None
    miopen.soft_margin_loss_forward(handle, x, target, output, reduction, workspace=workspace)
    assert_equals_reference(output, loss(x64))
    doutput, _ = on_device(np.full(shape, 2))
    miopen.soft_margin_loss_backward(handle, x, target, doutput, dx, reduction)
    assert_equals_reference(dx, gradient(lambda v: 2 * loss(v).sum(), x64))


def test_soft_margin_refusals(handle):
    x = zeros((2,) * 6)
    with pytest.raises(ValueError, match="rank must be at most 5"):
        miopen.soft_margin_loss_forward(handle, x, x, zeros(1), Reduction.SUM)
    with pytest.raises(ValueError, match="output must have shape"):
        miopen.soft_margin_loss_forward(handle, zeros(4), zeros(4), zeros(1), Reduction.NONE)
    with pytest.raises(ValueError, match="doutput must have shape"):
        miopen.soft_margin_loss_backward(
            handle, zeros(4), zeros(4), zeros(1), zeros(4), Reduction.SUM
        )


@pytest.mark.parametrize(("reduction", "p"), [(Reduction.NONE, 1), (Reduction.MEAN, 2)])
def test_multi_margin(handle, rng, reduction, p):
    x64, (weight, weight64), classes = random(rng, (4, 5))[1], random(rng, 5), rng.choice(5, 4)
    hinges = np.maximum(0, 0.5 - x64[range(4), classes][:, None] + x64) ** p
    expected = REDUCE[reduction](weight64[classes] * (hinges.sum(1) - 0.5**p) / 5)
    output = rocm.empty(expected.shape)
    arguments = handle, column_major(x64), rocm.to_device(classes, "int64"), weight, output
    size = miopen.get_multi_margin_loss_forward_workspace_size(*arguments, reduction, p=p)
    workspace = rocm.empty(size, "uint8") if size else None
    miopen.multi_margin_loss_forward(*arguments, reduction, p=p, margin=0.5, workspace=workspace)
    assert_equals_reference(output, expected)


def test_multi_margin_declines_many_classes(handle):
    x, weight, output = zeros((4, 50)), zeros(50), zeros(1)
    with declined_by("miopenGetMultiMarginLossForwardWorkspaceSize"):
        miopen.multi_margin_loss_forward(
            handle, x, zeros(4, "int64"), weight, output, Reduction.SUM
        )
    with pytest.raises(ValueError, match="target must have dtype int64"):
        miopen.multi_margin_loss_forward(
            handle, x, zeros(4, "int32"), weight, output, Reduction.SUM
        )
