"""The constants and the hash of docs/format.md, under the names that it gives them."""

from enum import IntEnum

from xxhash import xxh3_64_intdigest

MAGIC = b"\x89BPE"
VERSION = 1
SYNC = b"\xb7\x1c"
END_SYNC = b"\xb7\x1e"
STOP = b"\xe5"
SUFFIX = ".bpe"

HASH_SIZE = 4
MAX_VARINT_SIZE = 10
MAX_BLOCK_SIZE = 1 << 24

MAX_SYMBOL_SIZE = 4096
MAX_DEPTH = 255
MAX_SPELLED_FACTOR = 16
MAX_SPELLED_SIZE = 1 << 24
MAX_BYTE_RULES = 512
MAX_WIDE_RULES = 65280

Bytes = bytes | bytearray | memoryview


class Kind(IntEnum):
    STORED = 0
    BYTE_CODES = 1
    WIDE_CODES = 2


def hash32(data: Bytes) -> bytes:
    return (xxh3_64_intdigest(data) & 0xFFFFFFFF).to_bytes(HASH_SIZE, "little")


def varint(value: int) -> bytes:
    groups = bytearray()
    while value >= 0x80:
        groups.append(value & 0x7F | 0x80)
        value >>= 7
    groups.append(value)
    return bytes(groups)
