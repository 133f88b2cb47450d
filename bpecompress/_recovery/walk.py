"""Salvages the intact blocks of a damaged file.

After damage, the next block header may belong to a `.bpe` file that is nested in a payload. So the
walk resumes only at a landmark that is proved to be the outer file's:

1. it names the start of the current frame as its own; or
2. its frame starts where no payload can be: right after the last block or its end marker; or
3. landmarks chain from it to a clean end of the file, past the stated end of a cut block, or
   further than any payload could reach.
"""

from collections.abc import Generator, Iterator
from operator import eq
from typing import NamedTuple

from bpecompress._errors import CorruptDataError
from bpecompress._files.streams import Window
from bpecompress._format import END_SYNC, MAX_BLOCK_SIZE, hash32, varint
from bpecompress._frames.blocks import decoded
from bpecompress._frames.end_marker import Ledger
from bpecompress._frames.headers import FRAME_HEADER, MAX_HEADER_SIZE, BlockHeader
from bpecompress._frames.index import LEAST_BLOCK_SIZE
from bpecompress._recovery.graph import Chart
from bpecompress._recovery.landmarks import Landmark, first_nonzero

# All holes together are at most this, plus the most that our encoder packs into the damaged bytes.
_HOLE_FLOOR = 64 << 20
_HOLE_FACTOR = 1 << 14
_LEAST_HEADER_SIZE = LEAST_BLOCK_SIZE - 1
# The end marker of other blocks differs in nearly all four bytes of its content checksum.
_MOST_WRONG_MARKER_BYTES = 2


class Damage(NamedTuple):
    start: int  # In the input.
    end: int
    hole: int  # Bytes of content to leave as zeros.
    exact: bool  # Whether just that much content was lost.
    # Where a frame starts that was skipped only because it might be a nested one.
    doubtful: int | None = None


class HoleAllowance:
    """How many more zeros may stand for lost content, so that false headers cannot fill a disk."""

    def __init__(self) -> None:
        self._left = _HOLE_FLOOR

    def grant(self, hole: int, damaged_size: int) -> int:
        self._left += _HOLE_FACTOR * damaged_size
        hole = min(hole, self._left)
        self._left -= hole
        return hole


def salvage(window: Window, allowance: HoleAllowance | None = None) -> Iterator[bytes | Damage]:
    """Yield verified content, and the damage between it, in order."""
    allowance = allowance or HoleAllowance()
    counted_to = 0  # Damaged ranges can overlap, and each byte must count only once.
    for piece in _Walk(window).run():
        if isinstance(piece, Damage):
            hole = allowance.grant(piece.hole, max(piece.end - max(piece.start, counted_to), 0))
            counted_to = max(counted_to, piece.end)
            yield piece._replace(hole=hole, exact=piece.exact and hole == piece.hole)
        else:
            yield piece


