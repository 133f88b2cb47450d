"""Goes through a damaged file from landmark to landmark, and decodes what is intact."""

from collections import deque
from collections.abc import Collection, Generator, Iterator

from bpecompress._core.block.decoding import whole_pieces
from bpecompress._core.block.headers import FAR_COPIES, FRAME_HEADER_SIZE, TABLE_CODES, BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable, check_label
from bpecompress._core.frame.walker import is_padding
from bpecompress._core.open_block.decoder import (
    END_OF_PIECES,
    LARGEST_PIECE,
    PieceDecoder,
    stated_size,
)
from bpecompress._errors import BPEError, CorruptDataError, UnsupportedFormatError, WrongTableError
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import Input, after_zeros
from bpecompress._frames.landmarks import Landmark
from bpecompress._recovery.damage import Damage, HoleAllowance
from bpecompress._recovery.far import FarRecovery
from bpecompress._recovery.frame import CurrentFrame
from bpecompress._recovery.gaps import Gap
from bpecompress._recovery.graph import LandmarkGraph


def recover_blocks(
    window: Input,
    allowance: HoleAllowance | None = None,
    doubtful_zeros: Collection[int] = (),
    table: SharedTable | None = None,
) -> Iterator[bytes | Damage]:
    """Yield verified content, and the damage between it, in order.

    Padding that starts or ends at one of `doubtful_zeros` counts as damage. A wrong `table`
    raises before anything is yielded.
    """
    graph = LandmarkGraph(window)
    if any(_needs_another_table(window, header, table) for header in graph.headers):
        # Only a walk can tell whether that block is the file's own, or a nested one.
        deque(_Walk(window, graph, table).run(()), maxlen=0)
    allowance = allowance or HoleAllowance()
    counted_to = 0  # Damaged ranges can overlap, and each byte must count only once.
    for found in _Walk(window, graph, table).run(doubtful_zeros):
        if isinstance(found, Damage):
            yield allowance.limit(found, max(found.end - max(found.start, counted_to), 0))
            counted_to = max(counted_to, found.end)
        else:
            yield found


def _needs_another_table(window: Input, header: BlockHeader, table: SharedTable | None) -> bool:
    try:
        if header.kind == TABLE_CODES:
            check_label(window.read_at, header.payload_offset, table)
    except BPEError as error:
        return isinstance(error, WrongTableError)
    return False


class _Walk:
    def __init__(self, window: Input, graph: LandmarkGraph, table: SharedTable | None) -> None:
        self._window, self._graph, self._table = window, graph, table
        self._position = 0  # All input before it is accounted for.

    def run(self, doubtful_zeros: Collection[int]) -> Iterator[bytes | Damage]:
        start = 0
        while frame := (yield from self._walk_frame(start)):
            end, start = self._position, after_zeros(self._window.read_at, self._position)
            is_last = start == self._window.size
            # Zeros that run into a damaged frame are reported with the gap at its start.
            stand_alone = is_last or self._graph.has_frame_header(start)
            is_doubtful = end in doubtful_zeros or start in doubtful_zeros
            if is_doubtful or (stand_alone and not is_padding(frame.start, end, start)):
                yield Damage(end, start, 0, exact=False)
            if is_last:
                return

    def _walk_frame(self, start: int) -> Generator[bytes | Damage, None, CurrentFrame | None]:
        """Go on to the next end marker, if there is one, and return the frame that it ends."""
        frame, far = CurrentFrame(self._window, start), FarRecovery(self._window, self._table)
        earliest = self._position  # What looks like padding may be a frame's start, zeroed.
        if self._graph.has_frame_header(start):
            earliest, self._position = start, start + FRAME_HEADER_SIZE
        while True:
            mark = self._graph.first_of_frame(earliest, frame.start, self._position)
            if mark is None or not self._is_next(mark, frame):
                gap = Gap(self._window, self._graph, frame, self._position)
                mark, damage = (mark, gap.end_at(mark)) if mark else gap.search()
                yield damage
                if mark is None:
                    return None
                if not damage.exact or mark.frame_start != frame.start:
                    far.note_break(mark.offset)
                frame = CurrentFrame(self._window, mark.frame_start, entered_at=mark)
            self._position = min(mark.end, self._window.size)
            if mark.header is None:
                if frame.has_all_headers and not frame.is_ended_by(mark):
                    exact = frame.has_remains_of_end_marker(mark.offset)
                    yield Damage(mark.offset, mark.end, 0, exact)
                return frame
            frame.add(mark.header)
            frame.lost_block = None
            if mark.header.starts_open_block:
                yield from self._decode_pieces(mark.header, frame)
            else:
                yield from filter(None, self._decode(mark.header, mark.is_confirmed, frame, far))
            earliest = frame.start

    def _is_next(self, mark: Landmark, frame: CurrentFrame) -> bool:
        return mark.offset == self._position and mark.raw_offset in (frame.raw_size, None)

    def _decode(
        self, header: BlockHeader, is_confirmed: bool, frame: CurrentFrame, far: FarRecovery
    ) -> Iterator[bytes | Damage]:
        if header.raw_size and is_confirmed:
            far.note(header)
        if header.kind == FAR_COPIES:
            for found in far.recover(header):
                if isinstance(found, Damage) and not found.is_copy:
                    frame.lost_block = header
                yield found
            return
        payload = self._window.read_at(header.payload_offset, header.payload_size)
        try:
            yield Block(header, payload, table=self._table).decoded()
        except (CorruptDataError, UnsupportedFormatError):  # Damage can name an unknown coder.
            yield (saved := whole_pieces(header, payload))
            if is_confirmed:
                frame.lost_block, hole = header, header.raw_size - len(saved)
                yield Damage(header.offset, self._position, hole, exact=True)
            else:  # The gap that this leaves is measured by the next landmark.
                frame.disbelieve(header, len(saved))
                self._position = header.offset + 1

    def _decode_pieces(self, run: BlockHeader, frame: CurrentFrame) -> Iterator[bytes | Damage]:
        """Go up to the end of an open block, or else leave a gap from its first bad piece on."""
        pieces = PieceDecoder()
        while True:
            data = self._window.read_at(run.end, 4 * LARGEST_PIECE)
            run, content = pieces.salvage(run, data)
            if not content:
                break
            frame.add(run)
            yield content
        self._position = run.end
        if data.startswith(END_OF_PIECES):
            self._position += len(END_OF_PIECES)
        else:
            frame.break_off(run.next_run(0, stated_size(data), 0))
