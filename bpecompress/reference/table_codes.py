"""Reads table codes: a label that names a shared table, then tokens."""

from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from bpecompress import _envelope
from bpecompress._errors import WrongTableError
from bpecompress._format import HASH_SIZE, SHIPPED_TABLES, hash32
from bpecompress.reference.constants import (
    DISTANCE_BUCKETS,
    FIRST_TRAINED,
    LABEL_SIZE,
    MAX_CONTEXTS,
    MAX_GROUPS,
    MAX_HEAD_LENGTH,
    MAX_SETS,
    MAX_SHARED_SPELLED_SIZE,
    MAX_SHARED_SYMBOL_SIZE,
    NAME_SIZE,
    REPEAT_HEADS,
    SHIPPED_NUMBERS,
    SIZE_STARTS,
    SIZE_WIDTHS,
)
from bpecompress.reference.cursor import Bits, Cursor
from bpecompress.reference.limits import broken_table_limit
from bpecompress.reference.pieces import copy_repeat
from bpecompress.reference.textbook import LITERALS, expand, to_symbols
from bpecompress.reference.wide import Patterns, read_lengths, read_member, read_table


class SharedTable(NamedTuple):
    name: bytes
    rules: list[str]
    sets: list[list[Patterns]]  # By set, then context.
    groups: list[list[str]]  # The symbols of each group, by offset. Those of group 0 have no code.
    contexts: list[int]  # The one that each head leads to.


class Repeat(NamedTuple):
    distance: int
    size: int


class Tokens(NamedTuple):
    table: SharedTable
    set_number: int
    tokens: list[bytes | Repeat]  # A symbol is given as the bytes that it stands for.


def read_table_codes(cursor: Cursor, raw_size: int) -> bytes:
    table = read_label(cursor)
    bits = Bits(cursor, "tokens", cursor.end - cursor.position)
    set_count = len(table.sets)
    set_number = bits.take(set_count.bit_length() if set_count > 1 else 0)
    cursor.require(set_number < set_count, "the set does not exist")

    raw, context, distance = bytearray(), 0, 0
    tokens: list[bytes | Repeat] = []
    while not bits.has_only_ones_to_fill():
        head = table.sets[set_number][context].read(bits)
        context = table.contexts[head]
        if head >= REPEAT_HEADS:
            symbol = read_member(cursor, table.groups[head - REPEAT_HEADS + 1], bits)
            tokens.append(spelling := expand(symbol, table.rules))
            raw += spelling
            cursor.require(len(raw) <= raw_size, "the codes give more than raw_size")
        else:
            s, d = divmod(head, DISTANCE_BUCKETS)
            distance = 2 ** (d - 1) + bits.take(d - 1) if d else distance
            size = SIZE_STARTS[s] + bits.take(SIZE_WIDTHS[s])
            tokens.append(Repeat(distance, size))
            copy_repeat(cursor, raw, size, distance, raw_size)
    cursor.require(len(raw) == raw_size, "the codes give less than raw_size")
    cursor.reveal(Tokens(table, set_number, tokens))
    return bytes(raw)


def read_label(cursor: Cursor) -> SharedTable:
    if cursor.peek(1) < bytes([FIRST_TRAINED]):
        number = cursor.u8("label")
        cursor.require(number != 0, "the label names no table")
        cursor.require_known(number in SHIPPED_NUMBERS, f"shipped table {number}")
        return shipped_table(number)
    name = cursor.peek(NAME_SIZE)
    cursor.expect("label", name + hash32(name)[: LABEL_SIZE - len(name)])
    table = read_shared_table(cursor.trained_table) if cursor.trained_table else None
    if table is None or table.name != name:
        raise WrongTableError(f"the data needs the table {name.hex()} that it was compressed with")
    return table


@cache
def shipped_table(number: int) -> SharedTable:
    return read_shared_table(Path(SHIPPED_TABLES, f"{number}.table").read_bytes())


@lru_cache(maxsize=1)  # The blocks of a file mostly name the same table.
def read_shared_table(stored: bytes) -> SharedTable:
    _envelope.unseal("table", view := memoryview(stored))
    if _envelope.version_of(view) != _envelope.SHARED_VERSION:
        raise ValueError("a table of version 1 or 2 serves only records; train a new one")
    cursor, checksum = Cursor(stored[:-HASH_SIZE]), stored[-HASH_SIZE:]
    cursor.take("magic and version", _envelope.HEADER_SIZE)
    cursor.require(cursor.u8("is_checked") <= 1, "is_checked is out of range")
    symbols, rules, _ = read_table(cursor)
    broken = broken_table_limit(rules, MAX_SHARED_SYMBOL_SIZE, MAX_SHARED_SPELLED_SIZE)
    cursor.require(not broken, str(broken))
    literals = "".join(symbols[:LITERALS])
    cursor.require(literals == to_symbols(bytes(range(LITERALS))), "the literals are wrong")

    set_count = cursor.varint_in("set_count", 1, MAX_SETS)
    context_count = cursor.varint_in("context_count", 1, MAX_CONTEXTS)
    group_count = cursor.varint_in("group_count", 0, MAX_GROUPS)
    cursor.require(group_count % 2 == 0, "group_count is odd")
    head_count = REPEAT_HEADS + group_count
    sets = [
        [read_head_code(cursor, head_count) for _ in range(context_count)] for _ in range(set_count)
    ]

    assignments = Bits(cursor, "assignments", cursor.end - cursor.position)
    groups: list[list[str]] = [[] for _ in range(group_count + 1)]
    for symbol in symbols:
        group = assignments.take(group_count.bit_length())
        cursor.require(group <= group_count, "a group does not exist")
        cursor.require(group > 0 or ord(symbol) >= LITERALS, "a literal has no code")
        groups[group].append(symbol)
    contexts = [assignments.take((context_count - 1).bit_length()) for _ in range(head_count)]
    cursor.require(max(contexts) < context_count, "a context does not exist")
    assignments.finish()
    name = bytes([checksum[0] | FIRST_TRAINED]) + checksum[1:NAME_SIZE]
    return SharedTable(name, rules, sets, groups, contexts)


def read_head_code(cursor: Cursor, head_count: int) -> Patterns:
    lengths = read_lengths(cursor, "lengths", head_count // 2)
    cursor.require(all(lengths), "a head has no pattern")
    patterns = Patterns(lengths, MAX_HEAD_LENGTH)
    cursor.require(patterns.spare > 0, "the heads leave no pattern over")
    return patterns
