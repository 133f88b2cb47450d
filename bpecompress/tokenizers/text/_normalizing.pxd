from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._containers cimport Buffer
from bpecompress.tokenizers.base._words cimport Stage


cdef class Normalizer(Stage):
    cdef bytes table
    cdef const uint8_t* kinds
    cdef uint8_t plain[128]

    cdef int use(self, bytes kinds) except -1
    cdef int tabulate(self) except -1
    cdef int rewrite_all(
        self, const uint8_t* text, size_t start, size_t end, Buffer out, Buffer sources
    ) except -1 nogil
    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil


cdef inline int put(
    Buffer out, Buffer sources, const void* new, size_t size, const uint8_t* source
) except -1 nogil:
    """Append `new`. Unless `sources` is None, note for each byte the character it came from."""
    cdef const uint8_t** noted
    cdef size_t i
    if sources is not None:
        noted = <const uint8_t**>sources.extend(size * sizeof(source))
        for i in range(size):
            noted[i] = source
    return out.append(new, size)


cdef inline int note_each(Buffer sources, const uint8_t* text, size_t size) except -1 nogil:
    """Unless `sources` is None, note that each of these bytes became one byte."""
    cdef const uint8_t** noted
    cdef size_t i
    if sources is not None:
        noted = <const uint8_t**>sources.extend(size * sizeof(text))
        for i in range(size):
            noted[i] = text + i
    return 0
