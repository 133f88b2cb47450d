"""The replacements of whitespace that tokenizers spell as regular expressions."""

from libc.stdint cimport uint8_t

from bpecompress.tokenizers.base._characters cimport SPACE
from bpecompress.tokenizers.base._containers cimport NONE, Buffer
from bpecompress.tokenizers.text._splitting cimport Scanner, end_of_run, kind_at
from bpecompress.tokenizers.base._utf8 cimport starts_character
from bpecompress.tokenizers.base._words cimport Word, Words


cdef class SqueezeSpaces(Scanner):
    """Writes one space for each run of whitespace."""

    def __cinit__(self, bytes kinds not None):
        self.use(kinds)
        self.rewrites = True

    def sources(self, Words words not None):
        """As `Normalizer.sources`. A space comes from the last byte of its run."""
        cdef Buffer sources = Buffer()
        cdef const uint8_t* text = words.text.data
        cdef size_t i, at, start
        cdef Word word
        for word in (<Word*>words.words.data)[:words.count()]:
            start = word.start
            while word.start != NONE and start < word.end:
                at = end_of_run(self.kinds, text, start, word.end, SPACE, 0)
                for i in range(start, at):
                    sources.push(i)
                start = end_of_run(self.kinds, text, at, word.end, SPACE, SPACE)
                if start > at:
                    sources.push(start - 1)
        return sources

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

    def sources(self, Words words not None):
        """As `Normalizer.sources`. The space comes from the last byte of its word."""
        cdef Buffer sources = Buffer()
        cdef size_t at
        cdef Word word
        for word in (<Word*>words.words.data)[:words.count()]:
            if word.start != NONE:
                for at in range(word.start, word.end):
                    sources.push(at)
                if self.lacks_space(words.text.data, word.start, word.end):
                    sources.push(word.end - 1)
        return sources

    cdef bint lacks_space(self, const uint8_t* text, size_t start, size_t end) noexcept nogil:
        cdef size_t last = end - 1
        while last > start and not starts_character(text[last]):
            last -= 1
        return not kind_at(self.kinds, text, last, end) & SPACE

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t word = out.text.size
        out.text.append(text + start, end - start)
        out.text.append(b" ", self.lacks_space(text, start, end))
        return out.add(word, out.text.size)
