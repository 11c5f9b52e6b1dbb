import os

import pytest

from rocbind import miopen
from tests.rig import MIOPEN_RELEASES

IS_OLDER = os.environ.get("ROCBIND_TEST_MIOPEN") in MIOPEN_RELEASES[1:]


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
    is_trial = collection_path.name.startswith("test_trials_")
    return (is_trial and IS_OLDER and "ROCBIND_TEST_SEEDS" not in os.environ) or None


def pytest_collection_modifyitems(config, items):
    """Of the layers, only convolutions reach MIOpen. An older release gets those, and samples."""

    def is_ours_alone(item):
        if item.path.name != "test_nn.py" or "samples" in item.name:
            return False
        if "case" not in item.fixturenames:
            return "conv" not in item.name
        return "conv" not in item.module.CALLS[item.callspec.params["case"]]()[0]

    if IS_OLDER:
        config.hook.pytest_deselected(items=[*filter(is_ours_alone, items)])
        items[:] = [each for each in items if not is_ours_alone(each)]
