"""Reads the description of a block's columns, and holds it to its limits."""

from dataclasses import dataclass
from typing import NamedTuple

from bpecompress.reference.constants import (
    FIRST_FREE_STREAM,
    INTEGER_BITS,
    MAX_COLUMNS,
    MAX_DIGITS,
    MAX_ENTRIES,
    MAX_MEMORY_BITS,
    MAX_PATTERNS,
    SPARE_ENTRIES,
    Form,
    Role,
)
from bpecompress.reference.cursor import Cursor, unfold


class Sequence(NamedTuple):
    form: Form = Form.NO_TOKENS
    token_stream: int = 0
    role: Role = Role.NO_PARTNER
    partner: int = 0
    memory_bits: int = 0


@dataclass
class Column:
    word_count: int
    words: Sequence
    text_stream: int = 0
    numbers: Sequence = Sequence()  # noqa: RUF009  It is immutable.
    adds_memory: int = 0
    bias: int = 0
    scale: int = 1

    @property
    def has_numbers(self) -> bool:
        return self.numbers.form != Form.NO_TOKENS


def read_description(cursor: Cursor, stream_count: int, raw_size: int) -> tuple[int, list[Column]]:
    """Return `step_count` and the columns."""
    columns: list[Column] = []

    def read_sequence(last_role: Role) -> Sequence:
        form = Form(cursor.varint_in("form", 0, Form.WIDE))
        if form == Form.NO_TOKENS:
            return Sequence()
        stream = cursor.varint_in("token_stream", FIRST_FREE_STREAM, stream_count - 1)
        role = Role(cursor.varint_in("role", 0, last_role))
        partner = cursor.varint_in("partner", 0, len(columns)) if role else 0
        if role in (Role.NUMBER_IS_KEY, Role.NUMBER_IS_BASE):
            is_earlier, is_for_numbers = partner < len(columns), last_role == Role.NUMBER_IS_BASE
            has_numbers = columns[partner].has_numbers if is_earlier else is_for_numbers
            cursor.require(has_numbers, "a partner has no numbers")
        has_key = role in (Role.WORD_IS_KEY, Role.NUMBER_IS_KEY)
        memory_bits = cursor.varint_in("memory_bits", 0, MAX_MEMORY_BITS) if has_key else 0
        return Sequence(form, stream, role, partner, memory_bits)

    step_count = cursor.varint("step_count")
    for index in range(cursor.varint_in("column_count", 1, MAX_COLUMNS)):
        column = Column(cursor.varint("word_count"), read_sequence(Role.NUMBER_IS_KEY))
        if index:
            column.text_stream = cursor.varint_in(
                "text_stream", FIRST_FREE_STREAM, stream_count - 1
            )
            column.numbers = read_sequence(Role.NUMBER_IS_BASE)
        if column.has_numbers:
            column.adds_memory = cursor.varint_in("adds_memory", 0, 1)
            column.bias = unfold(cursor.varint_in("bias", 0, 2**INTEGER_BITS - 1))
            column.scale = cursor.varint_in("scale", 1, 10**MAX_DIGITS - 1)
        columns.append(column)

    entries = min(raw_size // 4 + SPARE_ENTRIES, MAX_ENTRIES)
    words = sum(column.word_count for column in columns)
    patterns = sum(column.word_count for column in columns if column.has_numbers)
    slots = sum(2**s.memory_bits for c in columns for s in (c.words, c.numbers) if s.form)
    cursor.require(step_count + words <= entries, "there are too many steps and words")
    cursor.require(patterns <= MAX_PATTERNS, "there are too many patterns")
    cursor.require(slots <= entries, "the memories have too many slots")
    return step_count, columns
