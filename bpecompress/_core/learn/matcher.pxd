from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.learn.grammar cimport Grammar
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


# It does not change once it is built, so threads may share it.
cdef struct Matcher:
    Node* nodes
    uint32_t node_slots
    Choice* choices


cdef int build_matcher(
    Matcher* matcher, Scratch* scratch, const Spellings* spellings, size_t count,
    const uint16_t* costs,
) except -1 nogil
cdef int match_grammar(Matcher* matcher, Scratch* scratch, const Grammar* grammar) except -1 nogil
cdef uint16_t* parse(
    const Matcher* matcher, const uint8_t* raw, size_t size, uint16_t* out
) noexcept nogil
