"""The frame header and the block header."""

from typing import NamedTuple

from bpecompress._errors import (
    CorruptDataError,
    NotBPEError,
    TruncatedError,
    UnsupportedFormatError,
)
from bpecompress._format import (
    HASH_SIZE,
    MAGIC,
    MAX_BLOCK_SIZE,
    MAX_VARINT_SIZE,
    SYNC,
    VERSION,
    Bytes,
    Kind,
    hash32,
)

FRAME_HEADER = MAGIC + bytes([VERSION])
MAX_HEADER_SIZE = len(SYNC) + 1 + 4 * MAX_VARINT_SIZE + 2 * HASH_SIZE
_KINDS = frozenset(Kind)


def cut_short(where: str, offset: int) -> TruncatedError:
    return TruncatedError(f"the data is cut short {where}", offset)


class BlockHeader(NamedTuple):
    offset: int  # Of the header, in the input.
    payload_offset: int
    end: int  # Of the payload.
    kind: int
    frame_start: int  # Where the header says that its frame starts in the input.
    raw_offset: int  # Within the frame's content.
    raw_size: int
    checksum: bytes

    @property
    def size(self) -> int:
        """Of the payload."""
        return self.end - self.payload_offset


def read_varint(data: Bytes, start: int, origin: int) -> tuple[int, int]:
    """Return the varint at `start` and its end. Raises IndexError if `data` stops first."""
    value = 0
    for group in range(MAX_VARINT_SIZE):
        byte = data[start + group]
        value |= (byte & 0x7F) << 7 * group
        if byte < 0x80:
            if (byte or not group) and not value >> 64:
                return value, start + group + 1
            break
    raise CorruptDataError("a varint is malformed", origin + start)


def check_frame_header(data: Bytes, offset: int) -> None:
    """Check the start of `data`, which lies at `offset` in the input."""
    if not MAGIC.startswith(data[: len(MAGIC)]):
        if offset:
            raise CorruptDataError("the bytes after a frame are not another frame", offset)
        raise NotBPEError("not a .bpe file: the magic number is missing", offset)
    if len(data) < len(FRAME_HEADER):
        raise cut_short("in a frame header", offset + len(data))
    if (version := data[len(MAGIC)]) != VERSION:
        raise UnsupportedFormatError(
            f"format version {version} needs a later bpecompress", offset + len(MAGIC)
        )


def read_block_header(data: Bytes, offset: int) -> BlockHeader:
    """Verify the header at the start of `data`, which lies at `offset` in the input."""
    head = bytes(data[:MAX_HEADER_SIZE])
    if not SYNC.startswith(head[: len(SYNC)]):
        raise CorruptDataError("neither a block nor the end marker starts here", offset)
    try:
        frame_offset, at = read_varint(head, len(SYNC) + 1, offset)
        raw_offset, at = read_varint(head, at, offset)
        raw_size, at = read_varint(head, at, offset)
        payload_size, at = read_varint(head, at, offset)
    except IndexError:
        at = len(head)
    check_at = at + HASH_SIZE
    size = check_at + HASH_SIZE
    if size > len(head):
        raise cut_short("before the end marker", offset + len(head))
    if head[check_at:size] != hash32(head[:check_at]):
        raise CorruptDataError("a block header fails its check", offset)
    if (kind := head[len(SYNC)]) not in _KINDS:
        raise UnsupportedFormatError(f"block kind {kind} needs a later bpecompress", offset)
    if not (0 < raw_size <= MAX_BLOCK_SIZE and 0 < payload_size <= MAX_BLOCK_SIZE):
        raise CorruptDataError("a block's size is not between 1 byte and 16 MiB", offset)
    payload_offset = offset + size
    return BlockHeader(
        offset,
        payload_offset,
        payload_offset + payload_size,
        kind,
        offset - frame_offset,
        raw_offset,
        raw_size,
        head[at:check_at],
    )
