"""A second decoder, written from docs/format.md alone, sharing nothing with the package."""

from tests.independent.conventions import (
    Bits,
    Bytes,
    Corrupt,
    Unsupported,
    checked_body,
    hash32,
    need,
    varint,
)
from tests.independent.far import History, copy_list
from tests.independent.mixed import copy_back
from tests.independent.streams import streams
from tests.independent.symbols import Rules, byte_codes, member, symbol_table, wide_codes
from tests.independent.table_codes import NeedsTable, SharedTable, table_codes

__all__ = [
    "Corrupt",
    "NeedsTable",
    "Unsupported",
    "decode_file",
    "decode_record",
    "read_column",
    "read_table",
]

_OLD_STREAMS, _OPEN, _COPIES, _STREAMS, _TABLE_CODES, _FIRST_SKIPPABLE = 3, 4, 5, 6, 7, 128
_FAR, _ANNOUNCEMENTS = 8, range(160, 192)
_LAST_KIND = {1: 2, 2: _COPIES, 3: _FAR}  # By version.


def _open_block(source):
    """Return the content and the last check."""
    content, check = bytearray(), bytes(4)
    while sizes := int.from_bytes(source.take(3), "little"):
        payload_size, raw_size = divmod(sizes, 4096)
        start, end = len(content), len(content) + raw_size
        need(raw_size and payload_size, "piece is empty")
        need(end <= 2**20, "open block is too large")
        payload = Bytes(source.take(payload_size))
        while len(content) < end:
            _sequence(payload, content, end)
        need(not payload.left(), "bytes are left in the piece")
        check = hash32(content[start:], check)
        need(source.take(4) == check, "wrong piece check")
    return content, check


def _sequence(source, content, end):
    length, count = divmod(source.u8(), 8)
    content += source.take(count + source.varint() if count == 7 else count)
    if len(content) >= end:
        need(len(content) == end and not length, "sequence runs past the piece")
        return
    length += 4 + (source.varint() if length == 31 else 0)
    need(len(content) + length <= end, "copy runs past the piece")
    copy_back(content, source.varint(), length)


def _section_header(source, version, most_size, barred=(_OPEN, _COPIES)):
    kind = source.u8()
    is_known = kind <= min(_LAST_KIND[version], _STREAMS)
    need(is_known, "unknown section", Unsupported if version > 2 else Corrupt)
    need(kind not in barred, "wrong kind of section")
    return kind, source.varint(1, most_size), source.varint(), source.take(4)


def _section(source, version, header):
    kind, raw_size, payload_size, checksum = header
    return _content(version, kind, Bytes(source.take(payload_size)), raw_size, checksum)


def _sections(source, version, size):
    """Return the rest, which has `size` bytes."""
    rest = bytearray()
    while len(rest) < size:
        rest += _section(source, version, _section_header(source, version, size - len(rest)))
    return rest


def _copies(source, version, raw_size):
    count = source.varint(0, 65535)
    copies = [(source.varint(), source.varint(1), source.varint()) for _ in range(count)]
    fields = source.data[: source.at]
    need(source.take(4) == hash32(fields), "wrong copies check")
    need(sum(gap + length for gap, length, _ in copies) <= raw_size, "copies run past the block")
    rest = Bytes(_sections(source, version, raw_size - sum(length for _, length, _ in copies)))
    content = bytearray()
    for gap, length, distance in copies:
        content += rest.take(gap)
        copy_back(content, distance, length)
    return content + rest.take(rest.left())


def _far_headers(source, raw_size):
    count = source.varint(0, 4096)
    headers = [_section_header(source, 3, raw_size, barred=[_OPEN]) for _ in range(count)]
    need(sum(header[1] for header in headers) <= raw_size, "sections are too large")
    return headers


