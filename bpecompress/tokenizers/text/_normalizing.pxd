from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._containers cimport Buffer
from bpecompress.tokenizers.base._words cimport Stage


cdef class Normalizer(Stage):
    cdef bytes table
    cdef const uint8_t* kinds
    cdef uint8_t plain[128]

    cdef int use(self, bytes kinds) except -1
    cdef int tabulate(self) except -1
    cdef size_t rewrite(
        self, const uint8_t* text, const uint8_t* end, Buffer out, Buffer sources
    ) except 0 nogil


cdef inline int put(
    Buffer out, Buffer sources, const void* new, size_t size, const uint8_t* source
) except -1 nogil:
    """Append `new`. Unless `sources` is None, note for each byte the character it came from."""
    cdef size_t _
    if sources is not None:
        for _ in range(size):
            sources.append(&source, sizeof(source))
    return out.append(new, size)
