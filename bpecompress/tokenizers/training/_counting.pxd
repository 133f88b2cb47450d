cimport cython
from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._containers cimport Buffer, Map
from bpecompress.tokenizers.base._words cimport Words


@cython.final
cdef class WordCounts:
    cdef Words words  # They lie back to back in their text.
    cdef Buffer counts  # It has a uint64 for each word.
    cdef Map numbers  # It maps a word's hash to its number.

    cdef int add_one(self, const uint8_t* text, size_t size) except -1 nogil
