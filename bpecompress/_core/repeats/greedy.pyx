"""Takes the repeats that clearly beat rules, in one greedy pass before any rule is learned."""

from libc.stdint cimport int64_t, uint32_t, uint64_t
from libc.stdlib cimport getenv, atoi
from libc.string cimport memcpy

from bpecompress._core.base.cursor cimport load32, load64
from bpecompress._core.base.hints cimport lowest_bit, prefetch, rarely
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark, take_zeroed
from bpecompress._core.repeats.repeat cimport (
    MAX_DISTANCE, RECENT, Recent, common_length, first_recent, follow_reach, reach_for
)


cdef extern from *:
    const uint64_t FIRST_MIXER "0x9E3779B185EBCA87ULL"
    const uint64_t SECOND_MIXER "0xC2B2AE3D27D4EB4FULL"

cdef enum:
    WAYS = 4
    KEY_SIZE = 16
    UNIT = 16


cdef inline int P(const char* name, int default) noexcept nogil:
    return atoi(getenv(name)) if getenv(name) else default


cdef struct Finder:
    const uint8_t* lane
    uint32_t* near
    uint32_t* far
    size_t near_shift
    size_t far_shift
    uint64_t near_mask
    uint64_t far_low_mask
    uint64_t far_high_mask
    int64_t byte_cost
    int64_t new_cost
    int64_t recent_cost
    size_t ways


cdef struct Found:
    size_t start
    size_t length
    uint32_t distance
    int64_t gain


cdef inline uint64_t first_bytes(int64_t count) noexcept nogil:
    return <uint64_t>-1 if count >= 8 else 0 if count <= 0 else (<uint64_t>1 << 8 * count) - 1


cdef inline uint64_t near_hash(const Finder* finder, size_t at) noexcept nogil:
    return (load64(finder.lane + at) & finder.near_mask) * FIRST_MIXER >> finder.near_shift


cdef inline uint64_t far_hash(const Finder* finder, size_t at) noexcept nogil:
    return (
        (load64(finder.lane + at) & finder.far_low_mask) * FIRST_MIXER
        + (load64(finder.lane + at + 8) & finder.far_high_mask) * SECOND_MIXER
    ) >> finder.far_shift


cdef inline void remember(const Finder* finder, size_t at) noexcept nogil:
    cdef uint64_t near = near_hash(finder, at), far = far_hash(finder, at)
    cdef uint32_t* row = finder.far + (far >> 8) * finder.ways
    cdef size_t i
    finder.near[near >> 8] = at << 8 | near & 0xFF
    for i in reversed(range(1, finder.ways)):
        row[i] = row[i - 1]
    row[0] = at << 8 | far & 0xFF


cdef inline void consider(
    const Finder* finder, Found* best, size_t at, size_t distance, size_t anchor, size_t end,
    int64_t cost,
) noexcept nogil:
    cdef const uint8_t* lane = finder.lane
    cdef size_t length = common_length(lane + at, lane + at - distance, lane + end)
    if length < 3:
        return
    while at > anchor and at > distance and lane[at - 1] == lane[at - 1 - distance]:
        at -= 1
        length += 1
    cdef int64_t gain = <int64_t>length * finder.byte_cost - cost
    if gain > best.gain:
        best.start, best.length, best.distance, best.gain = at, length, distance, gain


cdef inline void search(
    const Finder* finder, Found* best, const Recent* recent, size_t at, size_t anchor, size_t end
) noexcept nogil:
    cdef uint64_t near = near_hash(finder, at), far = far_hash(finder, at)
    cdef const uint32_t* row = finder.far + (far >> 8) * finder.ways
    cdef size_t i, distance
    cdef uint32_t entry
    if recent.first <= at:
        consider(finder, best, at, recent.first, anchor, end, finder.recent_cost)
    if recent.second <= at:
        consider(finder, best, at, recent.second, anchor, end, finder.recent_cost + 2 * UNIT)
    if recent.third <= at:
        consider(finder, best, at, recent.third, anchor, end, finder.recent_cost + 3 * UNIT)
    for i in range(finder.ways + 1):
        entry = row[i - 1] if i else finder.near[near >> 8]
        distance = at - (entry >> 8)
        if entry & 0xFF == (far if i else near) & 0xFF and distance - 1 < MAX_DISTANCE:
            consider(
                finder, best, at, distance, anchor, end,
                finder.new_cost + UNIT * bit_length(distance),
            )
    remember(finder, at)


cdef Py_ssize_t find_repeats(
    Scratch* scratch, const uint8_t* lane, size_t size, size_t part_size, size_t byte_cost,
    Repeat* out,
) except -1 nogil:
    cdef Mark mark = scratch.top
    cdef Finder finder
    byte_cost = P("BC", byte_cost)
    cdef size_t near_bits = min(bit_length(size), <size_t>P("NB", 15)), far_bits = min(
        bit_length(size), <size_t>P("FB", 17)
    )
    finder.ways = P("W", 4)
    finder.lane, finder.byte_cost = lane, byte_cost
    finder.near = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << near_bits)
    finder.far = <uint32_t*>take_zeroed(scratch, finder.ways * sizeof(uint32_t) << far_bits)
    finder.near_shift, finder.far_shift = 64 - 8 - near_bits, 64 - 8 - far_bits
    finder.new_cost, finder.recent_cost = P("K", 10) * UNIT, P("KR", 12) * UNIT
    cdef int64_t far_size = (finder.new_cost + P("FK", 18) * UNIT) // byte_cost + 1
    finder.near_mask = first_bytes((finder.new_cost + P("NK", 8) * UNIT) // byte_cost + 1)
    finder.far_low_mask, finder.far_high_mask = first_bytes(far_size), first_bytes(far_size - 8)
    cdef size_t lazy = P("LAZY", 1), fill = P("FILL", 1), step = P("STEP", 1)
    cdef Recent recent = first_recent()
    cdef Found best
    cdef size_t at, anchor, end = 0, stop, count = 0, waited, last = size - min(
        size, <size_t>KEY_SIZE
    )
    while end < size:
        at = anchor = end
        end = min(end + part_size, size)
        stop = min(end, last)
        while at < stop:
            best.gain = 0
            search(&finder, &best, &recent, at, anchor, end)
            if best.gain == 0:
                at += step
                continue
            at += 1
            waited = 0
            while waited < lazy and at < stop:
                search(&finder, &best, &recent, at, anchor, end)
                at += 1
                waited += 1
            out[count].gap, out[count].length = best.start - anchor, best.length
            out[count].reach = reach_for(&recent, best.distance)
            follow_reach(&recent, out[count].reach)
            count += 1
            anchor = best.start + best.length
            while at < min(anchor, last):
                remember(&finder, at)
                at += fill
            at = max(at - fill + 1, anchor)
        out[count].gap, out[count].length = end - anchor, 0
        count += 1
    scratch.top = mark
    return count
