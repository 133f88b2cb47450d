cimport cython
from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._containers cimport NONE, Buffer


cdef enum:
    # This byte, which UTF-8 never has, follows each text until a stage rewrites the words.
    BETWEEN_TEXTS = 0xFF


# A word is text[start:end], which is never empty. If `start` is NONE, then `end` is instead an id
# to pass on as it is.
cdef struct Word:
    uint32_t start
    uint32_t end


@cython.final
cdef class Words:
    cdef Buffer text
    cdef Buffer words

    cdef inline size_t count(self) noexcept nogil:
        return self.words.size // sizeof(Word)

    cdef inline Word at(self, size_t number) noexcept nogil:
        return (<Word*>self.words.data)[number]

    cdef inline int add(self, size_t start, size_t end) except -1 nogil:
        if end >= NONE and start != NONE:
            self.refuse_size()
        if start != end or start == NONE:
            (<Word*>self.words.extend(sizeof(Word)))[0] = Word(start, end)
        return 0

    cdef int refuse_size(self) except -1 nogil


cdef class Stage:
    cdef bint rewrites  # It says whether the words that it makes have a text of their own.

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil
