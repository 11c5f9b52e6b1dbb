"""The pytest plugin that notes which C functions succeed through the wrapped layer."""

import os
from collections import Counter, defaultdict
from functools import wraps

import pytest

from rocbind.runtime.native.library import Function, Library
from tests import support
from tests.sweep.interface import LIBRARIES, entries, library_named

from .claims import RAN, REFERENCE
from .scope import group_of


class Witness:
    def __init__(self):
        # By package, folder, and whether the tests need a GPU: the level of each function.
        self.shown = defaultdict(dict)
        self._packages = {library_named(name): name for name in LIBRARIES}
        self._computing = {e.function for name in LIBRARIES for e in entries(name) if e.launches}
        # Where a recorder takes the kernels, a launch succeeds with nothing run.
        self._faked = self._computing if os.environ.get("ROCBIND_TEST_RECORDER") else set()
        self._successes, self._compared = Counter(), set()  # of the running test

    def install(self):
        # Wrappers reach C through these two; `raw` does not, and a fake replaces them.
        for way in Function.call, Function.bare:
            way.func = self._counting(way.func)
        status_error, compare = Library.status_error, support.assert_equals_reference

        @wraps(status_error)
        def note_failure(library, function, status):
            self._successes[library, function] -= 1
            return status_error(library, function, status)

        @wraps(compare)
        def note_comparison(*args, **kwargs):
            __tracebackhide__ = True
            compare(*args, **kwargs)
            self._compared.update(name for _, name in +self._successes)

        Library.status_error, support.assert_equals_reference = note_failure, note_comparison

    def _counting(self, resolve):
        def resolve_and_count(function):
            def count(result, *_):
                self._successes[function.library, function.__name__] += 1
                return result

            resolved = resolve(function)
            resolved.errcheck = count
            return resolved

        return resolve_and_count

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_protocol(self, item):
        self._successes, self._compared = Counter(), set()
        try:
            return (yield)
        finally:
            for library, name in +self._successes:
                is_real = library in self._packages and name not in self._faked
                if is_real and not item.get_closest_marker("last"):
                    shown = self.shown[self._packages[library], *group_of(item)]
                    if shown.get(name) != REFERENCE:
                        shown[name] = REFERENCE if name in self._compared & self._computing else RAN
