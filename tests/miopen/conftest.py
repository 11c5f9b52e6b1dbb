import pytest

from rocbind import miopen


@pytest.fixture(scope="session")
def handle():
    """Shared, as a handle holds the compiled kernels. A test that changes one makes its own."""
    with miopen.Handle() as handle:
        yield handle
