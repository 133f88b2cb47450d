"""Shares each word out among its tokens, and gives each token its span in the caller's string."""

cimport cython
from cpython.list cimport PyList_New, PyList_SET_ITEM
from cpython.object cimport PyObject
from cpython.ref cimport Py_INCREF
from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memcmp

from bpecompress.tokenizers.base._characters cimport SPACE, by_code_point
from bpecompress.tokenizers.base._containers cimport NONE, Buffer
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point, starts_character
from bpecompress.tokenizers.base._words cimport Word, Words
from bpecompress.tokenizers.text._tracing cimport Added, Trace, Traced


cdef extern from "Python.h":
    void PyObject_GC_UnTrack(void* container)


cdef struct Token:
    const uint8_t* text
    uint32_t size
    uint32_t prefix_size  # So much of the text only marks a continuation, if it is used as one.
    uint32_t byte  # A token such as <0x41> may stand for this byte. Others have NONE.


cdef struct Span:
    Py_ssize_t start
    Py_ssize_t end


def apart(Trace trace not None):
    """The traced words for the model, each as a text of its own. Added tokens are left out."""
    cdef Words out = Words()
    cdef Word word
    out.text = trace.words.text
    out.words.reserve(2 * trace.words.words.size)
    for word in (<Word*>trace.words.words.data)[:trace.words.count()]:
        if word.start != NONE:
            out.add(word.start, word.end)
            out.add(NONE, NONE)
    return out


@cython.final
cdef class Speller:
    """`texts` has the bytes that each id spells, and `byte_of` the ids that may be one byte."""

    cdef list texts
    cdef Buffer token_owner
    cdef const Token* tokens
    cdef uint32_t unknown
    cdef bint is_byte_level

    def __cinit__(
        self, list texts not None, dict byte_of not None, bytes continuation not None, unknown,
        bint is_byte_level,
    ):
        self.texts, self.token_owner, self.is_byte_level = texts, Buffer(), is_byte_level
        self.unknown = NONE if unknown is None else unknown
        cdef bytes text
        cdef Token token
        for number, text in enumerate(texts):
            prefix_size = len(continuation) if text.startswith(continuation) else 0
            token = Token(text, len(text), prefix_size, byte_of.get(number, NONE))
            self.token_owner.append(&token, sizeof(token))
        self.tokens = <Token*>self.token_owner.data

    cdef inline size_t end_of(
        self, const uint8_t* text, Word word, size_t at, const uint32_t* ids
    ) noexcept:
        """Where the first of `ids` ends if it starts at `at`. The word's ids end with NONE."""
        if ids[1] == NONE:
            return word.end
        if ids[0] == self.unknown:
            return self.end_of_unknown(text, word, at, ids + 1)
        cdef const Token* token = &self.tokens[ids[0]]
        if token.byte != NONE and not spelled_size(token, text, word, at):
            return at + 1
        return min(at + token.size - (token.prefix_size if at > word.start else 0), word.end)

    cdef size_t end_of_unknown(
        self, const uint8_t* text, Word word, size_t start, const uint32_t* following
    ) noexcept:
        """It covers at least a character, and lasts until the known tokens after it fit."""
        cdef size_t at, least = start + 1
        if not self.is_byte_level:
            least = start + char_size(text + start, text + word.end)
        for at in range(least, word.end):
            if self.fit(text, word, at, following):
                return at
        return least

    cdef bint fit(self, const uint8_t* text, Word word, size_t at, const uint32_t* ids) noexcept:
        """Whether the text at `at` spells `ids` as far as the next unknown one, or to its end."""
        cdef const Token* token
        cdef size_t size
        while ids[0] != NONE and ids[0] != self.unknown:
            token = &self.tokens[ids[0]]
            size = spelled_size(token, text, word, at) or (at < word.end and text[at] == token.byte)
            if not size:
                return False
            at += size
            ids += 1
        return ids[0] != NONE or at == word.end


cdef inline size_t spelled_size(
    const Token* token, const uint8_t* text, Word word, size_t at
) noexcept:
    """The token's size if the text at `at` spells it, or else 0."""
    cdef size_t skipped = token.prefix_size if at > word.start else 0
    cdef size_t size = token.size - skipped
    if at + size > word.end or memcmp(text + at, token.text + skipped, size):
        return 0
    return size


