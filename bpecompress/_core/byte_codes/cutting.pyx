"""Finds where data changes enough to deserve a new table of byte codes."""

from libc.stdint cimport uint32_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport BIT, n_log2_n


cdef enum:
    STRIPE = 64


cdef struct Histogram:
    uint32_t counts[256]
    int64_t cost  # Of coding the bytes counted at their order-0 entropy, in BITs.


cdef void price(Histogram* histogram) noexcept nogil:
    cdef uint32_t total = 0
    cdef int64_t cost = 0
    cdef size_t value
    for value in range(256):
        total += histogram.counts[value]
        cost -= n_log2_n(histogram.counts[value])
    histogram.cost = cost + n_log2_n(total)


cdef void count_chunk(
    const uint8_t* raw, size_t size, size_t stride, Histogram* histogram
) noexcept nogil:
    # Four tallies, so that a run of one value is not one long chain of dependent increments.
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


cdef size_t find_cut(const uint8_t* raw, size_t size, const Cutting* cutting) noexcept nogil:
    """Grow a segment by chunks until the next one differs enough to deserve its own table."""
    cdef Histogram segment, chunk
    cdef size_t i, end = cutting.chunk_size
    cdef int64_t apart
    if size < 2 * cutting.chunk_size:
        return size
    count_chunk(raw, cutting.chunk_size, cutting.stride, &segment)
    while end + cutting.chunk_size <= size:
        count_chunk(raw + end, cutting.chunk_size, cutting.stride, &chunk)
        apart = segment.cost + chunk.cost
        for i in range(256):
            segment.counts[i] += chunk.counts[i]
        price(&segment)
        if segment.cost - apart > cutting.table_bits * BIT:
            return end
        end += cutting.chunk_size
    return size
