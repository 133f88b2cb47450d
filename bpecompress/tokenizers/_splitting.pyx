"""The pre-tokenizers: scanners that cut text into the words that a model sees."""

from libc.stdint cimport uint8_t
from libc.string cimport memcmp

from bpecompress.tokenizers._characters cimport (
    DIGIT, LETTER, NUMBER, PUNCTUATION, SPACE, by_code_point
)
from bpecompress.tokenizers._utf8 cimport char_size, code_point, starts_character
from bpecompress.tokenizers._words cimport Stage, Words


cdef class Scanner(Stage):
    cdef bytes table
    cdef const uint8_t* kinds

    cdef int use(self, bytes kinds) except -1:
        self.table, self.kinds = kinds, by_code_point(kinds)
        return 0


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


cdef inline size_t contraction_size(const uint8_t* text, size_t room) noexcept nogil:
    """The size of 's, 't, 'm, 'd, 're, 've or 'll at this apostrophe, or 0."""
    if room >= 2 and text[1] in b"stmd":
        return 2
    if room >= 3 and (
        (text[1] in b"rv" and text[2] == ord("e")) or text[1] == text[2] == ord("l")
    ):
        return 3
    return 0


cdef class Runs(Scanner):
    r"""Runs of one kind of character, each with one space before it if there is one.

    `by_kind` gives GPT-2's pattern. Without it, the pattern is ` ?\S+|\s+(?!\S)|\s+`.
    """

    cdef bint by_kind

    def __cinit__(self, bytes kinds not None, bint by_kind):
        self.use(kinds)
        self.by_kind = by_kind

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef const uint8_t* kinds = self.kinds
        cdef uint8_t kind, mask = LETTER | NUMBER | SPACE if self.by_kind else SPACE
        cdef size_t at, last
        while start < end:
            at = start
            if text[start] == ord("'") and self.by_kind:
                at += contraction_size(text + start, end - start)
            if at == start:
                at += (text[start] == ord(" ")) & (start + 1 < end)
                kind = kind_at(kinds, text, at, end) & mask
                at = end_of_run(kinds, text, at, end, mask, kind)
                if kind == SPACE and at < end:  # The last space is left for the next word.
                    last = at - 1
                    while last > start and not starts_character(text[last]):
                        last -= 1
                    at = last if last > start else at
            out.add(start, at)
            start = at
        return 0


cdef class Isolate(Scanner):
    """Makes a word of each punctuation mark or digit, and may drop whitespace."""

    cdef uint8_t alone, in_runs, dropped

    def __cinit__(
        self, bytes kinds not None, *, bint punctuation=False, bint digits=False,
        bint numbers=False, bint drop_spaces=False,
    ):
        self.use(kinds)
        self.alone = PUNCTUATION * punctuation | DIGIT * digits
        self.in_runs, self.dropped = DIGIT * numbers, SPACE * drop_spaces

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef uint8_t kind, mask = self.alone | self.in_runs | self.dropped
        cdef size_t at
        while start < end:
            kind = kind_at(self.kinds, text, start, end) & mask
            if kind & self.alone:
                at = start + char_size(text + start, text + end)
            else:
                at = end_of_run(self.kinds, text, start, end, mask, kind)
            if not kind & self.dropped:
                out.add(start, at)
            start = at
        return 0


cdef class MarkSpaces(Stage):
    """Writes each space as `mark`. `prepend` puts one before each word; `split` cuts at each."""

    cdef bytes mark_owner
    cdef const uint8_t* mark
    cdef size_t size
    cdef bint prepend, split

    def __cinit__(self, bytes mark not None, bint prepend, bint split):
        self.mark_owner, self.mark, self.size = mark, mark, len(mark)
        self.prepend, self.split, self.rewrites = prepend, split, True

    cdef inline size_t mark_at(self, const uint8_t* text, size_t room) noexcept nogil:
        """The size of the space or mark here, or 0."""
        if text[0] == self.mark[0] and room >= self.size and not memcmp(text, self.mark, self.size):
            return self.size
        return text[0] == ord(" ")

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t at, found = 0, word = out.text.size
        if self.prepend and not self.mark_at(text + start, end - start):
            out.text.append(self.mark, self.size)
        while start < end:
            at = start
            while at < end:
                found = self.mark_at(text + at, end - at)
                if found:
                    break
                at += 1
            out.text.append(text + start, at - start)
            if found:
                if self.split:
                    out.add(word, out.text.size)
                    word = out.text.size
                out.text.append(self.mark, self.size)
            start = at + found
        return out.add(word, out.text.size)