class _Walk:
    def __init__(self, window: Window) -> None:
        self._window = window
        self._chart = Chart(window)
        self._position = 0  # All input before it is accounted for.
        self._start_frame(0)

    def _start_frame(self, start: int) -> None:
        self._frame_start = start
        self._raw_size = 0
        self._ledger: Ledger | None = Ledger()  # None once a header is lost.
        self._lost: BlockHeader | None = None  # The last block, if its payload was damaged.

    def run(self) -> Iterator[bytes | Damage]:
        start = 0
        while (yield from self._walk_frame(start)):
            start = first_nonzero(self._window, self._position)
            if start == self._window.size:
                return

    def _walk_frame(self, start: int) -> Generator[bytes | Damage, None, bool]:
        """Go on to the next end marker. Returns whether there was one."""
        self._start_frame(start)
        earliest = self._position  # What looks like padding may be a frame's start, zeroed.
        if self._has_magic(start):
            earliest, self._position = start, start + len(FRAME_HEADER)
        while True:
            mark = self._chart.first_of_frame(earliest, self._frame_start, self._position)
            is_next = mark and mark.offset == self._position
            if not (mark and is_next and mark.raw_offset in (self._raw_size, None)):
                mark, damage = self._resume(mark)
                yield damage
            if mark is None:
                return False
            yield from self._take(mark)
            if mark.header is None:
                return True
            earliest = self._frame_start

    def _take(self, mark: Landmark) -> Iterator[bytes | Damage]:
        self._position, self._lost = min(mark.end, self._window.size), None
        if (header := mark.header) is None:
            if self._ledger and not self._is_our_end(mark):
                yield Damage(mark.offset, mark.end, 0, self._resembles_our_end(mark.offset))
            return
        try:
            yield decoded(header, self._window.read_at(header.payload_offset, header.size))
        except CorruptDataError:
            self._lost = header
            yield Damage(mark.offset, self._position, header.raw_size, exact=True)
        self._raw_size += header.raw_size
        if self._ledger:
            self._ledger.add(header.raw_size, header.end - header.offset, header.checksum)

    def _resume(self, same_frame: Landmark | None) -> tuple[Landmark | None, Damage]:
        """Find where to go on, and enter that landmark's frame."""
        start, size = self._position, self._window.size
        next_frame, only_marker = (None, False) if same_frame else self._after_end_marker()
        mark = same_frame or next_frame or self._first_outer()
        doubtful = None if same_frame else self._first_doubtful(mark.offset if mark else size)
        if mark is None:
            return None, Damage(start, size, 0, only_marker, doubtful)

        raw_offset = self._raw_size if mark.raw_offset is None else mark.raw_offset
        has_own_start = not same_frame and self._has_magic(mark.frame_start)
        if next_frame or has_own_start or raw_offset < self._raw_size:
            hole, exact = mark.raw_offset or 0, only_marker and mark.raw_offset is not None
        else:
            # If the frame has moved, bytes were cut out or put in, maybe with whole frames. Only an
            # end marker that matches our blocks shows that this is still the same frame.
            is_placed = mark.frame_start <= start if same_frame else self._is_our_end(mark)
            hole = raw_offset - self._raw_size
            exact = is_placed and bool(raw_offset or mark.raw_offset == 0)

        is_first = mark.offset == mark.frame_start + len(FRAME_HEADER)
        self._start_frame(mark.frame_start)
        self._raw_size, self._ledger = mark.raw_offset or 0, Ledger() if is_first else None
        end = mark.frame_start if is_first and has_own_start else mark.offset
        return mark, Damage(min(start, end), end, hole, exact, doubtful)

    def _after_end_marker(self) -> tuple[Landmark | None, bool]:
        """Suppose that the frame's blocks are over. Returns the next frame's first landmark, and
        whether nothing but the end marker can be missing."""
        if not self._ledger:
            return None, False
        end = self._frame_start + self._ledger.size + len(self._ledger.end_marker())
        mark = self._chart.first_of_frame(end, first_nonzero(self._window, end), end)
        # A file that is cut inside the marker may have had any number of frames after it.
        fits = end == (mark.frame_start if mark else self._window.size)
        return mark, fits and self._resembles_our_end(self._position)

    def _resembles_our_end(self, offset: int) -> bool:
        """Whether enough of an end marker is at `offset` to show that the frame had our blocks."""
        assert self._ledger
        expected = self._ledger.end_marker()
        found = self._window.read_at(offset, len(expected))
        wrong = len(expected) - sum(map(eq, found, expected))
        return wrong <= _MOST_WRONG_MARKER_BYTES or self._ledger.content_checksum in found

    def _first_outer(self) -> Landmark | None:
        chart, position, lost, size = self._chart, self._position, self._lost, self._window.size
        if lost and lost.end < size:
            for inside in chart.exposed(lost.payload_offset, lost.end):
                if chart.reach(inside) > lost.end:
                    return inside
        if mark := next(chart.exposed(position, size), None):
            leaves_no_room = -len(FRAME_HEADER) <= mark.frame_start - position < _LEAST_HEADER_SIZE
            if leaves_no_room or self._at_end_marker():
                return mark
        # Bytes may be missing from a lost payload, so what follows it can lie within its stated
        # size. But if a payload reaches the end of the file, a frame that ends there may be nested.
        marks = chart.outer_from(lost.payload_offset if lost else position)
        if lost and lost.end >= size:
            marks = (mark for mark in marks if mark.frame_start <= self._frame_start)
        mark = next(marks, None)
        return None if mark and self._is_stored_payload(mark.frame_start) else mark

    def _is_stored_payload(self, start: int) -> bool:
        """Whether what is left of a header before `start` describes the rest of the file."""
        size = self._window.size - start
        if not 0 < start - self._position <= MAX_HEADER_SIZE or size > MAX_BLOCK_SIZE:
            return False
        header = self._window.read_at(self._position, start - self._position)
        return varint(size) * 2 in header or hash32(self._window.read_at(start, size)) in header

    def _first_doubtful(self, end: int) -> int | None:
        first = self._lost.payload_offset if self._lost else self._position
        starts = (mark.frame_start for mark in self._chart.exposed(first, end))
        return next(filter(self._has_magic, starts), None)

    def _at_end_marker(self) -> bool:
        return (
            bool(self._ledger) and self._window.read_at(self._position, len(END_SYNC)) == END_SYNC
        )

    def _is_our_end(self, mark: Landmark) -> bool:
        found = b"" if mark.header else self._window.read_at(mark.offset, mark.end - mark.offset)
        return self._ledger is not None and found == self._ledger.end_marker()

    def _has_magic(self, start: int) -> bool:
        return start >= 0 and self._window.read_at(start, len(FRAME_HEADER)) == FRAME_HEADER
