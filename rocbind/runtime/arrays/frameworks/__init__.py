"""All that is known about each array framework. None is ever imported here."""

import sys
from functools import lru_cache

from .base import Framework


@lru_cache(maxsize=256)
def framework_of(cls: type) -> Framework | None:
    # A framework whose array we hold has been imported by the program.
    torch, cupy = sys.modules.get("torch"), sys.modules.get("cupy")
    if torch is not None and issubclass(cls, torch.Tensor):
        from .pytorch import PyTorch

        return PyTorch(torch)
    if cupy is not None and issubclass(cls, cupy.ndarray):
        from .cupy import CuPy

        return CuPy(cupy)
    return None
