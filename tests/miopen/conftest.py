import os

import pytest

from rocbind import miopen
from tests.rig import MIOPEN_RELEASES


@pytest.fixture(scope="session")
def handle():
    """Shared, as a handle holds the compiled kernels. A test that changes one makes its own."""
    with miopen.Handle() as handle:
        yield handle


@pytest.fixture
def trial(request):
    from tests.miopen.trials import Trial

    return Trial(request.node.originalname, *request.param)


def pytest_ignore_collect(collection_path):
    """Trials compile many kernels, so on an older release they run only if asked for."""
    is_older = os.environ.get("ROCBIND_TEST_MIOPEN") in MIOPEN_RELEASES[1:]
    is_trial = collection_path.name.startswith("test_trials_")
    return (is_trial and is_older and "ROCBIND_TEST_SEEDS" not in os.environ) or None
