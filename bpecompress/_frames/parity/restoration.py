"""Restores a file from its parity: the groups, then their parity blocks, then the end markers."""

import sys
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress

from bpecompress._core.frame.end_marker import FrameIndex
from bpecompress._core.frame.walker import FrameWalker
from bpecompress._core.open_block.decoder import LARGEST_PIECE
from bpecompress._core.parity.layout import PARITY_KIND
from bpecompress._errors import BPEError
from bpecompress._frames.index import Input
from bpecompress._frames.landmarks import Landmark, find_landmarks
from bpecompress._frames.parity.groups import Group, read_groups
from bpecompress._frames.parity.mending import mend
from bpecompress._frames.parity.patches import PatchedFile
from bpecompress._frames.scanning import find_block_headers

_Frames = dict[int, list[Landmark]]  # It is keyed by the frames' starts, in their order.


class Restoration:
    """All that parity can put right in a file. That may be only part of the damage, or none.

    Given a `span`, it uses only the parity there, and no group that starts after `up_to`.
    """

    def __init__(self, window: Input, span: range | None = None, up_to: int = sys.maxsize) -> None:
        self._window, self.patched = window, PatchedFile(window)
        span = span or range(window.size)
        headers = list(find_block_headers(window.read_at, span.start, span.stop, PARITY_KIND))
        all_frames = _by_frame(find_landmarks(window, span)) if headers else {}
        self._frames = _outer_frames(all_frames)
        self._frame_starts = list(self._frames)
        self._markers = {m.offset for marks in self._frames.values() for m in marks if not m.header}
        self._own_parity = list(_own_parity(all_frames))
        self._frame_ends: set[int] = set()
        self._whole: list[range] = []  # Each is a group, its parity and any end marker after that.
        self._restored_to = 0
        outer = (header for header in headers if header.frame_start in self._frames)
        for group in read_groups(window.read_at, outer):
            if group.start > up_to:
                break
            if group.start >= self._restored_to:
                self._restore(group)

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The cells, parity blocks and end markers that were replaced."""
        return self.patched.ranges

    @property
    def was_cut(self) -> bool:
        return self.patched.size > self._window.size

    def whole_groups_at(self, offset: int) -> list[range]:
        """The groups, intact or restored, that hold `offset` or end there."""
        return [group for group in self._whole if group.start <= offset <= group.stop]

    def has_parity_for(self, offset: int) -> bool:
        """Whether a parity block follows before the next frame. It may be damaged, or displaced."""
        limit = self._next_frame_start(offset)
        return any(offset < mark.end and mark.offset < limit for mark in self._own_parity)

    def doubtful_zeros(self) -> set[int]:
        """Where zeroed bytes of a frame run on into what looks like padding.

        The same damage may have wiped out whole frames there, and no check could show it.
        """
        was, now = self._window.read_at, self.patched.read_at
        starts = [start for start, _ in self.ranges if start and start in self._frames]
        ends = [end for _, end in self.ranges if end in self._frame_ends]
        return {at for at in starts + ends if was(at - 1, 2) == b"\0\0" and 0 in now(at - 1, 2)}

    def _restore(self, group: Group) -> None:
        data = bytearray(self._window.read_at(group.start, group.layout.size))
        mended, is_whole = mend(group, data)
        for cell in mended:
            self.patched.put(group.start + cell.start, bytes(data[cell]))
        if not is_whole:
            return
        limit = self._next_frame_start(group.frame_start)
        self._restored_to = group.end
        for offset, block in group.parity_blocks(data):
            # If the writer was stopped between two of them, an append has ended the frame there.
            if offset in self._markers or offset + len(block) > limit:
                break
            self.patched.put(offset, block)
            self._restored_to = offset + len(block)
        if group.layout.is_last:
            with suppress(BPEError):  # An earlier group may be beyond repair.
                self._restore_end_marker(group.frame_start, limit)
        self._whole.append(range(group.start, self._restored_to))

    def _next_frame_start(self, offset: int) -> int:
        later = bisect_right(self._frame_starts, offset)
        return self._frame_starts[later] if later < len(self._frames) else sys.maxsize

    def _restore_end_marker(self, frame_start: int, limit: int) -> None:
        walker, index, offset = FrameWalker(), FrameIndex(), self._restored_to
        self._restored_to += 1  # Whatever happens, no later group is of this frame.
        while (position := frame_start + walker.position) < offset:
            if header := walker.advance(self.patched.read_at(position, 2 * LARGEST_PIECE)):
                index.add(header)
        marker = index.end_marker()
        if position == offset and offset + len(marker) <= limit:
            self.patched.put(offset, marker)
            self._restored_to = offset + len(marker)
            self._frame_ends.add(self._restored_to)


def _by_frame(landmarks: list[Landmark]) -> _Frames:
    frames = defaultdict(list)
    for mark in landmarks:
        if mark.is_confirmed:
            frames[mark.frame_start].append(mark)
    return dict(sorted(frames.items()))


def _outer_frames(frames: _Frames) -> _Frames:
    """Those that start inside no other.

    The parity of a nested file is not to be used, since the outer one may hold it in parts.
    """
    outer, reached = {}, 0
    for start, marks in frames.items():
        # A block header has a check, but damage can make an end marker name any start.
        if start >= reached and any(mark.header for mark in marks):
            outer[start], reached = marks, max(mark.end for mark in marks)
    return outer


def _own_parity(frames: _Frames) -> Iterator[Landmark]:
    """The parity blocks that no other frame encloses, also where bytes were put in or taken out."""
    reached = 0
    for marks in frames.values():
        for mark in marks:
            if mark.header and mark.header.kind == PARITY_KIND and mark.end > reached:
                yield mark
        reached = max(reached, *(mark.end for mark in marks))
