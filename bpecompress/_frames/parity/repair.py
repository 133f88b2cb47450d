"""Decides whether a damaged file can be repaired: for `--repair`, `-t` and a failed read alike."""

import sys
from collections.abc import Iterator

from bpecompress._core.block.decoding import whole_pieces
from bpecompress._core.block.headers import FAR_COPIES, SHORT_HEADER_SIZE
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.frame.end_marker import SHORT_END_SIZE
from bpecompress._core.frame.walker import FrameWalker
from bpecompress._errors import CorruptDataError, TruncatedError, UnsupportedFormatError
from bpecompress._frames.compression import compress
from bpecompress._frames.index import Input, before_zeros
from bpecompress._frames.landmarks import find_landmarks
from bpecompress._frames.parity.restoration import Restoration
from bpecompress._frames.torn_end import Mend, end_of_frames, plan_mend

REPAIRABLE = "its parity can repair this: use bpe --repair"
BEYOND_REPAIR = "that is more than its parity can repair"
NO_PARITY = "no parity was found for it"
_ONLY_THE_END = "bpe --repair can end the file after what is intact"
_ZEROS = "the damage runs on as zeros, which may have been whole frames"

# A frame with any content is longer, so this many bytes at the end cannot be a lost one.
_MOST_STRAY = SHORT_HEADER_SIZE + SHORT_END_SIZE
_CHUNK = 1 << 20


class RepairPlan:
    """The file with all that its parity restores and a clean end, if it then passes every check.

    `offset` is where a read has failed. To decode over `most_content` raises `OutputLimitError`.
    """

    def __init__(
        self,
        restoration: Restoration,
        offset: int,
        table: SharedTable | None = None,
        most_content: int = sys.maxsize,
    ) -> None:
        self._restoration, self._patched = restoration, restoration.patched
        self._mend = Mend(self._patched.size, 0, b"")
        self.is_possible, self.advice = False, _ZEROS
        if restoration.doubtful_zeros():
            return
        try:
            self._mend = _keeping_content(
                restoration, _plan_end(self._patched, table, most_content)
            )
        except (CorruptDataError, UnsupportedFormatError) as left:
            self.advice = BEYOND_REPAIR if restoration.has_parity_for(left.offset) else NO_PARITY
            if left.offset != offset and restoration.ranges:
                self.advice = f"there is also damage at offset {left.offset}, and {self.advice}"
            return
        written = before_zeros(self._patched.read_at, self._patched.size)
        if self._patched.size - max(written, self._mend.keep) <= _MOST_STRAY:
            self.is_possible = True
            self.advice = REPAIRABLE if restoration.ranges else _ONLY_THE_END

    @property
    def dropped(self) -> int:
        """So many bytes at the end are stray or torn."""
        return self._mend.dropped

    @property
    def may_lack_content(self) -> bool:
        """Whether the file stopped short, so that nothing shows what came after."""
        return self._restoration.was_cut or bool(self._mend.ending or self._mend.dropped)

    @property
    def ranges(self) -> list[tuple[int, int]]:
        """The bytes that are replaced, added or dropped."""
        keep, dropped, ending, *_ = self._mend
        end = [(keep, keep + (dropped or len(ending)))] if dropped or ending else []
        return sorted(self._restoration.ranges + end)

    def chunks(self) -> Iterator[bytes]:
        """The repaired file."""
        for offset in range(0, self._mend.keep, _CHUNK):
            yield self._patched.read_at(offset, min(_CHUNK, self._mend.keep - offset))
        yield self._mend.ending


def _plan_end(window: Input, table: SharedTable | None, most_content: int) -> Mend:
    """Unlike an appender, this drops a few stray bytes after the last frame, but not many zeros."""
    walker = FrameWalker(strict=True)
    try:
        if (mend := plan_mend(window, table, walker, most_content)).drops_zeros:
            walker.check_padding()
        return mend
    except CorruptDataError:
        if not walker.may_end or window.size - (keep := end_of_frames(walker)) > _MOST_STRAY:
            raise
        return Mend(keep, window.size - keep, b"")


def _keeping_content(restoration: Restoration, mend: Mend) -> Mend:
    """A repair must neither hide that a file is a partial copy, nor drop what recovery gets."""
    window, torn = restoration.patched, mend.torn_block
    # An appender is killed between blocks as a rule. A copy that broke off stops inside one.
    is_partial_copy = (torn and torn.frame_start == 0) or (restoration.was_cut and mend.ending)
    later = find_landmarks(window, range(torn.offset, window.size)) if torn else []
    drops_blocks = torn and any(mark.header and mark.offset > torn.offset for mark in later)
    has_far_copies = torn and torn.kind == FAR_COPIES  # What is left of it may have gaps.
    if is_partial_copy or drops_blocks or has_far_copies or not mend.keep:
        raise TruncatedError("the data is cut short", window.size)
    saved = torn and whole_pieces(torn, window.read_at(torn.payload_offset, torn.payload_size))
    return mend._replace(ending=mend.ending + compress(saved)) if saved else mend
