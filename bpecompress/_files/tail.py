"""Mends the end of a file whose writer stopped in the middle of a frame."""

from collections import deque
from typing import IO, NamedTuple

from bpecompress._core.frame.end_marker import FrameIndex
from bpecompress._core.frame.headers import BlockHeader
from bpecompress._core.frame.walker import FrameWalker
from bpecompress._core.open_block.decoder import LARGEST_PIECE, PieceDecoder
from bpecompress._errors import BPEError, TruncatedError
from bpecompress._files.streams import Window, write_all
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import before_zeros, read_end_marker, read_frames

# A cut may fall just where a `.bpe` file that is nested in a payload ends. The last frame then
# looks whole, and only an earlier one shows the cut. So several are checked, but not all: that
# would make a log's appends take quadratic time.
_FRAMES_CHECKED = 16
_LEAST_READ = 4096


class Mend(NamedTuple):
    keep: int  # The bytes up to the end of the last whole piece, block or frame.
    dropped: int
    ending: bytes

    def apply(self, file: IO[bytes], start: int = 0) -> None:
        """`start` is that of the window. If this is stopped in turn, it can be done again."""
        file.truncate(start + self.keep)
        file.seek(start + self.keep)
        write_all(file, self.ending)
        file.flush()


def find_mend(window: Window) -> Mend | None:
    """What would make the file complete, or None if it is. Damage other than a torn end raises."""
    try:
        if window.size:
            read_frames(window.read_at, window.size, _FRAMES_CHECKED)
    except BPEError:
        return plan_mend(window)
    return None


def plan_mend(window: Window) -> Mend:
    """Verify every block up to the place where the file is torn."""
    # After a power cut, the last bytes that were written may read as zeros.
    written = before_zeros(window.read_at, window.size) or window.size
    walker, index, keep = FrameWalker(), FrameIndex(), 0
    pieces, unkept = PieceDecoder(), deque[BlockHeader]()
    while walker.position < window.size:
        start, header, is_piece = walker.position, None, walker.in_open_block
        try:
            if header := _advance(walker, window, window.size):
                pieces = PieceDecoder() if header.starts_open_block else pieces
                payload = window.read_at(header.payload_offset, header.payload_size)
                Block(header, payload, pieces).decoded()
        except BPEError:
            is_cut = header.end > written if header else _is_cut(walker, window, written)
            if is_cut and is_piece:  # A piece's sizes have no check of their own.
                is_cut = pieces.is_torn(window.read_at(start, min(written - start, LARGEST_PIECE)))
            marker = read_end_marker(window.read_at, written)
            # If a whole end marker follows, bytes are missing from the middle, and not the end.
            if not is_cut or (marker and marker.offset >= start):
                raise
            break
        if header:
            unkept.append(header)
            if not header.starts_open_block:  # That is worth keeping only with what follows it.
                while unkept:
                    index.add(unkept.popleft())
                keep = header.end
        elif walker.may_end:
            index, unkept, keep = FrameIndex(), deque(), walker.position
    return Mend(keep, window.size - keep, index.ending() if index.block_count else b"")


def _advance(walker: FrameWalker, window: Window, end: int) -> BlockHeader | None:
    """Pass the next element of a file that stops at `end`."""
    size, left = _LEAST_READ, max(end - walker.position, 0)
    while True:
        try:
            return walker.advance(window.read_at(walker.position, min(size, left)))
        except TruncatedError:
            if size >= left:
                raise
            size *= 4


def _is_cut(walker: FrameWalker, window: Window, end: int) -> bool:
    """Whether the bytes up to `end` are a valid start of the next element."""
    try:
        _advance(walker, window, end)
    except BPEError as error:
        return isinstance(error, TruncatedError)
    return False
