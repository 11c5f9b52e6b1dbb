"""Layers against PyTorch."""

import pytest
import torch
from torch.nn import functional

from rocbind import miopen
from rocbind.device import rocm
from tests.miopen.problem_support import by_id, describe
from tests.miopen.trials import gradients, trials

ALPHA, BETA, GAMMA = 0.25, 0.75, 1.5
ACTIVATIONS = {
    "PASTHRU": lambda x: x * 1,
    "LOGISTIC": torch.sigmoid,
    "TANH": lambda x: BETA * torch.tanh(ALPHA * x),
    "RELU": torch.relu,
    "SOFTRELU": lambda x: functional.softplus(x, threshold=40),
    "ABS": torch.abs,
    "POWER": lambda x: torch.relu(ALPHA + BETA * x) ** GAMMA,
    "CLIPPEDRELU": lambda x: functional.hardtanh(x, 0, ALPHA),
    "LEAKYRELU": lambda x: functional.leaky_relu(x, ALPHA),
    "ELU": lambda x: functional.elu(x, ALPHA),
}


@trials()
@pytest.mark.parametrize("mode", ACTIVATIONS)
def test_activation(handle, trial, mode):
    shape = 2, trial.pick(1, 3, 8), trial.pick(1, 7), trial.pick(5, 33)
    activation = miopen.ActivationDescriptor(miopen.ActivationMode[mode], ALPHA, BETA, GAMMA)
    trial.in_any_layout()
    for _ in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(*shape), trial.plain(*shape)
        y, dx, y64 = trial.blank(*shape), trial.blank(*shape), ACTIVATIONS[mode](x64)
        activation.forward(handle, x, y)
        trial.check(y, y64, scale=0.05 * (mode == "ELU"))  # exp(x) - 1, in float32
        if mode != "POWER":
            activation.backward(handle, y, dy, x, dx)
            expected = gradients(y64, dy64, x64)[0]
            at_the_bound = (x64 == ALPHA) & (mode == "CLIPPEDRELU")  # either slope is right
            trial.check(dx, torch.where(at_the_bound, dy64, expected), scale=1)


@trials()
def test_lrn(handle, trial):
    shape, n = (2, trial.pick(3, 7, 16), trial.pick(1, 5), trial.pick(3, 9)), trial.pick(3, 5)
    lrn = miopen.LRNDescriptor(miopen.LRNMode.CROSS_CHANNEL, n, 1e-4, 0.75, 2)
    for _ in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(*shape), trial.plain(*shape)
        y, dx = trial.blank(*shape), trial.blank(*shape)
        workspace = rocm.empty(lrn.get_workspace_size(y), "uint8")
        lrn.forward(handle, x, y, do_backward=True, workspace=workspace)
        lrn.backward(handle, y, dy, x, dx, workspace)
        y64 = functional.local_response_norm(x64, n, 1e-4, 0.75, 2)
        slack = 50 if trial.dtype == "float32" else 1  # its window's sum is a running one
        trial.check(y, y64, slack=slack)
        trial.check(dx, *gradients(y64, dy64, x64), slack=slack)


