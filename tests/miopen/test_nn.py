"""`rocbind.nn` on MIOpen and on our own kernels. Matrix products are faked."""

import json
import os
from random import Random

import pytest
import torch
import torch.nn.functional as F

from rocbind import nn
from rocbind.kernels.devices import Device
from rocbind.linalg import records
from rocbind.nn import products
from rocbind.nn.tasks import LAUNCHERS
from rocbind.runtime.arrays.frameworks.base import Framework
from tests.nn import samples
from tests.nn.layers import *  # noqa: F403
from tests.nn.layers import CALLS
from tests.nn.support import FLOATS, OurArrays, assert_equals_pytorch, mapped, multiply_on_the_host
from tests.rig.cublaslt_wheels import nvrtc
from tests.support import run_python

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def arrays(monkeypatch):
    if os.environ.get("ROCBIND_TEST_STANDIN"):
        monkeypatch.setattr(products, "_on_route", multiply_on_the_host)
    return OurArrays()


@pytest.mark.parametrize("name", samples.NAMES)
def test_pytorch_s_samples(arrays, request, name):
    """Most samples cost a compilation, so CI draws one of each function."""
    random = Random(f"{name} {os.environ.get('ROCBIND_TEST_MIOPEN')}")
    every = [each for dtype in FLOATS for each in samples.samples_of(name, dtype)]
    for args, kwargs in (
        every if request.config.getoption("all_samples") else [random.choice(every)]
    ):
        samples.assert_sample_passes(arrays, name, args, kwargs)
    for args, kwargs in samples.refusals_of(name):
        samples.assert_is_refused(arrays, name, args, kwargs)


@pytest.mark.parametrize("name", ["relu", "tanh", "softmax", "layer_norm", "cross_entropy"])
def test_a_gradient_does_not_follow_later_writes(name):
    arrays, x = OurArrays(), torch.randn(4, 6)
    rest = {"softmax": [1], "layer_norm": [(6,), x[0]], "cross_entropy": [torch.arange(4)]}
    given = [mapped(arrays.put, each) for each in (x, *rest.get(name, ()))]
    y, backward = nn.vjp(getattr(nn, name), *given)
    dy = torch.randn(y.shape)
    for each in y, *given:
        if hasattr(each, "copy_from"):
            each.copy_from(each.to_numpy() * 0)
    getattr(F, name)(
        x.requires_grad_(), *[mapped(torch.detach, e) for e in rest.get(name, ())]
    ).backward(dy)
    torch.testing.assert_close(arrays.get(backward(arrays.put(dy))[0]), x.grad)


def test_nvrtc_compiles_the_kernels_too(arrays, monkeypatch, tmp_path):
    kernels, launch = {}, Device.launch

    def note(device, call, name, macros, *rest):
        kernels[f"{name} {macros}"] = name, macros
        return launch(device, call, name, macros, *rest)

    monkeypatch.setattr(Device, "launch", note)
    LAUNCHERS.clear()
    for case in "loss of odd rows", "tall layer norm", "maximum of many channels":
        name, args, kwargs = CALLS[case]()
        assert_equals_pytorch(arrays, name, *args, **kwargs)
    (file := tmp_path / "kernels.json").write_text(json.dumps([*kernels.values()]))
    code = """
        import json, sys
        from rocbind.device import cuda
        from rocbind.kernels.compiler import code_of

        cuda._platform.describe_device = lambda device: "9.0, a fake"
        print({code_of(cuda._platform, 0, *each)[:4] for each in json.load(open(sys.argv[1]))})
    """
    child = run_python(code, str(file), ROCBIND_NVRTC_LIBRARY=str(nvrtc() / "lib/libnvrtc.so.13"))
    assert child.stdout == "{b'\\x7fELF'}\n", child.stderr
    assert {name for name, _ in kernels.values()} >= {"rows", "columns", "windows"}


def test_a_convolution_is_planned_anew_once_determinism_is_asked_for(arrays, monkeypatch):
    """The request is faked, as PyTorch's tensors do not lie on the stand-in."""
    monkeypatch.setattr(Framework, "wants_determinism", lambda _: bool(asked))
    monkeypatch.setattr(records, "recall", lambda key: problems.append(key.problem))
    given, problems = (torch.randn(2, 4, 9, 9), torch.randn(4, 4, 3, 3)), []
    LAUNCHERS.clear()
    for asked in False, True, True:  # noqa: B007
        assert_equals_pytorch(arrays, "conv2d", *given)
    assert [each.endswith("deterministic") for each in problems] == [False] * 4 + [True] * 4
