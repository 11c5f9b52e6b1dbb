import gc
import weakref

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.miopen import ActivationMode, BatchNormMode, OperatorArgs
from tests.miopen.convolution_reference import PLAIN, TRANSPOSED, Case
from tests.miopen.fusion_reference import (
    ACTIVATIONS,
    CONSTANTS,
    EPSILON,
    FACTOR,
    SHAPE,
    BatchNorm,
    blank,
)
from tests.miopen.support import channels_last, loaded_release, random
from tests.support import assert_equals_reference, run_python

RELU, SPATIAL = ActivationMode.RELU, BatchNormMode.SPATIAL
every_batch_norm = pytest.mark.parametrize(
    ("mode", "activation"), [(SPATIAL, RELU), (BatchNormMode.PER_ACTIVATION, ActivationMode.TANH)]
)


class Fusion:
    """A plan with its arguments, and in `expected` what NumPy makes of the ops so far."""

    def __init__(self, rng, x, place=rocm.to_device, dtype="float32"):
        self.rng, self.expected, self.x = rng, x, place(x, dtype)
        self.plan = miopen.FusionPlanDescriptor(miopen.FusionDirection.VERTICAL, self.x)
        self.args = OperatorArgs()

    @classmethod
    def convolving(cls, rng, case=PLAIN):
        values = case.solve(rng)
        self = cls(rng, values["x"], channels_last if case.channels_last else rocm.to_device)
        self.w, self.expected = case.to_device(values["w"]), values["y"]
        op = self.plan.create_op_conv_forward(case.descriptor(), self.w)
        self.args.set_conv_forward(op, self.w)
        return self

    def bias(self):
        bias, values = random(self.rng, (1, self.expected.shape[1], 1, 1))
        self.args.set_bias_forward(self.plan.create_op_bias_forward(bias), bias)
        self.expected = self.expected + values
        return self

    def normalize(self, mode=SPATIAL):
        norm = BatchNorm(self.rng, self.expected, mode)
        parameters = norm.on_device("scale", "bias", "mean", "variance")
        op = self.plan.create_op_batch_norm_inference(mode, parameters[0])
        self.args.set_batch_norm_inference(op, *parameters, epsilon=EPSILON)
        self.expected = norm.inferred()
        return self

    def activate(self, mode=RELU):
        self.args.set_activ_forward(self.plan.create_op_activation_forward(mode), *CONSTANTS)
        self.expected = ACTIVATIONS[mode](self.expected)
        return self

    def check(self, handle):
        y = blank(self.expected, self.x.dtype)
        self.plan.compile(handle)
        self.plan.execute(handle, self.x, y, self.args)
        assert_equals_reference(y, self.expected)


@pytest.fixture
def fusion(handle, rng):
    fusion = Fusion.convolving(rng).bias().activate()
    fusion.plan.compile(handle)
    return fusion


def test_convolution_bias_and_relu(handle, rng):
    fusion = Fusion.convolving(rng).bias().activate()
    assert miopen.ConvFwdAlgorithm.DIRECT in fusion.plan.convolution_get_algo()
    assert len(fusion.plan.convolution_get_algo(request_algo_count=1)) == 1
    fusion.plan.convolution_set_algo(miopen.ConvFwdAlgorithm.DIRECT)
    fusion.check(handle)


def test_the_longest_chain(handle, rng):
    Fusion.convolving(rng).bias().normalize().activate(ActivationMode.POWER).check(handle)


def test_executing_with_a_workspace(handle, fusion):
    y = blank(fusion.expected)
    workspace = rocm.empty(fusion.plan.get_workspace_size(handle), "uint8")
    if loaded_release() == "6.4.3":
        with pytest.raises(rocbind.UnsupportedError, match="miopenExecuteFusionPlan_v2"):
            fusion.plan.execute_v2(handle, fusion.x, y, fusion.args, workspace=workspace)
    else:
        fusion.plan.execute_v2(handle, fusion.x, y, fusion.args, workspace=workspace)
        assert_equals_reference(y, fusion.expected)


@every_batch_norm
def test_batch_norm_inference(handle, rng, mode, activation):
    Fusion(rng, rng.standard_normal(SHAPE)).normalize(mode).activate(activation).check(handle)


@every_batch_norm
def test_batch_norm_training(handle, rng, mode, activation):
    norm = BatchNorm(rng, rng.standard_normal(SHAPE), mode)
    fusion = Fusion(rng, norm.x)
    statistics = [blank(norm.mean), blank(norm.mean), *norm.on_device("mean", "variance")]
    op, parameters = fusion.plan.create_op_batch_norm_forward(mode), norm.on_device("scale", "bias")
    fusion.args.set_batch_norm_forward(
        op, *parameters, *statistics, exp_avg_factor=FACTOR, epsilon=EPSILON
    )
    fusion.expected = norm.trained()
    fusion.activate(activation).check(handle)
    for actual, expected in zip(statistics, norm.statistics(), strict=True):
        assert_equals_reference(actual, expected)


