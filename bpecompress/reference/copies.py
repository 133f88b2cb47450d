"""Reads a block with copies: long stretches of earlier content, between sections with the rest."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress._format import HASH_SIZE, hash32
from bpecompress.reference.constants import MAX_COPIES, Kind
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.pieces import Decoded, copy_repeat

ReadPayload = Callable[[Cursor, int, int, int], Decoded]  # It takes a version, kind and raw size.


class Header(NamedTuple):
    """The fields that a section has in common with a block."""

    kind: int
    raw_size: int
    payload_size: int
    checksum: bytes


def read_copies(cursor: Cursor, version: int, raw_size: int, read_payload: ReadPayload) -> Decoded:
    start, count = cursor.position, cursor.varint("copy_count")
    cursor.require(count <= MAX_COPIES, "copy_count is out of range")
    copies = [[cursor.varint(name) for name in ("gap", "length", "distance")] for _ in range(count)]
    cursor.expect("copies_check", hash32(cursor.data[start : cursor.position]))
    cursor.require(all(length for _, length, _ in copies), "a copy has no length")
    covered = sum(gap + length for gap, length, _ in copies)
    cursor.require(covered <= raw_size, "a copy runs past the end")

    rest_size = raw_size - sum(length for _, length, _ in copies)
    rest = bytearray()
    while len(rest) < rest_size:
        section = read_section_header(cursor, version, rest_size - len(rest))
        rest += read_section_payload(cursor, version, section, read_payload)

    raw, used = bytearray(), 0
    for gap, length, distance in copies:
        raw += rest[used : used + gap]
        used += gap
        copy_repeat(cursor, raw, length, distance, raw_size)
    raw += rest[used:]
    return Decoded(bytes(raw), hash32(raw))


def read_section_header(
    cursor: Cursor, version: int, room: int, may_have_copies: bool = False
) -> Header:
    kind = cursor.u8("section kind")
    cursor.require_known(kind <= Kind.STREAMS or version < 3, f"section kind {kind}")
    is_allowed = kind <= Kind.FIRST_STREAMS or (kind == Kind.STREAMS and version >= 3)
    is_allowed |= may_have_copies and kind == Kind.COPIES
    cursor.require(is_allowed, "a section cannot be of this kind")
    raw_size, payload_size = cursor.varint("raw_size"), cursor.varint("payload_size")
    cursor.require(0 < raw_size <= room, "a section's raw_size is out of range")
    return Header(kind, raw_size, payload_size, cursor.take("checksum", HASH_SIZE))


def read_section_payload(
    cursor: Cursor, version: int, section: Header, read_payload: ReadPayload
) -> bytes:
    kind, raw_size, payload_size, checksum = section
    with cursor.using_up("payload", payload_size):
        decoded = read_payload(cursor, version, kind, raw_size)
    cursor.require(decoded.checksum == checksum, "a section does not match its checksum")
    return decoded.raw
