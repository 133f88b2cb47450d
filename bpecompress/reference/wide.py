"""Reads the table and the codes of a wide-code payload."""

from typing import NamedTuple, TypeVar

from bpecompress.reference.constants import MAX_WIDE_RULES
from bpecompress.reference.cursor import Bits, Cursor
from bpecompress.reference.limits import expand_all
from bpecompress.reference.textbook import LITERALS

BUCKETS = 18
MAX_LENGTH = 10
NO_CODE = 4

Member = TypeVar("Member")


def read_lengths(cursor: Cursor, name: str, size: int) -> list[int]:
    return [length for byte in cursor.take(name, size) for length in (byte & 15, byte >> 4)]


class Patterns:
    """The patterns that tokens of these lengths get."""

    def __init__(self, lengths: list[int], max_length: int) -> None:
        self._max_length, self._tokens = max_length, {}
        pattern = 0
        for length in range(1, max_length + 1):
            pattern *= 2
            for token in (token for token, own in enumerate(lengths) if own == length):
                self._tokens[length, pattern] = token
                pattern += 1
        self.spare = 2**max_length - pattern  # Patterns of `max_length` that no token takes.

    def read(self, bits: Bits) -> int:
        length = pattern = 0
        while (length, pattern) not in self._tokens:
            bits.require(length < self._max_length, "has a pattern that stands for nothing")
            length, pattern = length + 1, 2 * pattern + bits.take(1)
        return self._tokens[length, pattern]


class PrefixCode:
    def __init__(self, cursor: Cursor, name: str, tags: int) -> None:
        lengths = read_lengths(cursor, f"{name} lengths", cursor.u8(f"{name} size"))
        cursor.require(len(lengths) <= BUCKETS * tags, f"{name} has too many tokens")
        cursor.require(max(lengths, default=0) <= MAX_LENGTH, f"{name} has too long a pattern")
        self._tags, self._patterns = tags, Patterns(lengths, MAX_LENGTH)
        cursor.require(self._patterns.spare >= 0, f"{name} has more tokens than patterns")

    def read(self, bits: Bits) -> tuple[int, int]:
        """Return a number and its tag."""
        bucket, tag = divmod(self._patterns.read(bits), self._tags)
        return (1 << bucket - 1 | bits.take(bucket - 1) if bucket else 0), tag


class Table(NamedTuple):
    symbols: list[str]  # By number.
    rules: list[str]
    classes: list[list[str]]  # The symbols of each class, by offset.


def read_table(cursor: Cursor) -> Table:
    literal_count, rule_count = cursor.varint("literal_count"), cursor.varint("rule_count")
    cursor.require(literal_count <= LITERALS, "literal_count is out of range")
    cursor.require(rule_count <= MAX_WIDE_RULES, "rule_count is out of range")
    step_code = PrefixCode(cursor, "step_code", NO_CODE + 1)
    first_code, next_code = PrefixCode(cursor, "first_code", 1), PrefixCode(cursor, "next_code", 1)
    steps = Bits(cursor, "steps", cursor.varint("steps_size"))
    olders = Bits(cursor, "olders", cursor.varint("olders_size"))

    symbols: list[str] = []
    table = Table(symbols, [], [[] for _ in range(NO_CODE + 1)])
    value = 0
    for _ in range(literal_count):
        step, class_ = step_code.read(steps)
        value += step
        cursor.require(value < LITERALS, "a literal is not a byte")
        symbols.append(chr(value))
        table.classes[class_].append(symbols[-1])
    place = older = 0
    for number in range(rule_count):
        step, class_ = step_code.read(steps)
        place += step
        older = first_code.read(olders)[0] if step else older + next_code.read(olders)[0]
        newer, on_the_right = divmod(place, 2)
        cursor.require(older <= newer < len(symbols), "a rule names a symbol that is not there")
        left, right = (older, newer) if on_the_right else (newer, older)
        table.rules.append(symbols[left] + symbols[right])
        symbols.append(chr(LITERALS + number))
        table.classes[class_].append(symbols[-1])
    steps.finish()
    olders.finish()
    return table


def read_wide_codes(cursor: Cursor, raw_size: int) -> bytes:
    table = read_table(cursor)
    code_count = cursor.varint("code_count")
    cursor.require(code_count <= raw_size, "code_count is out of range")
    classes = Bits(cursor, "classes", (code_count + 3) // 4)
    offsets = Bits(cursor, "offsets", cursor.end - cursor.position)
    symbols = read_members(cursor, table.classes, code_count, classes, offsets)
    offsets.finish()
    return expand_all(cursor, symbols, table.rules, raw_size)


def read_members(
    cursor: Cursor, by_class: list[list[Member]], count: int, classes: Bits, offsets: Bits
) -> list[Member]:
    """Read `count` codes, which use up `classes`, and return what they stand for."""
    found = [read_member(cursor, by_class[classes.take(2)], offsets) for _ in range(count)]
    classes.finish()
    return found


def read_member(cursor: Cursor, members: list[Member], offsets: Bits) -> Member:
    offset = offsets.take(max(len(members) - 1, 0).bit_length())
    cursor.require(offset < len(members), "a code is past the end of its class or group")
    return members[offset]
