cimport cython
from libc.stdint cimport uint8_t

from bpecompress.tokenizers._containers cimport Buffer, Map
from bpecompress.tokenizers._words cimport Words


@cython.final
cdef class WordCounts:
    cdef readonly Words words  # Back to back in their text.
    cdef Buffer counts  # A uint64 for each.
    cdef Map numbers  # By hash.

    cdef int add_one(self, const uint8_t* text, size_t size) except -1 nogil
