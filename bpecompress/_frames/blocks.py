"""A block whose payload has arrived, and ways to get its content."""

import _thread
import os
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

from bpecompress._core.base.buffers import BlankBytes, copy_into
from bpecompress._core.base.pages import Plot
from bpecompress._core.block.decoding import decode_block
from bpecompress._core.block.far import FarBlock
from bpecompress._core.block.headers import FAR_COPIES, BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.open_block.decoder import PieceDecoder
from bpecompress._errors import CorruptDataError
from bpecompress._format import Bytes, hash32, u32

Content = bytes | Plot


class OwnBytes:
    """What a block spells out itself. The first thread that needs them decodes them."""

    def __init__(self, block: "Block", plot: Plot) -> None:
        header = block.header
        self.header, self.plot = header, plot
        self._locks: dict[int, _thread.LockType] = {}  # By process, since a fork leaves one held.
        self._far = FarBlock(header, block.payload) if header.kind == FAR_COPIES else None
        self._block: Block | None = block  # It is dropped once it is decoded, with its payload.

    @property
    def named_sources(self) -> Sequence[range]:
        return self._far.sources if self._far else ()

    def completed(self, sources: Sequence["OwnBytes"]) -> Plot:
        """The whole content. Filling the holes changes nothing that another block may read."""
        content = self._decoded()
        if self._far:
            self._far.fill(content, [source._as_source() for source in sources])
        return content

    def _as_source(self) -> tuple[int, Plot, bytes]:
        content = self._decoded()
        return self.header.raw_offset, content, self._far.holes if self._far else b""

    def _decoded(self) -> Plot:
        with self._locks.setdefault(os.getpid(), _thread.allocate_lock()):
            if self._block:
                (self._far.decode_own if self._far else self._block.decode_into)(self.plot)
                self._block = None
            return self.plot


class Block(NamedTuple):
    """A block, or a run of an open block's pieces. Runs must be decoded once each, in order."""

    header: BlockHeader
    payload: Bytes
    pieces: PieceDecoder | None = None  # All the runs of an open block share it.
    table: SharedTable | None = None
    own: OwnBytes | None = None  # If there is one, it is decoded there, for later blocks to copy.
    sources: Sequence[OwnBytes] = ()

    def decode_into(self, out: memoryview | BlankBytes | Plot) -> None:
        """For a skippable block, which has no content, this only verifies the payload."""
        header, payload, pieces, table, own, _ = self
        if own:
            copy_into(out, self.content())
        elif pieces and header.is_run:
            pieces.decode(header, payload, out)
        elif header.is_skippable:
            if hash32(payload) != u32(header.checksum):
                raise CorruptDataError("a skippable block fails its checksum", header.offset)
        elif not header.starts_open_block:
            decode_block(header, payload, out, table)

    def content(self) -> Content:
        """It may lie where later blocks copy from it, so it must not be changed."""
        return self.own.completed(self.sources) if self.own else self.decoded()

    def decoded(self) -> bytes:
        return self._fill(BlankBytes(self.header.raw_size))

    def decoding_job(self) -> Callable[[], Content | Exception]:
        """A job for any thread, whose output is allocated on this one.

        This thread also frees it, so each block reuses the memory of an earlier one. A worker's own
        heap would keep growing and shrinking, at a page fault for each page.
        """
        if self.own:
            return self.content
        if not self.header.is_run:
            return partial(self._fill, BlankBytes(self.header.raw_size))
        # Threads would not keep runs in order. So the work is done here, and the job only hands
        # over the outcome in its turn.
        outcome: bytes | Exception
        try:
            outcome = self.decoded()
        except CorruptDataError as error:
            outcome = error
        return lambda: outcome

    def _fill(self, content: BlankBytes) -> bytes:
        self.decode_into(content)
        return content.value
