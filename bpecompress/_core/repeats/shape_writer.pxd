from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.repeats.repeat cimport (
    FIELDS, GAP, LEAST_LENGTH, LENGTH, MAX_BUCKETS, REACH, REACH_BITS, Repeat
)
from bpecompress._core.wide_codes.table_writer cimport Code


# Numbers are counted in cells, which are the narrowest buckets that the encoder makes.
cdef enum:
    CELL_BITS = 3  # Each doubling of a number spans 2**CELL_BITS cells.
    CELLS = (REACH_BITS - CELL_BITS + 1) << CELL_BITS


cdef struct Buckets:
    size_t count
    uint8_t widths[MAX_BUCKETS]
    uint8_t of_cell[CELLS]


# A lane's repeat table in its stored form, and the codes that this gives its shapes.
cdef struct WrittenShapes:
    uint8_t* data
    size_t size
    size_t count
    Buckets buckets[FIELDS]
    Code* codes  # By shape number.
    size_t repeat_bits  # Of all the repeats: classes, offsets and extra bits.


cdef int write_shapes(
    WrittenShapes* shapes, Scratch* scratch, const Repeat* repeats, size_t count
) except -1 nogil


cdef inline size_t cell_width(uint32_t number) noexcept nogil:
    return bit_length(number >> (CELL_BITS + 1))


cdef inline size_t cell_of(uint32_t number) noexcept nogil:
    cdef size_t width = cell_width(number)
    return (width << CELL_BITS) + (number >> width)


cdef inline uint32_t number_of(const Repeat* repeat, size_t field) noexcept nogil:
    if field == LENGTH:
        return repeat.length - LEAST_LENGTH
    return repeat.gap if field == GAP else repeat.reach


cdef inline size_t bucket_of(
    const WrittenShapes* shapes, const Repeat* repeat, size_t field
) noexcept nogil:
    return shapes.buckets[field].of_cell[cell_of(number_of(repeat, field))]


cdef inline size_t shape_of(const WrittenShapes* shapes, const Repeat* repeat) noexcept nogil:
    cdef size_t row = bucket_of(shapes, repeat, GAP) * shapes.buckets[<size_t>LENGTH].count
    row += bucket_of(shapes, repeat, LENGTH)
    return row * shapes.buckets[<size_t>REACH].count + bucket_of(shapes, repeat, REACH)
