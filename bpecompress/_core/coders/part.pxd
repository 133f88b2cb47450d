# A stream is coded in parts, each by a coder of its own: docs/format.md, "Streams".

from libc.stdint cimport uint8_t, uint32_t


cdef enum:
    STORED_PART
    MIXED_PART
    ANS_PART
    RENEWED_PART  # It is in mixed codes, and starts with tables that replace the stream's.
    CODERS

cdef enum:
    CODER_BITS = 3  # A part's header has its coder in these, and its coded size above them.


# The bytes of a stream from `start` up to `end`, and their smallest coding so far.
cdef struct Part:
    uint32_t start
    uint32_t end
    uint8_t coder
    uint32_t coded_size
    const uint8_t* coded


cdef struct Stream:
    const uint8_t* data
    size_t size
    Part* parts
    size_t part_count


cdef inline size_t size_of_part(const Part* part) noexcept nogil:
    return part.end - part.start


cdef inline Part stored_part(const uint8_t* stream, size_t start, size_t end) noexcept nogil:
    return Part(start, end, STORED_PART, end - start, stream + start)
