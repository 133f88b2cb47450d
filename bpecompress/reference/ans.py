"""Reads a stream's parts in ANS, which codes each byte by its frequency."""

from typing import NamedTuple

from bpecompress.reference.constants import MAX_PRECISION, MAX_STATE_BITS
from bpecompress.reference.cursor import Bits, Cursor

WORD_SIZE, STATE_SIZE = 2, 4


class Owner(NamedTuple):
    value: int
    frequency: int
    first_slot: int


class ANSCoder:
    """What this coder keeps from one part of a stream to the next."""

    def __init__(self) -> None:
        self._owners: list[Owner] = []  # By slot, so there are 2**precision.
        self._states: list[int] = []

    def read_part(self, cursor: Cursor, stream: bytearray, size: int) -> None:
        """Add `size` bytes to the `stream` so far."""
        state_bits, precision = split_head(cursor.u8("ans_head"))
        cursor.require(precision <= MAX_PRECISION, "precision is out of range")
        cursor.require(state_bits <= MAX_STATE_BITS, "state_bits is out of range")
        if precision:
            self._owners = read_frequencies(cursor, precision)
        if state_bits:
            self._states = take_numbers(cursor, "states", 2 ** (state_bits - 1), STATE_SIZE)
        owners, states = self._owners, self._states
        cursor.require(bool(owners), "the stream has no frequencies")
        if owners[0].frequency == len(owners):
            stream += bytes([owners[0].value]) * size
            return
        cursor.require(bool(states), "the stream has no states")

        word_count = (cursor.end - cursor.position) // WORD_SIZE
        unread = take_numbers(cursor, "words", word_count, WORD_SIZE)[::-1]
        for i in range(size):
            quotient, slot = divmod(states[i % len(states)], len(owners))
            value, frequency, first_slot = owners[slot]
            x = frequency * quotient + slot - first_slot
            if x < 2**16:
                cursor.require(bool(unread), "the words run out")
                x = x * 2**16 + unread.pop()
            states[i % len(states)] = x
            stream.append(value)
        cursor.require(not unread, "words are left over")


def split_head(ans_head: int) -> tuple[int, int]:
    """Return `state_bits` and `precision`."""
    return divmod(ans_head, 16)


def take_numbers(cursor: Cursor, name: str, count: int, size: int) -> list[int]:
    field = cursor.take(name, count * size)
    return [int.from_bytes(field[at : at + size], "little") for at in range(0, len(field), size)]


def read_frequencies(cursor: Cursor, precision: int) -> list[Owner]:
    bits = Bits(cursor, "frequencies")

    def number(order: int) -> int:
        zeros = bits.count_zeros(MAX_PRECISION + 1)  # With more, it is too large for either use.
        cursor.require(zeros <= MAX_PRECISION, "a number in frequencies is too large")
        return (1 << zeros + order) + bits.take(zeros + order) - (1 << order)

    owners: list[Owner] = []
    value, frequency = -1, 0
    while len(owners) < 2**precision:
        value += number(0) + 1
        frequency = number((frequency // 4).bit_length()) + 1
        cursor.require(value <= 255, "a value in frequencies is not a byte")
        cursor.require(len(owners) + frequency <= 2**precision, "the frequencies pass their sum")
        owners += [Owner(value, frequency, len(owners))] * frequency
    bits.finish()
    return owners
