"""The stages that take something out of the text: added tokens, and whitespace at its ends."""

from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._characters cimport SPACE, by_code_point
from bpecompress.tokenizers.base._containers cimport NONE, Item, Map, key_of
from bpecompress.tokenizers.base._utf8 cimport char_size, code_point, starts_character
from bpecompress.tokenizers.base._words cimport Stage, Words


cdef enum:
    ROOT = 0
    STRIPS_LEFT = 1
    STRIPS_RIGHT = 2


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
    cdef uint8_t may_start[256][256]  # It says whether these two bytes may begin a token.

    def __cinit__(self, kinds, tokens):
        self.edges, self.strips = Map(), Map()
        cdef Item* edge
        cdef uint32_t node
        cdef uint8_t byte
        cdef bytes spelling
        for spelling, token, left, right in tokens:
            node, edge = ROOT, NULL
            for byte in spelling:
                edge = self.edges.insert(key_of(node, byte), self.edges.count + 1)
                node = edge.value
            if edge:
                edge.extra = token
                for byte in spelling[1:2] or range(256):
                    self.may_start[spelling[0]][byte] = True
                self.strips.insert(token, STRIPS_LEFT * left | STRIPS_RIGHT * right)

    def places(self, bytes word not None):
        """The parts of `word`, each as its id or None, its start and its end."""
        cdef size_t start = 0, end = len(word)
        cdef Match found
        places = []
        while start < end:
            found = self.search(word, start, end)
            if found.start > start:
                places.append((None, start, found.start))
            if found.token != NONE:
                places.append((found.token, found.start, found.end))
            start = found.end
        return places

    cdef int take(self, const uint8_t* text, size_t start, size_t end, Words out) except -1 nogil:
        cdef Match found
        while start < end:
            found = self.search(text, start, end)
            out.add(start, found.start)
            if found.token != NONE:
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
