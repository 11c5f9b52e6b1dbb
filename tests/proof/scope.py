"""Knows how much of a folder's tests this run covers, and keeps the tests that ask for last."""

import pytest


def group_of(item):
    return item.path.parent, bool(item.get_closest_marker("gpu"))


def files_of(folder, gpu):
    """For a GPU, only those with such tests: its machine may be unable to import the others."""
    files = sorted(folder.glob("test_*.py"))
    return [each for each in files if not gpu or "pytest.mark.gpu" in each.read_text()]


class Scope:
    def __init__(self, config):
        self._is_narrowed = config.getoption("lf", False) or any("::" in e for e in config.args)
        self._files, self._started, self._left_out, self._failed = set(), set(), set(), set()

    def pytest_itemcollected(self, item):
        self._files.add(item.path)

    def pytest_deselected(self, items):
        self._left_out |= {group_of(e) for e in items if not e.get_closest_marker("last")}

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, items):
        items.sort(key=lambda item: bool(item.get_closest_marker("last")))

    def pytest_runtest_makereport(self, item, call):
        if not item.get_closest_marker("last"):
            self._started.add(group_of(item))
            if call.excinfo and not call.excinfo.errisinstance(pytest.skip.Exception):
                self._failed.add(group_of(item))

    def has_run_any(self, folder, gpu):
        return (folder, gpu) in self._started

    def has_run_all(self, folder, gpu):
        """Whether every such test of the folder has run and passed."""
        return (
            not self._is_narrowed
            and self._files.issuperset(files_of(folder, gpu))
            and (folder, gpu) not in self._left_out | self._failed
        )
