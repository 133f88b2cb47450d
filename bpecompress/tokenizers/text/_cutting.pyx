"""The stages that take something out of the text: added tokens, and what lies at its ends."""

from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._characters cimport LETTER, NUMBER, SPACE, by_code_point
from bpecompress.tokenizers.base._containers cimport NONE, Item, Map, key_of
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point, starts_character
from bpecompress.tokenizers.base._words cimport Stage, Word, Words


cdef enum:
    ROOT = 0
    STRIPS_LEFT = 1
    STRIPS_RIGHT = 2
    OPEN_WORDS = 3  # A scanner may read through a word to decide where those before it end.


cdef struct Match:
    uint32_t token  # It is NONE if there is no match, which then lies at the end of the word.
    size_t start
    size_t end


cdef class Stripper(Stage):
    cdef bytes table
    cdef const uint8_t* kinds

    def __cinit__(self, bytes kinds not None, *_):
        self.table, self.kinds = kinds, by_code_point(kinds)

    cdef size_t stripped_start(self, const uint8_t* text, size_t start, size_t end) noexcept nogil:
        cdef size_t size
        while start < end:
            size = char_size(text + start, text + end)
            if not self.kinds[code_point(text + start, size)] & SPACE:
                break
            start += size
        return start

    cdef size_t stripped_end(self, const uint8_t* text, size_t start, size_t end) noexcept nogil:
        cdef size_t last
        while start < end:
            last = end - 1
            while last > start and not starts_character(text[last]):
                last -= 1
            if self.stripped_start(text, last, end) != end:
                break
            end = last
        return end


cdef class Strip(Stripper):
    cdef bint left, right

    def __cinit__(self, kinds, bint left, bint right):
        self.left, self.right = left, right

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        if self.left:
            start = self.stripped_start(text, start, end)
        return out.add(start, self.stripped_end(text, start, end) if self.right else end)


cdef class Cutter(Stripper):
    """Turns added tokens into their ids: leftmost first, and then longest.

    Each of `tokens` is a spelling, an id, and whether it swallows whitespace on its left and right.
    """

    cdef Map edges  # A trie: (node, byte) leads to a node, and to the id that ends there or NONE.
    cdef Map strips
    cdef readonly size_t longest  # The longest spelling has this many bytes.
    cdef uint8_t may_start[256][256]  # It says whether these two bytes may begin a token.

    def __cinit__(self, kinds, tokens):
        self.edges, self.strips = Map(), Map()
        cdef Item* edge
        cdef uint32_t node
        cdef uint8_t byte
        cdef bytes spelling
        for spelling, token, left, right in tokens:
            node, edge = ROOT, NULL
            self.longest = max(self.longest, <size_t>len(spelling))
            for byte in spelling:
                edge = self.edges.insert(key_of(node, byte), self.edges.count + 1)
                node = edge.value
            if edge:
                edge.extra = token
                for byte in spelling[1:2] or range(256):
                    self.may_start[spelling[0]][byte] = True
                self.strips.insert(token, STRIPS_LEFT * left | STRIPS_RIGHT * right)

    def places(self, Words words not None):
        """What calling it gives, but with the text of each token that it finds, and not the id."""
        cdef Words out = Words()
        cdef Word word
        out.text = words.text
        for word in (<Word*>words.words.data)[:words.count()]:
            if word.start == NONE:
                out.add(NONE, word.end)
            else:
                self.cut(words.text.data, word.start, word.end, out, True)
        return out

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        return self.cut(text, start, end, out, False)

    cdef int cut(
        self, const uint8_t* text, size_t start, size_t end, Words out, bint as_text
    ) except -1 nogil:
        cdef Match found
        while start < end:
            found = self.search(text, start, end)
            out.add(start, found.start)
            if as_text:
                out.add(found.start, found.end)
            elif found.token != NONE:
                out.add(NONE, found.token)
            start = found.end
        return 0

    cdef Match search(self, const uint8_t* text, size_t start, size_t end) noexcept nogil:
        cdef Match found = Match(NONE, end, end)
        cdef const Item* edge
        cdef uint32_t node, strips
        cdef size_t at, i
        for at in range(start, end):
            # A buffer's slack and the zero after a `bytes` make the next byte safe to read.
            if not self.may_start[text[at]][text[at + 1]]:
                continue
            node = ROOT
            for i in range(at, end):
                edge = self.edges.find(key_of(node, text[i]))
                node = edge.value
                if node == NONE:
                    break
                if edge.extra != NONE:
                    found = Match(edge.extra, at, i + 1)
            if found.token != NONE:
                strips = self.strips.find(found.token).value
                if strips & STRIPS_LEFT:
                    found.start = self.stripped_end(text, start, found.start)
                if strips & STRIPS_RIGHT:
                    found.end = self.stripped_start(text, found.end, end)
                break
        return found


cdef class DropEnd(Stripper):
    """Drops words from the end, until they hold `letters` letters or digits, and then a few more.

    Only those count, since a run of spaces or marks of any length may depend on what follows it.
    A repeated one counts once, since a stage may write each space as a letter.
    """

    cdef size_t letters

    def __cinit__(self, kinds, size_t letters):
        self.letters = letters

    def __call__(self, Words words not None):
        cdef Words out = Words()
        cdef size_t letters = 0, kept = words.count()
        cdef uint32_t value, last = NONE
        cdef const uint8_t* text = words.text.data
        cdef size_t at, size
        cdef Word word
        while kept and letters < self.letters:
            kept -= 1
            word = words.at(kept)
            at = word.start
            while word.start != NONE and at < word.end:
                size = char_size(text + at, text + word.end)
                value = code_point(text + at, size)
                if self.kinds[value] & (LETTER | NUMBER) and value != last:
                    letters, last = letters + 1, value
                at += size
        out.text = words.text
        out.words.append(words.words.data, (kept - min(kept, <size_t>OPEN_WORDS)) * sizeof(Word))
        return out
