"""Reads files, frames and blocks, and hands each payload to the module for its kind."""

from typing import Protocol

from bpecompress._arguments import OutputLimit, check_output_size
from bpecompress._errors import UnsupportedFormatError
from bpecompress._format import HASH_SIZE, hash32, u32, varint
from bpecompress.reference.byte_codes import read_byte_codes
from bpecompress.reference.constants import (
    END_SYNC,
    FIRST_BLOCK_OFFSET,
    FIRST_SHORT,
    KINDS_BY_VERSION,
    MAGIC,
    MAX_BLOCK_SIZE,
    PADDING_UNIT,
    SHORT_END_FLAG,
    SHORT_KINDS,
    SHORT_PAYLOAD_BITS,
    SHORT_RAW_BITS,
    SHORT_VERSION,
    SKIPPABLE,
    STOP,
    SYNC,
    Kind,
)
from bpecompress.reference.copies import Header, read_copies
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.far_copies import Earlier, read_far_copies
from bpecompress.reference.open_block import read_open_block
from bpecompress.reference.pieces import NO_CHECK, Decoded
from bpecompress.reference.streams import read_streams
from bpecompress.reference.table_codes import read_table_codes
from bpecompress.reference.wide import read_wide_codes


class TrainedTable(Protocol):
    def to_bytes(self) -> bytes: ...


def decompress(
    data: bytes, *, max_output_size: OutputLimit = ..., table: TrainedTable | None = None
) -> bytes:
    """Return the content of all the frames in `data`. Of `table`, only the stored form is used."""
    stored = None if table is None else table.to_bytes()
    return read_file(Cursor(bytes(data), trained_table=stored), max_output_size)


def read_file(cursor: Cursor, max_output_size: OutputLimit) -> bytes:
    cursor.require(MAGIC.startswith(cursor.peek(len(MAGIC))), "not a .bpe file")
    content = bytearray()
    while True:
        frame_start = cursor.position
        version = read_frame(cursor, content, max_output_size)
        read_zeros(cursor, version, frame_start)
        if cursor.position == cursor.end:
            return bytes(content)


def read_zeros(cursor: Cursor, version: int, frame_start: int) -> None:
    start = end = cursor.position
    while end < cursor.end and cursor.data[end] == 0:
        end += 1
    is_padding = any((end - origin) % PADDING_UNIT == 0 for origin in (start, 0, frame_start))
    cursor.require(is_padding or version < 3, "the zeros after a frame are not padding")
    cursor.take("padding" if is_padding else "zeros", end - start)


class Frame:
    """What a frame's blocks so far say about its later blocks and its end marker."""

    def __init__(self, start: int) -> None:
        self.start, self.earlier = start, Earlier()
        self.kinds: list[int] = []
        self.entries, self.checksums = bytearray(), bytearray()

    def add(self, kind: int, decoded: Decoded, stored_size: int) -> None:
        self.earlier.add(kind, decoded.raw)
        self.kinds.append(kind)
        self.entries += varint(len(decoded.raw)) + varint(stored_size)
        self.checksums += decoded.checksum


def read_frame(cursor: Cursor, content: bytearray, max_output_size: OutputLimit) -> int:
    """Add the frame's content to `content`, and return its version."""
    frame = Frame(cursor.position)

    def add_block(start: int, kind: int, decoded: Decoded) -> None:
        content.extend(decoded.raw)
        check_output_size(len(content), max_output_size, len(cursor.data))
        frame.add(kind, decoded, cursor.position - start)

    cursor.expect("magic", MAGIC)
    if cursor.peek(1) >= bytes([FIRST_SHORT]):
        version, header = SHORT_VERSION, read_short_header(cursor)
        decoded = read_verified(cursor, version, header, frame.earlier)
        add_block(frame.start + FIRST_BLOCK_OFFSET, header.kind, decoded)
        if cursor.peek(len(SYNC)) != SYNC:
            short_end = SHORT_END_FLAG + header.payload_size - 1
            cursor.expect("short_end", short_end.to_bytes(2, "little"))
            return version
    elif (version := cursor.u8("version")) not in KINDS_BY_VERSION:
        raise UnsupportedFormatError(f"format version {version} is unknown", cursor.position - 1)

    while cursor.peek(len(END_SYNC)) != END_SYNC:
        start = cursor.position
        add_block(start, *read_block(cursor, version, frame))
    read_end_marker(cursor, frame)
    return version


