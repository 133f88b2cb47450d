"""Reads a block's filter, and undoes it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

from bpecompress.reference.cursor import Cursor, unfold

FILTERS = range(5)
NO_FILTER, NUMBERS, NUMBER_PLANES, X86_CODE, ARM_CODE = FILTERS
MAX_ROW = 1 << 24
X86_REACH = 1 << 24


class Field(NamedTuple):
    offset: int
    width: int
    order: Literal["little", "big"]
    left: bool
    above: bool


class Filter(NamedTuple):
    transform: int
    record_size: int
    row: int = 1
    fields: Sequence[Field] = ()

    @property
    def stream_count(self) -> int:
        return self.record_size if self.transform == NUMBER_PLANES else 1

    def share_sizes(self, size: int) -> list[int]:
        """What each stream gets of `size` bytes that start with a record."""
        return [len(range(first, size, self.stream_count)) for first in range(self.stream_count)]

    def undo(self, shares: Sequence[bytes | bytearray], content: bytearray) -> None:
        """Add one piece to the block's `content` so far, from its share of each stream."""
        start = len(content)
        content += bytes(sum(map(len, shares)))
        for stream, share in enumerate(shares):
            if share:
                content[start + stream :: self.stream_count] = share
        if self.transform == X86_CODE:
            _undo_x86(content, start)
        elif self.transform == ARM_CODE:
            _undo_arm(content, start)
        for field in self.fields:
            if field.left or field.above:
                self._undo_field(field, content, start)

    def _undo_field(self, field: Field, content: bytearray, start: int) -> None:
        def place(record: int) -> slice:
            at = record * self.record_size + field.offset
            return slice(at, at + field.width)

        def x(record: int) -> int:
            return int.from_bytes(content[place(record)], field.order) if record >= 0 else 0

        def above(record: int) -> int:
            return x(record - self.row) if field.above else 0

        for i in range(start // self.record_size, len(content) // self.record_size):
            y = unfold(int.from_bytes(content[place(i)], "little"))
            if field.left:
                y += x(i - 1) - above(i - 1)
            content[place(i)] = ((y + above(i)) % 256**field.width).to_bytes(
                field.width, field.order
            )


def read_filter(cursor: Cursor, transform: int) -> Filter:
    """Read the parameters of this transform."""
    cursor.require(transform in FILTERS, "a block's filter is unknown")
    if transform not in (NUMBERS, NUMBER_PLANES):
        return Filter(transform, 4 if transform == ARM_CODE else 1)
    record_size, row = cursor.u8("record_size"), cursor.varint("row")
    cursor.require(record_size > 0 and 0 < row <= MAX_ROW, "record_size or row is out of range")
    fields, offset = [], 0
    while offset < record_size:
        bits = cursor.u8("field")
        width = (bits & 7) + 1
        cursor.require(bits < 64, "a field is unknown")
        cursor.require(offset + width <= record_size, "a field does not fit its record")
        fields.append(
            Field(offset, width, "big" if bits & 8 else "little", bits & 16 > 0, bits & 32 > 0)
        )
        offset += width
    return Filter(transform, record_size, row, fields)


def _undo_x86(content: bytearray, at: int) -> None:
    while at + 6 <= len(content):
        is_call = content[at] == 0xE8
        is_load = content[at] in (0x8B, 0x8D) and content[at + 1] & 0xC7 == 0x05
        at += 2 if is_load else 1
        if is_call or is_load:
            at += 4
            operand = int.from_bytes(content[at - 4 : at], "little", signed=True)
            if -X86_REACH <= operand < X86_REACH:
                operand = (operand - at + X86_REACH) % (2 * X86_REACH) - X86_REACH
                content[at - 4 : at] = operand.to_bytes(4, "little", signed=True)


def _undo_arm(content: bytearray, start: int) -> None:
    for at in range(start, len(content) - 3, 4):
        word = int.from_bytes(content[at : at + 4], "little")
        if word & 0xFC000000 == 0x94000000:
            word = 0x94000000 | (word - at // 4) % 2**26
        elif word & 0x9F000000 == 0x90000000:
            page = ((word >> 29 & 3 | (word >> 5) % 2**19 << 2) - at // 4096) % 2**21
            word = word & 0x9F00001F | (page & 3) << 29 | page >> 2 << 5
        content[at : at + 4] = word.to_bytes(4, "little")
