from libc.stdint cimport int64_t, uint8_t

from bpecompress._core.base.scratch cimport Scratch


# What a sample says about a stream. Each is a share, in which 1 is BIT.
cdef struct Features:
    # Of the strings of four bytes: those that also occur just before, and those that occur in as
    # much content from far away.
    int64_t seen_near
    int64_t seen_far
    # Of the repeats: those from a recent distance, and those from a new but short one.
    int64_t recent
    int64_t close
    int64_t unmatched  # Of the bytes: those that no repeat covers.
    int64_t unlike  # Of the bytes: those by which places far apart differ in their frequencies.


# In BITs.
cdef struct ByteCosts:
    int64_t entropy
    int64_t proposed[2]  # The likelier comes first.
    size_t count
    bint has_chains  # Whether it gains mainly by short repeats that keep to one distance.


cdef bint measure_features(
    Features* features, Scratch* scratch, const uint8_t* data, size_t size, int64_t entropy
) except -1 nogil
cdef int64_t cost_at_share(int64_t entropy, int64_t share) noexcept nogil
cdef int propose_byte_costs(
    ByteCosts* costs, Scratch* scratch, const uint8_t* data, size_t size
) except -1 nogil
