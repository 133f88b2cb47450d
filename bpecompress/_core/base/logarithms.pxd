# Logarithms in integers, so that every CPU makes the same choices and writes the same bytes.

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy


cdef enum:
    BIT = 1 << 16  # One bit, in the unit of `log2_fixed`.


cdef inline uint32_t float_bits(uint32_t value) noexcept nogil:
    """IEEE 754 does the normalising: exponent and fraction of `value`, which is below 2**31."""
    cdef float converted = <int>value
    cdef uint32_t bits
    memcpy(&bits, &converted, 4)
    return bits


cdef inline uint32_t bit_length(uint32_t value) noexcept nogil:
    """Exact for values below 2**24."""
    return (float_bits(2 * value + 1) >> 23) - 127


cdef inline uint32_t log2_fixed(uint32_t value) noexcept nogil:
    """log2(value) * BIT, within 0.008 bits. log2(0) counts as 0."""
    cdef uint32_t line = (float_bits(value + (value == 0)) >> 7) - (127 << 16)
    cdef uint32_t fraction = line & 0xFFFF
    # The line through the powers of two, plus a parabola for the bulge between them.
    return line + ((fraction * (BIT - fraction) >> 16) * 22713 >> 16)


cdef inline uint64_t n_log2_n(uint32_t count) noexcept nogil:
    return <uint64_t>count * log2_fixed(count)
