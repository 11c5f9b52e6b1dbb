import os
from functools import cache

import numpy as np
import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The one reason, beside a missing GPU, for which CI accepts a skip.
RELEASE_GONE = "Debian no longer offers"


@cache
def has_nvidia_gpu():
    from rocbind.device import cuda

    return cuda.available()


def pytest_runtest_setup(item):
    if item.get_closest_marker("gpu") and not has_nvidia_gpu():
        if os.environ.get("ROCBIND_TEST_GPU"):
            pytest.fail("ROCBIND_TEST_GPU is set, but CUDA finds no GPU")
        pytest.skip("needs an NVIDIA GPU")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    allowed = item.get_closest_marker("gpu") or RELEASE_GONE in str(report.longrepr)
    if report.skipped and os.environ.get("CI") and not allowed:
        report.outcome, report.longrepr = "failed", f"CI allows no such skip: {report.longrepr}"
    return report


@pytest.fixture
def rng():
    return np.random.default_rng(0)