@every_batch_norm
def test_batch_norm_backward(handle, rng, mode, activation):
    norm, dy = BatchNorm(rng, rng.standard_normal(SHAPE), mode), rng.standard_normal(SHAPE)
    fusion, dscale, dbias = Fusion(rng, dy), blank(norm.scale), blank(norm.bias)
    fusion.args.set_batch_norm_backward(
        fusion.plan.create_op_batch_norm_backward(mode),
        *norm.on_device("x", "scale", "bias"),
        dscale,
        dbias,
        *norm.on_device("saved_mean", "saved_inv_variance"),
    )
    y = rocm.to_device(ACTIVATIONS[activation](norm.trained()), "float32")
    op = fusion.plan.create_op_activation_backward(activation)
    fusion.args.set_activ_backward(op, y, *CONSTANTS)
    fusion.expected, *expected = norm.gradients(ACTIVATIONS[activation], dy)
    if mode != SPATIAL:  # the source of this kernel misspells a macro
        with pytest.raises(rocbind.StatusError, match="miopenCompileFusionPlan"):
            fusion.plan.compile(handle)
        return
    fusion.check(handle)
    assert_equals_reference(dscale, expected[0])
    assert_equals_reference(dbias, expected[1])


@pytest.mark.parametrize(
    "case", [Case(filters=(4, 6, 1, 1), pads=(0, 0)), Case(channels_last=True)], ids=["1x1", "NHWC"]
)
def test_a_plan_with_no_kernel_is_declined(handle, rng, case):
    fusion = Fusion.convolving(rng, case).bias().activate()
    with pytest.raises(rocbind.StatusError, match=r"miopenCompileFusionPlan.*UNSUPPORTED_OP"):
        fusion.plan.compile(handle)
    with pytest.raises(ValueError, match="compiled first"):
        fusion.plan.execute(handle, fusion.x, case.blank(fusion.expected), fusion.args)


@pytest.mark.parametrize("ops", ["activate normalize", "activate activate", "normalize bias"])
def test_ops_that_miopen_would_reorder_or_drop_are_refused(handle, rng, ops):
    fusion = Fusion.convolving(rng)
    for name in ops.split():
        getattr(fusion, name)()
    with pytest.raises(ValueError, match="in this order"):
        fusion.plan.compile(handle)


def test_other_plans_that_miopen_would_get_wrong(handle, rng):
    x = rng.standard_normal(SHAPE)
    for message, attempt in {
        "fuses vertically": lambda: miopen.FusionPlanDescriptor(
            miopen.FusionDirection.HORIZONTAL, blank(x)
        ),
        "MIOpen fuses a": lambda: Fusion(rng, x).check(handle),
        "transposed": lambda: Fusion.convolving(rng, TRANSPOSED),
        "ignores groups": lambda: Fusion.convolving(rng, Case(filters=(4, 3, 3, 3))).check(handle),
        "b must have shape": lambda: Fusion(rng, x).plan.create_op_bias_forward(blank(x)),
        "running statistics": lambda: Fusion(rng, x).plan.create_op_batch_norm_forward(
            SPATIAL, running_mean_variance=False
        ),
        "needs a contiguous": lambda: (
            Fusion(rng, x, channels_last).normalize().activate().check(handle)
        ),
        "float32 or float16": lambda: (
            Fusion(rng, x, dtype="float64").normalize().activate().check(handle)
        ),
    }.items():
        with pytest.raises(ValueError, match=message):
            attempt()


@pytest.mark.parametrize(
    ("shape", "activation", "message"),
    [(SHAPE, ActivationMode.POWER, "POWER"), ((2, 2, 28, 28), RELU, "513 to 960 pixels")],
)
def test_gradients_that_miopen_gets_wrong(handle, rng, shape, activation, message):
    plan = Fusion(rng, np.zeros(shape)).plan
    plan.create_op_batch_norm_backward(SPATIAL)
    plan.create_op_activation_backward(activation)
    with pytest.raises(ValueError, match=message):
        plan.compile(handle)


def test_a_compiled_plan_cannot_change(fusion):
    with pytest.raises(ValueError, match="once it is compiled"):
        fusion.plan.create_op_activation_forward(RELU)
    with pytest.raises(ValueError, match="once it is compiled"):
        fusion.plan.convolution_set_algo(miopen.ConvFwdAlgorithm.WINOGRAD)


