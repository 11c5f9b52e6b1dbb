import pytest

from rocbind import cublaslt


@pytest.fixture
def handle():
    with cublaslt.Handle() as handle:
        yield handle
