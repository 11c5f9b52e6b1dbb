"""Tensor operations, reductions and the beta operations against PyTorch."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.trials import REAL, gradients, trials

OPS = {"ADD": torch.add, "MUL": torch.mul, "MIN": torch.minimum, "MAX": torch.maximum}
REDUCTIONS = {
    "ADD": torch.sum,
    "AVG": torch.mean,
    "MIN": torch.amin,
    "MAX": torch.amax,
    "AMAX": lambda x, axes: x.abs().amax(axes),
    "NORM1": lambda x, axes: x.abs().sum(axes),
    "NORM2": lambda x, axes: x.square().sum(axes).sqrt(),
}
Reduction = miopen.LossReductionMode


@trials(*REAL, "float64")
def test_tensor_operations(handle, trial):
    shape = [trial.pick(1, 3, 4, 17) for _ in range(trial.pick(1, 2, 3, 4, 5))]
    small = [trial.pick(1, size) for size in shape]
    for _ in trial.regimes():
        for name, op in OPS.items():
            (a, a64), (b, b64), (c, c64) = (trial.hard(*each) for each in (shape, small, shape))
            one, other, beta = trial.pick((1, 1, 0), (0.1, -3, 0), (8, 1e-3, -0.7))
            miopen.op_tensor(
                handle, miopen.TensorOp[name], a, b, c, alpha1=one, alpha2=other, beta=beta
            )
            terms = op(one * a64, other * b64), beta * c64
            trial.check(c, sum(terms), scale=terms[1].abs().max().item())
        (x, x64), (y, y64) = trial.hard(*shape), trial.hard(*shape)
        miopen.transform_tensor(handle, x, y, alpha=4, beta=-3)
        trial.check(y, 4 * x64 - 3 * y64, scale=x64.abs().max().item())
        miopen.scale_tensor(handle, x, 1e-6)
        trial.check(x, 1e-6 * x64)
        miopen.set_tensor(handle, x, 0.1)
        trial.check(x, torch.full(shape, 0.1, dtype=torch.float64))


@trials(*REAL, "float64")
@pytest.mark.parametrize("op", REDUCTIONS)
def test_reduction(handle, trial, op):
    shape, axes = trial.pick(((3, 1025), (1,)), ((4099, 3), (0,)), ((5, 3, 77), (0, 2)))
    computes_in = miopen.DataType["DOUBLE" if trial.dtype == "float64" else "FLOAT"]
    indices = miopen.ReduceTensorIndices.NO_INDICES, miopen.IndicesType.INDICES_32BIT
    reduction = miopen.ReduceTensorDescriptor(
        miopen.ReduceTensorOp[op], computes_in, miopen.NanPropagation.PROPAGATE_NAN, *indices
    )
    for _ in trial.regimes():
        (a, a64), kept = trial.hard(*shape), [1 if at in axes else e for at, e in enumerate(shape)]
        c, c64 = trial.plain(*kept)
        reduction.reduce(handle, a, c, alpha=0.1, beta=1e-5)
        expected = 0.1 * REDUCTIONS[op](a64, axes).reshape(kept) + 1e-5 * c64
        trial.check(c, expected, slack=3)


@trials()
def test_reductions_along_an_axis(handle, trial):
    shape = trial.pick(1, 3), trial.pick(5, 64), trial.pick(3, 130)
    for _ in trial.regimes():
        (x, x64), y = trial.hard(*shape), trial.blank(shape[0], shape[2])
        indices = rocm.empty(y.shape, "int32")
        miopen.reduce_extreme_forward(handle, x, 1, miopen.ReduceExtremeOp.MAX, y, indices)
        trial.check(y, x64.amax(1))
        assert (indices.to_numpy() == x64.argmax(1).numpy()).all()
        for length, width in shape[1:], (60, 1000):
            (x, x64), y = trial.hard(1, length, width), trial.blank(1, width)
            keeps_nan = miopen.ReduceCalculationNanPropagation.KEEP_NAN
            miopen.reduce_calculation_forward(
                handle, keeps_nan, x, 1, miopen.ReduceCalculationOp.SUM, y
            )
            trial.check(y, x64.sum(1))


@trials()
def test_kthvalue(handle, trial):
    length = trial.pick(300, 1025)
    for _ in trial.regimes():
        (x, x64), y, k = trial.hard(3, length), trial.blank(3), trial.pick(1, 77, length)
        miopen.kthvalue_forward(handle, x, y, indices := rocm.empty(3, "int64"), k)
        trial.check(y, x64.kthvalue(k).values)
        trial.check(y, x64[range(3), indices.to_numpy()])


@trials()
def test_glu(handle, trial):
    shape = 2 * trial.pick(1, 3), trial.pick(1, 7, 129, 1000)
    for _ in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(*shape), trial.plain(shape[0] // 2, shape[1])
        y, dx, y64 = trial.blank(*dy.shape), trial.blank(*shape), functional.glu(x64, 0)
        miopen.glu_forward(handle, x, y, 0)
        miopen.glu_backward(handle, x, dy, dx, 0)
        trial.check(y, y64, scale=1e-30)
        trial.check(dx, *gradients(y64, dy64, x64), scale=1e-2 * x64.abs().max().item())


@trials("float32", "float16")
def test_rope(handle, trial):
    shape = trial.pick((3, 5, 6), (2, 8, 64))
    for _ in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(*shape), trial.plain(*shape)
        (cos, cos64), (sin, sin64) = trial.plain(*shape[1:]), trial.plain(*shape[1:])
        y, dx = trial.blank(*shape), trial.blank(*shape)
        miopen.rope_forward(handle, x, cos, sin, y)
        miopen.rope_backward(handle, dy, cos, sin, dx)
        y64 = x64 * cos64 + torch.stack([-x64[..., 1::2], x64[..., ::2]], -1).flatten(2) * sin64
        trial.check(y, y64)
        trial.check(dx, *gradients(y64, dy64, x64))


@trials()
def test_prelu(handle, trial):
    shape = trial.pick(1, 5), 3, trial.pick(7, 129, 3001)
    count = trial.pick(1, 3)
    for _ in trial.regimes():
        (x, x64), (w, w64), (dy, dy64) = trial.hard(*shape), trial.plain(count), trial.plain(*shape)
        dx, dw = trial.blank(*shape), trial.blank(count)
        miopen.prelu_backward(handle, x, w, dy, dx, dw)
        expected = gradients(functional.prelu(x64, w64), dy64, x64, w64)
        trial.check(dx, expected[0])
        trial.check(dw, expected[1], scale=x64.clamp(max=0).norm().item())


@trials()
@pytest.mark.parametrize("reduction", Reduction, ids=lambda each: each.name)
def test_losses(handle, trial, reduction):
    shape, name = (trial.pick(1, 37, 3001), trial.pick(3, 10)), reduction.name.lower()
    for _ in trial.regimes():
        (x, x64), (w, w64) = trial.hard(*shape), trial.plain(shape[1])
        signs, signs64 = trial.given(trial.integers(2, *shape) * 2.0 - 1)
        each = functional.softplus(-x64 * signs64, threshold=40)
        expected = each if name == "none" else getattr(each, name)().reshape(1)
        loss, dx = trial.blank(*expected.shape), trial.blank(*shape)
        miopen.soft_margin_loss_forward(handle, x, signs, loss, reduction)
        trial.check(loss, expected, scale=0.01)
        miopen.soft_margin_loss_backward(
            handle, x, signs, trial.given(np.ones(shape))[0], dx, reduction
        )
        trial.check(dx, *torch.autograd.grad(expected.sum(), x64), scale=0.01 / x.size)
        classes, p = trial.integers(shape[1], shape[0]), trial.pick(1, 2)
        expected = functional.multi_margin_loss(
            x64, torch.tensor(classes), p, 1, w64.detach(), reduction=name
        )
        loss = trial.blank(*expected.shape or (1,))
        miopen.multi_margin_loss_forward(
            handle, x, rocm.to_device(classes), w, loss, reduction, p=p
        )
        trial.check(loss, expected, slack=1 + 300 * (x64.mean().item() > 500))


@trials()
def test_getitem(handle, trial):
    count, width = trial.pick(1, 37, 256), trial.pick(1, 5, 300)
    for _ in trial.regimes():
        (dy, dy64), (dx, dx64) = trial.hard(count, width), trial.plain(4, width)
        indices, error = trial.integers(8, count) - 4, rocm.empty(1, "int32")
        miopen.getitem_backward(handle, dy, [rocm.to_device(indices, "int32")], dx, error, [0])
        trial.check(dx, dx64.index_add(0, torch.tensor(indices % 4), dy64))


@trials("float32", "float16", "float64")
@pytest.mark.parametrize("optimizer", [torch.optim.Adam, torch.optim.AdamW])
def test_adam(handle, trial, optimizer):
    size = trial.pick(1, 257, 3001)
    settings = {"lr": 0.125, "weight_decay": 0.25, "eps": 2**-20}  # exact in float32
    for _ in trial.regimes():
        (w, w64), (dw, dw64) = trial.plain(size), trial.hard(size)
        mean, square = (trial.given(np.zeros(size))[0] for _ in "ab")
        is_decoupled = optimizer is torch.optim.AdamW
        miopen.fused_adam(
            handle, w, dw, mean, square, state_step=1, beta1=0.875, beta2=1 - 2**-10,
            adamw=is_decoupled, **settings,
        )  # fmt: skip
        w64.grad = dw64.detach()
        (step := optimizer([w64], betas=(0.875, 1 - 2**-10), **settings)).step()
        trial.check(w, w64)
        trial.check(mean, step.state[w64]["exp_avg"])
        trial.check(square, step.state[w64]["exp_avg_sq"])
