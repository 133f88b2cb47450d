"""Symbols and rules, byte codes and wide codes."""

from tests.independent.conventions import Bits, Corrupt, need

_LITERALS = [(bytes([value]), 0) for value in range(256)]  # A symbol is (bytes, depth).


class Rules:
    """Joins the symbols of one table, within its limits."""

    def __init__(self, max_size, max_total):
        self.max_size, self.room = max_size, min(max_total, 2**24)

    def join(self, left, right):
        size, depth = len(left[0]) + len(right[0]), max(left[1], right[1]) + 1
        self.room -= size
        need(size <= self.max_size, "symbol is too large")
        need(depth <= 255, "symbol is too deep")
        need(self.room >= 0, "symbols are too large together")
        return left[0] + right[0], depth


def patterns(lengths, max_length):
    """Return the token of each length and pattern, and what `pattern` is at the end."""
    tokens, pattern = {}, 0
    for length in range(1, max_length + 1):
        pattern *= 2
        for token, its_length in enumerate(lengths):
            if its_length == length:
                tokens[length, pattern] = token
                pattern += 1
    return tokens, pattern


def read_token(tokens, bits, max_length):
    pattern = 0
    for length in range(1, max_length + 1):
        pattern = 2 * pattern + bits.take(1)
        if (length, pattern) in tokens:
            return tokens[length, pattern]
    raise Corrupt("pattern has no token")


class _PrefixCode:
    def __init__(self, source, tags):
        size = source.u8()
        need(size <= 9 * tags, "prefix code is too large")
        lengths = [half for byte in source.take(size) for half in (byte & 15, byte >> 4)]
        need(max(lengths, default=0) <= 10, "pattern is too long")
        self.tags, (self.tokens, end) = tags, patterns(lengths, 10)
        need(end <= 1024, "too many patterns")

    def read(self, bits):
        """Return a number and a tag."""
        bucket, tag = divmod(read_token(self.tokens, bits, 10), self.tags)
        return (2 ** (bucket - 1) + bits.take(bucket - 1) if bucket else 0), tag


def symbol_list(source, rules):
    """Return each symbol's bytes and class, in the order of their numbers."""
    literal_count, rule_count = source.varint(0, 256), source.varint(0, 65280)
    step_code, first_code, next_code = (_PrefixCode(source, tags) for tags in (5, 1, 1))
    steps = Bits(source.take(source.varint()))
    olders = Bits(source.take(source.varint()))
    symbols, table = [], []
    value = place = older = 0
    for number in range(literal_count + rule_count):
        step, tag = step_code.read(steps)
        if number < literal_count:
            value += step
            need(value <= 255, "literal is not a byte")
            symbols.append(_LITERALS[value])
        else:
            place += step
            older = first_code.read(olders)[0] if step else older + next_code.read(olders)[0]
            newer = place // 2
            need(older <= newer < number, "rule names a wrong symbol")
            left, right = (older, newer) if place % 2 else (newer, older)
            symbols.append(rules.join(symbols[left], symbols[right]))
        table.append((symbols[-1][0], tag))
    need(steps.at_end() and olders.at_end(), "bits are left in the table")
    return table


def symbol_table(source, rules):
    """Return the symbols' bytes, as one list for each of the five classes."""
    symbols = symbol_list(source, rules)
    return [[symbol for symbol, tag in symbols if tag == class_] for class_ in range(5)]


def member(members, bits):
    need(members, "code of an empty class")
    offset = bits.take((len(members) - 1).bit_length())
    need(offset < len(members), "code is past the end of its class")
    return members[offset]


def _segment(source, room):
    raw_size = source.varint(1, room)
    rules, current, displaced = Rules(4096, 16 * raw_size), _LITERALS[:], _LITERALS[:]
    for _ in range(source.varint(0, 512)):
        code, left, right = source.take(3)
        displaced[code], current[code] = current[code], rules.join(current[left], current[right])
    escaped_count = source.varint()
    escape = source.u8() if escaped_count else None
    escaped = iter(source.take(escaped_count))
    codes = source.take(source.varint())
    need(escape is None or codes.count(escape) == escaped_count, "wrong number of escapes")
    parts = [(displaced[next(escaped)] if c == escape else current[c])[0] for c in codes]
    need(sum(map(len, parts)) == raw_size, "segment has the wrong size")
    return b"".join(parts)


def byte_codes(source, raw_size):
    content = bytearray()
    while len(content) < raw_size:
        content += _segment(source, raw_size - len(content))
    return bytes(content)


def wide_codes(source, raw_size):
    table = symbol_table(source, Rules(4096, 16 * raw_size))
    count = source.varint(0, raw_size)
    classes = Bits(source.take((count + 3) // 4))
    offsets = Bits(source.take(source.left()))
    parts = [member(table[classes.take(2)], offsets) for _ in range(count)]
    need(classes.at_end() and offsets.at_end(), "bits are left after the codes")
    need(sum(map(len, parts)) == raw_size, "block has the wrong size")
    return b"".join(parts)
