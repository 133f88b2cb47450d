"""What recovery knows about the frame that it is in."""

from operator import eq

from bpecompress._core.block.headers import LEAST_HEADER_SIZE, SHORT_HEADER_SIZE, SYNC, BlockHeader
from bpecompress._core.frame.end_marker import SHORT_END_SIZE, FrameIndex
from bpecompress._core.open_block.decoder import LEAST_BEFORE_LITERALS
from bpecompress._format import u32
from bpecompress._frames.index import Input
from bpecompress._frames.landmarks import Landmark

# The end marker of other blocks differs in nearly all four bytes of its content checksum.
_MOST_WRONG_MARKER_BYTES = 2


class CurrentFrame:
    def __init__(self, window: Input, start: int, entered_at: Landmark | None = None) -> None:
        self._window = window
        self.start = start
        self.raw_size = (entered_at and entered_at.raw_offset) or 0
        # The end marker follows from the block headers, so it is known only if none was missed.
        self._blocks = FrameIndex() if entered_at is None or entered_at.is_first else None
        self.lost_block: BlockHeader | None = None  # The last block or piece, if it is damaged.
        self.disbelieves_header = False

    def add(self, header: BlockHeader) -> None:
        self.raw_size += header.raw_size
        if self._blocks:
            self._blocks.add(header)

    def break_off(self, lost_piece: BlockHeader) -> None:
        """The rest of the open block is lost, and with it what the end marker would say of it."""
        self.lost_block, self._blocks = lost_piece, None

    def disbelieve(self, short: BlockHeader, saved_size: int) -> None:
        """Its block is lost but for `saved_size` bytes, and the damage may lie in its sizes."""
        self.break_off(short)
        self.raw_size, self.disbelieves_header = saved_size, True

    @property
    def may_have_lost_short_header(self) -> bool:
        return self.disbelieves_header or bool(self._blocks and not self._blocks.block_count)

    def earliest_payload(self, gap_start: int) -> int:
        """Where in a gap the user's own bytes can start, at the earliest."""
        if self.may_have_lost_short_header:
            return self.start + SHORT_HEADER_SIZE
        is_in_piece = self.lost_block and self.lost_block.is_run
        return gap_start + (LEAST_BEFORE_LITERALS if is_in_piece else LEAST_HEADER_SIZE)

    @property
    def has_all_headers(self) -> bool:
        return self._blocks is not None

    @property
    def expected_end(self) -> int | None:
        """Where its end marker would end, if it had no further block."""
        if self._blocks is None:
            return None
        return self.start + self._blocks.size + len(self._blocks.end_marker())

    def is_ended_by(self, mark: Landmark) -> bool:
        """Whether `mark` is the very end marker that its blocks call for."""
        if mark.header or self._blocks is None:
            return False
        found = self._window.read_at(mark.offset, mark.end - mark.offset)
        return found == self._blocks.end_marker()

    def has_remains_of_end_marker(self, offset: int) -> bool:
        """Whether enough of one is at `offset` to show that the frame had just these blocks."""
        if self._blocks is None:
            return False
        expected = self._blocks.end_marker()
        found = self._window.read_at(offset, len(expected))
        wrong = len(expected) - sum(map(eq, found, expected))
        if len(expected) == SHORT_END_SIZE:
            return wrong < SHORT_END_SIZE and found != SYNC
        checksum = u32(self._blocks.content_checksum)
        return wrong <= _MOST_WRONG_MARKER_BYTES or checksum in found
