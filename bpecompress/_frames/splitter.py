"""Splits input that arrives in chunks into whole blocks, and runs of whole pieces."""

from collections.abc import Callable

from bpecompress._core.block.headers import BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.frame.walker import FrameWalker
from bpecompress._core.open_block.decoder import PieceDecoder
from bpecompress._errors import TruncatedError
from bpecompress._format import Bytes
from bpecompress._frames.blocks import Block
from bpecompress._frames.sources import RecentBlocks


class BlockSplitter:
    """Chunks are joined only when an element is complete, so tiny ones take linear time too."""

    def __init__(
        self,
        table: SharedTable | None,
        one_frame: bool = False,
        strict: bool = False,
        read_at: Callable[[int, int], bytes] | None = None,
    ) -> None:
        """With `read_at`, the sources of far copies are read again, and need not be kept."""
        self._recent = RecentBlocks(read_at)
        self.walker = FrameWalker(strict)
        self.input_size = 0
        self._table, self._one_frame, self._strict = table, one_frame, strict
        self._chunks: list[Bytes] = []
        self._held = 0
        self._header: BlockHeader | None = None  # Of a block whose payload is awaited.
        self._decoder: PieceDecoder | None = None  # Of the latest open block.

    @property
    def missing(self) -> int:
        """How many more bytes the next element needs, at least."""
        header = self._header
        needed = header.end - header.offset if header else self.walker.least_needed
        return max(needed - self._held, 0)

    @property
    def unused(self) -> bytes:
        return b"".join(self._chunks)

    def feed(self, data: bytes) -> None:
        self._chunks.append(data)
        self._held += len(data)
        self.input_size += len(data)

    def next_block(self) -> Block | None:
        """The next block or run that has content, unless input is lacking or the one frame ends."""
        while not self.missing and not (self._one_frame and self.walker.may_end):
            if len(self._chunks) > 1:
                self._chunks = [self.unused]
            data = memoryview(self._chunks[0])
            if header := self._header:
                payload = data[header.payload_offset - header.offset :][: header.payload_size]
                pieces = self._decoder if header.is_run else None
                # This may raise, and a later call must then not go on past the block.
                block = self._recent.link(Block(header, payload, pieces, self._table))
                self._header = None
                self._keep(data[header.end - header.offset :])
                if header.raw_size or (self._strict and header.is_skippable):
                    return block
                if header.starts_open_block:
                    self._decoder = PieceDecoder()
                continue
            start = self.walker.position
            try:
                self._header = self.walker.advance(data)
            except TruncatedError:
                break
            if self._header is None:
                self._keep(data[self.walker.position - start :])
        return None

    def finish(self) -> None:
        """Raise unless the input may end here."""
        if self._held or not self.walker.may_end:
            where = "in a block" if self._header else "before the end marker"
            raise TruncatedError(f"the data is cut short {where}", self.input_size)
        self.walker.check_padding()

    def _keep(self, rest: memoryview) -> None:
        self._chunks, self._held = [rest] if rest else [], len(rest)
