cimport cython
from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from bpecompress._core.base.buffers cimport Arena, View
from bpecompress._core.base.logarithms cimport BIT, log2_fixed
from bpecompress._core.symbols.spelling cimport Rule


cdef enum:
    # Stands before and after the sequence, and between records. No rule contains it.
    BREAK = 0xFFFF
    SEQUENCE_SLACK = 64  # Symbols past the end of a sequence that a wide copy may touch.


@cython.final
cdef class Grammar:
    cdef Arena arena
    cdef View source
    # Record i is source.data[offsets[i]:offsets[i + 1]]. Plain data is one record, with no BREAK.
    cdef const int64_t* offsets
    cdef size_t record_count
    cdef bint has_breaks
    cdef object held
    cdef uint16_t pass_number
    cdef readonly size_t symbol_count
    cdef readonly size_t length
    cdef size_t max_size
    cdef size_t spelled_size
    cdef size_t spelled_limit
    # These five are indexed by symbol. A literal's entry in `rules` means nothing.
    cdef Rule* rules
    cdef uint32_t* uses
    cdef uint16_t* sizes
    cdef uint8_t* depths
    cdef uint16_t* passes  # In which each rule was made.
    cdef uint16_t* sequence
    cdef uint16_t* spare  # As large as `sequence`. Each pass writes the next sequence here.

    cdef bint add_rule(self, Rule rule) noexcept nogil
    cdef void adopt_spare(self, size_t length) noexcept nogil
    cdef void count_uses(self) noexcept nogil

    cdef inline size_t raw_size(self) noexcept nogil:
        return self.offsets[self.record_count] - self.offsets[0]


cdef inline int64_t code_cost(size_t uses, size_t length) noexcept nogil:
    """The likely size of a symbol's code, in BITs: its information, and at least its class."""
    return max(<int64_t>log2_fixed(length) - log2_fixed(uses), 3 * BIT)


cdef inline int64_t rule_cost(size_t symbol_count) noexcept nogil:
    """The likely size of a rule in the table, in BITs."""
    return log2_fixed(symbol_count) + 3 * BIT
