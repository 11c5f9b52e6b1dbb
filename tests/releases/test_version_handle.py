"""A library of our own that tells its version only through a handle."""

from ctypes import c_int
from threading import Thread

import pytest

from rocbind import UnsupportedError
from rocbind.device import rocm
from rocbind.runtime.native.library import Library
from rocbind.runtime.native.loader import Search

HEADER = """
    typedef struct Handle* Handle_t;
    typedef enum { OK, FAILED } Status;
    Status create(Handle_t* handle);
    Status destroy(Handle_t handle);
    Status version(Handle_t handle, int* number);
    int handles(int closed);
"""

SOURCE = """
    #include <stdlib.h>
    static int counts[2];
    Status create(Handle_t* handle) {
        if (getenv("DEMO_FAILS")) return FAILED;
        *handle = malloc(1), counts[0]++;
        return OK;
    }
    Status destroy(Handle_t handle) { free(handle), counts[1]++; return OK; }
    Status version(Handle_t handle, int* number) { *number = 105; return handle ? OK : FAILED; }
    int handles(int closed) { return counts[closed]; }
    int fresh(void) { return 1; }
"""

LIBRARY = """version: {function: version, handle: Handle, divisors: [100]}
  status: {type: Status, success: [OK]}
  platform: rocm"""

SPEC = """
    classes:
      Handle: {type: Handle_t, create: create, destroy: destroy}
    functions:
      handles:
"""


@pytest.fixture
def package(demo, monkeypatch):
    monkeypatch.setattr(rocm._platform, "device_count", 1)  # a fake: this pass has no ROCm device
    demo.write_spec(SPEC, LIBRARY)
    demo.store("1.5", HEADER, "--library-version", "1.5")
    demo.store("2.0", f"{HEADER}int fresh(void);", "--library-version", "2.0")
    demo.write("demo.h", HEADER)
    demo.compile(SOURCE)
    return demo.bind()


def test_one_handle_is_made_for_the_question_and_destroyed(package):
    with pytest.raises(UnsupportedError, match=r"2\.0 or later; the one loaded is Demo 1\.5"):
        package.raw.fresh()
    with package.Handle():
        assert (package.handles(0), package.handles(1)) == (2, 1)


def test_with_no_device_no_handle_is_made_and_nothing_is_gated(package, monkeypatch):
    monkeypatch.setattr(rocm._platform, "device_count", 0)
    assert (package.raw.fresh(), package.handles(0)) == (1, 0)


def test_a_handle_that_cannot_be_made_is_not_destroyed(package, monkeypatch):
    monkeypatch.setenv("DEMO_FAILS", "1")
    assert (package.raw.fresh(), package.handles(1)) == (1, 0)


def test_another_thread_can_start_a_library_while_the_version_is_asked(package, monkeypatch):
    """Asking calls the platform's runtime, so a lock that libraries shared could deadlock."""
    libc = Library("libc", "libc", Search(("libc.so.6",)), releases={"1": ()})
    absolute, results = libc.function("abs", c_int, [c_int]), []

    def get_device_count():
        thread = Thread(target=lambda: results.append(absolute.call(-3)), daemon=True)
        thread.start()
        thread.join(20)
        return len(results)

    monkeypatch.delattr(rocm._platform, "device_count")
    monkeypatch.setattr(rocm._platform.api, "get_device_count", get_device_count)
    assert package.handles(0) == 1
