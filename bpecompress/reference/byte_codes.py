"""Reads the segments of a byte-code payload."""

from bpecompress.reference.constants import MAX_BYTE_RULES
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.limits import expand_all
from bpecompress.reference.textbook import LITERALS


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