@trials()
@pytest.mark.parametrize("mode", miopen.PoolingMode, ids=lambda each: each.name)
def test_pooling(handle, trial, mode):
    rank, window, stride = trial.pick(2, 2, 3), trial.pick(2, 3, 7), trial.pick(1, 2, 3)
    pad = trial.pick(0, window // 2)
    shape = 2, trial.pick(1, 3, 8), *(trial.pick(7, 8, 13) for _ in range(rank))
    pooling = miopen.PoolingDescriptor.new_nd(mode, *([e] * rank for e in (window, pad, stride)))
    pooling.set_index_type(miopen.IndexType.UINT32)
    if rank == 3 or trial.pick(False, True):
        pooling.set_workspace_index_mode(miopen.PoolingWorkspaceIndexMode.IMAGE)
    kind, more = "avg", {"count_include_pad": mode.name == "AVERAGE_INCLUSIVE"}
    if mode.name == "MAX":
        kind, more = "max", {}
    trial.in_any_layout()
    for _ in trial.regimes():
        x, x64 = trial.hard(*shape)
        y64 = getattr(functional, f"{kind}_pool{rank}d")(x64, window, stride, pad, **more)
        (dy, dy64), y, dx = trial.plain(*y64.shape), trial.blank(*y64.shape), trial.blank(*shape)
        workspace = rocm.empty(pooling.get_workspace_size(y), "uint8")
        pooling.forward(handle, x, y, do_backward=True, workspace=workspace)
        pooling.backward(handle, y, dy, x, dx, workspace=workspace)
        trial.check(y, y64)
        trial.check(dx, *gradients(y64, dy64, x64))


def by_plain_calls(handle, choices, **arrays):
    function = miopen.softmax_forward_v2 if "x" in arrays else miopen.softmax_backward_v2
    function(handle, *arrays.values(), *choices)


def by_solutions(handle, choices, **arrays):
    direction = miopen.ProblemDirection["FORWARD" if "x" in arrays else "BACKWARD"]
    problem = miopen.Problem.create_softmax(miopen.SoftmaxDescriptor(*choices), direction)
    tensors = by_id("softmax", **arrays)
    found = describe(problem, tensors).find_solutions(handle)[0]
    miopen.Solution.load(found.save()).run(handle, tensors)


def try_softmax(handle, trial, route, algorithm):
    shape = trial.pick((3, 10, 5, 3), (2, 1000, 1, 1), (1, 50257, 1, 1), (2, 257, 1, 3))
    mode, is_log = trial.pick(*miopen.SoftmaxMode), algorithm == "LOG"
    choices = miopen.SoftmaxAlgorithm[algorithm], mode
    for mean in trial.regimes():
        (x, x64), (dy, dy64) = trial.hard(*shape), trial.plain(*shape)
        y, dx = trial.blank(*shape), trial.blank(*shape)
        route(handle, choices, x=x, y=y)
        rows = x64 if mode.name == "CHANNEL" else x64.flatten(1)
        trial.check(y, (torch.log_softmax if is_log else torch.softmax)(rows, 1), slack=3)
        route(handle, choices, y=y, dy=dy, dx=dx)
        y64, dy64 = (each.reshape(rows.shape) for each in (torch.tensor(y.to_numpy()), dy64))
        formula = torch._log_softmax_backward_data if is_log else torch._softmax_backward_data
        scale = 0 if is_log or mean else y64.max()
        trial.check(dx, formula(dy64, y64.double(), 1, torch.float64), slack=3, scale=scale)


@trials()
@pytest.mark.parametrize("algorithm", ["ACCURATE", "FAST", "LOG"])
def test_softmax(handle, trial, algorithm):
    trial.in_any_layout()
    try_softmax(handle, trial, by_plain_calls, algorithm)


@trials("float32", "float16")
@pytest.mark.parametrize("algorithm", ["ACCURATE", "FAST", "LOG"])
def test_softmax_solutions(handle, trial, algorithm):
    try_softmax(handle, trial, by_solutions, algorithm)


@trials()
def test_convolution(handle, trial):
    groups, size, stride = trial.pick(1, 2), trial.pick(1, 3), trial.pick(1, 2)
    shape, pad = (2, 6, trial.pick(5, 8), 7), trial.pick(0, 1)
    mode = miopen.ConvolutionMode.CONVOLUTION
    conv = miopen.ConvolutionDescriptor.new_nd([pad] * 2, [stride] * 2, (1, 1), mode)
    conv.set_group_count(groups)
    trial.in_any_layout()
    for _ in trial.regimes():
        (x, x64), (w, w64) = trial.hard(*shape), trial.plain(4, 6 // groups, size, size)
        y64 = functional.conv2d(x64, w64, None, stride, pad, 1, groups)
        (dy, dy64), y = trial.plain(*y64.shape), trial.blank(*y64.shape)
        dx, dw = trial.blank(*shape), trial.blank(*w.shape)
        conv.forward_immediate(handle, w, x, y, 85)
        conv.backward_data_immediate(handle, dy, w, dx, 86)
        conv.backward_weights_immediate(handle, dy, x, dw, 87)
        for pair in zip((y, dx, dw), (y64, *gradients(y64, dy64, x64, w64)), strict=True):
            trial.check(*pair)


@trials()
def test_bias(handle, trial):
    shape = trial.pick(1, 5), trial.pick(1, 3, 16), trial.pick(1, 13, 75), trial.pick(1, 35)
    for _ in trial.regimes():
        (y, y64), (b, b64) = trial.hard(*shape), trial.plain(1, shape[1], 1, 1)
        miopen.convolution_forward_bias(handle, b, y)
        trial.check(y, y64 + b64)
    trial.in_any_layout()
    for _ in trial.regimes():
        (dy, dy64), db = trial.hard(*shape), trial.blank(1, shape[1], 1, 1)
        miopen.convolution_backward_bias(handle, dy, db)
        trial.check(db, dy64.sum((0, 2, 3)), scale=dy64.norm().item() / shape[1])


@trials("float32")
def test_ctc(handle, trial):
    steps, batch, classes = trial.pick(12, 50, 301), trial.pick(1, 3), trial.pick(3, 29, 300)
    lengths = [1 + int(each) for each in trial.integers(steps // 4, batch)]
    used = [int(each) + steps // 2 + 1 for each in trial.integers(steps // 2, batch)]
    labels = 1 + trial.integers(classes - 1, sum(lengths))
    ctc = miopen.CTCLossDescriptor(miopen.DataType.FLOAT, 0, True)
    for _ in trial.regimes():
        (x, x64), losses = trial.hard(steps, batch, classes), trial.blank(batch)
        dx = trial.blank(*x.shape)
        ctc.loss(handle, x, labels.tolist(), lengths, used, losses, dx)
        logs = x64.log_softmax(2)
        expected = functional.ctc_loss(logs, torch.tensor(labels), used, lengths, reduction="none")
        trial.check(losses, expected)
        # A gradient is the exponential of a difference of losses, each rounded to float32.
        if (largest := expected.max().item()) < 1e4:
            trial.check(dx, *torch.autograd.grad(expected.sum(), x64), slack=1 + largest / 10)
