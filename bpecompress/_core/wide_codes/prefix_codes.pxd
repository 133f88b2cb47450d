from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.bits cimport BitReader, BitWriter, low_bits, peek_bits, put_bits
from bpecompress._core.base.cursor cimport Reader
from bpecompress._core.base.logarithms cimport bit_length


cdef enum:
    MAX_LENGTH = 10
    BUCKETS = 18
    MAX_TAGS = 5
    MAX_TOKENS = BUCKETS * MAX_TAGS


cdef struct Encoding:
    uint32_t counts[MAX_TOKENS]
    uint8_t lengths[MAX_TOKENS]
    uint16_t patterns[MAX_TOKENS]


cdef struct Token:
    uint8_t size  # In bits, with the number's own.
    uint8_t length
    uint8_t tag
    uint32_t mask  # Of the number's own bits.
    uint32_t least  # Of the numbers in its bucket. Too large for any use if the token is invalid.


cdef struct Decoding:
    Token tokens[1 << MAX_LENGTH]  # By the next MAX_LENGTH bits.


cdef uint8_t* write_code(uint8_t* out, Encoding* code) noexcept nogil
cdef bint read_code(Reader* reader, size_t tags, Decoding* code) noexcept nogil


cdef inline size_t token_for(uint32_t number, size_t tag, size_t tags) noexcept nogil:
    return bit_length(number) * tags + tag


cdef inline void put_number(
    BitWriter* writer, const Encoding* code, size_t token, uint32_t number
) noexcept nogil:
    cdef uint32_t extra = bit_length(number >> 1)
    put_bits(writer, code.patterns[token], code.lengths[token])
    put_bits(writer, low_bits(number, extra), extra)


cdef inline uint32_t take_number(
    BitReader* reader, const Decoding* code, uint8_t* tag
) noexcept nogil:
    cdef uint32_t bits = <uint32_t>peek_bits(reader)
    cdef Token token = code.tokens[low_bits(bits, MAX_LENGTH)]
    reader.position += token.size
    tag[0] = token.tag
    return token.least + (bits >> token.length & token.mask)
