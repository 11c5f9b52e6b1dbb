"""Builds the fake library, and binds it with the real generator."""

import gc
import importlib
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from tests.support import run_python

SOURCE = Path(__file__).with_name("fake")


@pytest.fixture(scope="session")
def fake_folder(tmp_path_factory):
    """Holds `libfake.so.1` and the package `fake`."""
    folder = tmp_path_factory.mktemp("fake library")
    compiler = ["gcc", "-shared", "-fPIC", "-Wl,-soname,libfake.so.1"]
    subprocess.run([*compiler, SOURCE / "fake.c", "-o", folder / "libfake.so.1"], check=True)
    generator = Path(sys.executable).with_name("regenerate-bindings")
    arguments = ["--spec", SOURCE / "fake.yaml", "--headers", SOURCE, "--out", folder]
    subprocess.run([generator, *arguments], check=True)
    return folder


@pytest.fixture(scope="session")
def _fake_package(fake_folder):
    with pytest.MonkeyPatch.context() as patch:
        patch.syspath_prepend(fake_folder)
        patch.setenv("ROCBIND_FAKE_LIBRARY", str(fake_folder / "libfake.so.1"))
        package = importlib.import_module("fake")
        package.get_destroyed()
    return package


@pytest.fixture
def fake(_fake_package):
    yield _fake_package
    _fake_package.set_fault(_fake_package.Fault.NONE)


@pytest.fixture
def destroyed(fake):
    """Counts the objects destroyed since the test began."""
    gc.collect()
    before = fake.get_destroyed()
    return lambda: fake.get_destroyed() - before


@pytest.fixture
def run_with_fake(fake_folder):
    library = str(fake_folder / "libfake.so.1")
    return partial(run_python, PYTHONPATH=str(fake_folder), ROCBIND_FAKE_LIBRARY=library)
