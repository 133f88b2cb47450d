cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.byte_codes.segment cimport MAX_BYTE_RULES, ByteRule, Segment


# `settings.ByteEffort` says what each of these does.
cdef struct Effort:
    size_t sample_size
    size_t batch_size
    size_t overlap_percent
    size_t work_percent
    size_t least_percent


# What a byte value stands for at present.
cdef struct Value:
    uint32_t size
    uint32_t depth
    bint reserved  # No rule may take it.


@cython.final
cdef class ByteLearner:
    cdef Effort effort
    cdef bint classic
    cdef size_t rule_size
    cdef Arena arena
    cdef Segment segment
    cdef ByteRule rules[MAX_BYTE_RULES]
    cdef Value values[256]
    cdef size_t spelled_size
    cdef uint8_t* codes
    cdef uint8_t* escaped
    cdef uint8_t* spare
    cdef uint8_t* pair_codes
    cdef uint16_t* pair_counts
    cdef uint32_t value_counts[256]
    cdef size_t sampled
    cdef uint32_t* candidates
    cdef uint32_t* ranked

    cdef const Segment* learn(self, const uint8_t* raw, size_t size) noexcept nogil
    cdef void start(self, const uint8_t* raw, size_t size) noexcept nogil
    cdef size_t count_pairs(self) noexcept nogil
    cdef size_t rank_free_values(self, uint8_t* free) noexcept nogil
    cdef size_t choose_rules(self, size_t candidate_count) noexcept nogil
    cdef inline bint pays(self, size_t merged, size_t escaped) noexcept nogil
    cdef bint add_rule(self, ByteRule rule) noexcept nogil
    cdef void free_codes(self, size_t first_rule) noexcept nogil
    cdef void apply_rules(self, size_t first_rule) noexcept nogil
