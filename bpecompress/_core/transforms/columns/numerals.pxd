from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.transforms.columns.column cimport Column


cdef int read_numerals(Column* column, Scratch* scratch) except -1 nogil


cdef inline bint is_digit(uint8_t byte) noexcept nogil:
    return <uint8_t>(byte - 48) < 10
