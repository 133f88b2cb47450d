from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.repeats.repeat cimport (
    CELLS, FIELDS, GAP, LEAST_LENGTH, LENGTH, REACH, Repeat
)
from bpecompress._core.wide_codes.table_writer cimport Code


cdef struct Buckets:
    size_t count
    uint8_t widths[CELLS]
    uint8_t of_cell[CELLS]


cdef struct Shaped:
    uint32_t number
    uint8_t widths[FIELDS]  # Until the buckets are chosen, these are the cells.


# A lane's repeat table in its stored form, and the codes that this gives its shapes.
cdef struct WrittenShapes:
    uint8_t* data
    size_t size
    size_t count
    Buckets buckets[FIELDS]
    Code* codes  # By shape number.
    Shaped* shaped  # By repeat.
    size_t repeat_bits  # Of all the repeats: classes, offsets and extra bits.


cdef int write_shapes(
    WrittenShapes* shapes, Scratch* scratch, const Repeat* repeats, size_t count
) except -1 nogil


cdef inline uint32_t number_of(const Repeat* repeat, size_t field) noexcept nogil:
    if field == LENGTH:
        return repeat.length - LEAST_LENGTH
    return repeat.gap if field == GAP else repeat.reach
