"""How the landmarks of a damaged file relate: by frame, in chains, and one inside another."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from math import inf
from operator import attrgetter

from bpecompress._core.block.headers import (
    FIRST_SHORT,
    FRAME_HEADER_SIZE,
    MAX_BLOCK_SIZE,
    check_frame_header,
)
from bpecompress._errors import BPEError
from bpecompress._frames.index import Input, after_zeros
from bpecompress._frames.landmarks import Landmark, find_landmarks

_offset = attrgetter("offset")


class LandmarkGraph:
    def __init__(self, window: Input) -> None:
        self._window, landmarks = window, find_landmarks(window)
        self.headers = [mark.header for mark in landmarks if mark.header]
        self._short_starts = {header.frame_start for header in self.headers if header.is_short}
        self._by_frame: dict[int, list[Landmark]] = defaultdict(list)
        for mark in landmarks:
            self._by_frame[mark.frame_start].append(mark)
        self._frame_starts = sorted(self._by_frame)

        self._reach: dict[int, float] = {}
        self._exposed: list[Landmark] = []
        earliest_start = inf  # It is that of the frames which have a later landmark.
        for mark in reversed(landmarks):
            start = mark.frame_start if mark.header else after_zeros(window.read_at, mark.end)
            if following := self.first_of_frame(start, start, mark.end):
                self._reach[mark.offset] = self.reach(following)
            else:
                is_clean = not mark.header and start == window.size
                self._reach[mark.offset] = inf if is_clean else mark.offset
            if mark.frame_start <= earliest_start:
                self._exposed.append(mark)
                earliest_start = mark.frame_start
        self._exposed.reverse()
        self._outer = [m for m in landmarks if self.reach(m) - m.offset > MAX_BLOCK_SIZE]

    def has_frame_header(self, offset: int) -> bool:
        """A short one must be a landmark, since half of all damaged version bytes look like one."""
        if offset >= 0:
            with suppress(BPEError):
                data = self._window.read_at(offset, FRAME_HEADER_SIZE)
                is_ordinary = check_frame_header(data, offset) < FIRST_SHORT
                return is_ordinary or offset in self._short_starts
        return False

    def reach(self, mark: Landmark) -> float:
        """The last offset in its chain, which is infinite if that ends the file cleanly.

        A block chains to its frame's next landmark, and an end marker to a frame right after it.
        """
        return self._reach[mark.offset]

    def first_of_frame(self, earliest: int, latest: int, offset: int) -> Landmark | None:
        """The first landmark from `offset` on, of a frame that starts in the range given."""
        number = bisect_left(self._frame_starts, earliest)
        while number < len(self._frame_starts) and self._frame_starts[number] <= latest:
            if found := next(_from(self._by_frame[self._frame_starts[number]], offset), None):
                return found
            number += 1
        return None

    def outer_from(self, offset: int) -> Iterator[Landmark]:
        """The landmarks whose chains are too long to lie in a payload."""
        return _from(self._outer, offset)

    def exposed(self, start: int, end: int) -> Iterator[Landmark]:
        """The landmarks in this range that no surviving frame encloses."""
        return takewhile(lambda mark: mark.offset < end, _from(self._exposed, start))


def _from(marks: list[Landmark], offset: int) -> Iterator[Landmark]:
    return map(marks.__getitem__, range(bisect_left(marks, offset, key=_offset), len(marks)))
