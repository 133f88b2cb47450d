"""Verifies a file up to where its writer stopped, and works out how to end it there."""

import sys
from collections import deque
from typing import NamedTuple

from bpecompress._arguments import over_the_limit
from bpecompress._core.block.headers import BYTE_CODES, STORED, TABLE_CODES, BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable, is_label
from bpecompress._core.frame.end_marker import FrameIndex
from bpecompress._core.frame.walker import FrameWalker
from bpecompress._core.open_block.decoder import LARGEST_PIECE, PieceDecoder
from bpecompress._errors import BPEError, CorruptDataError, TruncatedError, UnsupportedFormatError
from bpecompress._format import HASH_SIZE, varint
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import Input, before_zeros, read_end_marker
from bpecompress._frames.landmarks import find_landmarks
from bpecompress._frames.sources import RecentBlocks

_LEAST_READ = 4096
_TELLING_SIZE = 5  # The start of a payload that shows its kind.
_PIECE_BITS, _TRANSFORMS = range(10, 21), range(6)


class Mend(NamedTuple):
    keep: int  # The bytes up to the end of the last whole piece, block or frame.
    dropped: int
    ending: bytes
    torn_block: BlockHeader | None = None  # The cut lies in its payload. It is not an open one.
    drops_zeros: bool = False  # They follow a whole frame and are not padding.


def plan_mend(
    window: Input,
    table: SharedTable | None,
    walker: FrameWalker | None = None,
    most_content: int = sys.maxsize,
) -> Mend:
    """Verify every block up to the place where the file is torn, or to its end.

    Other damage raises, and a new `walker` that was passed in then shows how far it came.
    """
    # After a power cut, the last bytes that were written may read as zeros.
    written = before_zeros(window.read_at, window.size) or window.size
    walker, index, keep, torn_block = walker or FrameWalker(), FrameIndex(), 0, None
    pieces, unkept, content_size = PieceDecoder(), deque[BlockHeader](), 0
    recent = RecentBlocks(window.read_at)
    while walker.position < window.size:
        start, header, is_piece = walker.position, None, walker.in_open_block
        try:
            if header := _advance(walker, window, window.size):
                if (content_size := content_size + header.raw_size) > most_content:
                    raise over_the_limit(most_content)
                pieces = PieceDecoder() if header.starts_open_block else pieces
                payload = window.read_at(header.payload_offset, header.payload_size)
                recent.link(Block(header, payload, pieces, table)).content()
        except (CorruptDataError, UnsupportedFormatError):
            is_cut = header.end > written if header else _is_cut(walker, window, written)
            if is_cut and is_piece:  # A piece's sizes have no check of their own.
                is_cut = pieces.is_torn(window.read_at(start, min(written - start, LARGEST_PIECE)))
            if is_cut and header and header.is_short:  # Nor do a short header's.
                is_cut = _suits_payload(window, header, written)
                is_cut = is_cut and not _frame_goes_on(window, header)
            # If a whole end marker follows, bytes are missing from the middle, and not the end.
            if not is_cut or _has_end_marker(window, start, written):
                raise
            torn_block = None if is_piece else header
            break
        if header:
            unkept.append(header)
            if not header.starts_open_block:  # That is worth keeping only with what follows it.
                while unkept:
                    index.add(unkept.popleft())
                keep = header.end
        elif walker.may_end:
            index, unkept, keep = FrameIndex(), deque(), walker.position
    if walker.may_end and (end := end_of_frames(walker)) < keep:
        # No reader would get past these zeros to a frame that was appended after them.
        return Mend(end, window.size - end, b"", drops_zeros=True)
    return Mend(keep, window.size - keep, index.ending() if index.block_count else b"", torn_block)


def _suits_payload(window: Input, short: BlockHeader, written: int) -> bool:
    """Half of all noise after a magic looks like a short header, but hardly any passes this."""
    if written < short.payload_offset - HASH_SIZE:  # Zeros stand in for part of its sizes.
        return True
    if short.kind == STORED or short.payload_size > short.raw_size:
        return short.payload_size == short.raw_size
    if written - short.payload_offset < _TELLING_SIZE:
        return True
    start = window.read_at(short.payload_offset, _TELLING_SIZE)
    if short.kind == TABLE_CODES:
        return is_label(start)
    if short.kind == BYTE_CODES:
        return start.startswith(varint(short.raw_size))  # So little content is one segment.
    return start[0] in _PIECE_BITS and start[1] in _TRANSFORMS


def end_of_frames(walker: FrameWalker) -> int:
    """Where the last frame ends, with the zeros after it if the walker allows them."""
    try:
        walker.check_padding()
    except CorruptDataError as error:
        return error.offset
    return walker.position


def _has_end_marker(window: Input, start: int, end: int) -> bool:
    """Two bytes often point to an earlier magic by chance, so a short end must name a later one."""
    marker = read_end_marker(window.read_at, end)
    return (
        marker is not None and (marker.frame_start if marker.is_short else marker.offset) >= start
    )


def _frame_goes_on(window: Input, header: BlockHeader) -> bool:
    """Whether its frame has another landmark, which a cut within its payload would not leave."""
    marks = find_landmarks(window, range(header.frame_start, window.size))
    own = (mark for mark in marks if mark.frame_start == header.frame_start)
    return any(not (mark.header and mark.header.is_short) for mark in own)


def _advance(walker: FrameWalker, window: Input, end: int) -> BlockHeader | None:
    """Pass the next element of a file that stops at `end`."""
    size, left = _LEAST_READ, max(end - walker.position, 0)
    while True:
        try:
            return walker.advance(window.read_at(walker.position, min(size, left)))
        except TruncatedError:
            if size >= left:
                raise
            size *= 4


def _is_cut(walker: FrameWalker, window: Input, end: int) -> bool:
    """Whether the bytes up to `end` are a valid start of the next element."""
    try:
        _advance(walker, window, end)
    except BPEError as error:
        return isinstance(error, TruncatedError)
    return False
