"""Reads MessagePack, in which a library may save an object that it offers no getters for."""

from typing import Any


def decode(data: bytes) -> Any:
    """The one value that `data` holds. Arrays become tuples, and keys must be text."""
    import msgpack

    try:
        return msgpack.unpackb(data, use_list=False)
    except ValueError as failure:
        raise ValueError(f"the data is not a saved object: {failure}") from None
