"""The sweep finds faults that are planted in the runtime's checks."""

from tests.support import run_python
from tests.sweep.parent import sweep

PLANTED = """
import ctypes

from rocbind import cublaslt
from rocbind.runtime.values import check

checked = check.integer


def faulty(value, ctype, name, *args, **kwargs):
    if name == "rows" and value == -1:
        return 1
    if name == "cols" and value is None:
        ctypes.string_at(0)
    if name == "ld" and type(value) is float:
        raise KeyError(name)
    if name == "ld" and value is None:
        raise TypeError("something is wrong")
    return checked(value, ctype, name, *args, **kwargs)


def test_layout(monkeypatch):
    monkeypatch.setattr(check, "integer", faulty)
    cublaslt.MatrixLayout(cublaslt.DataType.R_32F, 3, 4, 3).batch_count = 2
"""


def test_planted_faults_are_named_and_the_sweep_goes_on_after_a_crash(tmp_path):
    (tmp_path / "test_planted.py").write_text(PLANTED)
    found = sweep("cublaslt", tmp_path, tmp_path, options=["-p", "tests.conftest"])
    assert found.faults == {
        "MatrixLayout.__init__(rows): below its C type": "accepted",
        "MatrixLayout.__init__(cols): None": "the process ended with SIGSEGV",
        "MatrixLayout.__init__(ld): a float": "raised KeyError('ld')",
        "MatrixLayout.__init__(ld): None": (
            "the error does not name ld: TypeError('something is wrong')"
        ),
    }
    assert {"MatrixLayout.__init__", "MatrixLayout.batch_count"} <= found.swept
    assert "MatrixLayout.batch_count(value): below its minimum" in found.cases


HARMED_LATER = """
import ctypes
import os

from rocbind import cublaslt


def test_layout():
    layout = cublaslt.MatrixLayout(cublaslt.DataType.R_32F, 3, 4, ld=8)
    if layout.rows == 4:
        ctypes.string_at(0)
    if layout.ld == 9:
        os.write(2, b"stand-in: Copy wrote past the end of argument 1")
"""


def test_an_extreme_that_does_its_harm_later_is_named(tmp_path):
    (tmp_path / "test_planted.py").write_text(HARMED_LATER)
    options = ["-p", "tests.conftest", "-p", "no:cacheprovider", "--try-extremes"]
    done = run_python("import pytest; raise SystemExit(pytest.main())", *options, tmp_path)
    assert done.returncode == 1
    assert "\nMatrixLayout.__init__(rows): one more: SIGSEGV, in " in done.stdout
    assert "\nMatrixLayout.__init__(ld): one more: Copy wrote past the end of" in done.stdout
    assert "; 2 faults\n" in done.stdout
