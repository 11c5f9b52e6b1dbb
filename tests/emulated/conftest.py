import os

import pytest

if os.environ.get("ROCBIND_TEST_EMULATOR"):
    from tests.hipblaslt import recorder  # before the library is loaded

    from . import code_objects, machine
else:
    collect_ignore_glob = ["*"]  # `tests/emulator` runs these


@pytest.fixture(autouse=True)
def emulated(monkeypatch):
    """Each launch runs as it is made. If the emulator fails, the test does."""
    failures = []

    def run(launch):
        try:
            kernel = code_objects.find(launch.kernel, recorder.MODULES)
            machine.run(kernel, launch.grid, launch.group, launch.arguments)
        except Exception as failure:
            failures.append(failure)

    monkeypatch.setattr(recorder, "execute", run)
    recorder.LAUNCHES.clear()
    yield recorder.LAUNCHES
    if failures:
        raise failures[0]
