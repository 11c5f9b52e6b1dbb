"""What the stand-in tells of the kernels that have run."""

import ctypes
import os

import pytest

from rocbind import hip


def _probe(name):
    if not os.environ.get("ROCBIND_TEST_STANDIN"):
        pytest.skip("only the stand-in tells of its launches")
    function = hip.raw.hipFree.library.found.library[f"standin_{name}"]
    function.restype = ctypes.c_size_t
    return function()


def last_stream():
    return _probe("last_launch_stream")


def launches(function, *arguments, **keywords):
    before = _probe("launch_count")
    function(*arguments, **keywords)
    return _probe("launch_count") - before
