"""Finds every intact block header and end marker in a file, whichever frame it belongs to."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bpecompress._errors import BPEError
from bpecompress._files.streams import Window
from bpecompress._format import END_SYNC, HASH_SIZE, MAX_VARINT_SIZE, STOP, SYNC, varint
from bpecompress._frames.headers import (
    FRAME_HEADER,
    MAX_HEADER_SIZE,
    BlockHeader,
    read_block_header,
    read_varint,
)
from bpecompress._frames.index import is_plausible, read_entries

_EITHER_SYNC = re.compile(re.escape(SYNC) + b"|" + re.escape(END_SYNC))
_CHUNK = 1 << 20
# Each end marker that seems to start inside a false index would be read to the end of that index,
# which takes quadratic time. So an index longer than this is not searched for further markers.
_LONG_INDEX = 1024
_TAIL = 2 * HASH_SIZE + 4 * MAX_VARINT_SIZE + len(STOP)  # One entry, and all that follows it.


class Landmark(NamedTuple):
    offset: int
    end: int
    frame_start: int
    # This is the size of the frame's content before it. An end marker with no index cannot say.
    raw_offset: int | None
    header: BlockHeader | None  # An end marker has none.

    @property
    def is_first(self) -> bool:
        """Whether it comes right after its frame's header."""
        return self.offset == self.frame_start + len(FRAME_HEADER)


def find_landmarks(window: Window) -> Iterator[Landmark]:
    searched_to = 0
    for start in range(0, window.size, _CHUNK):
        chunk = window.read_at(start, _CHUNK + MAX_HEADER_SIZE)
        for found in _EITHER_SYNC.finditer(chunk, 0, _CHUNK + 1):
            offset = start + found.start()
            try:
                if found[0] == SYNC:
                    head = read_block_header(memoryview(chunk)[found.start() :], offset)
                    yield Landmark(offset, head.end, head.frame_start, head.raw_offset, head)
                elif offset >= searched_to:
                    marker, reached = _read_end_marker(window, offset)
                    searched_to = reached if reached - offset > _LONG_INDEX else 0
                    if marker:
                        yield marker
            except BPEError:
                continue


def has_frame_header(window: Window, offset: int) -> bool:
    return offset >= 0 and window.read_at(offset, len(FRAME_HEADER)) == FRAME_HEADER


def first_nonzero(window: Window, offset: int) -> int:
    """Where the zeros from `offset` on end, which may be the end of the file."""
    step = 64
    while (data := window.read_at(offset, step)) and not data.strip(b"\0"):
        offset, step = offset + len(data), min(4 * step, _CHUNK)
    return offset + len(data) - len(data.lstrip(b"\0"))


def _read_end_marker(window: Window, offset: int) -> tuple[Landmark | None, int]:
    """Read forwards, trying each length of index. Also returns how far that went."""
    index_start = at = offset + len(END_SYNC)
    while True:
        data = window.read_at(at, _TAIL).ljust(_TAIL, b"\0")
        index_size = at - index_start and at - index_start + HASH_SIZE
        fields = data[HASH_SIZE + HASH_SIZE * bool(index_size) :]
        if fields.startswith(stated := varint(index_size)[::-1]):
            size_at = index_start + index_size + HASH_SIZE + len(stated)
            if marker := _complete(window, offset, index_size, size_at, fields[len(stated) :]):
                return marker, at
        try:
            raw_size, end = read_varint(data, 0, at)
            block_size, end = read_varint(data, end, at)
        except BPEError:
            return None, at
        if not is_plausible(raw_size, block_size):
            return None, at
        at += end


def _complete(
    window: Window, offset: int, index_size: int, size_at: int, rest: bytes
) -> Landmark | None:
    """`rest` lies at `size_at`, and should be `frame_size` and `stop`."""
    if not (found := re.match(rb"([\x01-\x7f][\x80-\xff]{0,8})" + re.escape(STOP), rest)):
        return None
    frame_start = size_at - read_varint(found[1][::-1], 0, size_at)[0]
    blocks_size = offset - frame_start - len(FRAME_HEADER)
    raw_size = None if blocks_size else 0
    if index_size:
        index = window.read_at(offset + len(END_SYNC), index_size)
        try:
            last = read_entries(index, frame_start, offset)[-1]
        except BPEError:
            return None
        if last.end != offset:
            return None
        raw_size = last.raw_offset + last.raw_size
    if blocks_size < 0:
        return None
    return Landmark(offset, size_at + found.end(), frame_start, raw_size, None)
