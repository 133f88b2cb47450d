from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.repeats.repeat cimport (
    CELLS, FIELDS, GAP, LEAST_LENGTH, LENGTH, REACH, Repeat, cell_of
)
from bpecompress._core.wide_codes.table_writer cimport Code


cdef struct Buckets:
    size_t count
    uint8_t widths[CELLS]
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
