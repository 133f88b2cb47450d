cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.learn.grammar cimport Grammar
from bpecompress._core.wide_codes.classes cimport Classes


cdef struct Code:
    uint16_t offset
    uint8_t class_
    uint8_t width


# One symbol, as the table states it.
cdef struct Entry:
    uint32_t step
    uint16_t older
    uint16_t symbol


@cython.final
cdef class TableWriter:
    cdef Grammar grammar
    cdef Arena arena
    cdef Classes classes
    cdef Code* codes  # By the grammar's symbols.
    cdef size_t code_bits  # Of all the codes in the sequence, with their classes.
    cdef Entry* entries
    cdef size_t literal_count
    cdef size_t entry_count

    cdef int assign_classes(self, size_t least_in_last) except -1
    cdef int order_entries(self) except -1
    cdef size_t most_size(self) noexcept nogil
    cdef uint8_t* write(self, uint8_t* out) noexcept nogil
