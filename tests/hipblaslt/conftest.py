import pytest

from rocbind import hipblaslt

from . import recorder


@pytest.fixture(scope="session")
def handle():
    with hipblaslt.Handle() as handle:
        yield handle


@pytest.fixture
def launches():
    """The kernels that the library launches during a test."""
    recorder.LAUNCHES.clear()
    return recorder.LAUNCHES
