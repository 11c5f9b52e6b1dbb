"""What a handle remembers of the batch norms that it has run."""

from collections.abc import Sequence
from typing import Any

from rocbind.runtime.packages import prod, require

from . import ActivationDescriptor, ActivationMode


def bounds_after(earlier: Any, shape: Sequence[int], activation: ActivationDescriptor) -> Any:
    """A handle caches batch norm by shape, with the bounds of the activation that it first ran.

    Gives the handle's `activation_bounds` once this has run.
    """
    mode, alpha, beta, _ = activation._settings
    bounds = {ActivationMode.CLAMP: (alpha, beta), ActivationMode.CLIPPEDRELU: (alpha,)}.get(mode)
    key = (mode, *shape[:2], prod(shape[2:]))
    message = "This handle has run this shape with other bounds for the activation"
    require(earlier.get(key, bounds) == bounds, f"{message}, so use a new handle", bounds=bounds)
    return {**earlier, key: bounds} if bounds else earlier
