"""`python -m rocbind --self-test`, in a child, so that the sweep does not repeat its calls."""

import pytest

from tests.support import run_python

RUN = """
import runpy, sys
sys.argv[1:] = ["--self-test"]
runpy.run_module("rocbind", run_name="__main__")
"""
# Fakes of a library that computes wrongly.
SPOIL = """
from rocbind import miopen
from rocbind.diagnosis import miopen_checks
del miopen_checks.CHECKS[:2], miopen_checks.CHECKS[2:]
real = miopen.softmax_forward
def spoiled(handle, x, y):
    real(handle, x, y)
    values = y.to_numpy()
    values[2, 7] += {}
    y.copy_from(values)
miopen.softmax_forward = spoiled
"""


def test_it_passes():
    child = run_python(RUN)
    assert child.returncode == 0, child.stdout
    assert "Self-test: 17 passed, 0 failed, 0 skipped" in child.stdout


@pytest.mark.parametrize("error", ["1e-3", "float('nan')", "1 / 0"])
def test_it_fails_if_one_value_is_spoiled(error):
    child = run_python(SPOIL.format(error) + RUN)
    failed = [line.split()[0] for line in child.stdout.splitlines() if "FAILED" in line]
    assert (child.returncode, failed) == (1, ["softmax,"] * 3)
