import pytest

from rocbind import miopen


@pytest.fixture(scope="session")
def handle():
    """Shared, as a handle holds the compiled kernels. A test that changes one makes its own."""
    with miopen.Handle() as handle:
        yield handle


@pytest.fixture
def trial(request):
    from tests.miopen.trials import Trial

    return Trial(request.node.originalname, *request.param)
