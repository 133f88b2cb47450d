"""Restores a file from its parity: the groups, then their parity blocks, then the end markers."""

import sys
from bisect import bisect_right
from collections import defaultdict
from contextlib import suppress
from typing import IO, cast

from bpecompress._core.frame.end_marker import FrameIndex
from bpecompress._core.frame.walker import FrameWalker
from bpecompress._core.open_block.decoder import LARGEST_PIECE
from bpecompress._core.parity.layout import PARITY_KIND
from bpecompress._errors import BPEError
from bpecompress._files.reader import verify
from bpecompress._files.streams import Window
from bpecompress._frames.parity.advice import BEYOND_REPAIR
from bpecompress._frames.parity.groups import Group, read_groups
from bpecompress._frames.parity.mending import mend
from bpecompress._frames.scanning import find_block_headers
from bpecompress._recovery.landmarks import Landmark, find_landmarks
from bpecompress._recovery.patches import PatchedFile


class Restoration:
    """All that parity can put right in a file. That may be only part of the damage, or none."""

    def __init__(self, window: Window) -> None:
        self._window, self._patched = window, PatchedFile(window)
        self.has_parity = False
        headers = list(find_block_headers(window.read_at, 0, window.size, PARITY_KIND))
        self._frames = _outer_frames(window) if headers else {}
        self._frame_starts = list(self._frames)
        self._markers = {m.offset for marks in self._frames.values() for m in marks if not m.header}
        self._frame_ends: set[int] = set()
        self._restored_to = 0
        outer = (header for header in headers if header.frame_start in self._frames)
        for group in read_groups(window.read_at, outer):
            self.has_parity = True
            if group.start >= self._restored_to:
                self._restore(group)

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The cells, parity blocks and end markers that were replaced."""
        return self._patched.ranges

    @property
    def was_cut(self) -> bool:
        return self._patched.size > self._window.size

    @property
    def obstacle(self) -> str:
        """Why the file cannot be repaired, if it cannot."""
        if self.doubtful_zeros():
            return "the damage runs on as zeros, which may have been whole frames"
        return BEYOND_REPAIR if self.has_parity else "no parity was found"

    def open(self) -> IO[bytes]:
        """The restored file, from its start."""
        self._patched.seek(0)
        return cast(IO[bytes], self._patched)

    def is_complete(self, threads: int) -> bool:
        """Whether the restored file is the one that was written."""
        if self.ranges and not self.doubtful_zeros():
            with suppress(BPEError):
                verify(self.open(), threads)
                return True
        return False

    def doubtful_zeros(self) -> set[int]:
        """Where zeroed bytes of a frame run on into what looks like padding.

        The same damage may have wiped out whole frames there, and no check could show it.
        """
        was, now = self._window.read_at, self._patched.read_at
        starts = [start for start, _ in self.ranges if start and start in self._frames]
        ends = [end for _, end in self.ranges if end in self._frame_ends]
        return {at for at in starts + ends if was(at - 1, 2) == b"\0\0" and 0 in now(at - 1, 2)}

    def _restore(self, group: Group) -> None:
        data = bytearray(self._window.read_at(group.start, group.layout.size))
        mended, is_whole = mend(group, data)
        for cell in mended:
            self._patched.put(group.start + cell.start, bytes(data[cell]))
        if not is_whole:
            return
        later = bisect_right(self._frame_starts, group.frame_start)
        limit = self._frame_starts[later] if later < len(self._frames) else sys.maxsize
        self._restored_to = group.end
        for offset, block in group.parity_blocks(data):
            # If the writer was stopped between two of them, an append has ended the frame there.
            if offset in self._markers or offset + len(block) > limit:
                break
            self._patched.put(offset, block)
            self._restored_to = offset + len(block)
        if group.layout.is_last:
            with suppress(BPEError):  # An earlier group may be beyond repair.
                self._restore_end_marker(group.frame_start, limit)

    def _restore_end_marker(self, frame_start: int, limit: int) -> None:
        walker, index, offset = FrameWalker(), FrameIndex(), self._restored_to
        self._restored_to += 1  # Whatever happens, no later group is of this frame.
        while (position := frame_start + walker.position) < offset:
            if header := walker.advance(self._patched.read_at(position, 2 * LARGEST_PIECE)):
                index.add(header)
        marker = index.end_marker()
        if position == offset and offset + len(marker) <= limit:
            self._patched.put(offset, marker)
            self._restored_to = offset + len(marker)
            self._frame_ends.add(self._restored_to)


def _outer_frames(window: Window) -> dict[int, list[Landmark]]:
    """The landmarks of each frame that starts inside no other, by the frames' starts, in order.

    The parity of a nested file is not to be used, since the outer one may hold it in parts.
    """
    frames = defaultdict(list)
    for mark in find_landmarks(window):
        frames[mark.frame_start].append(mark)
    outer, reached = {}, 0
    for start in sorted(frames):
        # A block header has a check, but damage can make an end marker name any start.
        if start >= reached and any(mark.header for mark in frames[start]):
            outer[start], reached = frames[start], max(mark.end for mark in frames[start])
    return outer