def read_block(cursor: Cursor, version: int, frame: Frame) -> tuple[int, Decoded]:
    """Return its kind too."""
    start = cursor.position
    cursor.expect("sync", SYNC)
    kind = cursor.u8("kind")
    frame_offset = cursor.varint("frame_offset")
    raw_offset = cursor.varint("raw_offset")
    raw_size = cursor.varint("raw_size")
    payload_size = cursor.varint("payload_size")
    checksum = cursor.take("checksum", HASH_SIZE)
    cursor.expect("header_check", hash32(cursor.data[start : cursor.position]))
    if kind not in KINDS_BY_VERSION[version]:
        raise UnsupportedFormatError(f"block kind {kind} is unknown", start)
    cursor.require(frame_offset == start - frame.start, "frame_offset is wrong")
    cursor.require(raw_offset == frame.earlier.size, "raw_offset is wrong")
    if kind == Kind.OPEN:
        is_blank = (raw_size, payload_size, checksum) == (0, 0, NO_CHECK)
        cursor.require(is_blank, "an open block's header has a size or a checksum")
        return kind, read_open_block(cursor)
    cursor.require(0 < payload_size <= MAX_BLOCK_SIZE, "payload_size is out of range")
    if kind in SKIPPABLE:
        cursor.require(raw_size == 0, "a skippable block has a raw_size")
        cursor.take("skipped", payload_size)
        return kind, Decoded(b"", checksum)
    cursor.require(0 < raw_size <= MAX_BLOCK_SIZE, "raw_size is out of range")
    header = Header(kind, raw_size, payload_size, checksum)
    return kind, read_verified(cursor, version, header, frame.earlier)


def read_verified(cursor: Cursor, version: int, header: Header, earlier: Earlier) -> Decoded:
    kind, raw_size, payload_size, checksum = header
    with cursor.using_up("payload", payload_size):
        if kind == Kind.FAR_COPIES:
            decoded = read_far_copies(cursor, version, raw_size, earlier, read_payload)
        else:
            decoded = read_payload(cursor, version, kind, raw_size)
    cursor.require(decoded.checksum == checksum, "the content does not match its checksum")
    return decoded


def read_payload(cursor: Cursor, version: int, kind: int, raw_size: int) -> Decoded:
    if kind == Kind.COPIES:
        return read_copies(cursor, version, raw_size, read_payload)
    if kind in (Kind.STREAMS, Kind.FIRST_STREAMS):
        return read_streams(cursor, raw_size, is_first_form=kind == Kind.FIRST_STREAMS)
    readers = {
        Kind.STORED: read_stored,
        Kind.BYTE_CODES: read_byte_codes,
        Kind.WIDE_CODES: read_wide_codes,
        Kind.TABLE_CODES: read_table_codes,
    }
    raw = readers[Kind(kind)](cursor, raw_size)
    return Decoded(raw, hash32(raw))


def read_stored(cursor: Cursor, raw_size: int) -> bytes:
    return cursor.take("payload", raw_size)


def read_end_marker(cursor: Cursor, frame: Frame) -> None:
    has_index = len(frame.kinds) > 1 or Kind.OPEN in frame.kinds
    index = bytes(frame.entries) + hash32(frame.entries) if has_index else b""
    cursor.expect("end_sync", END_SYNC)
    cursor.expect("index", index)
    cursor.expect("content_checksum", hash32(frame.checksums))
    cursor.expect("index_size", varint(len(index))[::-1], len(index))
    frame_size = cursor.position - frame.start
    cursor.expect("frame_size", varint(frame_size)[::-1], frame_size)
    cursor.expect("stop", STOP)


def read_short_header(cursor: Cursor) -> Header:
    word = int.from_bytes(cursor.take("short_word", 4), "big")
    checksum = u32(int.from_bytes(cursor.take("short_check", HASH_SIZE), "little") ^ word)
    return Header(*split_short_word(word), checksum)


def split_short_word(word: int) -> tuple[int, int, int]:
    """The `kind`, `raw_size` and `payload_size` of a short header."""
    kind_code, raw_field = divmod(word >> SHORT_PAYLOAD_BITS, 1 << SHORT_RAW_BITS)
    folded = word ^ word >> SHORT_PAYLOAD_BITS ^ word >> 2 * SHORT_PAYLOAD_BITS
    kind = SHORT_KINDS[kind_code % len(SHORT_KINDS)]
    return kind, raw_field + 1, folded % (1 << SHORT_PAYLOAD_BITS) + 1
