"""A second decoder, written from docs/format.md alone, sharing nothing with the package."""

import xxhash

__all__ = ["Corrupt", "Unsupported", "decode_file", "decode_record", "read_column", "read_table"]

_LITERALS = [(bytes([value]), 0) for value in range(256)]  # A symbol is (bytes, depth).


class Corrupt(Exception):
    """The input breaches the specification."""


class Unsupported(Exception):
    """A later version may have written the input."""


def _need(condition, message, error=Corrupt):
    if not condition:
        raise error(message)


def _hash(data):
    return (xxhash.xxh3_64_intdigest(data) & 0xFFFFFFFF).to_bytes(4, "little")


def _varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


class _Bytes:
    def __init__(self, data):
        self.data, self.at = bytes(data), 0

    def left(self):
        return len(self.data) - self.at

    def take(self, size):
        _need(0 <= size <= self.left(), "cut short")
        self.at += size
        return self.data[self.at - size : self.at]

    def u8(self):
        return self.take(1)[0]

    def varint(self, low=0, high=2**64 - 1):
        value = 0
        for shift in range(0, 70, 7):
            byte = self.u8()
            value |= (byte & 127) << shift
            if byte < 128:
                _need(byte or not shift, "varint is not in its shortest spelling")
                _need(low <= value <= high, f"{value} is not in {low}..{high}")
                return value
        raise Corrupt("varint is too long")

    def signature(self, magic, versions=(1,)):
        _need(self.take(4) == magic, "wrong magic")
        _need(self.u8() in versions, "unknown version", Unsupported)


