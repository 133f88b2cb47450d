"""Reads a block with far copies, which come from the own bytes of earlier blocks of its frame."""

from itertools import accumulate
from typing import NamedTuple

from bpecompress._errors import CorruptDataError
from bpecompress._format import hash32
from bpecompress.reference.constants import (
    ANNOUNCEMENTS,
    BYTES_FOR_COPY,
    MAX_BLOCK_SIZE,
    MAX_SECTIONS,
    MAX_SOURCES,
    SOURCES_FACTOR,
    Kind,
)
from bpecompress.reference.copies import (
    Header,
    ReadPayload,
    read_section_header,
    read_section_payload,
)
from bpecompress.reference.cursor import Cursor, unfold
from bpecompress.reference.pieces import Decoded


class FarCopy(NamedTuple):
    gap: int
    length: int
    distance: int


class FarCopies(NamedTuple):
    copies: list[FarCopy]


class Earlier:
    """A frame's blocks so far. Places count from the start of its content."""

    def __init__(self) -> None:
        self.size = self.window = 0
        # The blocks that may be sources, by where they start. A byte that is not own is None.
        self._own_bytes: dict[int, bytes | list[int | None]] = {}

    def add(self, kind: int, raw: bytes) -> None:
        if kind in ANNOUNCEMENTS:
            self.window, self._own_bytes = announced_window(kind), {}
        elif raw and kind != Kind.OPEN and self.window:
            self._own_bytes.setdefault(self.size, raw)
        self.size += len(raw)

    def set_next_own_bytes(self, own: list[int | None]) -> None:
        self._own_bytes[self.size] = own

    def read_sources(self, cursor: Cursor, raw_size: int) -> dict[int, bytes | list[int | None]]:
        """The own bytes of the blocks that the next block names."""
        blocks, at, room = {}, 0, SOURCES_FACTOR * raw_size
        for _ in range(cursor.varint_in("source_count", 0, MAX_SOURCES)):
            at = self.size - cursor.varint_in("distance", 0, min(self.window, self.size - at))
            size = cursor.varint_in("size", 1, min(room, MAX_BLOCK_SIZE))
            end, room = at + size, room - size
            while at < end and at in self._own_bytes:
                blocks[at] = self._own_bytes[at]
                at += len(blocks[at])
            cursor.require(at == end, "a source is not whole blocks that may be copied")
        return blocks


def announced_window(kind: int) -> int:
    return 1 << kind - ANNOUNCEMENTS.start


def read_far_copies(
    cursor: Cursor, version: int, raw_size: int, earlier: Earlier, read_payload: ReadPayload
) -> Decoded:
    start = cursor.position
    sources = earlier.read_sources(cursor, raw_size)
    copy_count = cursor.varint_in("copy_count", 0, raw_size // BYTES_FOR_COPY)
    headers = [read_headers(cursor, name, version, raw_size) for name in ("list", "rest")]
    cursor.expect("head_check", hash32(cursor.data[start : cursor.position]))
    listed, rest = (
        b"".join(read_section_payload(cursor, version, each, read_payload) for each in sections)
        for sections in headers
    )
    try:
        copies = read_list(Cursor(listed), copy_count)
    except CorruptDataError as error:  # The list has no place of its own in the input.
        raise CorruptDataError(error.reason, start) from None
    cursor.reveal(FarCopies(copies))
    gaps, lengths = sum(copy.gap for copy in copies), sum(copy.length for copy in copies)
    cursor.require(gaps <= len(rest) == raw_size - lengths, "the copies do not suit the rest")

    raw, used = bytearray(), 0
    own: list[int | None] = []
    for gap, length, distance in copies:
        raw += rest[used : used + gap]
        own += [*rest[used : used + gap], *[None] * length]
        used += gap
        first = earlier.size + len(raw) - distance
        for at, block in sources.items():
            wanted = block[max(first - at, 0) : max(first + length - at, 0)]
            raw += bytes(byte for byte in wanted if byte is not None)
        cursor.require(len(raw) == len(own), "a far copy is not own bytes of the sources")
    raw += rest[used:]
    earlier.set_next_own_bytes([*own, *rest[used:]])
    return Decoded(bytes(raw), hash32(raw))


def read_headers(cursor: Cursor, name: str, version: int, room: int) -> list[Header]:
    sections = []
    for _ in range(cursor.varint_in(f"{name}_count", 0, MAX_SECTIONS)):
        sections.append(read_section_header(cursor, version, room, may_have_copies=True))
        room -= sections[-1].raw_size
    return sections


def read_list(cursor: Cursor, copy_count: int) -> list[FarCopy]:
    with cursor.using_up("list", cursor.end):
        gaps, lengths, moves = (
            [cursor.varint(name) for _ in range(copy_count)] for name in ("gap", "length", "move")
        )
    cursor.require(all(lengths), "a far copy has no length")
    distances = (total % 2**64 for total in accumulate(map(unfold, moves)))
    return list(map(FarCopy, gaps, lengths, distances))
