cimport cython
from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._containers cimport Buffer
from bpecompress.tokenizers.base._words cimport Word, Words


# A text that a stage made. For each byte, `origins` has the position of the caller's character
# that it came from. They never decrease, except that a byte in no word may have NONE. One more
# item follows the last byte's.
cdef struct Traced:
    const uint8_t* text
    const uint32_t* origins


cdef struct Added:
    uint32_t token
    Traced source  # It was cut out of this text, which later stages may have replaced.
    Word place


@cython.final
cdef class Trace:
    cdef readonly Words words  # In place of an added token's id, these have its index in `added`.
    cdef Buffer origins
    cdef Buffer added
    cdef list owners  # They keep alive what `added` points into.

    cdef inline Traced current(self) noexcept:
        return Traced(self.words.text.data, <uint32_t*>self.origins.data)
