"""Finds where a damaged stretch ends, and what it held.

After damage, the next block header may belong to a `.bpe` file that is nested in a payload. So a
gap ends only at a landmark that is proved to be the outer file's:

1. it names the start of the current frame as its own; or
2. its frame starts where no payload can be: right after the last block or its end marker; or
3. landmarks chain from it to a clean end of the file, past the stated end of a cut block, or
   further than any payload could reach.
"""

from enum import Enum, auto
from operator import eq, xor

from bpecompress._core.block.headers import (
    END_SYNC,
    FRAME_HEADER_SIZE,
    MAX_BLOCK_SIZE,
    MAX_HEADER_SIZE,
    SHORT_HEADER_SIZE,
)
from bpecompress._format import HASH_SIZE, hash32, varint
from bpecompress._frames.index import Input, after_zeros
from bpecompress._frames.landmarks import Landmark
from bpecompress._recovery.damage import Damage
from bpecompress._recovery.frame import CurrentFrame
from bpecompress._recovery.graph import LandmarkGraph


class _Lost(Enum):
    """What a gap held."""

    BLOCKS = auto()  # The frame goes on after the gap, so its offsets tell how much is lost.
    BLOCKS_OR_FRAMES = auto()  # It seems to go on, but that may be a later frame of the same shape.
    END_MARKER = auto()  # The frame had no more blocks, and the next one, if any, follows at once.
    UNKNOWN = auto()  # The rest of the frame is lost, and perhaps whole frames after it.


