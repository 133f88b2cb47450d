# Bit streams, lowest bit first.

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport load64, store64


cdef enum:
    PEEKED_BITS = 57
    MOST_PUT_BITS = 56


cdef struct BitReader:
    const uint8_t* data
    size_t size  # In bytes.
    size_t position  # In bits. It may pass the end, where the stream reads as zeros.


cdef inline uint64_t peek_bits(const BitReader* reader) noexcept nogil:
    """At least the next PEEKED_BITS."""
    cdef size_t i, at = reader.position >> 3
    cdef uint64_t word = 0
    if at + 8 <= reader.size:
        word = load64(reader.data + at)
    else:
        for i in range(at, reader.size):
            word |= <uint64_t>reader.data[i] << 8 * (i - at)
    return word >> (reader.position & 7)


cdef inline bint is_spent(const BitReader* reader) noexcept nogil:
    """Whether all that is left is the last byte's padding of zeros."""
    return (reader.position + 7) >> 3 == reader.size and peek_bits(reader) == 0


cdef inline uint32_t low_bits(uint64_t value, uint32_t count) noexcept nogil:
    return value & ((<uint64_t>1 << count) - 1)


cdef enum:
    WRITER_SLACK = 8  # Bytes past the end of its stream that a writer may touch.


cdef struct BitWriter:
    uint8_t* out
    uint64_t pending
    uint32_t pending_count  # Below 8 between calls.


cdef inline void put_bits(BitWriter* writer, uint64_t value, uint32_t count) noexcept nogil:
    """`value` has no more than `count` bits, and `count` is at most MOST_PUT_BITS."""
    writer.pending |= value << writer.pending_count
    writer.pending_count += count
    store64(writer.out, writer.pending)
    writer.out += writer.pending_count >> 3
    writer.pending >>= writer.pending_count & 56
    writer.pending_count &= 7


cdef inline uint8_t* end_of_bits(const BitWriter* writer) noexcept nogil:
    return writer.out + (writer.pending_count > 0)


cdef inline uint8_t* end_with_ones(BitWriter* writer) noexcept nogil:
    cdef size_t padding = -writer.pending_count & 7
    put_bits(writer, low_bits(0xFF, padding), padding)
    return writer.out


cdef enum:
    MASK_BITS = 64


cdef inline uint64_t gather_eight_flags(const uint8_t* flags) noexcept nogil:
    """Pack eight bytes that are 0 or 1 into a mask. A product sums them in its top byte."""
    return load64(flags) * 0x0102040810204080ULL >> 56


cdef inline uint64_t gather_flags(const uint8_t* flags) noexcept nogil:
    """The same for MASK_BITS bytes."""
    cdef uint64_t mask = 0
    cdef size_t i
    for i in range(<size_t>MASK_BITS // 8):
        mask |= gather_eight_flags(flags + 8 * i) << 8 * i
    return mask
