"""The pytest plugin of `--try-extremes`: values that may be accepted, but must do no harm.

Such a value often does its harm later, as a stride of 0 does in the next size query. So a fork
takes it in place of the test's own, and runs the rest of the test.
"""

import faulthandler
import math
import os
import re
import resource
import shutil
import signal
import tempfile
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pytest

from rocbind.device import rocm
from rocbind.device.array import Array
from rocbind.runtime.arrays import buffers

from .cases import limits
from .interception import Interceptor

_TESTS_PER_CASE = 12
_MOST_MEMBERS = 12
_OTHER_TYPES = ("float16", "float64", "int8", "int64", "float8_e4m3fnuz")
_CPU_SECONDS = 3
_MORE_MEMORY = 1 << 30
_REFUSED = 3  # a fork's exit status
_OVERRUN = re.compile(r"^stand-in: (.*(wrote past|not device memory|bytes, not).*)", re.MULTILINE)


class Extremist(Interceptor):
    def __init__(self):
        super().__init__()
        self._faults, self._refused, self._tests, self._outcomes = {}, set(), {}, Counter()
        self._in_fork = False
        self._scratch = tempfile.TemporaryDirectory(prefix="rocbind-extremes-")
        # What MIOpen compiles and finds for these values must not reach later runs.
        for variable in ("MIOPEN_CUSTOM_CACHE_DIR", "MIOPEN_USER_DB_PATH"):
            shared, private = os.environ.get(variable, ""), Path(self._scratch.name, variable)
            if os.path.isdir(shared):
                shutil.copytree(shared, private)
            os.environ[variable] = str(private)

    def pytest_collection_modifyitems(self, items):
        """One case of each test is enough. A fork would write into a test's log."""
        usable = [each for each in items if "logger" not in each.fixturenames]
        first = {(each.path, each.originalname): each for each in reversed(usable)}
        items[:] = [e for e in reversed(first.values()) if not e.get_closest_marker("last")]

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item):
        self._test = item.nodeid
        self.start_test(set())
        try:
            return (yield)
        finally:
            self.paused = True
            if self._in_fork:
                os._exit(0)

    def found(self, call):
        pass

    def make(self, call, directly):
        if self._in_fork or len(self._running) > 1:  # the latter is a wrapper's own call
            return directly()
        for label, changes in _cases(call):
            if self._is_due(label) and self._fork(label):
                try:
                    return directly(**changes())
                except Exception:
                    os._exit(_REFUSED)
        return directly()

    def _is_due(self, label):
        tests = self._tests.setdefault(label, [])
        is_settled = label in self._refused or label in self._faults
        return not is_settled and self._test not in tests and len(tests) < _TESTS_PER_CASE

    def _fork(self, label):
        """True in the fork. The parent waits for it, and notes how it ended."""
        self._tests[label].append(self._test)
        log = Path(self._scratch.name, "stderr")
        child = os.fork()
        if not child:
            self._in_fork = True
            _confine(log)
            return True
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        if overrun := _OVERRUN.search(log.read_text(errors="replace")):
            self._faults[label] = f"{overrun[1]}, in {self._test}"
        elif status in (-signal.SIGXCPU, -signal.SIGALRM):
            self._outcomes["cut short"] += 1
        elif status < 0:
            self._faults[label] = f"{signal.Signals(-status).name}, in {self._test}"
        elif status == _REFUSED:
            self._refused.add(label)
        self._outcomes["runs"] += 1
        return False

    def pytest_sessionfinish(self, session):
        self._scratch.cleanup()
        if self._faults:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        for label, fault in self._faults.items():
            terminalreporter.write_line(f"{label}: {fault}")
        terminalreporter.write_line(
            f"extremes: {len(self._tests)} cases in {self._outcomes['runs']} runs, of which"
            f" {self._outcomes['cut short']} were cut short; {len(self._faults)} faults"
        )


def _cases(call):
    """Pairs of a label and a function that gives the arguments to replace."""
    entry = call.entry
    for name, value in call.arguments.items():
        for what, extreme in _extremes(entry, entry.parameters.get(name, {}), value):
            yield f"{entry.name}({name}): {what}", partial(dict, {name: extreme})
    floats = {
        name: value
        for name, value in call.arguments.items()
        if isinstance(value, Array) and value.dtype == "float32"
    }
    for dtype in _OTHER_TYPES if floats else ():
        yield f"{entry.name}: every float32 array as {dtype}", partial(_retyped, floats, dtype)


def _retyped(arrays, dtype):
    return {name: rocm.zeros(array.shape, dtype) for name, array in arrays.items()}


def _extremes(entry, described, value):
    kind, found = described.get("kind"), {}
    if kind == "int" and isinstance(value, int):
        low, high = limits(described["ctype"])
        found = {"0": 0, "-1": max(low, -1), "one more": value + 1, "the largest": high}
    elif kind == "float":
        found = {"0": 0.0, "-1": -1.0, "infinity": math.inf, "NaN": math.nan}
    elif kind == "bool":
        found = {"False": False, "True": True}
    elif kind == "enum":
        found = dict(islice(entry.find(described["class"]).__members__.items(), _MOST_MEMBERS))
    elif kind == "sequence" and isinstance(value, list | tuple) and value:
        yield "one item more", [*value, value[-1]]
        for what, each in _extremes(entry, described["item"], value[-1]):
            yield f"last item {what}", [*value[:-1], each]
    yield from ((what, each) for what, each in found.items() if each != value)


def _confine(log):
    faulthandler.disable()
    os.dup2(os.open(log, os.O_WRONLY | os.O_CREAT | os.O_TRUNC), 2)
    in_use = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    resource.setrlimit(resource.RLIMIT_AS, (in_use + _MORE_MEMORY,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (_CPU_SECONDS, _CPU_SECONDS + 1))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    signal.alarm(60)
    # The results will differ from the test's reference, and its later calls matter too.
    np.testing.assert_allclose = np.testing.assert_array_equal = lambda *args, **kwargs: None
    take = buffers.take

    def take_or_stop(buffer, *args, **kwargs):
        if isinstance(buffer, int):  # a raw address is trusted to fit, and now may not
            os._exit(0)
        return take(buffer, *args, **kwargs)

    buffers.take = take_or_stop
