"""A block whose payload has arrived, and ways to get its content."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from bpecompress._core.base.buffers import BlankBytes
from bpecompress._core.block.decoding import decode_block
from bpecompress._core.block.headers import BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.open_block.decoder import PieceDecoder
from bpecompress._errors import CorruptDataError
from bpecompress._format import Bytes, hash32, u32


class Block(NamedTuple):
    """A block, or a run of an open block's pieces. Runs must be decoded once each, in order."""

    header: BlockHeader
    payload: Bytes
    pieces: PieceDecoder | None = None  # All the runs of an open block share it.
    table: SharedTable | None = None

    def decode_into(self, out: memoryview | BlankBytes) -> None:
        """For a skippable block, which has no content, this only verifies the payload."""
        header, payload, pieces, table = self
        if pieces and header.is_run:
            pieces.decode(header, payload, out)
        elif header.is_skippable:
            if hash32(payload) != u32(header.checksum):
                raise CorruptDataError("a skippable block fails its checksum", header.offset)
        elif not header.starts_open_block:
            decode_block(header, payload, out, table)

    def decoded(self) -> bytes:
        return self._fill(BlankBytes(self.header.raw_size))

    def decoding_job(self) -> Callable[[], bytes | Exception]:
        """A job for any thread, whose output is allocated on this one.

        This thread also frees it, so each block reuses the memory of an earlier one. A worker's own
        heap would keep growing and shrinking, at a page fault for each page.
        """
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
