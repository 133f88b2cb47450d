"""The pre-tokenizers: scanners that cut text into the words that a model sees."""

cimport cython
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from bpecompress.tokenizers.base._characters cimport (
    DIGIT, LETTER, NUMBER, PUNCTUATION, SPACE, by_code_point
)
from bpecompress.tokenizers.base._utf8 cimport char_size, starts_character
from bpecompress.tokenizers.base._words cimport BETWEEN_TEXTS, Stage, Word, Words

from itertools import product


# A byte's class is the kind of its character, or else one of the two named here.
cdef enum:
    BLANK = SPACE | 1  # The plain space, which may lead a word.
    HARD = SPACE | 2  # A part of a longer character, or an apostrophe that may start a contraction.
    CLASS_BITS = 3
    WINDOWS = 1 << (3 * CLASS_BITS)
    EASY_STRETCH = 1024  # Room for words is made once for this many bytes.


# `unicode.cases()` has these bits beside LETTER, NUMBER and SPACE. A combining mark, or a letter
# without case, has both.
cdef enum:
    UPPER = 8
    LOWER = 16


cdef class Scanner(Stage):
    cdef int use(self, bytes kinds) except -1:
        self.table, self.kinds = kinds, by_code_point(kinds)
        return 0


cdef inline size_t contraction_size(const uint8_t* text, size_t room, bint any_case) noexcept nogil:
    """The size of 's, 't, 'm, 'd, 're, 've or 'll at this apostrophe, or 0."""
    cdef uint8_t to_lower = ord("a") - ord("A") if any_case else 0
    cdef uint8_t first = text[1] | to_lower if room >= 2 else 0
    cdef uint8_t second = text[2] | to_lower if room >= 3 else 0
    if first in b"stmd":
        return 2
    if (first in b"rv" and second == ord("e")) or first == second == ord("l"):
        return 3
    # Unicode counts the long s, U+017F, as a case of s.
    return 3 if any_case and room >= 3 and not memcmp(text + 1, b"\xc5\xbf", 2) else 0


cdef inline size_t before_last_space(const uint8_t* text, size_t start, size_t end) noexcept nogil:
    """Where a run of whitespace ends if it leaves its last character to the next word.

    A run of one character keeps it.
    """
    cdef size_t last = end - 1
    while last > start and not starts_character(text[last]):
        last -= 1
    return last if last > start else end


cdef inline bint ends_line(uint8_t byte) noexcept nogil:
    return byte in b"\r\n"


cdef inline size_t end_of_digits(
    const uint8_t* kinds, const uint8_t* text, size_t at, size_t end, size_t most
) noexcept nogil:
    for _ in range(most):
        if at < end and kind_at(kinds, text, at, end) & NUMBER:
            at += char_size(text + at, text + end)
    return at


cdef inline size_t end_of_spaces(
    const uint8_t* kinds, const uint8_t* text, size_t start, size_t end, bint joins_last_spaces
) noexcept nogil:
    """Whitespace ends after its last line break, or else leaves a character to the next word."""
    cdef size_t at = end_of_run(kinds, text, start, end, SPACE, SPACE)
    if at == end and joins_last_spaces:
        return end
    cdef size_t line_start = at
    while line_start > start and not ends_line(text[line_start - 1]):
        line_start -= 1
    if line_start > start:
        return line_start
    return end if at == end else before_last_space(text, start, at)


