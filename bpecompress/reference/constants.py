"""The constants of docs/format.md, under the names that it gives them."""

from enum import IntEnum

MAGIC = b"\x89BPE"
VERSION = 1
SYNC = b"\xb7\x1c"
END_SYNC = b"\xb7\x1e"
STOP = b"\xe5"

MAX_VARINT_SIZE = 10
MAX_BLOCK_SIZE = 1 << 24

MAX_SYMBOL_SIZE = 4096
MAX_DEPTH = 255
MAX_SPELLED_FACTOR = 16
MAX_SPELLED_SIZE = 1 << 24
MAX_BYTE_RULES = 512
MAX_WIDE_RULES = 65280


class Kind(IntEnum):
    STORED = 0
    BYTE_CODES = 1
    WIDE_CODES = 2
