"""The basic types of docs/format.md, for the stored forms that Python puts together."""

import os

from xxhash import xxh3_64_intdigest

SUFFIX = ".bpe"
MAGIC = b"\x89BPE"
HASH_SIZE = 4
SHIPPED_TABLES = os.path.join(os.path.dirname(__file__), "shipped")  # Each is NUMBER.table.

Bytes = bytes | bytearray | memoryview


def u32(value: int) -> bytes:
    return value.to_bytes(4, "little")


def hash32(data: Bytes) -> bytes:
    return u32(xxh3_64_intdigest(data) & 0xFFFFFFFF)


def varint(value: int) -> bytes:
    groups = bytearray()
    while value >= 0x80:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    groups.append(value)
    return bytes(groups)
