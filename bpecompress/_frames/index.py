"""Finds every block from the end of the input, reading little but the end markers."""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from bpecompress._core.block.headers import (
    END_SYNC,
    FIRST_SHORT,
    FRAME_HEADER_SIZE,
    MAX_HEADER_SIZE,
    check_frame_header,
    read_block_header,
    version_of,
)
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.frame.end_marker import (
    MAX_TAIL_SIZE,
    SHORT_END_SIZE,
    FrameIndex,
    read_index,
    read_short_end,
    read_tail,
)
from bpecompress._core.frame.walker import STRICT_VERSION, require_padding
from bpecompress._core.open_block.decoder import END_OF_PIECES, PieceDecoder
from bpecompress._errors import CorruptDataError, TruncatedError
from bpecompress._format import MAGIC
from bpecompress._frames.blocks import Block

# Given an offset and a size, returns those bytes of the input, or as many as there are.
ReadAt = Callable[[int, int], bytes]

# Zeros are searched in reads that start small, since there are few as a rule, and then grow.
_FIRST_READ, _LARGEST_READ = 64, 1 << 20


class Input(Protocol):
    """Compressed bytes with random access."""

    size: int

    def read_at(self, offset: int, size: int, /) -> bytes: ...


class Entry(NamedTuple):
    offset: int
    end: int
    frame_start: int
    raw_offset: int  # Within the frame's content.
    raw_size: int  # It is 0 for a skippable block.
    version: int  # Of the frame. Its first block has the version byte, which a short header needs.


class EndMarker(NamedTuple):
    offset: int
    end: int
    frame_start: int  # It is negative if the start of the input is lost.
    index_size: int
    content_checksum: int | None  # A short end has none.

    @property
    def is_short(self) -> bool:
        return self.content_checksum is None


class Frame(NamedTuple):
    start: int
    entries: list[Entry]
    content_checksum: int


def read_frames(read_at: ReadAt, size: int, most: int | None = None) -> list[Frame]:
    """Check and return the input's frames, or the last `most` of them. No payload is read."""
    check_frame_header(read_at(0, FRAME_HEADER_SIZE), 0)
    frames: list[Frame] = []
    while size and len(frames) != most:
        frames.append(_read_frame(read_at, size))
        size = frames[-1].start
    return frames[::-1]


def read_block(read_at: ReadAt, entry: Entry, table: SharedTable | None = None) -> Block:
    data = memoryview(read_at(entry.offset, entry.end - entry.offset))
    header = read_block_header(data, entry.offset, entry.version)
    payload, end, pieces = data[header.payload_offset - header.offset :], header.end, None
    if header.starts_open_block and payload[-len(END_OF_PIECES) :] == END_OF_PIECES:
        # Only the index has an open block's sizes. Decoding holds the pieces to them.
        payload, end, pieces = payload[: -len(END_OF_PIECES)], entry.end, PieceDecoder()
        header = header.next_run(entry.raw_size, len(payload), 0)
    stated = entry.offset, end, header.frame_start, header.raw_offset, header.raw_size
    if (*stated, entry.version) != entry or len(data) < entry.end - entry.offset:
        raise CorruptDataError("a block does not match the index", entry.offset)
    return Block(header, payload, pieces, table)


def read_end_marker(read_at: ReadAt, end: int) -> EndMarker | None:
    """The marker that stops at `end`, if one seems to. Its index is not read."""
    last = read_at(max(end - MAX_TAIL_SIZE, 0), min(end, MAX_TAIL_SIZE))
    if 0 < (size := read_short_end(last)) <= end and read_at(end - size, len(MAGIC)) == MAGIC:
        return EndMarker(end - SHORT_END_SIZE, end, end - size, 0, None)
    if tail := read_tail(last):
        to_frame_start, to_marker_start, index_size, content_checksum = tail
        offset = end - to_marker_start
        if offset >= 0 and read_at(offset, len(END_SYNC)) == END_SYNC:
            return EndMarker(offset, end, end - to_frame_start, index_size, content_checksum)
    return None


def read_entries(read_at: ReadAt, marker: EndMarker, version_byte: int) -> list[Entry]:
    """Check and unpack the index of a marker that has one."""
    index_start = marker.offset + len(END_SYNC)
    entries, version = [], version_byte
    position, raw_offset = marker.frame_start + FRAME_HEADER_SIZE, 0
    index = read_at(index_start, marker.index_size)
    for raw_size, size in read_index(index, index_start, version_of(version_byte)):
        end = position + size
        entries.append(Entry(position, end, marker.frame_start, raw_offset, raw_size, version))
        position, raw_offset, version = end, raw_offset + raw_size, version_of(version_byte)
    if position != marker.offset:
        raise _damaged(marker.end)
    return entries


def before_zeros(read_at: ReadAt, end: int) -> int:
    """Where the last byte before `end` that is not zero ends, or 0 if there is none."""
    step = _FIRST_READ
    while not (kept := read_at(max(end - step, 0), min(step, end)).rstrip(b"\0")) and end > step:
        end, step = end - step, min(4 * step, _LARGEST_READ)
    return max(end - step, 0) + len(kept)


def after_zeros(read_at: ReadAt, offset: int) -> int:
    """Where the zeros from `offset` on end, which may be the end of the input."""
    step = _FIRST_READ
    while (data := read_at(offset, step)) and not data.strip(b"\0"):
        offset, step = offset + len(data), min(4 * step, _LARGEST_READ)
    return offset + len(data) - len(data.lstrip(b"\0"))


def _read_frame(read_at: ReadAt, padded_end: int) -> Frame:
    marker = read_end_marker(read_at, end := before_zeros(read_at, padded_end))
    if marker is None or (start := marker.frame_start) < 0:
        raise _damaged(end)
    version = check_frame_header(read_at(start, FRAME_HEADER_SIZE), start)
    if version_of(version) >= STRICT_VERSION:
        require_padding(start, end, padded_end)
    if marker.index_size and marker.content_checksum is not None:
        return Frame(start, read_entries(read_at, marker, version), marker.content_checksum)
    # With no index there is one block at most, and its header says what the marker must be.
    index, entries, first = FrameIndex(), [], start + FRAME_HEADER_SIZE
    if first < marker.offset:
        index.add(header := read_block_header(read_at(first, MAX_HEADER_SIZE), first, version))
        entries.append(Entry(first, header.end, start, 0, header.raw_size, version))
    checksum = None if version >= FIRST_SHORT else index.content_checksum
    if (start + index.size, checksum) != (marker.offset, marker.content_checksum):
        raise _damaged(end)
    return Frame(start, entries, index.content_checksum)


def _damaged(end: int) -> TruncatedError:
    return TruncatedError("the data is cut short, or an end marker is damaged", end)
