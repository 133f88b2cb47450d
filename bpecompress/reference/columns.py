"""Undoes the column transform: joins rows from their templates and the values of their columns."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from bpecompress.reference.constants import (
    BITS_STREAM,
    GOLDEN,
    INTEGER_BITS,
    MAX_BATCH_STEPS,
    MAX_DIGITS,
    MAX_WORD_SIZE,
    SPARE_STEPS,
    TEMPLATE_STREAM,
    Form,
    Role,
)
from bpecompress.reference.cursor import Bits, Cursor, unfold
from bpecompress.reference.description import Column, Sequence, read_description
from bpecompress.reference.patterns import PLAIN, Pattern

AS_GUESSED, NEW_WORD, FIRST_WORD = range(3)


class Step(NamedTuple):
    literal: bytes
    column: int


@dataclass
class Value:
    word: int = 0
    number: int = 0
    text: bytes = b""


class Pending(NamedTuple):
    """A value to be filled in, and its partners' latest values, which are filled in before it."""

    value: Value
    word_partner: Value
    number_partner: Value


class Share(Cursor):
    """A share is decoded, and so has no offset in the file. Faults get that of `outer`."""

    def __init__(self, data: bytes, outer: Cursor) -> None:
        super().__init__(data)
        self._outer = outer

    def require(self, holds: bool, otherwise: str) -> None:
        self._outer.require(holds, otherwise)


class ColumnState:
    """What a column keeps from one batch to the next."""

    def __init__(self, column: Column) -> None:
        self.column = column
        self.words: list[bytes] = []  # Those of column 0 are blanks that stand for its templates.
        self.patterns: list[Pattern] = []
        self.word_memory: defaultdict[int, int] = defaultdict(int)
        self.number_memory: defaultdict[int, int] = defaultdict(int)
        self.latest = Value()
        self.number = 0  # The last that was read.
        # These two are only for those who describe a block.
        self.value_count = 0
        self.bits_read: Counter[int] = Counter()  # By stream.