class Gap:
    """A stretch of input from `start` on, where the frame's next landmark should be but is not."""

    def __init__(
        self, window: Input, graph: LandmarkGraph, frame: CurrentFrame, start: int
    ) -> None:
        self._window, self._graph, self._frame, self._start = window, graph, frame, start

    def end_at(self, mark: Landmark) -> Damage:
        """Describe the gap, given a later landmark that names the current frame."""
        # If that frame seems to start after the gap does, bytes were put in or cut out.
        lost = self._lost_before(mark, is_same_frame=mark.frame_start <= self._start)
        return self._damage(lost, mark, mark.offset, doubtful=None)

    def search(self) -> tuple[Landmark | None, Damage]:
        """Find where to go on, if anywhere, when no later landmark names the current frame."""
        size = self._window.size
        if mark := self._first_of_next_frame():
            lost = self._lost_end(mark.frame_start)
        elif not (mark := self._first_outer()):
            return None, self._damage(self._lost_end(size), None, size, self._first_doubtful(size))
        elif self._graph.has_frame_header(mark.frame_start):
            lost = _Lost.UNKNOWN
        else:
            # Bytes were put in or cut out, perhaps with whole frames. Only an end marker that
            # matches our blocks shows that this is still the same frame.
            lost = self._lost_before(mark, is_same_frame=self._frame.is_ended_by(mark))
        is_intact_start = mark.is_first and self._graph.has_frame_header(mark.frame_start)
        end = mark.frame_start if is_intact_start else mark.offset
        return mark, self._damage(lost, mark, end, self._first_doubtful(mark.offset))

    def _lost_before(self, mark: Landmark, is_same_frame: bool) -> _Lost:
        if mark.raw_offset is not None and mark.raw_offset < self._frame.raw_size:
            return _Lost.UNKNOWN  # Offsets never go back within a frame.
        return _Lost.BLOCKS if is_same_frame else _Lost.BLOCKS_OR_FRAMES

    def _lost_end(self, end: int) -> _Lost:
        # The size alone proves nothing, since a torn block can be as long as an end marker. And a
        # file that is cut inside the marker may have had any number of frames after it.
        if end == self._frame.expected_end and self._frame.has_remains_of_end_marker(self._start):
            return _Lost.END_MARKER
        return _Lost.UNKNOWN

    def _damage(self, lost: _Lost, mark: Landmark | None, end: int, doubtful: int | None) -> Damage:
        raw_offset = mark.raw_offset if mark else 0
        if lost in (_Lost.END_MARKER, _Lost.UNKNOWN):
            hole = raw_offset or 0  # The landmark's frame has lost all that came before it.
            exact = lost is _Lost.END_MARKER and raw_offset is not None
        elif raw_offset is None:
            # An end marker with no index closes a frame of one block, whose size it does not give.
            has_that_block = self._frame.raw_size > 0 and not self._frame.disbelieves_header
            hole, exact = 0, lost is _Lost.BLOCKS and has_that_block
        else:
            hole, exact = raw_offset - self._frame.raw_size, lost is _Lost.BLOCKS
        start = self._frame.start if self._frame.disbelieves_header else self._start
        return Damage(min(start, end), end, hole, exact, doubtful)

    def _first_of_next_frame(self) -> Landmark | None:
        """Suppose that the frame's blocks are over, and look behind its end marker and padding."""
        frame = self._frame
        if (end := frame.expected_end) is None:
            return None
        # An empty frame would end within the payload of a short one.
        first = frame.start + FRAME_HEADER_SIZE
        if frame.may_have_lost_short_header and not frame.has_remains_of_end_marker(first):
            return None
        return self._graph.first_of_frame(end, after_zeros(self._window.read_at, end), end)

    def _first_outer(self) -> Landmark | None:
        graph, start, size = self._graph, self._start, self._window.size
        lost = self._frame.lost_block
        if lost and lost.end < size:
            # A frame that starts just before that end has its first landmark just after it.
            margin = FRAME_HEADER_SIZE if self._frame.disbelieves_header else 0
            for inside in graph.exposed(lost.payload_offset, lost.end + margin):
                if graph.reach(inside) > lost.end:
                    return inside
        if mark := next(graph.exposed(start, size), None):
            payload = self._frame.earliest_payload(start)
            leaves_no_room = start - FRAME_HEADER_SIZE <= mark.frame_start < payload
            if leaves_no_room or self._starts_like_end_marker():
                return mark
        # Bytes may be missing from a lost payload, so what follows it can lie within its stated
        # size. But if a payload reaches the end of the file, a frame that ends there may be nested.
        marks = graph.outer_from(lost.payload_offset if lost else start)
        if lost and lost.end >= size:
            marks = (mark for mark in marks if mark.frame_start <= self._frame.start)
        mark = next(marks, None)
        return None if mark and self._is_stored_payload(mark.frame_start) else mark

    def _starts_like_end_marker(self) -> bool:
        found = self._window.read_at(self._start, len(END_SYNC))
        return self._frame.has_all_headers and found == END_SYNC

    def _is_stored_payload(self, offset: int) -> bool:
        """Whether what is left of a header before `offset` describes the rest of the file."""
        size = self._window.size - offset
        if not 0 < offset - self._start <= MAX_HEADER_SIZE or size > MAX_BLOCK_SIZE:
            return False
        checksum = hash32(self._window.read_at(offset, size))
        if offset == self._frame.start + SHORT_HEADER_SIZE:
            # A short header's word and check give the checksum, but for one damaged byte.
            fields = self._window.read_at(offset - 2 * HASH_SIZE, 2 * HASH_SIZE)
            stated = map(xor, reversed(fields[:HASH_SIZE]), fields[HASH_SIZE:])
            return sum(map(eq, stated, checksum)) >= HASH_SIZE - 1
        header = self._window.read_at(self._start, offset - self._start)
        both_sizes = varint(size) * 2  # A stored block's raw size and payload size are equal.
        return both_sizes in header or checksum in header

    def _first_doubtful(self, end: int) -> int | None:
        lost = self._frame.lost_block
        skipped = self._graph.exposed(lost.payload_offset if lost else self._start, end)
        starts = (mark.frame_start for mark in skipped)
        return next((start for start in starts if self._graph.has_frame_header(start)), None)
