# Logarithms in integers, so that every CPU makes the same choices and writes the same bytes.

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef enum:
    BIT = 1 << 16  # One bit, in the unit of `log2_fixed`.
    FLOAT_ONE = 127 << 23  # The bits of 1.0, which is where exponents count from.


cdef inline uint32_t float_bits(uint32_t value) noexcept nogil:
    """IEEE 754 does the normalising: exponent and fraction of `value`, which is below 2**31."""
    cdef float converted = <int>value
    cdef uint32_t bits
    memcpy(&bits, &converted, 4)
    return bits


cdef inline uint32_t bit_length(uint32_t value) noexcept nogil:
    """A double holds every such value exactly, so its exponent is the answer."""
    cdef double odd = 2 * <int64_t>value + 1
    cdef uint64_t bits
    memcpy(&bits, &odd, 8)
    return (bits >> 52) - 1023


cdef inline uint32_t log2_fixed(uint32_t value) noexcept nogil:
    """log2(value) * BIT, within 0.008 bits. log2(0) counts as 0."""
    cdef uint32_t line = (float_bits(value + (value == 0)) - FLOAT_ONE) >> 7
    cdef uint32_t fraction = line & 0xFFFF
    # The line through the powers of two, plus a parabola for the bulge between them.
    return line + ((fraction * (BIT - fraction) >> 16) * 22713 >> 16)


cdef inline uint64_t n_log2_n(uint32_t count) noexcept nogil:
    return <uint64_t>count * log2_fixed(count)
