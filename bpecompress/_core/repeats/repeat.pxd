# A repeat's three numbers: docs/format.md, "Repeats".

from libc.stdint cimport uint32_t

from bpecompress._core.base.hints cimport if_below, leading_zeros


cdef enum:
    GAP
    LENGTH
    REACH
    FIELDS

cdef enum:
    PART_BITS = 17  # A gap and a length are below 2**PART_BITS.
    REACH_BITS = 24
    LEAST_LENGTH = 2
    RECENT = 3  # Reaches below this name a recent distance.
    MAX_DISTANCE = (1 << REACH_BITS) - RECENT
    MAX_SHAPES = 65535
    MAX_STEP_BITS = 21  # Enough to pass every shape that three trees can have.
    MAX_GAP_AND_LENGTH_BITS = 32
    MAX_EXTRA_BITS = MAX_GAP_AND_LENGTH_BITS + REACH_BITS  # One unaligned load has them all.
    # A cell is a range that a tree cannot fork. Each doubling of a number spans 2**CELL_BITS.
    CELL_BITS = 3
    CELLS = (REACH_BITS - CELL_BITS + 1) << CELL_BITS


# The encoder lists a lane's repeats in order, and ends each part with one of length 0. That one's
# reach is 1 if the part is to be stored, and then the part has no other repeat and no gap.
cdef struct Repeat:
    uint32_t gap  # In bytes while repeats are being chosen, and in codes once rules are.
    uint32_t length  # In bytes.
    uint32_t reach


cdef struct Recent:
    uint32_t first
    uint32_t second
    uint32_t third


cdef inline size_t range_bits(size_t field) noexcept nogil:
    return <size_t>REACH_BITS if field == REACH else <size_t>PART_BITS


cdef inline size_t cell_width(uint32_t number) noexcept nogil:
    return 63 - CELL_BITS - leading_zeros(number | 1 << CELL_BITS)


cdef inline size_t cell_of(uint32_t number) noexcept nogil:
    cdef size_t width = cell_width(number)
    return (width << CELL_BITS) + (number >> width)


cdef inline Recent first_recent() noexcept nogil:
    return Recent(1, 2, 4)


cdef inline uint32_t follow_reach(Recent* recent, uint32_t reach) noexcept nogil:
    """The distance that `reach` names, which becomes the first of the recent ones."""
    cdef uint32_t first = recent.first, second = recent.second, third = recent.third
    cdef uint32_t distance = if_below(reach, 3, third, reach - (RECENT - 1))
    recent.first = if_below(reach, 1, first, if_below(reach, 2, second, distance))
    recent.second = if_below(reach, 1, second, first)
    recent.third = if_below(reach, 2, third, second)
    return recent.first


cdef inline uint32_t reach_for(const Recent* recent, uint32_t distance) noexcept nogil:
    cdef uint32_t reach = if_below(distance ^ recent.third, 1, 2, distance + (RECENT - 1))
    reach = if_below(distance ^ recent.second, 1, 1, reach)
    return if_below(distance ^ recent.first, 1, 0, reach)


cdef inline void turn_into_reaches(Repeat* repeats, size_t count) noexcept nogil:
    """For a lane's repeats that have their distances in that place."""
    cdef Recent recent = first_recent()
    cdef size_t i
    for i in range(count):
        if repeats[i].length:
            repeats[i].reach = reach_for(&recent, repeats[i].reach)
            follow_reach(&recent, repeats[i].reach)
