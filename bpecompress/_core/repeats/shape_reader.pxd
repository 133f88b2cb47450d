# Reads a lane's repeat table: docs/format.md, "The repeat table".

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.bits cimport BitReader, low_bits, peek_bits
from bpecompress._core.base.cursor cimport Reader, fail, read_bytes, read_varint
from bpecompress._core.base.hints cimport lowest_bit
from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.repeats.repeat cimport (
    FIELDS, GAP, LEAST_LENGTH, LENGTH, MAX_BUCKETS, MAX_EXTRA_BITS, MAX_SHAPES, REACH, Repeat,
    range_bits,
)
from bpecompress._core.wide_codes.classes cimport CLASSES, Classes, complete_classes


cdef enum:
    MAX_STEP_BITS = 21  # Enough to pass every shape that three trees can have.


cdef struct Shape:
    uint32_t lowest[FIELDS]  # For the length it is in bytes.
    uint8_t widths[FIELDS]
    uint8_t extra_bits


cdef struct ShapeTable:
    size_t count
    Classes classes
    Shape* shapes  # By rank.


cdef struct Tree:
    size_t count
    uint32_t lowest[MAX_BUCKETS]
    uint8_t widths[MAX_BUCKETS]


cdef inline bint read_tree(Tree* tree, BitReader* bits, size_t field) noexcept nogil:
    """A range's width follows from where it starts, so the walk needs no stack."""
    cdef size_t forks, width = range_bits(field), low = 0, end = <size_t>1 << width
    tree.count = 0
    while low < end and tree.count < MAX_BUCKETS:
        forks = min(lowest_bit(~peek_bits(bits) | <uint64_t>1 << width), width)
        width -= forks
        bits.position += forks + (width > 0)
        tree.lowest[tree.count], tree.widths[tree.count] = low, width
        tree.count += 1
        low += <size_t>1 << width
        width = lowest_bit(low)
    return low == end


cdef inline bint read_shapes(
    ShapeTable* table, Scratch* scratch, Reader* reader, size_t lane_size
) except -1 nogil:
    """Returns whether the table is valid. It lives in `scratch`."""
    cdef size_t count = read_varint(
        reader, min(lane_size // LEAST_LENGTH, <size_t>MAX_SHAPES), "a lane has too many shapes"
    )
    table.count = count
    if count == 0:
        return reader.fault == NULL
    cdef BitReader bits = BitReader(reader.next, reader.end - reader.next, 0)
    cdef Tree trees[FIELDS]
    cdef size_t i, lower, zeros
    for i in range(<size_t>FIELDS):
        if not read_tree(&trees[i], &bits, i):
            return fail(reader, "a tree has over 128 buckets")

    cdef uint32_t* numbers = <uint32_t*>take(scratch, count * sizeof(uint32_t))
    cdef uint8_t* class_of = <uint8_t*>take(scratch, count)
    cdef uint32_t lengths = trees[<size_t>LENGTH].count, reaches = trees[<size_t>REACH].count
    cdef size_t after = 0, space = trees[<size_t>GAP].count * lengths * reaches
    cdef uint64_t word
    memset(table.classes.counts, 0, sizeof(table.classes.counts))
    for i in range(count):
        word = peek_bits(&bits)
        lower = lowest_bit(word | <uint64_t>2 << MAX_STEP_BITS)
        after += (<size_t>1 << lower) + low_bits(word >> lower + 1, lower)
        if after > space:
            return fail(reader, "a shape is past the last bucket")
        zeros = lowest_bit(word >> 2 * lower + 1 | 1 << CLASSES - 1)
        bits.position += 2 * lower + 1 + min(zeros + 1, <size_t>CLASSES - 1)
        numbers[i], class_of[i] = after - 1, CLASSES - 1 - zeros
        table.classes.counts[class_of[i]] += 1
    if low_bits(peek_bits(&bits), -bits.position % 8):
        return fail(reader, "the padding after a lane's shapes is not zero")
    read_bytes(reader, (bits.position + 7) // 8)
    complete_classes(&table.classes)

    table.shapes = <Shape*>take(scratch, count * sizeof(Shape))
    cdef uint32_t next_ranks[CLASSES]
    cdef uint32_t buckets[FIELDS]
    cdef size_t field
    cdef uint32_t row
    cdef Shape* shape
    memcpy(next_ranks, table.classes.first_ranks, sizeof(next_ranks))
    for i in range(count):
        row = numbers[i] // reaches
        buckets[<size_t>GAP], buckets[<size_t>LENGTH] = row // lengths, row % lengths
        buckets[<size_t>REACH] = numbers[i] % reaches
        shape = &table.shapes[next_ranks[class_of[i]]]
        next_ranks[class_of[i]] += 1
        shape.extra_bits = 0
        for field in range(<size_t>FIELDS):
            shape.lowest[field] = trees[field].lowest[buckets[field]]
            shape.widths[field] = trees[field].widths[buckets[field]]
            shape.extra_bits += trees[field].widths[buckets[field]]
        shape.lowest[<size_t>LENGTH] += LEAST_LENGTH
        if shape.extra_bits > MAX_EXTRA_BITS:
            return fail(reader, "a shape has over 56 extra bits")
    return reader.fault == NULL


cdef inline Repeat take_repeat(BitReader* bits, const Shape* shape) noexcept nogil:
    cdef uint64_t word = peek_bits(bits)
    cdef uint32_t numbers[FIELDS]
    cdef size_t field
    cdef Repeat repeat
    bits.position += shape.extra_bits
    for field in range(<size_t>FIELDS):
        numbers[field] = shape.lowest[field] + low_bits(word, shape.widths[field])
        word >>= shape.widths[field]
    repeat.gap, repeat.length, repeat.reach = numbers[0], numbers[1], numbers[2]
    return repeat
