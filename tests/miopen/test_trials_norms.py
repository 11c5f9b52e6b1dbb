"""Norms against PyTorch, on each route to their kernels."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from rocbind import miopen
from rocbind.miopen import BatchNormMode, NormMode
from rocbind.miopen import TensorArgumentId as Id
from tests.miopen.problem_support import by_id, describe
from tests.miopen.support import loaded_release
from tests.miopen.trials import gradients, trials

WIDTHS = 7, 96, 257, 384, 896, 1000, 4099
SIDES = 1, 7, 13, 23, 29, 35, 56, 75
FLOAT32_MEAN = 200  # the slack for what reads a saved mean of 1000, which is good to 6e-5


@trials()
def test_layer_norm(handle, trial):
    rows, width = trial.pick(1, 3, 40), trial.pick(*WIDTHS)
    for far in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(rows, width), trial.plain(rows, width)
        (w, w64), (b, b64) = trial.plain(width), trial.plain(width)
        y, dx = trial.blank(rows, width), trial.blank(rows, width)
        mean, rstd, dw, db = map(trial.blank, (rows, rows, width, width))
        mode = trial.pick(NormMode.WEIGHT_BIAS, NormMode.ELEMENTWISE_AFFINE)
        miopen.layer_norm_forward(handle, mode, x, w, b, 1, y, mean, rstd)
        y64 = functional.layer_norm(x64, (width,), w64, b64)
        trial.check(y, y64)
        trial.check(mean, x64.mean(1), scale=x64.std().item())
        if loaded_release() != "6.4.3":
            miopen.layer_norm_backward(handle, mode, dy, x, w, mean, rstd, 1, dx, dw, db)
            for pair in zip((dx, dw, db), gradients(y64, dy64, x64, w64, b64), strict=True):
                trial.check(*pair, slack=FLOAT32_MEAN if far == 1000 else 1)


@trials()
def test_add_layer_norm(handle, trial):
    shape, mode = (trial.pick(1, 5), trial.pick(*WIDTHS)), NormMode.WEIGHT_BIAS_FUSED_ADD
    for _ in trial.regimes():
        (x, x64), (x2, x264), y = trial.hard(*shape), trial.hard(*shape), trial.blank(*shape)
        mean, rstd = trial.blank(shape[0]), trial.blank(shape[0])
        miopen.add_layer_norm_forward(handle, mode, x, x2, None, None, 1, y, mean, rstd)
        trial.check(y, functional.layer_norm(x64 + x264, shape[1:]))


@trials()
def test_t5_layer_norm(handle, trial):
    rows, width = trial.pick(1, 3, 40), trial.pick(*WIDTHS)
    for _ in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(rows, width), trial.plain(rows, width)
        (w, w64), y, dx = trial.plain(width), trial.blank(rows, width), trial.blank(rows, width)
        rstd, dw = trial.blank(rows), trial.blank(width)
        mode = trial.pick(NormMode.WEIGHT_BIAS_T5, NormMode.ELEMENTWISE_AFFINE_T5)
        miopen.t5_layer_norm_forward(handle, mode, x, w, y, rstd)
        miopen.t5_layer_norm_backward(handle, mode, dy, x, w, rstd, dx, dw)
        y64 = functional.rms_norm(x64, (width,), w64, 1e-5)
        for pair in zip((y, dx, dw), (y64, *gradients(y64, dy64, x64, w64)), strict=True):
            trial.check(*pair)


@trials()
def test_group_norm(handle, trial):
    groups = trial.pick(8, 32)
    shape = 4, groups * trial.pick(1, 3), trial.pick(1, 7), trial.pick(5, 35)
    for _ in trial.regimes():
        (x, x64), (w, w64), (b, b64) = trial.hard(*shape), *map(trial.plain, [shape[1]] * 2)
        y, mean, rstd = trial.blank(*shape), trial.blank(4, groups), trial.blank(4, groups)
        miopen.group_norm_forward(handle, NormMode.WEIGHT_BIAS, x, w, b, groups, y, mean, rstd)
        trial.check(y, functional.group_norm(x64, groups, w64, b64))


class BatchNorm:
    """The arrays of one pass in training, and what PyTorch makes of them."""

    def __init__(self, trial, shape, mode):
        self.trial, self.shape = trial, shape
        self.each = (1, shape[1], 1, 1) if mode == BatchNormMode.SPATIAL else (1, *shape[1:])
        (self.x, self.x64), (self.dy, self.dy64) = trial.hard(*shape), trial.plain(*shape)
        self.y, self.dx = trial.blank(*shape), trial.blank(*shape)
        pairs = [trial.plain(*self.each, dtype="float32") for _ in range(3)]
        pairs.append(trial.given(np.ones(self.each), "float32"))
        (self.scale, self.bias, *self.running), tensors = zip(*pairs, strict=True)
        self.saved, self.sums = (
            [trial.blank(*self.each, dtype="float32") for _ in "ab"] for _ in "ab"
        )
        self.parameters, self.running64 = tensors[:2], [e.detach().flatten() for e in tensors[2:]]
        self.rows = self.x64 if mode == BatchNormMode.SPATIAL else self.x64.flatten(1)
        flat = [each.flatten() for each in self.parameters]
        self.y64 = functional.batch_norm(self.rows, *self.running64, *flat, training=True)

    def check_forward(self, activation=lambda y: y):
        check, by_channel = self.trial.check, self.rows.transpose(0, 1).flatten(1)
        check(self.y, activation(self.y64), slack=3, scale=1)
        check(self.saved[0], by_channel.mean(1), scale=self.x64.std().item())
        check(self.saved[1], (by_channel.var(1, correction=0) + 1e-5) ** -0.5, slack=3)
        for pair in zip(self.running, self.running64, strict=True):
            check(*pair, slack=3, scale=0.1 * self.x64.std().item())

    def check_backward(self, slack, activation=lambda y: y):
        expected = gradients(activation(self.y64), self.dy64, self.x64, *self.parameters)
        self.trial.check(self.dx, expected[0], slack=slack)
        for pair in zip(self.sums, expected[1:], strict=True):
            self.trial.check(*pair, slack=slack, scale=self.rows[:, 0].numel() ** 0.5)


def try_batch_norm(handle, trial, shape, mode):
    for far in trial.regimes():
        it = BatchNorm(trial, shape, mode)
        running = dict(zip(("running_mean", "running_variance"), it.running, strict=True))
        saved = dict(zip(("saved_mean", "saved_inv_variance"), it.saved, strict=True))
        miopen.batch_normalization_forward_training(
            handle, mode, it.x, it.y, it.scale, it.bias, **running, **saved
        )
        it.check_forward()
        for given in saved, {}:
            miopen.batch_normalization_backward(
                handle, mode, it.x, it.dy, it.dx, it.scale, *it.sums, **given
            )
            it.check_backward(FLOAT32_MEAN if far == 1000 and given else 3)


@trials()
def test_spatial_batch_norm(handle, trial):
    side = trial.pick(*SIDES)
    batch = trial.pick(5, 8, 33, 70) if side < 30 else trial.pick(1, 2, 3, 4)
    try_batch_norm(handle, trial, (batch, trial.pick(1, 3), side, side), BatchNormMode.SPATIAL)


@trials()
def test_batch_norm_of_each_activation(handle, trial):
    shape = trial.pick(16, 33), 3, trial.pick(1, 5), trial.pick(1, 35)
    try_batch_norm(handle, trial, shape, BatchNormMode.PER_ACTIVATION)


@trials()
def test_batch_norm_inference(handle, trial):
    shape = trial.pick(1, 4), 3, *[trial.pick(*SIDES)] * 2
    for far in trial.regimes():
        (x, x64), y = trial.hard(*shape), trial.blank(*shape)
        values = [np.full((1, 3, 1, 1), each) for each in (2, -1, far, x64.var().item())]
        arrays, tensors = zip(*(trial.given(each, "float32") for each in values), strict=True)
        miopen.batch_normalization_forward_inference(handle, BatchNormMode.SPATIAL, x, y, *arrays)
        scale, bias, mean, variance = tensors
        trial.check(y, scale * (x64 - mean) / (variance + 1e-5).sqrt() + bias)


SOFTRELU = miopen.ActivationMode.SOFTRELU


def by_a_plan(handle, it, mode):
    plan = miopen.FusionPlanDescriptor(miopen.FusionDirection.VERTICAL, it.x)
    args, op = miopen.OperatorArgs(), plan.create_op_batch_norm_forward(mode)
    args.set_batch_norm_forward(op, it.scale, it.bias, *it.saved, *it.running)
    args.set_activ_forward(plan.create_op_activation_forward(SOFTRELU), 0, 0, 0)
    plan.compile(handle)
    plan.execute(handle, it.x, it.y, args)


def by_a_solution(handle, it, mode):
    names = "x", "scale", "bias", "saved_mean", "saved_variance", "running_mean", "running_variance"
    arrays = it.x, it.scale, it.bias, *it.saved, *it.running
    tensors = by_id("batchnorm", **dict(zip(names, arrays, strict=True)))
    forward = miopen.ProblemDirection.FORWARD
    problem = describe(miopen.Problem.create_batchnorm(mode, True, forward), tensors)
    activation = miopen.ActivationDescriptor(SOFTRELU, 0, 0, 0)
    problem.fuse(miopen.Problem.create_activation(activation, forward))
    tensors |= {Id.ACTIVATION_Y: it.y, Id.BATCHNORM_EPSILON: 1e-5, Id.BATCHNORM_EXP_AVG_FACTOR: 0.1}
    problem.find_solutions(handle)[0].run(handle, tensors)


@trials("float32", "float16")
@pytest.mark.parametrize("route", [by_a_plan, by_a_solution])
def test_fused_training(handle, trial, route):
    side, mode = trial.pick(*SIDES[:-1], 63, 74), trial.pick(BatchNormMode.SPATIAL, *BatchNormMode)
    batch = trial.pick(16, 33) if side < 30 or mode != BatchNormMode.SPATIAL else trial.pick(1, 3)
    for _ in trial.regimes():
        it = BatchNorm(trial, (batch, 3, side, side), mode)
        route(handle, it, mode)
        it.check_forward(functional.softplus)


@trials("float32", "float16")
def test_fused_gradient(handle, trial):
    side, mode = trial.pick(1, 7, 13, 22, 31, 32, 56, 74), BatchNormMode.SPATIAL
    batch = trial.pick(5, 33) if side < 31 else trial.pick(1, 3)
    for far in trial.regimes():
        it = BatchNorm(trial, (batch, 3, side, side), mode)
        it.parameters[1].data += 12  # where the exponential of a float16 overflows
        it.bias.copy_from(it.parameters[1].detach().numpy())
        it.y64 = functional.batch_norm(it.x64, None, None, *map(torch.flatten, it.parameters), True)
        y = trial.given(functional.softplus(it.y64).detach().numpy())[0]
        saved = dict(zip(("saved_mean", "saved_inv_variance"), it.saved, strict=True))
        miopen.batch_normalization_forward_training(
            handle, mode, it.x, it.y, it.scale, it.bias, **saved
        )
        plan = miopen.FusionPlanDescriptor(miopen.FusionDirection.VERTICAL, it.dy)
        args, op = miopen.OperatorArgs(), plan.create_op_batch_norm_backward(mode)
        args.set_batch_norm_backward(op, it.x, it.scale, it.bias, *it.sums, *it.saved)
        args.set_activ_backward(plan.create_op_activation_backward(SOFTRELU), y, 0, 0, 0)
        plan.compile(handle)
        plan.execute(handle, it.dy, it.dx, args)
        it.check_backward(FLOAT32_MEAN if far == 1000 else 3, functional.softplus)


@trials("float32", "float16")
def test_fused_inference(handle, trial):
    shape = trial.pick(1, 4), 3, *[trial.pick(*SIDES)] * 2
    for far in trial.regimes():
        (x, x64), y = trial.hard(*shape), trial.blank(*shape)
        values = [np.full((1, 3, 1, 1), each) for each in (9, -1, far, x64.var().item())]
        arrays, tensors = zip(*(trial.given(each, "float32") for each in values), strict=True)
        plan = miopen.FusionPlanDescriptor(miopen.FusionDirection.VERTICAL, x)
        op = plan.create_op_batch_norm_inference(BatchNormMode.SPATIAL, arrays[0])
        (args := miopen.OperatorArgs()).set_batch_norm_inference(op, *arrays)
        args.set_activ_forward(plan.create_op_activation_forward(SOFTRELU), 0, 0, 0)
        plan.compile(handle)
        plan.execute(handle, x, y, args)
        scale, bias, mean, variance = tensors
        trial.check(y, functional.softplus(scale * (x64 - mean) / (variance + 1e-5).sqrt() + bias))
