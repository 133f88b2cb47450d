cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.symbols.spelling cimport Spellings


cdef enum:
    UNUSABLE = 0xFFFF  # The cost of a rule that must not be chosen.


# A prefix of some symbol. A node's number is its slot in the hash table.
cdef struct Node:
    uint32_t edge  # parent << 8 | byte, or NO_EDGE in a free slot.
    uint32_t fallback  # The node of the longest proper suffix.
    uint16_t symbol  # The longest symbol that is a suffix.


cdef struct Choice:
    uint16_t size
    uint16_t cost
    uint16_t shorter  # The longest symbol that is a proper suffix.


@cython.final
cdef class Matcher:
    cdef Arena arena
    cdef Node* nodes
    cdef uint32_t node_slots
    cdef Choice* choices

    cdef int build(self, const Spellings* spellings, size_t count, const uint16_t* costs) except -1
    cdef uint16_t* parse(self, const uint8_t* raw, size_t size, uint16_t* out) noexcept nogil
