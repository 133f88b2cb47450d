cimport cython
from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._containers cimport NONE, Buffer, Item, Map, key_of


# What one thread needs to encode a word.
@cython.final
cdef class Work:
    cdef Buffer ids
    cdef Buffer scratch
    cdef bint allows_special
    cdef bint met_special  # The word's ids depend on `allows_special`.


cdef class Model:
    # A trie of the vocabulary: (node, byte) leads to a node, and to the id that ends there or NONE.
    cdef Map edges
    cdef bytes special
    cdef const uint8_t* is_special  # It points into `special`, and is indexed by id.
    cdef uint32_t unknown
    cdef bint falls_back  # Text with no token is written as its bytes.
    cdef uint32_t byte_ids[256]  # NONE marks a byte with no token.

    cdef int encode(self, const uint8_t* word, size_t size, Work work) except -1 nogil
    cdef int add_bytes(self, const uint8_t* text, size_t size, Work work) except -1 nogil
    cdef int add_unknown(self, const uint8_t* text, size_t size, Work work) except -1 nogil


cdef enum:
    ROOT = 0


cdef inline const Item* step(Model model, uint32_t node, uint8_t byte) noexcept nogil:
    return model.edges.find(key_of(node, byte))


cdef inline bint may_use(Model model, uint32_t token, Work work) noexcept nogil:
    """Text must not turn into a special token unless the caller allows it."""
    if token == NONE:
        return False
    if model.is_special[token]:
        work.met_special = True
        return work.allows_special
    return True


cdef inline uint32_t token_for(Model model, const uint8_t* text, size_t size) noexcept nogil:
    """Returns NONE if there is no such token. No edge leaves NONE, so the loop needs no exit."""
    cdef const Item* edge
    cdef uint32_t node = ROOT, token = NONE
    cdef size_t i
    for i in range(size):
        edge = step(model, node, text[i])
        node, token = edge.value, edge.extra
    return token
