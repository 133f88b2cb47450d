"""The limits that the format sets on a table of rules, which are checked before it is expanded."""

from bpecompress.reference.constants import (
    MAX_DEPTH,
    MAX_SPELLED_FACTOR,
    MAX_SPELLED_SIZE,
    MAX_SYMBOL_SIZE,
)
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.textbook import LITERALS, expand


def broken_limit(rules: list[str], raw_size: int) -> str | None:
    """For rules that serve `raw_size` bytes of a block."""
    max_total = min(MAX_SPELLED_FACTOR * raw_size, MAX_SPELLED_SIZE)
    return broken_table_limit(rules, MAX_SYMBOL_SIZE, max_total)


def broken_table_limit(rules: list[str], max_size: int, max_total: int) -> str | None:
    """Say which limit the rules break, if any, without expanding them."""
    sizes, depths = [1] * LITERALS, [0] * LITERALS
    for pair in rules:
        left, right = map(ord, pair)
        sizes.append(sizes[left] + sizes[right])
        depths.append(1 + max(depths[left], depths[right]))
        if sizes[-1] > max_size:
            return "a rule makes a symbol that is too long"
        if depths[-1] > MAX_DEPTH:
            return "rules are nested more than 255 deep"
    if sum(sizes[LITERALS:]) > max_total:
        return "the rules spell out too much for the data that they serve"
    return None


def expand_all(cursor: Cursor, symbols: list[str], rules: list[str], raw_size: int) -> bytes:
    broken = broken_limit(rules, raw_size)
    cursor.require(not broken, str(broken))
    raw = bytearray()
    for symbol in symbols:
        raw += expand(symbol, rules)
        cursor.require(len(raw) <= raw_size, "the codes give more than raw_size")
    cursor.require(len(raw) == raw_size, "the codes give less than raw_size")
    return bytes(raw)
