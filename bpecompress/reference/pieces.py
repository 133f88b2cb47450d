"""What several kinds of block share: a chain of checks, and copying earlier bytes."""

from typing import NamedTuple

from xxhash import xxh3_64_intdigest

from bpecompress._format import u32
from bpecompress.reference.cursor import Cursor

NO_CHECK = u32(0)  # The seed of a block's first check.


class Decoded(NamedTuple):
    raw: bytes
    checksum: bytes


def check_of(piece: bytes | bytearray, previous: bytes) -> bytes:
    return u32(xxh3_64_intdigest(piece, seed=int.from_bytes(previous, "little")) % 2**32)


def copy_repeat(cursor: Cursor, content: bytearray, length: int, distance: int, end: int) -> None:
    cursor.require(0 < distance <= len(content), "a repeat's distance is out of range")
    cursor.require(len(content) + length <= end, "a repeat runs past the end")
    for _ in range(length):
        content.append(content[-distance])
