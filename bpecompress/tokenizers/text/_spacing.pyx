"""The replacements of whitespace that tokenizers spell as regular expressions."""

from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._characters cimport SPACE
from bpecompress.tokenizers.text._splitting cimport Scanner, end_of_run, kind_at
from bpecompress.tokenizers.base._utf8 cimport starts_character
from bpecompress.tokenizers.base._words cimport Words


cdef class SqueezeSpaces(Scanner):
    """Writes one space for each run of whitespace."""

    def __cinit__(self, bytes kinds not None):
        self.use(kinds)
        self.rewrites = True

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t at, word = out.text.size
        while start < end:
            at = end_of_run(self.kinds, text, start, end, SPACE, 0)
            out.text.append(text + start, at - start)
            start = end_of_run(self.kinds, text, at, end, SPACE, SPACE)
            out.text.append(b" ", start > at)
        return out.add(word, out.text.size)


cdef class EndWithSpace(Scanner):
    """Adds a space to text that does not end in whitespace."""

    def __cinit__(self, bytes kinds not None):
        self.use(kinds)
        self.rewrites = True

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t last = end - 1, word = out.text.size
        while last > start and not starts_character(text[last]):
            last -= 1
        out.text.append(text + start, end - start)
        out.text.append(b" ", not kind_at(self.kinds, text, last, end) & SPACE)
        return out.add(word, out.text.size)
