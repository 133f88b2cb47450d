"""Reads a stream's parts in mixed codes, which hold codes and repeats."""

from math import prod
from typing import NamedTuple

from bpecompress.reference.constants import (
    MAX_GAP_AND_LENGTH_BITS,
    MAX_SHAPES,
    MAX_STEP_BITS,
    RANGE_BITS,
)
from bpecompress.reference.cursor import Bits, Cursor
from bpecompress.reference.limits import broken_limit
from bpecompress.reference.pieces import copy_repeat
from bpecompress.reference.textbook import expand
from bpecompress.reference.wide import Table, read_members, read_table

FIRST_RECENT = 1, 2, 4


class Bucket(NamedTuple):
    lowest: int
    width: int


Shape = tuple[Bucket, Bucket, Bucket]  # For `gap`, `length` and `reach`.


class MixedCoder:
    """What this coder keeps from one part of a stream to the next."""

    def __init__(self, stream_size: int, keeps_recent: bool) -> None:
        self._stream_size, self._keeps_recent = stream_size, keeps_recent
        self._recent = [*FIRST_RECENT]
        self._table: Table | None = None
        self._shapes: list[list[Shape]] = []  # Those of each class, by offset.

    def read_part(self, cursor: Cursor, stream: bytearray, size: int) -> None:
        """Add `size` bytes to the `stream` so far."""
        if self._table is None:
            self._table = read_table(cursor)
            broken = broken_limit(self._table.rules, self._stream_size)
            cursor.require(not broken, str(broken))
            self._shapes = read_repeat_table(cursor, self._stream_size)
        code_count = cursor.varint("code_count")
        cursor.require(code_count <= size, "code_count is out of range")
        repeat_count = cursor.varint("repeat_count") if any(self._shapes) else 0
        cursor.require(repeat_count <= size // 2, "repeat_count is out of range")
        classes = Bits(cursor, "classes", (code_count + 3) // 4)
        shape_classes = Bits(cursor, "shape_classes", (repeat_count + 3) // 4)
        bits = Bits(cursor, "bits", cursor.end - cursor.position)
        symbols = read_members(cursor, self._table.classes, code_count, classes, bits)
        shapes = read_members(cursor, self._shapes, repeat_count, shape_classes, bits)

        end, rules, used = len(stream) + size, self._table.rules, 0

        def expand_codes(count: int) -> None:
            cursor.require(used + count <= code_count, "a gap has more codes than are left")
            for symbol in symbols[used : used + count]:
                stream.extend(expand(symbol, rules))
                cursor.require(len(stream) <= end, "the codes give more than the part's size")

        if not self._keeps_recent:
            self._recent = [*FIRST_RECENT]
        for shape in shapes:
            gap, length, reach = (bucket.lowest + bits.take(bucket.width) for bucket in shape)
            expand_codes(gap)
            used += gap
            distance = self._recent.pop(reach) if reach < len(self._recent) else reach - 2
            self._recent = [distance, *self._recent[:2]]
            copy_repeat(cursor, stream, length + 2, distance, end)
        expand_codes(code_count - used)
        cursor.require(len(stream) == end, "the codes give less than the part's size")
        bits.finish()


def read_repeat_table(cursor: Cursor, stream_size: int) -> list[list[Shape]]:
    shape_count = cursor.varint("shape_count")
    cursor.require(shape_count <= min(MAX_SHAPES, stream_size // 2), "shape_count is out of range")
    shapes: list[list[Shape]] = [[], [], [], []]
    if shape_count == 0:
        return shapes
    bits = Bits(cursor, "shapes")
    gaps, lengths, reaches = trees = [read_tree(bits, 0, width) for width in RANGE_BITS]
    number = -1
    for _ in range(shape_count):
        zeros = bits.count_zeros(MAX_STEP_BITS + 1)
        cursor.require(zeros <= MAX_STEP_BITS, "a shape's step is too long")
        number += 2**zeros + bits.take(zeros)
        cursor.require(number < prod(map(len, trees)), "a shape is past the last bucket")
        rest, reach = divmod(number, len(reaches))
        gap, length = divmod(rest, len(lengths))
        shape = gaps[gap], lengths[length], reaches[reach]
        cursor.require(
            shape[0].width + shape[1].width <= MAX_GAP_AND_LENGTH_BITS, "a shape is too wide"
        )
        shapes[3 - bits.count_zeros(3)].append(shape)
    bits.finish()
    return shapes


def read_tree(bits: Bits, lowest: int, width: int) -> list[Bucket]:
    if width == 0 or lowest >= 8 * 2**width or not bits.take(1):
        return [Bucket(lowest, width)]
    buckets = read_tree(bits, lowest, width - 1)
    buckets += read_tree(bits, lowest + 2 ** (width - 1), width - 1)
    return buckets
