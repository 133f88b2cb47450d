# One counting sort serves every ranking. Values are first graded, so that keys are few.

from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport FLOAT_ONE, float_bits


cdef enum:
    GRADE_BITS = 6  # Each doubling of a value spans 2**GRADE_BITS grades.
    GRADES = 32 << GRADE_BITS
    MOST_GRADED = (1 << 30) + ((1 << 30) - 2)  # `float_bits` takes one more than this, at most.


cdef inline uint16_t grade(uint64_t value) noexcept nogil:
    """A number below GRADES that grows with `value`: exactly up to 127, then within 1 in 64."""
    return (float_bits(min(value, <uint64_t>MOST_GRADED) + 1) - FLOAT_ONE) >> (23 - GRADE_BITS)


cdef inline void order_by_key(
    const uint16_t* keys, size_t count, uint32_t* order, bint reverse
) noexcept nogil:
    """List the indexes of `keys`, which are below GRADES, from the lowest key to the highest.

    Equal keys keep their order. With `reverse`, the whole list is backwards.
    """
    cdef uint32_t starts[GRADES]
    cdef uint32_t equal, total = 0
    cdef uint16_t lowest = GRADES - 1, highest = 0
    cdef size_t i
    if count == 0:
        return
    for i in range(count):
        lowest, highest = min(lowest, keys[i]), max(highest, keys[i])
    memset(starts + lowest, 0, (highest - lowest + 1) * sizeof(uint32_t))
    for i in range(count):
        starts[keys[i]] += 1
    for i in range(lowest, <size_t>highest + 1):
        equal, starts[i] = starts[i], total
        total += equal
    for i in range(count):
        order[count - 1 - starts[keys[i]] if reverse else starts[keys[i]]] = i
        starts[keys[i]] += 1
