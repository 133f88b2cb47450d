"""Salvages the intact blocks of a damaged file.

After damage, the next block header may belong to a `.bpe` file that is nested in a payload. So the
walk resumes only at a landmark that is proved to be the outer file's:

1. it names the start of the current frame as its own; or
2. its frame starts where no payload can be: right after the last block or its end marker; or
3. landmarks chain from it to a clean end of the file, past the stated end of a cut block, or
   further than any payload could reach.
"""

from collections.abc import Iterator
from typing import NamedTuple

from bpecompress._errors import CorruptDataError
from bpecompress._files.chart import Chart
from bpecompress._files.landmarks import Landmark, first_nonzero
from bpecompress._files.streams import Window
from bpecompress._format import END_SYNC
from bpecompress._frames.blocks import decoded
from bpecompress._frames.end_marker import Ledger
from bpecompress._frames.headers import FRAME_HEADER, BlockHeader
from bpecompress._frames.index import LEAST_BLOCK_SIZE

# A hole is at most this, plus the most that our encoder packs into as many bytes as were damaged.
_HOLE_FLOOR = 64 << 20
_HOLE_FACTOR = 1 << 14


class Damage(NamedTuple):
    start: int  # In the input.
    end: int
    hole: int  # Bytes of content to leave as zeros.
    exact: bool  # Whether just that much content was lost.
    # Where a frame starts that was skipped only because it might be a nested one.
    doubtful: int | None = None


def salvage(window: Window) -> Iterator[bytes | Damage]:
    """Yield verified content, and the damage between it, in order."""
    return _Walk(window).run()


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
        while (start := self._position and first_nonzero(self._window, self._position)) < max(
            self._window.size, 1
        ):
            self._start_frame(start)
            earliest = self._position  # What looks like padding may be a frame's start, zeroed.
            if self._window.read_at(start, len(FRAME_HEADER)) == FRAME_HEADER:
                earliest, self._position = start, start + len(FRAME_HEADER)
            while True:
                mark = self._chart.first_of_frame(earliest, self._frame_start, self._position)
                if not (mark and mark.offset == self._position and self._is_next(mark)):
                    mark, damage = self._resume(mark)
                    yield damage
                if mark is None:
                    return
                earliest = self._frame_start
                yield from self._take(mark)
                if mark.header is None:
                    break

    def _is_next(self, mark: Landmark) -> bool:
        return mark.raw_offset in (self._raw_size, None)

    def _take(self, mark: Landmark) -> Iterator[bytes | Damage]:
        self._position, self._lost = min(mark.end, self._window.size), None
        if (header := mark.header) is None:
            if self._ledger and not self._is_our_end(mark):
                yield Damage(mark.offset, mark.end, 0, exact=True)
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
        mark = same_frame
        ended = False  # Whether just the end marker is damaged.
        if not mark and self._ledger:
            end = self._frame_start + self._ledger.size + len(self._ledger.end_marker())
            mark = self._chart.first_of_frame(end, first_nonzero(self._window, end), end)
            in_marker = self._window.read_at(start, len(END_SYNC)) == END_SYNC
            ended = end == (mark.frame_start if mark else size) or (end > size and in_marker)
        is_new = bool(mark) and not same_frame
        mark = mark or self._first_outer()
        first = self._lost.payload_offset if self._lost else start
        skipped = () if same_frame else self._chart.exposed(first, mark.offset if mark else size)
        doubtful = next((other.frame_start for other in skipped if self._has_magic(other)), None)
        if mark is None:
            return None, Damage(start, size, 0, ended, doubtful)

        raw_offset = self._raw_size if mark.raw_offset is None else mark.raw_offset
        is_new = is_new or raw_offset < self._raw_size or (not same_frame and self._has_magic(mark))
        if is_new:
            hole, exact = mark.raw_offset or 0, ended and mark.raw_offset is not None
        else:
            # If the frame has moved, bytes were cut out or put in, maybe with whole frames. Only an
            # end marker that matches our blocks shows that this is still the same frame.
            is_placed = mark.frame_start <= start if same_frame else self._is_our_end(mark)
            hole = raw_offset - self._raw_size
            exact = is_placed and bool(raw_offset or mark.raw_offset == 0)
        end = mark.offset
        if is_new and self._has_magic(mark) and end == mark.frame_start + len(FRAME_HEADER):
            end = mark.frame_start
        self._start_frame(mark.frame_start)
        self._raw_size = mark.raw_offset or 0
        if mark.offset > mark.frame_start + len(FRAME_HEADER):
            self._ledger = None
        start = min(start, end)
        most = _HOLE_FLOOR + _HOLE_FACTOR * (end - start)
        return mark, Damage(start, end, min(hole, most), exact and hole <= most, doubtful)

    def _is_our_end(self, mark: Landmark) -> bool:
        found = b"" if mark.header else self._window.read_at(mark.offset, mark.end - mark.offset)
        return self._ledger is not None and found == self._ledger.end_marker()

    def _has_magic(self, mark: Landmark) -> bool:
        start = mark.frame_start
        return start >= 0 and self._window.read_at(start, len(FRAME_HEADER)) == FRAME_HEADER

    def _first_outer(self) -> Landmark | None:
        chart, position, lost = self._chart, self._position, self._lost
        if lost and lost.end < self._window.size:
            for inside in chart.exposed(lost.payload_offset, lost.end):
                if chart.reach(inside) > lost.end:
                    return inside
        if mark := next(chart.exposed(position, self._window.size), None):
            has_ended = self._ledger and self._window.read_at(position, len(END_SYNC)) == END_SYNC
            if (
                has_ended
                or -len(FRAME_HEADER) <= mark.frame_start - position < LEAST_BLOCK_SIZE - 1
            ):
                return mark
        if not lost:
            return next(chart.outer_from(position), None)
        # Bytes may be missing from the lost payload, so what follows it can lie within its stated
        # size. But if the file ends there, a whole frame may be a nested one that ends at the cut.
        is_cut = lost.end >= self._window.size
        marks = chart.outer_from(lost.payload_offset)
        return next((m for m in marks if not (is_cut and m.frame_start > self._frame_start)), None)
