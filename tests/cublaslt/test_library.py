"""What belongs to the whole process: the version, the heuristics cache and the logger."""

import gc

import pytest

from rocbind import StatusError, UnsupportedError, cublaslt
from rocbind.cublaslt import Status
from tests.support import run_python

from .support import descriptor, loaded_version


def test_the_version_whole_and_in_parts():
    assert tuple(map(cublaslt.get_property, cublaslt.LibraryPropertyType)) == loaded_version()
    assert cublaslt.get_cudart_version() // 1000 == loaded_version()[0]


def test_statuses_have_a_name_and_a_text():
    assert cublaslt.get_status_name(Status.NOT_SUPPORTED) == "CUBLAS_STATUS_NOT_SUPPORTED"
    assert "support" in cublaslt.get_status_string(Status.NOT_SUPPORTED)


def test_a_handle_with_no_device_is_a_status_error():
    code = "from rocbind import cublaslt; cublaslt.Handle()"
    result = run_python(code, CUDA_VISIBLE_DEVICES="")
    assert result.returncode == 1
    assert f"{StatusError.__name__}: cublasLtCreate failed" in result.stderr


def test_the_function_that_no_release_exports_affects_only_its_own_call():
    with pytest.raises(UnsupportedError, match="exports it"):
        cublaslt.raw.cublasLtDisableCpuInstructionsSetMask(0)


def test_the_capacity_of_the_cache_is_rounded_up_and_limited():
    before = cublaslt.heuristics_cache_get_capacity()
    cublaslt.heuristics_cache_set_capacity(10)
    assert 10 <= cublaslt.heuristics_cache_get_capacity() <= 32
    for fatal in 2**31, 2**64 - 1:
        with pytest.raises(ValueError, match="capacity must be at most"):
            cublaslt.heuristics_cache_set_capacity(fatal)
    cublaslt.heuristics_cache_set_capacity(before)
    assert cublaslt.heuristics_cache_get_capacity() == before


@pytest.fixture
def logger():
    cublaslt.logger_unset_file()
    yield
    cublaslt.logger_set_level(0)
    cublaslt.logger_set_callback(None)
    cublaslt.logger_unset_file()


def test_a_callback_that_nobody_holds_gets_messages_until_it_is_removed(logger, capfd):
    messages = []
    cublaslt.logger_set_callback(lambda *message: messages.append(message))
    gc.collect()
    cublaslt.logger_set_level(5)
    descriptor().close()
    level, function, text = messages[0]
    assert (level, function) == (5, "cublasLtMatmulDescCreate")
    assert "COMPUTE_32F" in text
    cublaslt.logger_set_callback(None)
    messages.clear()
    descriptor().close()
    assert (messages, capfd.readouterr().out) == ([], "")


def test_a_mask_chooses_levels_and_a_file_gets_them(logger, tmp_path):
    path = tmp_path / "a log.txt"
    cublaslt.logger_open_file(path)
    cublaslt.logger_set_mask(0b01111)
    cublaslt.MatmulPreference().close()
    cublaslt.logger_set_mask(0b10000)
    descriptor().close()
    cublaslt.logger_unset_file()
    assert "cublasLtMatmulDescCreate" in path.read_text()
    assert "Preference" not in path.read_text()


def test_a_level_that_the_library_would_take_silently_is_refused():
    with pytest.raises(ValueError, match="level"):
        cublaslt.logger_set_level(6)


def test_what_a_callback_raises_reaches_the_caller_and_a_callback_may_outlast_the_program():
    result = run_python("""
        from rocbind import cublaslt
        cublaslt.logger_unset_file()
        cublaslt.logger_set_callback(lambda level, function, text: "Create" in function and 1 / 0)
        cublaslt.logger_set_level(5)
        try:
            cublaslt.MatmulPreference()
        except ZeroDivisionError:
            print("raised")
        cublaslt.logger_set_callback(lambda *message: None)
        kept = cublaslt.MatmulPreference()
        print(kept.max_workspace_bytes)
    """)
    assert (result.returncode, result.stdout, result.stderr) == (0, "raised\n0\n", "")


# It cannot be undone, so it stays the last test that needs the logger.
def test_logging_can_be_ended_for_good(logger):
    messages = []
    cublaslt.logger_set_callback(lambda *message: messages.append(message))
    cublaslt.logger_force_disable()
    cublaslt.logger_set_level(5)
    descriptor().close()
    assert messages == []
