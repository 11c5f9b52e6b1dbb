import pytest

from rocbind import linalg
from rocbind.diagnosis import self_test

pytestmark = pytest.mark.gpu


def test_it_passes(capsys):
    assert self_test.run() == self_test.PASSED
    skipped = [line for line in capsys.readouterr().out.splitlines() if "skipped " in line]
    assert all("fnuz" in line for line in skipped)


def test_it_fails_if_an_option_is_ignored(monkeypatch):
    """The fault is a fake."""
    real = linalg.matmul
    monkeypatch.setattr(linalg, "matmul", lambda *a, activation=None, **rest: real(*a, **rest))
    assert self_test.run() == self_test.FAILED
