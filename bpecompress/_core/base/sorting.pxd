from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport float_bits


cdef enum:
    GRADES = 32 << 6


cdef inline uint16_t grade(uint32_t value) noexcept nogil:
    """A number below GRADES that grows with `value`: exactly up to 127, then within 1 in 64."""
    return (float_bits(value + 1) >> 17) - (127 << 6)


cdef inline void order_by_grade(const uint16_t* grades, size_t count, uint32_t* out) noexcept nogil:
    """List the indexes of `grades`, highest grade first, and equals from last to first."""
    cdef uint32_t ends[GRADES]
    cdef size_t i
    memset(ends, 0, sizeof(ends))
    for i in range(count):
        ends[grades[i]] += 1
    for i in reversed(range(<size_t>GRADES - 1)):
        ends[i] += ends[i + 1]
    for i in range(count):
        ends[grades[i]] -= 1
        out[ends[grades[i]]] = i
