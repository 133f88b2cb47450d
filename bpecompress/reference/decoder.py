"""A decoder that follows docs/format.md, and expands every code by recursion."""

from typing import Protocol

from bpecompress._arguments import OutputLimit, check_output_size
from bpecompress._errors import UnsupportedFormatError
from bpecompress._format import HASH_SIZE, hash32, u32, varint
from bpecompress.reference import wide
from bpecompress.reference.constants import (
    END_SYNC,
    FIRST_SHORT,
    KINDS_BY_VERSION,
    MAGIC,
    MAX_BLOCK_SIZE,
    MAX_BYTE_RULES,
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
from bpecompress.reference.copies import Section, read_copies
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.far_copies import Earlier, read_far_copies
from bpecompress.reference.limits import broken_limit
from bpecompress.reference.open_block import read_open_block
from bpecompress.reference.pieces import NO_CHECK, Decoded
from bpecompress.reference.streams import read_streams
from bpecompress.reference.table_codes import read_table_codes
from bpecompress.reference.textbook import LITERALS, expand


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


def read_frame(cursor: Cursor, content: bytearray, max_output_size: OutputLimit) -> int:
    """Add the frame's content to `content`, and return its version."""
    frame_start, earlier = cursor.position, Earlier()
    cursor.expect("magic", MAGIC)
    entries, checksums, kinds = bytearray(), bytearray(), []
    if cursor.peek(1) >= bytes([FIRST_SHORT]):
        version, block_start = SHORT_VERSION, cursor.position + 1
        kind, payload_size, (raw, checksum) = read_short_block(cursor)
        content += raw
        earlier.add(kind, raw)
        check_output_size(len(content), max_output_size, len(cursor.data))
        if cursor.peek(len(SYNC)) != SYNC:
            cursor.expect("short_end", (SHORT_END_FLAG + payload_size - 1).to_bytes(2, "little"))
            return version
        entries += varint(len(raw)) + varint(cursor.position - block_start)
        checksums += checksum
        kinds.append(kind)
    elif (version := cursor.u8("version")) not in KINDS_BY_VERSION:
        raise UnsupportedFormatError(f"format version {version} is unknown", cursor.position - 1)

    while cursor.peek(len(END_SYNC)) != END_SYNC:
        block_start = cursor.position
        kind, (raw, checksum) = read_block(cursor, version, block_start - frame_start, earlier)
        content += raw
        earlier.add(kind, raw)
        check_output_size(len(content), max_output_size, len(cursor.data))
        entries += varint(len(raw)) + varint(cursor.position - block_start)
        checksums += checksum
        kinds.append(kind)

    index = bytes(entries) + hash32(entries) if len(kinds) > 1 or Kind.OPEN in kinds else b""
    cursor.expect("end_sync", END_SYNC)
    cursor.expect("index", index)
    cursor.expect("content_checksum", hash32(checksums))
    cursor.expect("index_size", varint(len(index))[::-1], len(index))
    frame_size = cursor.position - frame_start
    cursor.expect("frame_size", varint(frame_size)[::-1], frame_size)
    cursor.expect("stop", STOP)
    return version


def split_short_word(word: int) -> tuple[int, int, int]:
    """The `kind`, `raw_size` and `payload_size` of a short header."""
    kind_code, raw_field = divmod(word >> SHORT_PAYLOAD_BITS, 1 << SHORT_RAW_BITS)
    folded = word ^ word >> SHORT_PAYLOAD_BITS ^ word >> 2 * SHORT_PAYLOAD_BITS
    kind = SHORT_KINDS[kind_code % len(SHORT_KINDS)]
    return kind, raw_field + 1, folded % (1 << SHORT_PAYLOAD_BITS) + 1


def read_short_block(cursor: Cursor) -> tuple[int, int, Decoded]:
    """Return its kind and its payload's size too."""
    word = int.from_bytes(cursor.take("short_word", 4), "big")
    checksum = u32(int.from_bytes(cursor.take("short_check", HASH_SIZE), "little") ^ word)
    kind, raw_size, payload_size = split_short_word(word)
    decoded = read_verified(
        cursor, SHORT_VERSION, Section(kind, raw_size, payload_size, checksum), Earlier()
    )
    return kind, payload_size, decoded


def read_block(
    cursor: Cursor, version: int, frame_offset: int, earlier: Earlier
) -> tuple[int, Decoded]:
    start = cursor.position
    cursor.expect("sync", SYNC)
    kind = cursor.u8("kind")
    cursor.expect("frame_offset", varint(frame_offset), frame_offset)
    cursor.expect("raw_offset", varint(earlier.size), earlier.size)
    raw_size = cursor.varint("raw_size")
    payload_size = cursor.varint("payload_size")
    checksum = cursor.take("checksum", HASH_SIZE)
    cursor.expect("header_check", hash32(cursor.data[start : cursor.position]))
    if kind not in KINDS_BY_VERSION[version]:
        raise UnsupportedFormatError(f"block kind {kind} is unknown", start)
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
    return kind, read_verified(
        cursor, version, Section(kind, raw_size, payload_size, checksum), earlier
    )


def read_verified(cursor: Cursor, version: int, header: Section, earlier: Earlier) -> Decoded:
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


def expand_all(cursor: Cursor, symbols: list[str], rules: list[str], raw_size: int) -> bytes:
    broken = broken_limit(rules, raw_size)
    cursor.require(not broken, str(broken))
    raw = bytearray()
    for symbol in symbols:
        raw += expand(symbol, rules)
        cursor.require(len(raw) <= raw_size, "the codes give more than raw_size")
    cursor.require(len(raw) == raw_size, "the codes give less than raw_size")
    return bytes(raw)


def read_stored(cursor: Cursor, raw_size: int) -> bytes:
    return cursor.take("payload", raw_size)


def read_byte_codes(cursor: Cursor, raw_size: int) -> bytes:
    raw = bytearray()
    while len(raw) < raw_size:
        raw += read_segment(cursor, raw_size - len(raw))
    return bytes(raw)


def read_segment(cursor: Cursor, room: int) -> bytes:
    raw_size = cursor.varint("segment raw_size")
    cursor.require(0 < raw_size <= room, "a segment's raw_size is out of range")
    rule_count = cursor.varint("rule_count")
    cursor.require(rule_count <= MAX_BYTE_RULES, "rule_count is out of range")

    current = [chr(value) for value in range(256)]
    displaced = current.copy()
    rules: list[str] = []
    for number in range(rule_count):
        code, left, right = cursor.take("rule", 3)
        rules.append(current[left] + current[right])
        displaced[code], current[code] = current[code], chr(LITERALS + number)

    escaped_count = cursor.varint("escaped_count")
    escape = cursor.u8("escape") if escaped_count else None
    escaped = iter(cursor.take("escaped", escaped_count))
    codes = cursor.take("codes", cursor.varint("code_count"))
    if escape is not None:
        cursor.require(codes.count(escape) == escaped_count, "escaped_count is wrong")
    symbols = [displaced[next(escaped)] if code == escape else current[code] for code in codes]
    return expand_all(cursor, symbols, rules, raw_size)


def read_wide_codes(cursor: Cursor, raw_size: int) -> bytes:
    table = wide.read_table(cursor)
    return expand_all(cursor, wide.read_symbols(cursor, table, raw_size), table.rules, raw_size)