cdef inline void fill(list new, Py_ssize_t index, item) noexcept:
    Py_INCREF(item)
    PyList_SET_ITEM(new, index, item)


@cython.final
cdef class Located:
    """The ids and spans of a traced text. `word_ids` is what the model made of `apart(trace)`.

    `objects` has an int for each id. `trims` is that of `Templates`.
    """

    cdef readonly list ids, spans
    cdef list objects, trims
    cdef bytes table
    cdef const uint8_t* kinds
    cdef Py_ssize_t done
    # Making tuples and ints takes most of the time, so a span shares what it can with the last.
    cdef Span last
    cdef tuple last_pair

    def __cinit__(
        self, Trace trace not None, const uint32_t[::1] word_ids, Speller speller not None,
        list objects not None, list trims not None, bytes kinds not None,
    ):
        self.objects, self.trims, self.last = objects, trims, Span(-1, -1)
        self.table, self.kinds = kinds, by_code_point(kinds)
        cdef size_t cut = trace.added.size // sizeof(Added)
        cdef size_t count = len(word_ids) - (trace.words.count() - cut) + cut  # A NONE ends a word.
        self.ids, self.spans = PyList_New(count), PyList_New(count)
        cdef const uint32_t* ids = &word_ids[0]
        cdef Traced source = trace.current()
        cdef const Added* added
        cdef size_t start, end
        cdef Word word
        for word in (<Word*>trace.words.words.data)[:trace.words.count()]:
            if word.start == NONE:
                added = <Added*>trace.added.data + word.end
                self.add(added.token, added.source, added.place.start, added.place.end, False)
                continue
            end = word.start
            while ids[0] != NONE:
                # Even in a vocabulary whose tokens misstate their sizes, each gets a byte.
                start = min(end, <size_t>word.end - 1)
                end = max(speller.end_of(source.text, word, start, ids), start + 1)
                self.add(ids[0], source, start, end, speller.is_byte_level)
                ids += 1
            ids += 1

    cdef inline int add(
        self, uint32_t token, Traced source, size_t start, size_t end, bint is_byte_level
    ) except -1:
        cdef Span span = Span(source.origins[start], <Py_ssize_t>source.origins[end - 1] + 1)
        if self.trims:
            span = self.trimmed(span, source, start, end, is_byte_level)
        if span.start != self.last.start or span.end != self.last.end:
            self.last_pair = (self.as_int(span.start), self.as_int(span.end))
            self.last = span
            # Two ints make no cycle, so no collection need look at them.
            PyObject_GC_UnTrack(<PyObject*>self.last_pair)
        fill(self.spans, self.done, self.last_pair)
        fill(self.ids, self.done, self.objects[token])
        self.done += 1
        return 0

    cdef inline object as_int(self, Py_ssize_t position):
        if position == self.last.end:
            return self.last_pair[1]
        return self.last_pair[0] if position == self.last.start else <object>position

    cdef Span trimmed(
        self, Span span, Traced source, size_t start, size_t end, bint is_byte_level
    ) except *:
        """Leave out a character for each space at the token's ends, as the reference does.

        A stage may have inserted the space, so this stops at the origins of the other bytes.
        """
        cdef Py_ssize_t leading = 0, trailing = 0
        cdef size_t before, first = start, last = end
        while first < end and self.is_space(source.text, first, end, is_byte_level):
            first += char_size(source.text + first, source.text + end)
            leading += 1
        while last > start:
            before = last - 1
            while before > start and not starts_character(source.text[before]):
                before -= 1
            if not self.is_space(source.text, before, last, is_byte_level):
                break
            last, trailing = before, trailing + 1
        cdef Py_ssize_t latest_start = source.origins[first]
        cdef Py_ssize_t earliest_end = source.origins[last - 1] + 1 if last > start else 0
        for adds_space in self.trims:
            # The reference takes one space that starts the text for the one that it added.
            if not (leading == 1 and (span.start == 0 or self.done == 0) and adds_space):
                span.start = min(span.start + leading, span.end, latest_start)
            span.end = max(span.end - trailing, span.start, earliest_end)
        return span

    cdef inline bint is_space(
        self, const uint8_t* text, size_t at, size_t end, bint is_byte_level
    ) noexcept:
        """A byte-level token spells all other whitespace with letters."""
        if is_byte_level:
            return text[at] == ord(" ")
        return self.kinds[code_point(text + at, char_size(text + at, text + end))] & SPACE
