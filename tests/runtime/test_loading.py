"""Each search runs in a child, as a library that has been loaded stays loaded."""

import json
import shutil

import pytest

from tests.support import run_python

# In the order in which they are tried.
PLACES = {
    "variable": "named/any name.so",
    "process": "torch/libfake.so.1",
    "wheel": "site [1]/fake_wheel_gfx90a/lib/libfake.so.1",
    "root variable": "install/lib64/libfake.so.1",
    "default root": "default root/lib/libfake.so.1",
    "system": "system/libfake.so.1",
}

LOAD = """
    import ctypes, json, os, sys, rocbind, fake

    os.chdir(sys.argv[1])
    sys.path.append(os.path.abspath("site [1]"))
    if os.path.exists("torch"):
        ctypes.CDLL(os.path.abspath("torch/libfake.so.1"))
    try:
        fake.get_destroyed()
    except rocbind.LibraryNotFoundError as error:
        print(json.dumps({"tried": error.tried, "message": str(error)}))
    else:
        mapped = {line.split(maxsplit=5)[-1].strip() for line in open("/proc/self/maps")}
        print(json.dumps([os.path.relpath(x) for x in mapped if x.startswith(os.getcwd())]))
"""


@pytest.fixture
def load(fake_folder, run_with_fake, tmp_path):
    """Put copies of the fake library in these places, and tell which were loaded."""

    def load(places, named=None):
        for place in places:
            file = tmp_path / PLACES[place]
            file.parent.mkdir(parents=True)
            shutil.copy(fake_folder / "libfake.so.1", file)
        result = run_with_fake(
            LOAD,
            tmp_path,
            ROCBIND_FAKE_LIBRARY=named or PLACES["variable"] * ("variable" in places),
            FAKE_PATH=str(tmp_path / "install"),
            LD_LIBRARY_PATH=str(tmp_path / "system"),
        )
        assert result.returncode == 0, result.stderr
        return json.loads(result.stdout)

    return load


@pytest.mark.parametrize("first", range(1, len(PLACES)), ids=list(PLACES)[1:])
def test_only_the_first_copy_is_loaded_though_it_has_only_a_versioned_name(load, first):
    places = list(PLACES)[first:]
    assert load(places) == [PLACES[places[0]]]


def test_the_variable_comes_before_a_copy_in_the_process(load):
    assert set(load(PLACES)) == {PLACES["variable"], PLACES["process"]}


def test_a_wrong_variable_is_an_error_though_there_is_another_copy(load):
    (tried,) = load(["system"], named="missing/libfake.so")["tried"]
    assert tried.startswith("missing/libfake.so (ROCBIND_FAKE_LIBRARY): cannot open")


def test_a_missing_library_lists_the_places_tried_and_why(load, tmp_path):
    (tmp_path / "site [1]/fake_wheel/lib").mkdir(parents=True)
    (tmp_path / "install/lib").mkdir(parents=True)
    (tmp_path / "install/lib/libfake.so.1").write_text("not a library")
    error = load([])
    hows = [each.split(" (")[1].split(")")[0] for each in error["tried"]]
    assert list(dict.fromkeys(hows)) == [
        "already in the process",
        "wheel",
        "FAKE_PATH",
        "default root",
        "system search path",
    ]
    assert f"{tmp_path}/install/lib/libfake.so.1 (FAKE_PATH): file too short" in error["message"]
    assert "set ROCBIND_FAKE_LIBRARY" in error["message"]


def test_a_failed_load_is_tried_again(run_with_fake):
    result = run_with_fake("""
        import os, rocbind, fake

        good = os.environ["ROCBIND_FAKE_LIBRARY"]
        os.environ["ROCBIND_FAKE_LIBRARY"] = "missing.so"
        try:
            fake.Thing()
        except rocbind.LibraryNotFoundError:
            os.environ["ROCBIND_FAKE_LIBRARY"] = good
            print(fake.Thing(1).get().name)
    """)
    assert (result.stdout, result.stderr) == ("GREEN\n", "")


def test_importing_loads_no_library_and_no_dependency():
    result = run_python("""
        import re, sys
        from rocbind import cublaslt, miopen
        from rocbind.device import cuda, rocm

        for package in miopen, cublaslt:
            for name in dir(package):
                getattr(package, name)
        heavy = "numpy clang jinja2 click yaml pydantic cuda.pathfinder torch cupy rocbind.codegen"
        print([name for name in heavy.split() if name in sys.modules])
        print(re.findall("libMIOpen|libcublas|libamdhip|libcudart", open("/proc/self/maps").read()))
    """)
    assert (result.stdout, result.stderr) == ("[]\n[]\n", "")


def test_without_a_runtime_no_device_is_available():
    result = run_python(
        """
        import rocbind
        from rocbind import miopen
        from rocbind.device import cuda, rocm

        print(rocm.available(), cuda.available())
        for call in lambda: rocm.empty(1), lambda: cuda.Stream(), miopen.TensorDescriptor:
            try:
                call()
            except rocbind.LibraryNotFoundError as error:
                print(error.variable)
        """,
        **{f"ROCBIND_{name}_LIBRARY": "missing.so" for name in ("HIP", "CUDART", "MIOPEN")},
    )
    assert result.stdout.split() == [
        "False",
        "False",
        "ROCBIND_HIP_LIBRARY",
        "ROCBIND_CUDART_LIBRARY",
        "ROCBIND_MIOPEN_LIBRARY",
    ]
