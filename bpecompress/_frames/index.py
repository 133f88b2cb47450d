"""Finds every block from the end of the input, reading little but the end markers."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress._errors import CorruptDataError, TruncatedError
from bpecompress._format import END_SYNC, HASH_SIZE, MAX_BLOCK_SIZE, MAX_VARINT_SIZE, STOP, hash32
from bpecompress._frames.headers import (
    FRAME_HEADER,
    MAX_HEADER_SIZE,
    check_frame_header,
    read_block_header,
    read_varint,
)
from bpecompress._frames.splitter import Block

# Given an offset and a size, returns those bytes of the input, or as many as there are.
ReadAt = Callable[[int, int], bytes]

LEAST_BLOCK_SIZE = 16


class Entry(NamedTuple):
    offset: int
    end: int
    frame_start: int
    raw_offset: int  # Within the frame's content.
    raw_size: int


class Frame(NamedTuple):
    start: int
    entries: list[Entry]
    content_checksum: bytes


def read_frames(read_at: ReadAt, size: int, most: int | None = None) -> list[Frame]:
    """Check and return the input's frames, or the last `most` of them. No payload is read."""
    check_frame_header(read_at(0, len(FRAME_HEADER)), 0)
    frames: list[Frame] = []
    while size and len(frames) != most:
        frames.append(_read_frame(read_at, before_zeros(read_at, size)))
        size = frames[-1].start
    return frames[::-1]


def read_block(read_at: ReadAt, entry: Entry) -> Block:
    data = memoryview(read_at(entry.offset, entry.end - entry.offset))
    header = read_block_header(data, entry.offset)
    stated = header.offset, header.end, header.frame_start, header.raw_offset, header.raw_size
    if stated != entry or len(data) < entry.end - entry.offset:
        raise CorruptDataError("a block does not match the index", entry.offset)
    return Block(header, data[header.payload_offset - header.offset :])


def read_entries(index: bytes, frame_start: int, offset: int) -> list[Entry]:
    """Check and unpack an index that lies at `offset`."""
    varints, at = index[:-HASH_SIZE], 0
    if hash32(varints) != index[-HASH_SIZE:] or varints[-1:] >= b"\x80":
        raise CorruptDataError("the index fails its check", offset)
    entries = []
    position, raw_offset = frame_start + len(FRAME_HEADER), 0
    while at < len(varints):
        raw_size, at = read_varint(varints, at, offset)
        size, at = read_varint(varints, at, offset) if at < len(varints) else (0, at)
        if not is_plausible(raw_size, size):
            raise CorruptDataError("the index has an impossible size", offset + at)
        entries.append(Entry(position, position + size, frame_start, raw_offset, raw_size))
        position, raw_offset = position + size, raw_offset + raw_size
    if len(entries) < 2:
        raise CorruptDataError("the index has fewer than two blocks", offset)
    return entries


def is_plausible(raw_size: int, block_size: int) -> bool:
    largest = MAX_BLOCK_SIZE + MAX_HEADER_SIZE
    return 0 < raw_size <= MAX_BLOCK_SIZE and LEAST_BLOCK_SIZE <= block_size <= largest


def before_zeros(read_at: ReadAt, end: int) -> int:
    """Where the last byte before `end` that is not zero ends, or 0 if there is none."""
    step = 64
    while not (kept := read_at(max(end - step, 0), min(step, end)).rstrip(b"\0")) and end > step:
        end, step = end - step, min(4 * step, 1 << 20)
    return max(end - step, 0) + len(kept)


def ends_with_marker(read_at: ReadAt, start: int, end: int) -> bool:
    """Whether the bytes from `start` to `end` finish with something shaped like an end marker."""
    try:
        return _read_tail(read_at, end)[1] >= start
    except CorruptDataError:
        return False


def _read_tail(read_at: ReadAt, end: int) -> tuple[int, int]:
    backwards = read_at(max(end - 25, 0), min(end, 25))[::-1].ljust(3 * MAX_VARINT_SIZE, b"\0")
    frame_size, at = read_varint(backwards, len(STOP), end)
    start = end - at - frame_size
    index_size, at = read_varint(backwards, at, end)
    marker = end - at - HASH_SIZE - index_size - len(END_SYNC)
    if not backwards.startswith(STOP) or marker < 0 or read_at(marker, 2) != END_SYNC:
        raise CorruptDataError("no end marker", end)
    return start, marker


def _read_frame(read_at: ReadAt, end: int) -> Frame:
    def require(holds: bool) -> None:
        if not holds:
            raise TruncatedError("the data is cut short, or an end marker is damaged", end)

    tail_size = min(end, HASH_SIZE + 2 * MAX_VARINT_SIZE + len(STOP))
    backwards = read_at(end - tail_size, tail_size)[::-1].ljust(3 * MAX_VARINT_SIZE, b"\0")
    require(backwards.startswith(STOP))
    frame_size, at = read_varint(backwards, len(STOP), end - tail_size)
    start = end - at - frame_size
    index_size, at = read_varint(backwards, at, end - tail_size)
    content_checksum = backwards[at : at + HASH_SIZE][::-1]
    marker = end - at - HASH_SIZE - index_size - len(END_SYNC)
    first = start + len(FRAME_HEADER)
    require(start >= 0 and first <= marker and read_at(marker, len(END_SYNC)) == END_SYNC)
    check_frame_header(read_at(start, len(FRAME_HEADER)), start)

    if index_size:
        index_start = marker + len(END_SYNC)
        entries = read_entries(read_at(index_start, index_size), start, index_start)
    elif first < marker:
        header = read_block_header(read_at(first, MAX_HEADER_SIZE), first)
        require(content_checksum == hash32(header.checksum))
        entries = [Entry(first, header.end, start, 0, header.raw_size)]
    else:
        require(content_checksum == hash32(b""))
        entries = []
    require(marker == (entries[-1].end if entries else first))
    return Frame(start, entries, content_checksum)
