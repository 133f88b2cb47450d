"""What the three models share: the vocabulary as a trie."""

from bpecompress.tokenizers.base.errors import TokenizerError
from bpecompress.tokenizers.base.limits import LONGEST_PIECE


cdef class Work:
    def __cinit__(self):
        self.ids, self.scratch = Buffer(), Buffer()


cdef class Model:
    """Turns one word into ids. It is immutable, so threads may share it.

    `special` has a byte for each id, which is 1 for a special token.
    """

    def __cinit__(self, dict vocab not None, bytes special not None, unknown, *_):
        self.edges, self.special, self.is_special = Map(), special, special
        self.unknown = NONE if unknown is None else self.checked(unknown)
        cdef Item* edge
        cdef uint32_t node
        cdef uint8_t byte
        for token, number in vocab.items():
            if len(token) > LONGEST_PIECE and special[number]:
                continue  # It may be of any length, since it is cut out before the model runs.
            node, edge = ROOT, NULL
            for byte in <bytes>token.encode():
                edge = self.edges.insert(key_of(node, byte), self.edges.count + 1)
                node = edge.value
            if edge:
                edge.extra = self.checked(number)

    def fall_back_on(self, byte_ids):
        """Give the id of each byte, or None, before the model is first used."""
        self.byte_ids = [NONE if number is None else self.checked(number) for number in byte_ids]
        self.falls_back = True

    def checked(self, number):
        if not 0 <= number < len(self.special):
            raise TokenizerError(f"the id {number} is outside the vocabulary")
        return number

    cdef int encode(self, const uint8_t* word, size_t size, Work work) except -1 nogil:
        """Append the word's ids to `work.ids`."""
        return self.add_unknown(word, size, work)

    cdef int add_bytes(self, const uint8_t* text, size_t size, Work work) except -1 nogil:
        """Append an id for each byte if all of them have one, and return whether they have."""
        cdef size_t i
        for i in range(size):
            if not self.falls_back or self.byte_ids[text[i]] == NONE:
                return False
        for i in range(size):
            work.ids.push(self.byte_ids[text[i]])
        return True

    cdef int add_unknown(self, const uint8_t* text, size_t size, Work work) except -1 nogil:
        if self.unknown == NONE:
            with gil:
                raise KeyError(text[:size].decode("utf-8", "replace"))
        return work.ids.push(self.unknown)
