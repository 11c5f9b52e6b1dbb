"""Which HIP runtime a handle runs on. Each case needs a process of its own."""

import shutil
from pathlib import Path

import pytest

from rocbind.device import rocm
from tests.support import run_python

CREATE = """
    import os, sys, rocbind
    from rocbind import miopen
    from rocbind.device import rocm

    print(rocm.available())
    for name in sys.argv[1:]:
        del os.environ[name]
    try:
        miopen.Handle()
    except rocbind.Error as error:
        print(type(error).__name__, error)
    else:
        print(rocm.available())
"""


@pytest.fixture
def runtime_file():
    assert rocm.available()
    mapped = Path("/proc/self/maps").read_text().splitlines()
    return next(line.split(maxsplit=5)[-1] for line in mapped if "/libamdhip64.so" in line)


def test_a_second_copy_of_the_runtime_is_refused(runtime_file, tmp_path):
    copy = shutil.copy(runtime_file, tmp_path)
    code = CREATE.replace("print(rocm.available())", "miopen.get_version()", 1)
    result = run_python(code, ROCBIND_HIP_LIBRARY=copy)
    assert f"runs on another copy of HIP than {copy}" in result.stdout, result.stderr
    assert "set ROCBIND_HIP_LIBRARY" in result.stdout


def test_the_same_copy_may_be_named(runtime_file):
    assert run_python(CREATE, ROCBIND_HIP_LIBRARY=runtime_file).stdout == "True\nTrue\n"


def test_a_runtime_that_was_missing_at_first_is_found_with_miopen():
    result = run_python(CREATE, "ROCBIND_HIP_LIBRARY", ROCBIND_HIP_LIBRARY="missing.so")
    assert result.stdout == "False\nTrue\n", result.stderr


def test_a_handle_says_what_is_missing():
    result = run_python(CREATE, STANDIN_DEVICES="0", HIP_VISIBLE_DEVICES="-1")
    assert result.stdout == "False\nError MIOpen needs a ROCm device, and there is none\n"
    result = run_python(CREATE, ROCBIND_HIP_LIBRARY="missing.so", ROCBIND_MIOPEN_LIBRARY="lost.so")
    assert result.stdout.startswith("False\nLibraryNotFoundError could not load MIOpen")
