"""The handle, the version, and the names that are shared with cuBLASLt."""

import inspect
from contextlib import nullcontext

import pytest

from rocbind import StateError, StatusError, UnsupportedError, cublaslt, hipblaslt
from tests.support import run_python

from .support import RELEASE, descriptor


def test_the_version_is_that_of_the_release(handle):
    assert hipblaslt.get_version(handle) == {"7.2.4": 100202, "7.1.1": 100100}[RELEASE]
    assert hipblaslt.get_git_revision(handle) == ""  # Debian builds with no repository.


def test_a_closed_handle_is_refused():
    with hipblaslt.Handle() as handle:
        assert hipblaslt.get_version(handle)
    with pytest.raises(StateError, match="closed"):
        hipblaslt.get_version(handle)


def test_an_epilogue_that_the_release_would_ignore_is_refused():
    refusal = pytest.raises(UnsupportedError, match=r"7\.2\.4.*7\.1\.1")
    with refusal if RELEASE == "7.1.1" else nullcontext():
        assert descriptor(epilogue=hipblaslt.Epilogue.SIGMOID_EXT).epilogue == 262144


def test_with_no_device_a_handle_raises_and_nothing_is_gated():
    code = """
        import rocbind
        from rocbind import hipblaslt
        try:
            hipblaslt.Handle()
        except rocbind.Error as error:
            print(error)
        desc = hipblaslt.MatmulDescriptor(hipblaslt.ComputeType.COMPUTE_32F, 0)
        desc.epilogue = hipblaslt.Epilogue.SIGMOID_EXT
        print(desc.epilogue.name, hipblaslt.Handle._library_.version)
    """
    result = run_python(code, STANDIN_DEVICES="0")
    assert (result.returncode, result.stderr) == (0, "")
    assert result.stdout.splitlines() == [
        "hipBLASLt needs a ROCm device, and there is none",
        "SIGMOID_EXT ()",
    ]


def test_a_gpu_that_the_library_has_no_kernels_for_is_a_status_error():
    code = """
        import os
        os.environ["STANDIN_ARCH"] = "gfx1030"
        from rocbind import hipblaslt
        from tests.hipblaslt import recorder, support
        hipblaslt.matmul(hipblaslt.Handle(), support.descriptor(), **support.matrices())
    """
    result = run_python(code)
    assert result.returncode == 1
    assert "StatusError: hipblasLtMatmul failed with INVALID_VALUE" in result.stderr


def test_a_status_error_names_the_function_and_the_status():
    with pytest.raises(StatusError, match=r"hipblasLtMatmulDescCreate .* INVALID_VALUE") as raised:
        descriptor("COMPUTE_32F_PEDANTIC")
    assert raised.value.status is hipblaslt.Status.INVALID_VALUE


def test_what_cublaslt_also_has_goes_by_the_same_name():
    assert set(hipblaslt.__all__) - set(cublaslt.__all__) == {"get_git_revision"}
    for name in set(hipblaslt.__all__) - {"get_git_revision", "get_version", "raw", "MatmulAlgo"}:
        ours, theirs = getattr(hipblaslt, name), getattr(cublaslt, name)
        if hasattr(ours, "__members__"):
            own = set(ours.__members__) - set(theirs.__members__)
            assert {each for each in own if not each.endswith(("_EXT", "_FNUZ"))} == {
                "Order": {"COL16_4R16", "COL16_4R8", "COL16_4R4", "COL16_4R2"},
                "Status": {"HANDLE_IS_NULLPTR", "INVALID_ENUM", "UNKNOWN"},
            }.get(name, set())
            continue
        assert list(inspect.signature(ours).parameters) == list(
            inspect.signature(theirs).parameters
        )
        own = {each for each in set(dir(ours)) - set(dir(theirs)) if not each.startswith("_")}
        assert all(each.endswith("_ext") for each in own)
