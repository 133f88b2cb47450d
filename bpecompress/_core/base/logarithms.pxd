# Logarithms are integers here, so that every CPU makes the same choices and writes the same bytes.

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef enum:
    BIT = 1 << 16  # This is one bit, in the unit of `log2_fixed`.
    FRACTION_BITS = 23  # A float has these below its exponent.
    FLOAT_ONE = 127 << FRACTION_BITS  # Exponents count from these bits, which spell 1.0.
    DOUBLE_FRACTION_BITS = 52
    DOUBLE_BIAS = 1023
    # Between powers of two, log2(1 + f) is close to f + f * (1 - f) * (0.4229 - 0.1564 * f).
    BULGE = 27713  # 0.4229 * BIT
    SKEW = 10250  # 0.1564 * BIT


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
    return (bits >> DOUBLE_FRACTION_BITS) - DOUBLE_BIAS


cdef inline uint32_t log2_fixed(uint32_t value) noexcept nogil:
    """log2(value) * BIT, within 0.001 bits. log2(0) counts as 0."""
    cdef uint32_t line = (float_bits(value + (value == 0)) - FLOAT_ONE) >> (FRACTION_BITS - 16)
    cdef uint32_t fraction = line & 0xFFFF
    # A line joins the powers of two, and a cubic adds the bulge between them.
    cdef uint32_t bulge = BULGE - (SKEW * fraction >> 16)
    return line + ((fraction * (BIT - fraction) >> 16) * bulge >> 16)


cdef inline uint64_t n_log2_n(uint32_t count) noexcept nogil:
    return <uint64_t>count * log2_fixed(count)
