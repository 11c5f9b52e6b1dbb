"""The stand-in's own guards. Each test is a child Python that uses plain ctypes, not rocbind."""

import os
import subprocess
import sys
import textwrap

import pytest

from tests import rig

PRELUDE = """
import ctypes, os
from ctypes import byref, c_float, c_int, c_size_t, c_void_p

miopen = ctypes.CDLL("libMIOpen.so.1")
hip = ctypes.CDLL("libamdhip64.so." + os.environ["ROCBIND_TEST_MIOPEN"][0])
hip.hipGetErrorName.restype = ctypes.c_char_p
hip.standin_last_launch_stream.restype = c_void_p
TO_DEVICE, TO_HOST, BETWEEN_DEVICES, EITHER_WAY = 1, 2, 3, 4

def name(error):
    return hip.hipGetErrorName(error).decode()

def create(function, *arguments):
    handle = c_void_p()
    assert function(byref(handle), *arguments) == 0
    return handle

def allocate(size):
    return create(hip.hipMalloc, c_size_t(size))

def free_memory():
    free = c_size_t()
    assert hip.hipMemGetInfo(byref(free), byref(c_size_t())) == 0
    return free.value

def fill(pointer, count, stream=None):
    '''Have MIOpen set `count` floats to 2.5, and return its status.'''
    handle = create(miopen.miopenCreateWithStream, stream)
    tensor = create(miopen.miopenCreateTensorDescriptor)
    assert miopen.miopenSet4dTensorDescriptor(tensor, 1, 1, 1, 1, count) == 0
    return miopen.miopenSetTensor(handle, tensor, pointer, byref(c_float(2.5)))
"""


@pytest.fixture(scope="module", params=rig.MIOPEN_RELEASES)
def child(request):
    """Run code after PRELUDE on one release, and return its standard error."""
    try:
        python = rig.miopen(request.param).python
    except rig.ReleaseGone as gone:
        pytest.skip(str(gone))

    def run(code, **environment):
        result = subprocess.run(
            [python, "-c", PRELUDE + textwrap.dedent(code)],
            env={**os.environ, **environment},
            capture_output=True,
            text=True,
        )
        assert result.returncode == 0, result.stderr
        return result.stderr

    return run


def test_a_kernel_runs_on_the_stream_it_was_given(child):
    child("""
        stream = create(hip.hipStreamCreateWithFlags, 1)
        buffer, result = allocate(36), (c_float * 9)()
        assert fill(buffer, 9, stream) == 0
        assert hip.hipMemcpy(result, buffer, c_size_t(36), TO_HOST) == 0
        assert list(result) == [2.5] * 9
        assert hip.standin_launch_count() == 1
        assert hip.standin_last_launch_stream() == stream.value
    """)


def test_host_and_freed_pointers_are_refused(child):
    errors = child("""
        host = (c_float * 9)()
        assert fill(host, 9) != 0
        assert not any(host)
        freed = allocate(36)
        hip.hipFree(freed)
        assert fill(freed, 9) != 0
        assert hip.standin_launch_count() == 0
    """)
    assert errors.count("is not device memory") == 2


def test_an_overrun_fails_its_own_launch_only(child):
    errors = child("""
        buffer = allocate(36)
        assert fill(buffer, 10) != 0
        assert fill(buffer, 9) == 0
    """)
    assert errors.count("wrote past the end of argument 0") == 1


def test_copies_stay_inside_live_blocks(child):
    child("""
        buffer, host = allocate(16), ctypes.create_string_buffer(32)
        inside = c_void_p(buffer.value + 8)
        assert hip.hipMemcpy(inside, host, c_size_t(8), TO_DEVICE) == 0
        for destination, source, size, kind in [
            (inside, host, 9, TO_DEVICE),
            (host, inside, 9, TO_HOST),
            (inside, host, 9, EITHER_WAY),
            (host, buffer, 8, BETWEEN_DEVICES),
            (None, buffer, 8, TO_HOST),
        ]:
            error = hip.hipMemcpy(destination, source, c_size_t(size), kind)
            assert name(error) == "hipErrorInvalidValue"
        assert hip.hipMemsetAsync(inside, 0, c_size_t(9), None) != 0
    """)


def test_memory_is_counted(child):
    child("""
        total = free_memory()
        buffer = allocate(1000)
        assert (free_memory(), hip.standin_live_allocations()) == (total - 1000, 1)
        for size in total - 999, 2**64 - 1:
            assert name(hip.hipMalloc(byref(c_void_p()), c_size_t(size))) == "hipErrorOutOfMemory"
        assert name(hip.hipGetLastError()) == "hipErrorOutOfMemory"
        assert hip.hipGetLastError() == 0
        assert hip.hipFreeAsync(buffer, None) == 0
        assert (free_memory(), hip.standin_live_allocations()) == (total, 0)
        assert name(hip.hipFree(buffer)) == "hipErrorInvalidValue"
    """)


def test_dead_streams_and_events_are_errors(child):
    child("""
        stream = create(hip.hipStreamCreateWithFlags, 0)
        event = create(hip.hipEventCreateWithFlags, 2)
        for live in stream, None, c_void_p(1), c_void_p(2):
            assert hip.hipEventRecord(event, live) == hip.hipStreamWaitEvent(live, event, 0) == 0
        assert hip.hipStreamDestroy(stream) == hip.hipEventDestroy(event) == 0
        create(hip.hipStreamCreateWithFlags, 0)
        errors = [
            hip.hipStreamSynchronize(stream),
            hip.hipStreamDestroy(stream),
            hip.hipStreamDestroy(None),
            hip.hipStreamQuery(c_void_p(12345)),
            hip.hipMallocAsync(byref(c_void_p()), c_size_t(8), stream),
            hip.hipEventRecord(event, None),
            hip.hipEventSynchronize(event),
            hip.hipEventDestroy(event),
            hip.hipStreamWaitEvent(None, event, 0),
        ]
        assert set(map(name, errors)) == {"hipErrorInvalidHandle"}
    """)


def test_no_device(child):
    code = """
        count = c_int(-1)
        assert name(hip.hipGetDeviceCount(byref(count))) == "hipErrorNoDevice"
        assert count.value == 0
        assert name(hip.hipMalloc(byref(c_void_p()), c_size_t(8))) == "hipErrorNoDevice"
        assert miopen.miopenCreate(byref(c_void_p())) != 0
    """
    child(code, STANDIN_DEVICES="0")


def test_each_thread_has_its_own_current_device(child):
    code = """
        from concurrent.futures import ThreadPoolExecutor

        def device_of(pointer):
            attributes = (c_int * 16)()
            assert hip.hipPointerGetAttributes(attributes, pointer) == 0
            return attributes[1]

        assert name(hip.hipSetDevice(2)) == "hipErrorInvalidDevice"
        assert hip.hipSetDevice(1) == 0
        assert device_of(allocate(8)) == 1
        assert device_of(ThreadPoolExecutor().submit(allocate, 8).result()) == 0
    """
    child(code, STANDIN_DEVICES="2")


def test_the_launcher_keeps_the_environment_and_starts_children(child):
    child(f"""
        import subprocess, sys

        assert sys.prefix == {sys.prefix!r}
        subprocess.run(["g++", "--version"], check=True)
        load = "import ctypes; ctypes.CDLL('libMIOpen.so.1')"
        subprocess.run([os.environ["ROCBIND_TEST_PYTHON"], "-c", load], check=True)
    """)
