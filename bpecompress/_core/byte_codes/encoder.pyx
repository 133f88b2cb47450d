"""Encodes a byte-code block: cuts it where the data changes, and writes a segment for each part."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t

from bpecompress._core.base.buffers cimport Arena, View
from bpecompress._core.base.cursor cimport write_bytes, write_varint
from bpecompress._core.byte_codes.cutting cimport Cutting, find_cut
from bpecompress._core.byte_codes.learner cimport ByteLearner
from bpecompress._core.byte_codes.segment cimport ByteRule, Segment


cdef enum:
    MAX_SEGMENT = 1 << 18  # Longer ones gain under 0.2%, and their passes would leave L2.
    SEGMENT_FIELDS = 16  # At least the size of a segment's varints and escape.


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
        cut = find_cut(raw, min(size, <size_t>MAX_SEGMENT), cutting)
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
