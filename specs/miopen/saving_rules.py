"""The checksum of a saved solution. It is the last entry of a map whose other keys are MIOpen's."""

from hashlib import sha256
from typing import Any

from rocbind.runtime.packages import from_messagepack, require

_KEY = "rocbind_sha256"
_START = bytes([0xA0 + len(_KEY)]) + _KEY.encode() + b"\xc4\x20"  # the key, and "32 bytes follow"
_DIGEST = 32


def with_checksum_size(size: int) -> int:
    return size + len(_START) + _DIGEST


def with_checksum(data: bytes) -> bytes:
    """`data` ends in room for it. Its first byte counts the entries, of which there are few."""
    start = bytes([data[0] + 1]) + data[1 : -with_checksum_size(0)] + _START
    return start + sha256(start).digest()


def intact_solution(data: bytes) -> Any:
    """What the data holds. That which other programs have saved has no checksum."""
    saved = from_messagepack(data)
    if _START in data[-with_checksum_size(0) :]:
        is_intact = sha256(data[:-_DIGEST]).digest() == data[-_DIGEST:]
        require(is_intact, "The saved solution is damaged: its checksum does not match")
    return saved