class Joiner:
    """Joins the pieces of one block, in order."""

    def __init__(self, cursor: Cursor, raw_size: int) -> None:
        self.templates: list[list[Step]] = []
        self.states: list[ColumnState] = []
        self._cursor, self._raw_size = cursor, raw_size

    def join_piece(self, shares: list[bytes], piece_size: int) -> bytearray:
        require = self._cursor.require
        self._shares = [Share(share, self._cursor) for share in shares]
        self._low_bits = Bits(self._shares[BITS_STREAM], "the stream of low bits")
        if not self.states:
            self._unread_steps, columns = read_description(
                self._shares[TEMPLATE_STREAM], len(shares), self._raw_size
            )
            self.states = [ColumnState(column) for column in columns]
        piece, steps_left = bytearray(), piece_size + SPARE_STEPS
        while len(piece) < piece_size:
            steps = self._read_batch(min(steps_left, MAX_BATCH_STEPS))
            steps_left -= len(steps)
            for literal, value in steps:
                piece += literal + value.text
                require(len(piece) <= piece_size, "the rows give more than piece_size")
            is_last = len(piece) == piece_size
            require(is_last or len(steps) >= len(self.states), "a batch has too few steps")
        self._low_bits.finish()
        require(all(s.position == s.end for s in self._shares), "a share has bytes left over")
        return piece

    def _read_batch(self, most_steps: int) -> list[tuple[bytes, Value]]:
        """Return the literal and the value of each step of its rows."""
        row_count = self._shares[TEMPLATE_STREAM].varint_in("row_count", 1, most_steps)
        rows = [self._next_value(0) for _ in range(row_count)]
        self._read_words(self.states[0], rows)
        step_count = sum(len(self.templates[row.value.word]) for row in rows)
        self._cursor.require(step_count <= most_steps, "a batch or its piece has too many steps")

        steps = []
        by_column: defaultdict[int, list[Pending]] = defaultdict(list)
        for row in rows:
            self.states[0].latest = row.value
            *with_values, last = self.templates[row.value.word]
            for literal, index in with_values:
                by_column[index].append(self._next_value(index))
                steps.append((literal, self.states[index].latest))
            steps.append((last.literal, Value()))
        for index, values in sorted(by_column.items()):
            self._read_words(self.states[index], values)
            if self.states[index].column.has_numbers:
                self._read_numbers(self.states[index], values)
        return steps

    def _next_value(self, index: int) -> Pending:
        state = self.states[index]
        word_partner = self.states[state.column.words.partner].latest
        number_partner = self.states[state.column.numbers.partner].latest
        state.latest = Value()
        state.value_count += 1
        return Pending(state.latest, word_partner, number_partner)

    def _read_integers(self, state: ColumnState, sequence: Sequence, count: int) -> list[int]:
        tokens = self._shares[sequence.token_stream].take("tokens", count)
        state.bits_read[sequence.token_stream] += 8 * count
        if sequence.form == Form.NARROW:
            return list(tokens)
        classes = [split_wide_token(token) for token in tokens]
        state.bits_read[BITS_STREAM] += sum(n for _, n in classes)
        return [top * 2**n + self._low_bits.take(n) for top, n in classes]

    def _read_words(self, state: ColumnState, values: list[Pending]) -> None:
        sequence, next_new = state.column.words, len(state.words)
        if sequence.form == Form.NO_TOKENS:
            integers = [AS_GUESSED if state.words else NEW_WORD] + [AS_GUESSED] * (len(values) - 1)
        else:
            integers = self._read_integers(state, sequence, len(values))
        for _ in range(integers.count(NEW_WORD)):
            self._add_word(state)
        for (value, partner, _), integer in zip(values, integers, strict=True):
            slot = slot_for(sequence, partner)
            if integer == AS_GUESSED:
                value.word = state.word_memory[slot]
            elif integer == NEW_WORD:
                value.word, next_new = next_new, next_new + 1
            else:
                value.word = integer - FIRST_WORD
            self._cursor.require(value.word < len(state.words), "a column lacks a word")
            state.word_memory[slot], value.text = value.word, state.words[value.word]

    def _add_word(self, state: ColumnState) -> None:
        column = state.column
        self._cursor.require(len(state.words) < column.word_count, "a column passes its word_count")
        if state is self.states[0]:
            self.templates.append(self._read_template())
            state.words.append(b"")
            return
        share = self._shares[column.text_stream]
        size = share.data.find(b"\n", share.position) - share.position
        share.require(0 <= size <= MAX_WORD_SIZE, "a word has no end, or is too long")
        state.words.append(share.take("word", size + 1)[:-1])
        state.bits_read[column.text_stream] += 8 * (size + 1)
        if column.has_numbers:
            state.patterns.append(Pattern(share, state.words[-1]))

    def _read_template(self) -> list[Step]:
        share = self._shares[TEMPLATE_STREAM]
        steps: list[Step] = []
        while not steps or steps[-1].column:
            self._unread_steps -= 1
            share.require(self._unread_steps >= 0, "the templates pass step_count")
            literal = share.take("literal", share.varint_in("literal_size", 0, MAX_WORD_SIZE))
            steps.append(Step(literal, share.varint_in("column", 0, len(self.states) - 1)))
        return steps

    def _read_numbers(self, state: ColumnState, values: list[Pending]) -> None:
        column, memory = state.column, state.number_memory
        count = sum(state.patterns[value.word].kind != PLAIN for value, _, _ in values)
        integers = iter(self._read_integers(state, column.numbers, count))
        for value, _, partner in values:
            pattern = state.patterns[value.word]
            if pattern.kind == PLAIN:
                value.number, value.text = state.number, pattern.text
                continue
            slot, difference = slot_for(column.numbers, partner), unfold(next(integers))
            memory[slot] = wrap(memory[slot] * column.adds_memory + column.bias + difference)
            base = partner.number if column.numbers.role == Role.NUMBER_IS_BASE else 0
            value.number = state.number = wrap(memory[slot] + base)
            scaled = value.number * column.scale
            self._cursor.require(abs(scaled) < 10**MAX_DIGITS, "a number has too many digits")
            value.text = pattern.print(scaled)


def split_wide_token(token: int) -> tuple[int, int]:
    """Return `top` and the number of low bits."""
    if token < 128:
        return token, 0
    if token < 168:
        return 8 + token % 8, 4 + (token - 128) // 8
    return 2 + token % 2, 11 + (token - 168) // 2


def slot_for(sequence: Sequence, partner: Value) -> int:
    key = partner.word if sequence.role == Role.WORD_IS_KEY else partner.number
    return key * GOLDEN % 2**64 >> 64 - sequence.memory_bits


def wrap(number: int) -> int:
    half = 1 << INTEGER_BITS - 1
    return (number + half) % (2 * half) - half