@cython.final
cdef class Runs(Scanner):
    r"""Runs of one kind of character, each with one space before it if there is one.

    `by_kind` gives GPT-2's pattern. Without it, the pattern is ` ?\S+|\s+(?!\S)|\s+`.
    """

    cdef bint by_kind
    cdef uint8_t classes[256]
    cdef uint8_t starts_word[WINDOWS]  # At the middle one of three bytes, given their classes.

    def __cinit__(self, bytes kinds not None, bint by_kind):
        self.use(kinds)
        self.by_kind = by_kind
        cdef uint8_t mask = LETTER | NUMBER | SPACE if by_kind else SPACE
        self.classes = [kinds[byte] & mask if byte < 0x80 else HARD for byte in range(256)]
        self.classes[ord(" ")], self.classes[ord("'")] = BLANK, HARD if by_kind else 0
        windows = product(range(1 << CLASS_BITS), repeat=3)
        self.starts_word = [
            not before & after & SPACE if here & SPACE else before not in (here, BLANK)
            for before, here, after in windows
        ]

    cdef inline size_t take_easy(
        self, const uint8_t* text, size_t start, size_t end, Words out
    ) except? 0 nogil:
        """Take words while their ends can be told from three bytes, and return where they stop.

        Where a word ends is unpredictable, so every byte writes an end and only true ones count.
        """
        cdef const uint8_t* classes = self.classes
        if end - start < 3 or HARD in (classes[text[start]], classes[text[start + 1]]):
            return start
        cdef size_t window = classes[text[start]] << CLASS_BITS | classes[text[start + 1]]
        cdef size_t at, count = 0
        cdef Word* words = <Word*>out.words.reserve((EASY_STRETCH + 1) * sizeof(Word))
        words[0].start = start
        for at in range(start + 1, min(start + EASY_STRETCH, end - 1)):
            if classes[text[at + 1]] == HARD:
                break
            window = window << CLASS_BITS | classes[text[at + 1]]
            words[count].end = words[count + 1].start = at
            count += self.starts_word[window % WINDOWS]
        out.words.size = out.words.size + count * sizeof(Word)
        return start + <uint32_t>(words[count].start - start)

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef const uint8_t* kinds = self.kinds
        cdef uint8_t kind, mask = LETTER | NUMBER | SPACE if self.by_kind else SPACE
        cdef size_t at
        while start < end:
            at = start = self.take_easy(text, start, end, out)
            if text[start] == ord("'") and self.by_kind:
                at += contraction_size(text + start, end - start, False)
            if at == start:
                at += (text[start] == ord(" ")) & (start + 1 < end)
                kind = kind_at(kinds, text, at, end) & mask
                at = end_of_run(kinds, text, at, end, mask, kind)
                if kind == SPACE and at < end:
                    at = before_last_space(text, start, at)
            out.add(start, at)
            start = at
        return 0


cdef class Gpt4Runs(Scanner):
    """The pattern of GPT-4, and of Llama 3 and Qwen, which took it over. See `scanners.py`.

    A number is cut after every `most_digits`. With `joins_last_spaces`, the whitespace that ends
    the text is one word, even if it has a line break inside.
    """

    cdef size_t most_digits
    cdef bint joins_last_spaces

    def __cinit__(self, bytes kinds not None, size_t most_digits, bint joins_last_spaces):
        self.use(kinds)
        self.most_digits, self.joins_last_spaces = most_digits, joins_last_spaces

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t at
        while start < end:
            at = self.end_of_word(text, start, end)
            out.add(start, at)
            start = at
        return 0

    cdef inline size_t end_of_word(
        self, const uint8_t* text, size_t start, size_t end
    ) noexcept nogil:
        cdef const uint8_t* kinds = self.kinds
        cdef uint8_t mask = LETTER | NUMBER | SPACE
        cdef uint8_t kind = kind_at(kinds, text, start, end) & mask
        cdef size_t size, at = start + char_size(text + start, text + end)
        if at == end:
            return end
        if kind == NUMBER:
            return end_of_digits(kinds, text, at, end, self.most_digits - 1)
        if text[start] == ord("'"):
            size = contraction_size(text + start, end - start, True)
            if size:
                return start + size
        cdef uint8_t next_kind = kind_at(kinds, text, at, end) & mask
        if (kind | next_kind) & LETTER and not ends_line(text[start]):
            return end_of_run(kinds, text, at, end, mask, LETTER)
        if kind == SPACE and (next_kind or text[start] != ord(" ")):
            return end_of_spaces(kinds, text, start, end, self.joins_last_spaces)
        at = end_of_run(kinds, text, at, end, mask, 0)  # Marks take the line breaks after them.
        while at < end and ends_line(text[at]):
            at += 1
        return at