def test_arguments_must_be_whole_and_for_the_same_ops(handle, rng, fusion):
    y, args = blank(fusion.expected), OperatorArgs()
    args.set_conv_forward(fusion.plan.get_op(0), fusion.w)
    args.set_activ_forward(fusion.plan.get_op(2), *CONSTANTS)
    with pytest.raises(ValueError, match=r"every op.*bias"):
        fusion.plan.execute(handle, fusion.x, y, args)
    smaller = Fusion.convolving(rng, Case(filters=(2, 6, 3, 3))).bias().activate()
    with pytest.raises(ValueError, match=r"every op.*convolution"):
        fusion.plan.execute(handle, fusion.x, y, smaller.args)
    # This takes the position of the bias.
    fusion.args.set_activ_forward(Fusion.convolving(rng).activate().plan.get_op(1), *CONSTANTS)
    with pytest.raises(ValueError, match=r"every op.*bias"):
        fusion.plan.execute(handle, fusion.x, y, fusion.args)


def test_an_argument_must_suit_its_op(fusion):
    with pytest.raises(ValueError, match="op must be a bias"):
        fusion.args.set_bias_forward(fusion.plan.get_op(0), fusion.w)
    with pytest.raises(ValueError, match="w must have shape"):
        fusion.args.set_conv_forward(fusion.plan.get_op(0), fusion.x)
    with pytest.raises(rocbind.StatusError, match="miopenFusionPlanGetOp"):
        fusion.plan.get_op(3)


def test_the_output_must_not_be_a_kept_buffer(handle, rng):
    fusion = Fusion.convolving(rng, Case((4, 4, 3, 3), (4, 4, 3, 3)))
    fusion.plan.compile(handle)
    with pytest.raises(ValueError, match="share memory with args's w"):
        fusion.plan.execute(handle, fusion.x, fusion.w, fusion.args)


def test_an_op_keeps_its_plan(handle, rng, fusion):
    twin = Fusion.convolving(rng).plan
    op, borrowed = twin.get_op(0), miopen.FusionPlanDescriptor.from_raw(twin.as_raw())
    twin.close()
    fusion.args.set_conv_forward(op, fusion.w)
    fusion.check(handle)
    assert not borrowed.closed
    op.close()
    assert borrowed.closed


def test_arguments_keep_their_buffers(handle, fusion):
    w = weakref.ref(fusion.w)
    del fusion.w
    gc.collect()
    fusion.check(handle)
    assert w() is not None
    fusion.args.close()
    assert w() is None


def test_a_prepared_plan_follows_its_arguments(handle, rng, fusion):
    other, y = Fusion.convolving(rng), blank(fusion.expected)
    launch = rocbind.prepare(fusion.plan.execute, handle, other.x, y, fusion.args)
    launch(x=fusion.x)
    assert_equals_reference(y, fusion.expected)
    fusion.args.set_conv_forward(fusion.plan.get_op(0), other.w)
    fusion.args.set_bias_forward(fusion.plan.get_op(1), rocm.to_device(np.zeros((1, 4, 1, 1), "f")))
    launch()
    assert_equals_reference(y, np.maximum(other.expected, 0))


def test_a_batch_norm_plan_compiles_after_a_first_search(tmp_path):
    """MIOpen confuses its two installed databases if both are missing. It takes a new process."""
    child = run_python(
        f"""
        import os, sys
        os.environ["MIOPEN_USER_DB_PATH"] = sys.argv[1]
        os.environ.pop("MIOPEN_FIND_MODE_FUSION", None)
        from {__name__} import *
        handle, rng, conv = miopen.Handle(), np.random.default_rng(0), PLAIN.descriptor()
        conv.set_find_mode(miopen.ConvolutionFindMode.NORMAL)
        values = PLAIN.solve(rng)
        conv.find_forward_algorithm(handle, *(PLAIN.to_device(values[name]) for name in "xwy"))
        test_batch_norm_inference(handle, rng, SPATIAL, RELU)
        assert os.system('test -z "$MIOPEN_FIND_MODE_FUSION"') == 0
        """,
        tmp_path,
    )
    assert child.returncode == 0, child.stderr


@pytest.mark.parametrize(
    ("direction", "shape"),
    [("backward", (2, 3, 35, 35)), ("backward", (32, 3, 31, 31)), ("forward", (1, 3, 75, 75))],
)
def test_planes_that_a_fused_batch_norm_misreads_are_refused(handle, direction, shape):
    plan = miopen.FusionPlanDescriptor(miopen.FusionDirection.VERTICAL, rocm.empty(shape))
    getattr(plan, f"create_op_batch_norm_{direction}")(SPATIAL)
    getattr(plan, f"create_op_activation_{direction}")(RELU)
    with pytest.raises(ValueError, match=f"multiple of 4; use batch_normalization_{direction}"):
        plan.compile(handle)
