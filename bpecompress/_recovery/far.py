"""Gets what it can out of a block with far copies, where it or its sources are damaged.

Beside each buffer of content goes a mask of the same size. The same copies put both together,
so the mask ends up showing exactly which bytes are known.
"""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from bpecompress._core.block.decoding import whole_pieces
from bpecompress._core.block.far import FarBlock
from bpecompress._core.block.headers import FAR_COPIES, BlockHeader
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._format import hash32, u32
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import Input
from bpecompress._frames.sources import blocks_within
from bpecompress._recovery.damage import Damage

_KNOWN, _DAMAGED, _UNCOPIED = b"k", b"d", b"\0"  # A mask starts as zeros.
_RUN = re.compile(b"k+|d+|\0+")
_KEPT_BLOCKS = 8


class _Salvage(NamedTuple):
    content: bytes | bytearray
    mask: bytes | bytearray


class _Salvager(NamedTuple):
    """Decodes what it can of one block."""

    window: Input
    table: SharedTable | None

    def salvage(
        self, header: BlockHeader, sources: Sequence[tuple[int, _Salvage]] = ()
    ) -> _Salvage:
        """Each source comes with its offset in the content."""
        payload = self.payload(header)
        if header.kind != FAR_COPIES:
            return self._decode(header, payload)
        try:
            block = FarBlock(header, payload)
            block.read_copies()
        except (CorruptDataError, UnsupportedFormatError):
            return _Salvage(bytes(header.raw_size), _DAMAGED * header.raw_size)
        sections = [
            self._decode(
                each, payload[each.payload_offset - header.payload_offset :][: each.payload_size]
            )
            for each in block.sections
        ]
        content, mask = bytearray(header.raw_size), bytearray(header.raw_size)
        block.assemble(
            content,
            b"".join(section.content for section in sections),
            [(start, known.content, b"") for start, known in sources],
        )
        block.assemble(
            mask,
            b"".join(section.mask for section in sections),
            [(start, known.mask.replace(_DAMAGED, _UNCOPIED), b"") for start, known in sources],
        )
        return _Salvage(content, mask)

    def _decode(self, header: BlockHeader, payload: memoryview) -> _Salvage:
        try:
            saved = Block(header, payload, table=self.table).decoded()
        except (CorruptDataError, UnsupportedFormatError):
            saved = whole_pieces(header, payload)
        mask = (_KNOWN * len(saved)).ljust(header.raw_size, _DAMAGED)
        return _Salvage(saved.ljust(header.raw_size, b"\0"), mask)

    def payload(self, header: BlockHeader) -> memoryview:
        return memoryview(self.window.read_at(header.payload_offset, header.payload_size))


class FarRecovery:
    """It follows one frame."""

    def __init__(self, window: Input, table: SharedTable | None) -> None:
        self._window, self._salvager = window, _Salvager(window, table)
        self._earlier: list[BlockHeader] = []  # In the order of their content.
        self._last_break = 0
        # The cache must not refer to `self`, or its blocks would outlive the frame in a cycle.
        self._own_bytes = lru_cache(_KEPT_BLOCKS)(self._salvager.salvage)

    def note(self, header: BlockHeader) -> None:
        """Each block that may be a source, in order."""
        while self._earlier and self._earlier[-1].raw_offset >= header.raw_offset:
            self._earlier.pop()
        self._earlier.append(header)

    def note_break(self, offset: int) -> None:
        """The input has lost or gained bytes before here, so what follows may be another frame."""
        self._last_break = offset

    def recover(self, header: BlockHeader) -> Iterator[bytes | Damage]:
        """Only the block's checksum can vouch for a source that lies before a break."""
        try:
            named = FarBlock(header, self._salvager.payload(header)).sources
        except (CorruptDataError, UnsupportedFormatError):
            named = []
        sources = [each for source in named for each in blocks_within(self._earlier, source)]
        certain = [each for each in sources if each.offset >= self._last_break]
        found = self._salvage(header, sources)
        if hash32(found.content) == u32(header.checksum):
            yield bytes(found.content)
            return
        if len(certain) < len(sources):
            found = self._salvage(header, certain)
        if found.mask.count(_KNOWN) == header.raw_size:  # So a source is not what was copied.
            found = self._salvage(header, [])
        end = min(header.end, self._window.size)
        for run in _RUN.finditer(found.mask):
            state, size = run[0][:1], len(run[0])
            if state == _KNOWN:
                yield bytes(found.content[run.start() : run.end()])
            else:
                yield Damage(header.offset, end, size, exact=True, is_copy=state == _UNCOPIED)

    def _salvage(self, header: BlockHeader, sources: list[BlockHeader]) -> _Salvage:
        own = [(source.raw_offset, self._own_bytes(source)) for source in sources]
        return self._salvager.salvage(header, own)