class _Bits:
    def __init__(self, data):
        self.data, self.at = data, 0

    def left(self):
        return 8 * len(self.data) - self.at

    def peek(self, count):
        _need(count <= self.left(), "bit stream is cut short")
        window = self.data[self.at // 8 : (self.at + count + 7) // 8]
        return int.from_bytes(window, "little") >> self.at % 8 & (1 << count) - 1

    def take(self, count):
        value = self.peek(count)
        self.at += count
        return value

    def at_end(self, fill=0):
        left = self.left()
        return left < 8 and self.peek(left) == fill * (2**left - 1)


class _Rules:
    """Joins the symbols of one table, within its limits."""

    def __init__(self, max_size, max_total):
        self.max_size, self.room = max_size, min(max_total, 2**24)

    def join(self, left, right):
        size, depth = len(left[0]) + len(right[0]), max(left[1], right[1]) + 1
        self.room -= size
        _need(size <= self.max_size, "symbol is too large")
        _need(depth <= 255, "symbol is too deep")
        _need(self.room >= 0, "symbols are too large together")
        return left[0] + right[0], depth


class _PrefixCode:
    def __init__(self, source, tags):
        size = source.u8()
        _need(size <= 9 * tags, "prefix code is too large")
        lengths = [half for byte in source.take(size) for half in (byte & 15, byte >> 4)]
        _need(max(lengths, default=0) <= 10, "pattern is too long")
        self.tags, self.tokens, pattern = tags, {}, 0
        for length in range(1, 11):
            pattern *= 2
            for token, its_length in enumerate(lengths):
                if its_length == length:
                    self.tokens[length, pattern] = token
                    pattern += 1
        _need(pattern <= 1024, "too many patterns")

    def read(self, bits):
        """Return a number and a tag."""
        pattern = 0
        for length in range(1, 11):
            pattern = 2 * pattern + bits.take(1)
            if (length, pattern) in self.tokens:
                bucket, tag = divmod(self.tokens[length, pattern], self.tags)
                return (2 ** (bucket - 1) + bits.take(bucket - 1) if bucket else 0), tag
        raise Corrupt("pattern has no token")


def _table(source, rules):
    """Return the symbols' bytes, as one list for each of the five classes."""
    literal_count, rule_count = source.varint(0, 256), source.varint(0, 65280)
    step_code, first_code, next_code = (_PrefixCode(source, tags) for tags in (5, 1, 1))
    steps = _Bits(source.take(source.varint()))
    olders = _Bits(source.take(source.varint()))
    symbols, table = [], [[] for _ in range(5)]
    value = place = older = 0
    for number in range(literal_count + rule_count):
        step, tag = step_code.read(steps)
        if number < literal_count:
            value += step
            _need(value <= 255, "literal is not a byte")
            symbols.append(_LITERALS[value])
        else:
            place += step
            older = first_code.read(olders)[0] if step else older + next_code.read(olders)[0]
            newer = place // 2
            _need(older <= newer < number, "rule names a wrong symbol")
            left, right = (older, newer) if place % 2 else (newer, older)
            symbols.append(rules.join(symbols[left], symbols[right]))
        table[tag].append(symbols[-1][0])
    _need(steps.at_end() and olders.at_end(), "bits are left in the table")
    return table


def _symbol(members, bits):
    _need(members, "code of an empty class")
    offset = bits.take((len(members) - 1).bit_length())
    _need(offset < len(members), "code is past the end of its class")
    return members[offset]


def _stored(source, raw_size):
    return source.take(raw_size)


def _segment(source, room):
    raw_size = source.varint(1, room)
    rules, current, displaced = _Rules(4096, 16 * raw_size), _LITERALS[:], _LITERALS[:]
    for _ in range(source.varint(0, 512)):
        code, left, right = source.take(3)
        displaced[code], current[code] = current[code], rules.join(current[left], current[right])
    escaped_count = source.varint()
    escape = source.u8() if escaped_count else None
    escaped = iter(source.take(escaped_count))
    codes = source.take(source.varint())
    _need(escape is None or codes.count(escape) == escaped_count, "wrong number of escapes")
    parts = [(displaced[next(escaped)] if c == escape else current[c])[0] for c in codes]
    _need(sum(map(len, parts)) == raw_size, "segment has the wrong size")
    return b"".join(parts)


def _byte_codes(source, raw_size):
    content = bytearray()
    while len(content) < raw_size:
        content += _segment(source, raw_size - len(content))
    return bytes(content)


def _wide_codes(source, raw_size):
    table = _table(source, _Rules(4096, 16 * raw_size))
    count = source.varint(0, raw_size)
    classes = _Bits(source.take((count + 3) // 4))
    offsets = _Bits(source.take(source.left()))
    parts = [_symbol(table[classes.take(2)], offsets) for _ in range(count)]
    _need(classes.at_end() and offsets.at_end(), "bits are left after the codes")
    _need(sum(map(len, parts)) == raw_size, "block has the wrong size")
    return b"".join(parts)


def _block(source, frame_offset, raw_offset):
    """Return the content of the block whose sync has just been read."""
    start, kind = source.at - 2, source.u8()
    offsets = source.varint(), source.varint()
    raw_size, payload_size, checksum = source.varint(), source.varint(), source.take(4)
    header = source.data[start : source.at]
    _need(source.take(4) == _hash(header), "wrong header check")
    _need(kind <= 2, "unknown kind of block", Unsupported)
    _need(offsets == (frame_offset, raw_offset), "block is out of place")
    _need(1 <= raw_size <= 2**24 and 1 <= payload_size <= 2**24, "size is out of range")
    payload = _Bytes(source.take(payload_size))
    content = (_stored, _byte_codes, _wide_codes)[kind](payload, raw_size)
    _need(not payload.left(), "bytes are left in the payload")
    _need(_hash(content) == checksum, "wrong block checksum")
    return content


def _frame(source):
    start, content, entries, checksums = source.at, bytearray(), [], []
    source.signature(b"\x89BPE")
    while (sync := source.take(2)) == b"\xb7\x1c":
        at = source.at - 2
        block = _block(source, at - start, len(content))
        content += block
        entries.append(_varint(len(block)) + _varint(source.at - at))
        checksums.append(_hash(block))
    _need(sync == b"\xb7\x1e", "neither a block nor an end marker")
    index = b"".join(entries)
    index = index + _hash(index) if len(entries) > 1 else b""
    marker = index + _hash(b"".join(checksums)) + _varint(len(index))[::-1]
    marker += _varint(source.at - start + len(marker))[::-1] + b"\xe5"
    _need(source.take(len(marker)) == marker, "wrong end marker")
    return content


def decode_file(data: bytes) -> bytes:
    """Return the content of a .bpe file."""
    source, frames = _Bytes(data), []
    while source.left() or not frames:
        frames.append(_frame(source))
        while source.left() and source.data[source.at] == 0:
            source.at += 1
    return b"".join(frames)


def _checked_body(data, magic, versions=(1,)):
    """Return a reader of what lies between the version and the final checksum."""
    source = _Bytes(data)
    source.signature(magic, versions)
    body = source.take(source.left() - 4)
    _need(source.take(4) == _hash(source.data[:-4]), "wrong checksum")
    return _Bytes(body)


def _record_table(source):
    table = _table(source, _Rules(255, 2**22))
    _need(not source.left(), "bytes are left after the table")
    # There are at most 256 literals, so 256 different coded ones are all of them.
    coded = {symbol for members in table[:4] for symbol in members if len(symbol) == 1}
    _need(len(coded) == 256, "a byte value has no code")
    _need(len(table[3]) >= 33, "class 3 is too small")
    return table


def read_table(data: bytes) -> tuple:
    """Return a record table, for decode_record: its symbols, and its checksum in version 2."""
    symbols = _record_table(_checked_body(data, b"\x89BPT", versions=(1, 2)))
    return symbols, int.from_bytes(data[-4:], "little") if data[4] == 2 else None


def decode_record(table, packed: bytes) -> bytes:
    """Return the content of a packed or checked record."""
    symbols, checksum = table
    if checksum is not None:
        _need(len(packed) >= 2, "record has no check")
        packed, check = packed[:-2], int.from_bytes(packed[-2:], "little")
        number = int.from_bytes(packed + b"\x01", "little")
        scale, shift = 1 + checksum % 65266, checksum % 65267
        _need(check == 256 + (scale * number + shift) % 65267, "wrong check")
    return _packed_record(symbols, packed)


def _packed_record(table, packed):
    bits, record = _Bits(packed), bytearray()
    while not bits.at_end(fill=1):
        record += _symbol(table[bits.take(2)], bits)
        _need(len(record) <= 2**30, "record is too large")
    return bytes(record)


def read_column(data: bytes) -> list:
    """Return a column's records, as bytes or as str. The writer's layout is enforced."""
    source = _checked_body(data, b"\x89BPC")
    record_type = source.u8()
    _need(record_type <= 1, "unknown record type", Unsupported)
    count = source.varint()
    table = _record_table(_Bytes(source.take(source.varint())))
    groups = _Bytes(source.take(source.left() - 6 * ((count + 15) // 16)))
    records = []
    while source.left():
        offset, width = int.from_bytes(source.take(5), "little"), source.u8()
        _need(offset == groups.at, "group is out of place")
        _need(width <= 32, "sizes are too wide")
        bits = _Bits(groups.take(2 * width))
        sizes, present = [bits.take(width) for _ in range(16)], count - len(records)
        _need(not any(sizes[present:]), "absent record has a size")
        records += [_packed_record(table, groups.take(size)) for size in sizes[:present]]
    _need(not groups.left(), "bytes are left after the groups")
    try:
        return [record.decode() for record in records] if record_type else records
    except UnicodeDecodeError as error:
        raise Corrupt("record is not UTF-8") from error
