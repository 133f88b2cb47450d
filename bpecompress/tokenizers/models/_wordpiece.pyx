"""WordPiece: take the longest token that fits, then the longest continuation, and so on."""

from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._containers cimport NONE, Item
from bpecompress.tokenizers.models._model cimport ROOT, Model, Work, may_use, step
from bpecompress.tokenizers.base._utf8 cimport starts_character


cdef class WordPiece(Model):
    cdef uint32_t continuations  # This is the trie's node for the prefix that marks them.
    cdef size_t most_characters

    def __cinit__(self, vocab, special, unknown, bytes prefix not None, size_t most_characters):
        cdef uint8_t byte
        self.continuations, self.most_characters = ROOT, most_characters
        for byte in prefix:
            self.continuations = step(self, self.continuations, byte).value

    cdef int encode(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        cdef size_t i, characters = 0, end = 0, start = 0, first = work.ids.size
        cdef const Item* edge
        cdef uint32_t node, token
        for i in range(size):
            characters += starts_character(word[i])
        while start < size and characters <= self.most_characters:
            node, token = self.continuations if start else ROOT, NONE
            for i in range(start, size):
                edge = step(self, node, word[i])
                node = edge.value
                if node == NONE:
                    break
                if may_use(self, edge.extra, work):
                    token, end = edge.extra, i + 1
            if token == NONE:
                break
            work.ids.push(token)
            start = end
        if start < size:
            work.ids.size = first
            self.add_unknown(word, size, work)
        return 0
