"""Corrections of activation, LRN, softmax, pooling and the gradient of a bias."""

from rocbind.kernels.preparing import Correction, Staging, blend, compute

from . import SoftmaxAlgorithm


def own_power(steps: Correction) -> None:
    _, alpha, beta, gamma = steps.given["self"]._settings
    formula = "alpha + beta * x <= 0 ? 0 : pow(alpha + beta * x, gamma)"
    compute(steps, steps["y"], formula, x=steps["x"], alpha=alpha, beta=beta, gamma=gamma)


def widened_activation(steps: Correction) -> None:
    Staging(steps, "x", "y", keeps_strides=True).call()


def widened_activation_gradient(steps: Correction) -> None:
    Staging(steps, "y dy x", "dx", keeps_strides=True).call()


def widened_lrn(steps: Correction) -> None:
    """The caller's workspace is too small for float32, so the gradient fills its own."""
    Staging(steps, "x", "y").call(do_backward=False, workspace=None)


def widened_lrn_gradient(steps: Correction) -> None:
    staged, lrn = Staging(steps, "x dy", "dx"), steps.given["self"]
    y = steps.scratch("float32", staged["x"].shape)
    workspace = steps.scratch("uint8", (lrn.get_workspace_size(y),))
    handle = steps.given["handle"]
    steps.run(lrn.forward, handle, staged["x"], y, do_backward=True, workspace=workspace)
    staged.call(y=y, workspace=workspace)


def _staged_softmax(steps: Correction, reads: str, name: str) -> None:
    result = steps.scratch("float32", steps[name].shape)
    Staging(steps, reads).call(**{name: result}, alpha=1, beta=0)
    blend(steps, steps[name], "result", result=result)


def accurate_softmax(steps: Correction) -> None:
    steps.again(algorithm=SoftmaxAlgorithm.ACCURATE)


def staged_softmax(steps: Correction) -> None:
    _staged_softmax(steps, "x", "y")


def staged_softmax_gradient(steps: Correction) -> None:
    _staged_softmax(steps, "y dy", "dx")


def staged_pooling(steps: Correction) -> None:
    Staging(steps, "x", "y").call()


def staged_pooling_gradient(steps: Correction) -> None:
    """MIOpen reads neither x nor y, so they need no copies."""
    staged = Staging(steps, "dy", "dx")
    staged.call(y=staged["dy"], x=steps.scratch("float32", staged["dx"].shape))


def staged_bias_gradient(steps: Correction) -> None:
    Staging(steps, "dy", "db").call()
