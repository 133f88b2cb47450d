from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._utf8 cimport char_size, code_point
from bpecompress.tokenizers.base._words cimport Stage


# A stage that looks up the kind of each character.
cdef class Scanner(Stage):
    cdef bytes table
    cdef const uint8_t* kinds

    cdef int use(self, bytes kinds) except -1


cdef inline uint8_t kind_at(
    const uint8_t* kinds, const uint8_t* text, size_t at, size_t end
) noexcept nogil:
    return kinds[code_point(text + at, char_size(text + at, text + end))]


cdef inline size_t end_of_run(
    const uint8_t* kinds, const uint8_t* text, size_t at, size_t end, uint8_t mask, uint8_t kind
) noexcept nogil:
    """Pass the characters whose kind, under `mask`, is `kind`."""
    while True:
        while at < end and text[at] < 0x80 and kinds[text[at]] & mask == kind:
            at += 1
        if at == end or text[at] < 0x80 or kind_at(kinds, text, at, end) & mask != kind:
            return at
        at += char_size(text + at, text + end)
