# One counting sort serves every ranking. Values are first graded, so that keys are few.

from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport FLOAT_ONE, FRACTION_BITS, float_bits


cdef enum:
    GRADE_BITS = 6  # Each doubling of a value spans 2**GRADE_BITS grades.
    DROPPED_BITS = FRACTION_BITS - GRADE_BITS
    GRADES = 32 << GRADE_BITS
    MOST_GRADED = (1 << 30) + ((1 << 30) - 2)  # `float_bits` takes one more than this, at most.


cdef inline uint16_t grade(uint64_t value) noexcept nogil:
    """A number below GRADES that grows with `value`: exactly up to 127, then within 1 in 64."""
    return (float_bits(min(value, <uint64_t>MOST_GRADED) + 1) - FLOAT_ONE) >> DROPPED_BITS


cdef inline void order_by_key(
    const uint16_t* keys, size_t count, uint32_t* order, bint reverse
) noexcept nogil:
    """List the indexes of `keys`, which are below GRADES, from the lowest key to the highest.

    Equal keys keep their order. With `reverse`, the whole list is backwards.
    """
    # Equal keys wait for each other's counter. So the two halves of the list have a counter each,
    # and take turns. The back half gets the odd key, if there is one.
    cdef uint32_t starts[GRADES][2]
    cdef uint32_t front, back, total = 0
    cdef uint16_t lowest = GRADES - 1, highest = 0
    cdef size_t i, half = count // 2
    if count == 0:
        return
    for i in range(count):
        lowest, highest = min(lowest, keys[i]), max(highest, keys[i])
    memset(starts[lowest], 0, (highest - lowest + 1) * sizeof(starts[0]))
    for i in range(half):
        starts[keys[i]][0] += 1
        starts[keys[half + i]][1] += 1
    starts[keys[count - 1]][1] += count % 2
    for i in range(lowest, <size_t>highest + 1):
        front, back = starts[i][0], starts[i][1]
        starts[i][0], starts[i][1] = total, total + front
        total += front + back
    for i in range(half):
        front, back = starts[keys[i]][0], starts[keys[half + i]][1]
        starts[keys[i]][0], starts[keys[half + i]][1] = front + 1, back + 1
        order[count - 1 - front if reverse else front] = i
        order[count - 1 - back if reverse else back] = half + i
    if count % 2:
        back = starts[keys[count - 1]][1]
        order[count - 1 - back if reverse else back] = count - 1
