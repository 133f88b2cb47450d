"""Finds headers by their looks, where damage has broken the chain between them."""

from collections.abc import Iterator
from contextlib import suppress

from bpecompress._core.block.headers import (
    FIRST_SHORT,
    FRAME_HEADER_SIZE,
    MAX_HEADER_SIZE,
    SHORT_HEADER_SIZE,
    SYNC,
    BlockHeader,
    read_block_header,
)
from bpecompress._core.parity.layout import PARITY_KIND
from bpecompress._errors import BPEError
from bpecompress._format import MAGIC
from bpecompress._frames.index import Entry, ReadAt

_CHUNK = 1 << 20


def find_block_headers(
    read_at: ReadAt, start: int, end: int, kind: int | None = None
) -> Iterator[BlockHeader]:
    """Intact ones that start in the range, of one kind or of any. Some may be of nested files."""
    for offset, data in _find(read_at, start, end, SYNC if kind is None else SYNC + bytes([kind])):
        with suppress(BPEError):
            yield read_block_header(data, offset)


def find_magics(read_at: ReadAt, start: int, end: int) -> Iterator[tuple[int, BlockHeader | None]]:
    """Where each magic in the range is, and the short header that it starts, if any."""
    for offset, data in _find(read_at, start, end, MAGIC):
        header = None
        if len(data) >= SHORT_HEADER_SIZE and (version_byte := data[len(MAGIC)]) >= FIRST_SHORT:
            first = offset + FRAME_HEADER_SIZE
            header = read_block_header(data[FRAME_HEADER_SIZE:], first, version_byte)
        yield offset, header


def _find(read_at: ReadAt, start: int, end: int, wanted: bytes) -> Iterator[tuple[int, memoryview]]:
    """Each place where `wanted` is, with enough of the input from there on to hold a header."""
    for offset in range(start, end, _CHUNK):
        size = min(_CHUNK, end - offset)
        chunk, at = read_at(offset, size + MAX_HEADER_SIZE), -1
        while 0 <= (at := chunk.find(wanted, at + 1)) < size:
            yield offset + at, memoryview(chunk)[at:]


def is_skippable_of_kind(read_at: ReadAt, entry: Entry, kind: int) -> bool:
    """The end marker says which blocks are skippable, but only a header gives the kind."""
    headers = find_block_headers(read_at, entry.offset, entry.offset + 1, kind)
    return not entry.raw_size and any(headers)


def is_parity(read_at: ReadAt, entry: Entry) -> bool:
    return is_skippable_of_kind(read_at, entry, PARITY_KIND)
