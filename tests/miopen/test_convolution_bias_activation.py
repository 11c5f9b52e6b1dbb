"""Only Composable Kernel computes this, on an AMD GPU. Here MIOpen's log shows what it is given."""

import json
import re

import numpy as np
import pytest

import rocbind
from rocbind import miopen
from rocbind.device import rocm
from rocbind.runtime.arrays import buffers
from tests.miopen.convolution_reference import VOLUME
from tests.miopen.support import loaded_release
from tests.support import run_python

SHAPES = {
    "x": (2, 2, 4, 5, 3),
    "w": (3, 2, 2, 3, 2),
    "z": (2, 3, 3, 3, 4),
    "bias": (1, 3, 1, 1, 1),
    "y": (2, 3, 3, 3, 4),
}


def attempt(handle, **changes):
    """Make the call, and give the address of each tensor."""
    tensors = {name: rocm.to_device(np.zeros(shape, "f")) for name, shape in SHAPES.items()}
    with pytest.raises(rocbind.StatusError, match=r"BiasActivationForward.*UNSUPPORTED_OP"):
        miopen.convolution_bias_activation_forward(
            handle,
            **tensors | changes,
            convolution=VOLUME.descriptor(),
            algo=miopen.ConvFwdAlgorithm.IMPLICIT_GEMM,
            activation=miopen.ActivationDescriptor(miopen.ActivationMode.RELU, 0, 0, 0),
        )
    return {name: buffers.view(each, name).address for name, each in tensors.items()}


def test_it_is_checked_and_then_declined(handle):
    attempt(handle)
    with pytest.raises(ValueError, match="z must have shape"):
        attempt(handle, z=rocm.empty(SHAPES["x"]))
    with pytest.raises(ValueError, match="bias must have shape"):
        attempt(handle, bias=rocm.empty(SHAPES["y"]))


def test_miopen_logs_the_arguments_that_were_given():
    child = run_python(
        f"""
        import json
        from {__name__} import attempt, miopen
        print(json.dumps(attempt(miopen.Handle())))
        """,
        MIOPEN_ENABLE_LOGGING="1",
    )
    assert child.returncode == 0, child.stderr
    log = child.stderr.partition("miopenConvolutionBiasActivationForward")[2].partition(": }")[0]
    logged = {name.lower(): text for name, text in re.findall(r"\t(\w+) = (.*)", log)}
    addresses = json.loads(child.stdout)
    for name in ("x", "w", "z", "bias"):  # the log ends before `y`
        assert int(logged[name], 16) == addresses[name]
        assert logged[f"{name}desc"].startswith(f"{{{str(SHAPES[name])[1:-1]}}}")
    assert "{0, 1, 1}, {1, 2, 1}, {1, 1, 1}" in logged["conv_desc"]
    assert "RELU" in logged["activationdesc"]
    assert logged["algo"] == "5"
    copies = sum(4 * np.prod(SHAPES[name]) for name in "xwy")
    size = int(logged["workspacesizeinbytes"])
    assert size == 0 if loaded_release() == "6.4.3" else size > copies
