import pytest

from rocbind import linalg
from rocbind.linalg import records


@pytest.fixture(autouse=True)
def nothing_planned_or_tuned(monkeypatch):
    monkeypatch.setattr(records, "_winners", {})
    monkeypatch.setattr(records, "_choices", {})
    linalg.clear_cache()


@pytest.fixture
def torch():
    import torch

    yield torch
    torch.cuda.synchronize()
