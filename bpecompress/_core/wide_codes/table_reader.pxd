cimport cython
from libc.stdint cimport uint16_t

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.cursor cimport Reader
from bpecompress._core.symbols.spelling cimport Spellings
from bpecompress._core.wide_codes.classes cimport Classes


@cython.final
cdef class WideTable:
    cdef Arena arena
    cdef Classes classes
    cdef Spellings spellings
    cdef size_t symbol_count
    cdef size_t rank_count
    cdef uint16_t* symbols  # By rank.

    cdef int read(self, Reader* reader, size_t max_size, size_t budget) except -1
