# Finds where data changes enough to deserve a new table of byte codes.

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport BIT, n_log2_n
from bpecompress._core.settings cimport STRIPE, ByteEffort


cdef struct Histogram:
    uint32_t counts[256]
    int64_t cost  # The counted bytes take this many BITs at their order-0 entropy.


cdef inline void price(Histogram* histogram) noexcept nogil:
    cdef uint32_t total = 0
    cdef int64_t cost = 0
    cdef size_t value
    for value in range(256):
        total += histogram.counts[value]
        cost -= n_log2_n(histogram.counts[value])
    histogram.cost = cost + n_log2_n(total)


cdef inline void count_chunk(
    const uint8_t* raw, size_t size, size_t stride, Histogram* histogram
) noexcept nogil:
    # With four tallies, a run of one value is not one long chain of dependent increments.
    cdef uint32_t tallies[4][256]
    cdef size_t i, start = 0
    memset(tallies, 0, sizeof(tallies))
    while start + STRIPE <= size:
        for i in range(<size_t>STRIPE // 4):
            tallies[0][raw[start + 4 * i]] += 1
            tallies[1][raw[start + 4 * i + 1]] += 1
            tallies[2][raw[start + 4 * i + 2]] += 1
            tallies[3][raw[start + 4 * i + 3]] += 1
        start += STRIPE * stride
    for i in range(256):
        histogram.counts[i] = tallies[0][i] + tallies[1][i] + tallies[2][i] + tallies[3][i]
    price(histogram)


cdef inline size_t find_cut(
    const uint8_t* raw, size_t size, const ByteEffort* effort
) noexcept nogil:
    """Grow a segment by chunks until the next one differs enough to deserve its own table."""
    cdef Histogram segment, chunk
    cdef size_t i, end = effort.chunk_size
    cdef int64_t apart
    if size < 2 * effort.chunk_size:
        return size
    count_chunk(raw, effort.chunk_size, effort.stride, &segment)
    while end + effort.chunk_size <= size:
        count_chunk(raw + end, effort.chunk_size, effort.stride, &chunk)
        apart = segment.cost + chunk.cost
        for i in range(256):
            segment.counts[i] += chunk.counts[i]
        price(&segment)
        if segment.cost - apart > effort.table_bits * BIT:
            return end
        end += effort.chunk_size
    return size
