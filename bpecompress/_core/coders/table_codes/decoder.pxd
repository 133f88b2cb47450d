from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.coders.table_codes.format cimport MAX_HEAD_BITS, MAX_HEADS, Model


cdef enum:
    # What `decode_table_codes` returns in place of a size.
    INVALID = -1
    OUT_OF_ROOM = -2


# How to find the heads of one set and context whose patterns are too long to be looked up.
cdef struct LongPatterns:
    uint32_t firsts[MAX_HEAD_BITS + 2]
    uint16_t places[MAX_HEAD_BITS + 1]  # Where the heads of each length start in `heads`.
    uint16_t* heads


# It does not change once it is prepared, so threads may share it.
cdef struct Decoder:
    const Model* model
    uint32_t meanings[MAX_HEADS]
    uint32_t* spans  # By rank: a symbol's start in the pool, above 8 bits for its size.
    uint32_t* lookups  # By set, then context, then the next bits.
    LongPatterns* long_patterns  # By set, then context.


cdef int prepare_decoder(Decoder* decoder, Scratch* scratch, const Model* model) except -1 nogil
cdef int64_t decode_table_codes(
    const Decoder* decoder, const uint8_t* codes, size_t size, uint8_t* out, size_t room
) noexcept nogil
