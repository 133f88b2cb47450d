"""Encodes a byte-code block: cuts it where the data changes, and writes a segment for each part."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from bpecompress._core.buffers cimport Arena, View
from bpecompress._core.byte_learner cimport ByteLearner
from bpecompress._core.entropy cimport BIT, n_log2_n
from bpecompress._core.segment cimport ByteRule, Segment
from bpecompress._core.wire cimport write_bytes, write_varint


cdef enum:
    MAX_SEGMENT = 1 << 18  # Longer ones gain under 0.2%, and their passes would leave L2.
    SEGMENT_FIELDS = 16  # At least the size of a segment's varints and escape.
    STRIPE = 64


# `settings.Cutting` says what each of these does.
cdef struct Cutting:
    size_t chunk_size
    size_t stride
    int64_t table_bits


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
    size = min(size, <size_t>MAX_SEGMENT)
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


cdef uint8_t* write_segment(uint8_t* out, const Segment* segment) noexcept nogil:
    out = write_varint(out, segment.raw_size)
    out = write_varint(out, segment.rule_count)
    out = write_bytes(out, segment.rules, segment.rule_count * sizeof(ByteRule))
    out = write_varint(out, segment.escaped_count)
    if segment.escaped_count:
        out = write_bytes(out, &segment.escape, 1)
        out = write_bytes(out, segment.escaped, segment.escaped_count)
    out = write_varint(out, segment.code_count)
    return write_bytes(out, segment.codes, segment.code_count)


cdef uint8_t* encode_segments(
    ByteLearner learner, const Cutting* cutting, const uint8_t* raw, size_t size, uint8_t* out
) noexcept nogil:
    cdef Segment segment
    cdef size_t cut
    while size:
        cut = find_cut(raw, size, cutting)
        segment = learner.learn(raw, cut)[0]
        if segment.rule_count * sizeof(ByteRule) + segment.escaped_count + segment.code_count > cut:
            segment.rule_count = segment.escaped_count = 0
            segment.code_count, segment.codes = cut, raw
        out = write_segment(out, &segment)
        raw += cut
        size -= cut
    return out


def encode(raw, cutting, effort):
    """Return the payload for `raw`, which may be slightly larger than `raw` itself."""
    cdef View source = View(raw)
    cdef Cutting cuts = cutting._asdict()
    cdef ByteLearner learner = ByteLearner(effort._asdict(), min(source.size, <size_t>MAX_SEGMENT))
    cdef size_t most_segments = source.size // cuts.chunk_size + 1
    cdef Arena arena = Arena()
    cdef uint8_t* out = <uint8_t*>arena.take(source.size + most_segments * SEGMENT_FIELDS)
    cdef uint8_t* out_end
    with nogil:
        out_end = encode_segments(learner, &cuts, source.data, source.size, out)
    return PyBytes_FromStringAndSize(<char*>out, out_end - out)
