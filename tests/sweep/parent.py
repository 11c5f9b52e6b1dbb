"""Finds the tests that make new valid calls, and has a child process sweep those."""

import json
import os
import signal
import subprocess
import sys
from collections import defaultdict

import pytest

from tests.proof.scope import files_of, group_of
from tests.support import CHECKOUT

from . import journal
from .interception import Interceptor

_MOST_CRASHES = 20
_TIMEOUT = 900


class Scout(Interceptor):
    """The pytest plugin of an ordinary run. It only watches."""

    def __init__(self):
        super().__init__()
        self.tests = defaultdict(list)  # by package, folder, and whether they need a GPU
        self._traits = defaultdict(set)
        self.summaries = []

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item):
        self._test = item.nodeid
        self._group = group_of(item)
        self.start_test(self._traits[self._group])

    def found(self, call):
        self.tests[call.entry.package, *self._group].append(self._test)

    def pytest_terminal_summary(self, terminalreporter):
        for line in self.summaries:
            terminalreporter.write_line(line)


def sweep(package, folder, scratch, *, tests=None, gpu=False, options=()):
    """Sweep the calls of these tests, or of all in the folder. Each crash starts a new child."""
    path = scratch / "journal"
    path.touch()
    files = sorted({each.partition("::")[0] for each in tests or ()}) or files_of(folder, gpu)
    for _ in range(_MOST_CRASHES):
        done = journal.read(path).tests
        order = {"package": package, "tests": tests, "gpu": gpu, "done": done[:-1]}
        (scratch / "order.json").write_text(json.dumps(order))
        ending, output = _run_child([f"--sweep-into={scratch}", *options, *files])
        found = journal.read(path)
        if found.finished and ending in ("status 0", "status 1", "status 5"):
            return found
        assert found.running, f"the child ended with {ending}, outside any case:\n{output[-3000:]}"
        writer = journal.Writer(path)
        writer.write("fault", found.running, f"the process ended with {ending}")
        writer.close()
    return journal.read(path)


def _run_child(arguments):
    python = os.environ.get("ROCBIND_TEST_PYTHON", sys.executable)
    command = [python, "-m", "pytest", "-q", "--tb=no", "-p", "no:cacheprovider", *arguments]
    try:
        child = subprocess.run(
            command,
            cwd=CHECKOUT,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            timeout=_TIMEOUT,
        )
    except subprocess.TimeoutExpired:
        return "a timeout", ""
    status = child.returncode
    ending = signal.Signals(-status).name if status < 0 else f"status {status}"
    return ending, child.stdout.decode(errors="replace")