@cython.final
cdef class O200kRuns(Scanner):
    """The pattern of GPT-4o. See `scanners.py`.

    Unlike GPT-4's, it cuts where lower case turns to upper, and a word keeps its contraction.
    """

    def __cinit__(self, bytes cases not None):
        self.use(cases)

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t at
        while start < end:
            at = self.end_of_word(text, start, end)
            out.add(start, at)
            start = at
        return 0

    cdef inline size_t end_of_word(
        self, const uint8_t* text, size_t start, size_t end
    ) noexcept nogil:
        cdef const uint8_t* kinds = self.kinds
        cdef uint8_t kind = kind_at(kinds, text, start, end)
        cdef size_t at = start + char_size(text + start, text + end)
        if at == end:
            return end
        if kind & (UPPER | LOWER):
            return self.end_of_letters(text, start, end)
        if kind == NUMBER:
            return end_of_digits(kinds, text, at, end, 2)
        cdef uint8_t next_kind = kind_at(kinds, text, at, end)
        if next_kind & (UPPER | LOWER) and not ends_line(text[start]):
            return self.end_of_letters(text, at, end)
        if kind == SPACE and (next_kind or text[start] != ord(" ")):
            return end_of_spaces(kinds, text, start, end, False)
        at = end_of_run(kinds, text, at, end, LETTER | NUMBER | SPACE, 0)
        while at < end and text[at] in b"\r\n/":
            at += 1
        return at

    cdef inline size_t end_of_letters(
        self, const uint8_t* text, size_t at, size_t end
    ) noexcept nogil:
        """Upper case and then lower case. Capitals end a word only if it has nothing else."""
        cdef uint8_t kind
        cdef size_t after_lower = 0
        while at < end:
            kind = kind_at(self.kinds, text, at, end)
            if not kind & UPPER:
                if kind & LOWER:
                    after_lower = end_of_run(self.kinds, text, at, end, LOWER, LOWER)
                break
            at += char_size(text + at, text + end)
            if kind & LOWER:
                after_lower = at
        at = after_lower or at
        if at < end and text[at] == ord("'"):
            at += contraction_size(text + at, end - at, True)
        return at


cdef class EndAtSpaces(Stage):
    """Ends a word after each space."""

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t at
        for at in range(start, end):
            if text[at] == ord(" "):
                out.add(start, at + 1)
                start = at + 1
        return out.add(start, end)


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
    """Writes each space as `mark`. `prepend` puts one before each word; `split` cuts at each.

    With `only_first`, a word gets one only if it starts its text, which no stage has rewritten.
    """

    cdef bytes mark_owner
    cdef const uint8_t* mark
    cdef size_t size
    cdef bint prepend, split, only_first

    def __cinit__(self, bytes mark not None, bint prepend, bint split, bint only_first=False):
        self.mark_owner, self.mark, self.size = mark, mark, len(mark)
        self.prepend, self.split, self.rewrites = prepend, split, True
        self.only_first = only_first

    cdef inline size_t mark_at(self, const uint8_t* text, size_t room) noexcept nogil:
        """The size of the space or mark here, or 0."""
        if text[0] == self.mark[0] and room >= self.size and not memcmp(text, self.mark, self.size):
            return self.size
        return text[0] == ord(" ")

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef size_t at, found = 0, word = out.text.size
        cdef bint is_due = not self.only_first or start == 0 or text[start - 1] == BETWEEN_TEXTS
        if self.prepend and is_due and not self.mark_at(text + start, end - start):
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