def _far_copies(source, raw_size, history):
    sources, count = history.sources(source, raw_size), source.varint(0, raw_size // 8)
    groups = _far_headers(source, raw_size), _far_headers(source, raw_size)
    fields = source.data[: source.at]
    need(source.take(4) == hash32(fields), "wrong head check")
    listed, rest = (b"".join(_section(source, 3, header) for header in group) for group in groups)
    return history.join(sources, copy_list(listed, count), rest, raw_size)


def _content(version, kind, payload, raw_size, checksum, table=None, history=None):
    """Return the verified content of a block's or a section's payload."""
    if kind in (_OLD_STREAMS, _STREAMS):
        content, check = streams(payload, raw_size, kind)
    elif kind == _TABLE_CODES:
        check = hash32(content := table_codes(payload, raw_size, table))
    elif kind == _FAR:
        check = hash32(content := _far_copies(payload, raw_size, history))
    elif kind == _COPIES:
        check = hash32(content := _copies(payload, version, raw_size))
    else:
        check = hash32(content := (Bytes.take, byte_codes, wide_codes)[kind](payload, raw_size))
    need(not payload.left(), "bytes are left in the payload")
    need(check == checksum, "wrong checksum of the content")
    return content


def _block(source, version, frame_offset, history, table):
    """Return the content and the checksum of the block whose sync has just been read."""
    start, kind = source.at - 2, source.u8()
    offsets = source.varint(), source.varint()
    raw_size, payload_size, checksum = source.varint(), source.varint(), source.take(4)
    header = source.data[start : source.at]
    need(source.take(4) == hash32(header), "wrong header check")
    known = kind <= _LAST_KIND[version] or (version > 1 and kind >= _FIRST_SKIPPABLE)
    need(known, "unknown kind of block", Unsupported)
    need(offsets == (frame_offset, len(history.content)), "block is out of place")
    if kind == _OPEN:
        need(not (raw_size or payload_size or any(checksum)), "open block's header is not zero")
        return _open_block(source)
    need(1 <= payload_size <= 2**24, "payload size is out of range")
    payload = Bytes(source.take(payload_size))
    if kind >= _FIRST_SKIPPABLE:
        need(not raw_size, "skippable block has content")
        if kind in _ANNOUNCEMENTS:
            history.announce(2 ** _ANNOUNCEMENTS.index(kind))
        return b"", checksum
    need(1 <= raw_size <= 2**24, "raw size is out of range")
    return _content(version, kind, payload, raw_size, checksum, table, history), checksum


def _short_block(source, table):
    """Return the content, the checksum and the short end of the block after a magic."""
    word = int.from_bytes(source.take(4), "big")
    checksum = (int.from_bytes(source.take(4), "little") ^ word).to_bytes(4, "little")
    kind, raw_size = (0, 1, _STREAMS, _TABLE_CODES)[word >> 29 & 3], (word >> 13 & 0xFFFF) + 1
    less_one = (word ^ word >> 13 ^ word >> 26) & 0x1FFF
    content = _content(3, kind, Bytes(source.take(less_one + 1)), raw_size, checksum, table)
    return content, checksum, bytes([less_one % 256, 0x80 + less_one // 256])


def _frame(source, table):
    start, history, entries, checksums = source.at, History(), [], []
    source.signature(b"\x89BPE", versions=[*_LAST_KIND, *range(128, 256)])
    version, any_open = source.data[source.at - 1], False
    if version >= 128:
        version, source.at = 3, source.at - 1
        block, checksum, short_end = _short_block(source, table)
        if not source.data.startswith(b"\xb7\x1c", source.at):
            need(source.take(2) == short_end, "wrong short end")
            return block
        history.add(block)
        entries.append(varint(len(block)) + varint(source.at - start - 5))
        checksums.append(checksum)
    while (sync := source.take(2)) == b"\xb7\x1c":
        at = source.at - 2
        block, checksum = _block(source, version, at - start, history, table)
        any_open |= (is_open := source.data[at + 2] == _OPEN)
        history.add(block, is_open)
        entries.append(varint(len(block)) + varint(source.at - at))
        checksums.append(checksum)
    need(sync == b"\xb7\x1e", "neither a block nor an end marker")
    index = b"".join(entries)
    index = index + hash32(index) if len(entries) > 1 or any_open else b""
    marker = index + hash32(b"".join(checksums)) + varint(len(index))[::-1]
    marker += varint(source.at - start + len(marker))[::-1] + b"\xe5"
    need(source.take(len(marker)) == marker, "wrong end marker")
    return history.content


def decode_file(data: bytes, table: tuple | None = None) -> bytes:
    """Return the content of a .bpe file. `table` is a shared one, from read_table."""
    source, frames = Bytes(data), []
    while source.left() or not frames:
        start = source.at
        frames.append(_frame(source, table and table[0]))
        end = source.at
        while source.left() and source.data[source.at] == 0:
            source.at += 1
        is_padding = source.at % 512 in (0, start % 512, end % 512)
        need(is_padding or source.data[start + 4] < 3, "zeros are not padding")
    return b"".join(frames)


def _record_table(source):
    table = symbol_table(source, Rules(255, 2**22))
    need(not source.left(), "bytes are left after the table")
    # There are at most 256 literals, so 256 different coded ones are all of them.
    coded = {symbol for members in table[:4] for symbol in members if len(symbol) == 1}
    need(len(coded) == 256, "a byte value has no code")
    need(len(table[3]) >= 33, "class 3 is too small")
    return table


def read_table(data: bytes) -> tuple:
    """Return a record table, for decode_record: its symbols, and its checksum if it checks."""
    checksum = int.from_bytes(data[-4:], "little")
    if data[4:5] == b"\3":
        table = SharedTable(data)
        return table, checksum if table.is_checked else None
    symbols = _record_table(checked_body(data, b"\x89BPT", versions=(1, 2)))
    return symbols, checksum if data[4] == 2 else None


def decode_record(table, packed: bytes) -> bytes:
    """Return the content of a record, under a table of any version."""
    symbols, checksum = table
    if checksum is not None:
        need(len(packed) >= 2, "record has no check")
        packed, check = packed[:-2], int.from_bytes(packed[-2:], "little")
        number = int.from_bytes(packed + b"\x01", "little")
        scale, shift = 1 + checksum % 65266, checksum % 65267
        need(check == 256 + (scale * number + shift) % 65267, "wrong check")
    if isinstance(symbols, SharedTable):
        return packed[2:] if packed[:2] == b"\xff\xff" else symbols.decode(packed, 2**30)
    return _packed_record(symbols, packed)


def _packed_record(table, packed):
    bits, record = Bits(packed), bytearray()
    while not bits.at_end(fill=1):
        record += member(table[bits.take(2)], bits)
        need(len(record) <= 2**30, "record is too large")
    return bytes(record)


def read_column(data: bytes) -> list:
    """Return a column's records, as bytes, str or None. The writer's layout is enforced."""
    source = checked_body(data, b"\x89BPC", (1, 2))
    record_type = source.u8()
    need(record_type <= 1, "unknown record type", Unsupported)
    count = source.varint()
    table = _record_table(Bytes(source.take(source.varint())))
    nulls = []
    if data[4] == 2:
        validity = source.take((count + 7) // 8)
        nulls = [i for i in range(count) if not validity[i // 8] >> i % 8 & 1]
    groups = Bytes(source.take(source.left() - 6 * ((count + 15) // 16)))
    records = []
    while source.left():
        offset, width = int.from_bytes(source.take(5), "little"), source.u8()
        need(offset == groups.at, "group is out of place")
        need(width <= 32, "sizes are too wide")
        bits = Bits(groups.take(2 * width))
        sizes, present = [bits.take(width) for _ in range(16)], count - len(records)
        need(not any(sizes[present:]), "absent record has a size")
        records += [_packed_record(table, groups.take(size)) for size in sizes[:present]]
    need(not groups.left(), "bytes are left after the groups")
    for i in nulls:
        need(records[i] == b"", "a null has content")
        records[i] = None
    try:
        return [r.decode() if record_type and r is not None else r for r in records]
    except UnicodeDecodeError as error:
        raise Corrupt("record is not UTF-8") from error
