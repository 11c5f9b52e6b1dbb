"""Autotuning, and saved results, on a device."""

import json

import numpy as np
import pytest

from rocbind import linalg
from tests.cublaslt.support import assert_computed, download, random
from tests.support import run_python

pytestmark = pytest.mark.gpu


@pytest.fixture
def operands(rng):
    shapes = [(96, 512), (512, 80), (96, 80), (80,)]
    return zip(*(random(rng, each, "bfloat16", library="torch") for each in shapes), strict=True)


def test_tuning_changes_none_of_the_users_arrays(operands):
    arrays, values = operands
    (a, b, c, bias), (x, y, z, w) = arrays, values
    plan, reports = linalg.Matmul(a, b, c=c, out=c, bias=bias, activation="relu"), []
    assert not plan.is_tuned
    plan.autotune(a, b, progress=lambda *report: reports.append(report))
    assert plan.is_tuned
    assert reports[-1] == (len(reports), len(reports))
    for array, before in zip(arrays, values, strict=True):
        np.testing.assert_array_equal(download(array), before)
    assert_computed(plan(a, b, out=c), np.maximum(x @ y + z + w, 0))


def test_saved_results_serve_another_process(operands, tmp_path):
    (a, b, *_), (x, y, *_) = operands
    assert_computed(linalg.matmul(a, b, autotune=True), x @ y)
    linalg.save_tuning(tmp_path / "tuning.json")
    code = """
        import sys, torch
        from rocbind import linalg

        a, b = (torch.ones(each, device="cuda").bfloat16() for each in [(96, 512), (512, 80)])
        print(linalg.Matmul(a, b).is_tuned, linalg.load_tuning(sys.argv[1]))
        print(linalg.Matmul(a, b).is_tuned, linalg.Matmul(a[1:], b).is_tuned)
        print(linalg.matmul(a, b).unique().item())
    """
    child = run_python(code, tmp_path / "tuning.json")
    assert child.stdout == "False 1\nTrue False\n512.0\n", child.stderr


def test_an_algorithm_that_is_not_offered_is_ignored_with_a_warning(operands, tmp_path):
    (a, b, *_), (x, y, *_) = operands
    linalg.Matmul(a, b, autotune=True)
    linalg.save_tuning(path := tmp_path / "tuning.json")
    saved = json.loads(path.read_text())
    saved["results"][0]["algorithm"] = "0" * 32
    path.write_text(json.dumps(saved))
    linalg.load_tuning(path)
    with pytest.warns(UserWarning, match="no longer offered"):
        assert_computed(linalg.matmul(a, b), x @ y)
