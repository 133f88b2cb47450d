"""Reads a mixed-code payload: pieces of parts, which hold codes and repeats."""

from math import prod
from typing import NamedTuple

from bpecompress.reference.constants import (
    MAX_GAP_AND_LENGTH_BITS,
    MAX_SHAPES,
    MAX_STEP_BITS,
    PIECE_BITS,
    RANGE_BITS,
)
from bpecompress.reference.cursor import Cursor
from bpecompress.reference.filters import read_filter
from bpecompress.reference.limits import broken_limit
from bpecompress.reference.pieces import NO_CHECK, Decoded, check_of, copy_repeat
from bpecompress.reference.textbook import expand
from bpecompress.reference.wide import Bits, Table, read_members, read_table


class Bucket(NamedTuple):
    lowest: int
    width: int


Shape = tuple[Bucket, Bucket, Bucket]  # For `gap`, `length` and `reach`.


class Lane:
    def __init__(self, size: int) -> None:
        self.size = size  # Of the whole lane, once all its parts are read.
        self.content = bytearray()
        self.recent = [1, 2, 4]
        self.table: Table | None = None
        self.shapes: list[list[Shape]] = []  # Those of each class, by offset.


def read_mixed_codes(cursor: Cursor, raw_size: int) -> Decoded:
    piece_bits = cursor.u8("piece_bits")
    cursor.require(piece_bits in PIECE_BITS, "piece_bits is out of range")
    filter_ = read_filter(cursor)
    piece_size = 2**piece_bits // filter_.record_size * filter_.record_size

    def shares(size: int) -> list[int]:
        return [len(range(lane, size, filter_.lane_count)) for lane in range(filter_.lane_count)]

    lanes = [Lane(size) for size in shares(raw_size)]
    raw, check = bytearray(), NO_CHECK
    for start in range(0, raw_size, piece_size):
        sizes = shares(min(piece_size, raw_size - start))
        parts = [read_part(cursor, *both) for both in zip(lanes, sizes, strict=True)]
        filter_.undo(parts, raw)
        check = check_of(raw[start:], check)
        if len(raw) < raw_size:
            cursor.expect("check", check)
    return Decoded(bytes(raw), check)


def read_part(cursor: Cursor, lane: Lane, size: int) -> bytearray:
    start = len(lane.content)
    if size and (part_size := cursor.varint("part_size")):
        with cursor.using_up("part", part_size):
            read_coded_part(cursor, lane, size)
    else:
        lane.content += cursor.take("stored", size)
    return lane.content[start:]


def read_coded_part(cursor: Cursor, lane: Lane, size: int) -> None:
    if lane.table is None:
        lane.table = read_table(cursor)
        broken = broken_limit(lane.table.rules, lane.size)
        cursor.require(not broken, str(broken))
        lane.shapes = read_repeat_table(cursor, lane.size)
    code_count = cursor.varint("code_count")
    cursor.require(code_count <= size, "code_count is out of range")
    repeat_count = cursor.varint("repeat_count") if any(lane.shapes) else 0
    cursor.require(repeat_count <= size // 2, "repeat_count is out of range")
    classes = Bits(cursor, "classes", (code_count + 3) // 4)
    shape_classes = Bits(cursor, "shape_classes", (repeat_count + 3) // 4)
    bits = Bits(cursor, "bits", cursor.end - cursor.position)
    symbols = read_members(cursor, lane.table.classes, code_count, classes, bits)
    shapes = read_members(cursor, lane.shapes, repeat_count, shape_classes, bits)

    end, rules, used = len(lane.content) + size, lane.table.rules, 0

    def expand_codes(count: int) -> None:
        cursor.require(used + count <= code_count, "a gap has more codes than are left")
        for symbol in symbols[used : used + count]:
            lane.content += expand(symbol, rules)
            cursor.require(len(lane.content) <= end, "the codes give more than the part's size")

    for shape in shapes:
        gap, length, reach = (bucket.lowest + bits.take(bucket.width) for bucket in shape)
        expand_codes(gap)
        used += gap
        distance = lane.recent.pop(reach) if reach < len(lane.recent) else reach - 2
        lane.recent = [distance, *lane.recent[:2]]
        copy_repeat(cursor, lane.content, length + 2, distance, end)
    expand_codes(code_count - used)
    cursor.require(len(lane.content) == end, "the codes give less than the part's size")
    bits.finish()


def read_repeat_table(cursor: Cursor, lane_size: int) -> list[list[Shape]]:
    shape_count = cursor.varint("shape_count")
    cursor.require(shape_count <= min(MAX_SHAPES, lane_size // 2), "shape_count is out of range")
    shapes: list[list[Shape]] = [[], [], [], []]
    if shape_count == 0:
        return shapes
    bits = Bits(cursor, "shapes")
    gaps, lengths, reaches = trees = [read_tree(bits, 0, width) for width in RANGE_BITS]
    number = -1
    for _ in range(shape_count):
        zeros = count_zeros(bits, MAX_STEP_BITS + 1)
        cursor.require(zeros <= MAX_STEP_BITS, "a shape's step is too long")
        number += 2**zeros + bits.take(zeros)
        cursor.require(number < prod(map(len, trees)), "a shape is past the last bucket")
        rest, reach = divmod(number, len(reaches))
        gap, length = divmod(rest, len(lengths))
        shape = gaps[gap], lengths[length], reaches[reach]
        cursor.require(
            shape[0].width + shape[1].width <= MAX_GAP_AND_LENGTH_BITS, "a shape is too wide"
        )
        shapes[3 - count_zeros(bits, 3)].append(shape)
    bits.finish()
    return shapes


def read_tree(bits: Bits, lowest: int, width: int) -> list[Bucket]:
    if width == 0 or lowest >= 8 * 2**width or not bits.take(1):
        return [Bucket(lowest, width)]
    buckets = read_tree(bits, lowest, width - 1)
    buckets += read_tree(bits, lowest + 2 ** (width - 1), width - 1)
    return buckets


def count_zeros(bits: Bits, most: int) -> int:
    """Read up to the next one, or else `most` zeros."""
    return next((zeros for zeros in range(most) if bits.take(1)), most)
