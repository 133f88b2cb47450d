"""Takes the repeats that clearly beat rules, in one greedy pass before any rule is learned.

A repeat is worth its length times what a byte would cost in rules, less its own bits. So where
rules do well, only long repeats are taken, the keys are long, and the anchors are few.
"""

from libc.stdint cimport int64_t, uint16_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport leading_zeros, lowest_bit, rarely, select
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark
from bpecompress._core.repeats.anchors cimport (
    CHUNK, CHUNK_ROOM, LEAST_SPACING, MOST_BEFORE, WIDEST_SPACING, AnchorTables, fill_anchor_tables,
    list_anchors,
)
from bpecompress._core.repeats.hits cimport (
    MOST_KEY_SIZE, MOST_WAYS, Hits, Index, add_hit, look_up, next_hit, start_index
)
from bpecompress._core.repeats.lengths cimport (
    COMPARED, common_length, common_length_before, equal_bytes
)
from bpecompress._core.repeats.repeat cimport Recent, first_recent, follow_reach, reach_for
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu

cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(search_lane)"""
    int search_lane_on_newer_cpu(void* finder)

cdef enum:
    # A repeat is charged this, besides the bits of a new distance. It is more than it takes, since
    # it also ends a run of rules.
    REPEAT_COST = 15 * UNIT
    SHORTEST_KEY = 4
    # A new repeat must reach this far back past the last one before a second may be dropped.
    FAR_BACK = 32
    LONG = 256  # A repeat of this length probably goes on after an edit.
    # One of this length and distance is a copy, and is followed even over edits that move the rest.
    VERY_LONG = 4096
    EDIT_SIZE = 64  # The copy may move by this much, and is sought in steps of this much.
    EDIT_STEPS = 4
    MOST_RIVALS = 8  # If more distances match, it is a run or a short pattern, and shows no copy.


cdef AnchorTables anchor_tables
fill_anchor_tables(&anchor_tables)


cdef struct Finder:
    const uint8_t* lane
    size_t size
    size_t part_size
    size_t ways
    size_t spacing
    size_t first_anchor
    Index index
    size_t key_size
    int64_t byte_cost
    int64_t repeat_cost
    size_t least_recent  # The bytes that pay for a repeat from a recent distance.
    size_t part_start
    size_t part_end
    # The repeats so far end at `out`, and the last lies from `start` to `end`. Before a part has
    # one, both are the start of the part.
    Repeat* out
    size_t start
    size_t end
    int64_t cost  # Of the last.
    size_t copy_distance  # Of a copy that may go on in the next part, or 0.
    Recent recent  # These only guide the search, so they need not follow a repeat that is dropped.


cdef inline int64_t cost_of(
    const Finder* finder, size_t distance, bint tries_recent
) noexcept nogil:
    cdef Recent recent = finder.recent
    cdef bint is_recent = tries_recent & (
        (distance == recent.first) | (distance == recent.second) | (distance == recent.third)
    )
    return finder.repeat_cost + UNIT * select(is_recent, 0, 64 - leading_zeros(distance))


cdef inline void drop_covered(Finder* finder, size_t start) noexcept nogil:
    """Drop the last repeat, and those before it that a repeat from `start` on would cover."""
    while True:
        finder.out -= 1
        finder.end = finder.start - finder.out.gap
        if not rarely(start + FAR_BACK < finder.end):
            return
        finder.start = finder.end - (finder.out - 1).length
        if finder.start < start:
            return


cdef inline size_t offer(
    Finder* finder, size_t at, size_t distance, bint tries_recent
) noexcept nogil:
    """Grow a repeat from `at` in both directions, and return its end.

    It follows the last repeat, takes its place, or is left, whichever gains most.
    """
    cdef const uint8_t* here = finder.lane + at
    cdef size_t end = at + common_length(here, here - distance, finder.lane + finder.part_end)
    if end <= finder.end:
        return end
    cdef size_t start = at - common_length_before(
        here, here - distance, at - max(finder.part_start, distance), at - distance
    )
    cdef int64_t cost = cost_of(finder, distance, tries_recent)
    cdef int64_t new_bytes = end - max(start, finder.end)
    cdef int64_t longer_by = <int64_t>(end - start) - <int64_t>(finder.end - finder.start)
    cdef int64_t gain_by_following = new_bytes * finder.byte_cost - cost
    cdef int64_t gain_by_replacing = longer_by * finder.byte_cost - (cost - finder.cost)
    if start < finder.end and gain_by_replacing > max(gain_by_following, 0):
        drop_covered(finder, start)
    elif gain_by_following <= 0:
        return end
    start = max(start, finder.end)
    finder.out[0] = Repeat(start - finder.end, end - start, distance)
    finder.out, finder.start, finder.end, finder.cost = finder.out + 1, start, end, cost
    if tries_recent:
        follow_reach(&finder.recent, reach_for(&finder.recent, distance))
    else:
        finder.recent.first = distance
    return end


cdef inline size_t first_run(uint32_t mask, size_t least) noexcept nogil:
    """Where `least` set bits in a row begin, or COMPARED. `least` is from 4 to 16."""
    mask &= mask >> 1
    mask &= mask >> 2
    mask &= mask >> min(least, <size_t>8) - 4
    mask &= mask >> max(least, <size_t>8) - 8
    return lowest_bit(mask | <uint64_t>1 << COMPARED)


cdef inline void try_again(
    const Finder* finder, Hits* hits, size_t way, size_t chunk, size_t distance
) noexcept nogil:
    """Add a hit where this distance matches again, if that is soon after the last repeat."""
    cdef const uint8_t* here = finder.lane + finder.end
    if distance > finder.end:
        return
    cdef size_t run = first_run(equal_bytes(here, here - distance), finder.least_recent)
    cdef size_t nowhere = CHUNK_ROOM - 1  # It lies past the chunk, and spares a branch.
    add_hit(hits, way, select(run == COMPARED, nowhere, finder.end - chunk + run), distance)


cdef size_t distance_after_edit(const Finder* finder, size_t at, size_t distance) noexcept nogil:
    """The distance near this one that matches furthest from `at`, or 0 if none stands out."""
    cdef const uint8_t* here = finder.lane + at
    cdef const uint8_t* end = finder.lane + min(at + VERY_LONG, finder.size)
    cdef size_t near, length, best = 0, longest = EDIT_SIZE, rivals = 0
    for near in range(distance - EDIT_SIZE, min(distance + EDIT_SIZE, at) + 1):
        if load64(here) == load64(here - near):
            length, rivals = common_length(here, here - near, end), rivals + 1
            if rivals > MOST_RIVALS:
                return 0
            if length > longest:
                best, longest = near, length
    return best


cdef inline void follow_copy(Finder* finder, size_t distance, bint tries_recent) noexcept nogil:
    """Take the rest of a copy, from the end of the last repeat on.

    The index has only the last places with a key. In repetitive data those are seldom where the
    copy comes from, so its source is sought directly.
    """
    cdef size_t near, at = finder.end
    while at < finder.end + EDIT_STEPS * EDIT_SIZE:
        at = max(at, finder.end) + EDIT_SIZE
        if at + EDIT_SIZE >= finder.part_end:
            finder.copy_distance = distance
            return
        near = distance_after_edit(finder, at, distance)
        if near >= VERY_LONG:
            distance = near
            offer(finder, at, distance, tries_recent)


cdef inline void search_chunk(
    Finder* finder, size_t chunk, size_t size, size_t ways, bint tries_recent
) noexcept nogil:
    """`tries_recent` says whether the recent distances are tried again after every repeat."""
    cdef uint16_t anchors[CHUNK_ROOM]
    cdef Hits hits
    cdef const uint8_t* here
    cdef size_t count = list_anchors(
        &anchor_tables, finder.lane + chunk, size, finder.spacing, anchors
    )
    look_up(&hits, finder.index, ways, finder.lane, chunk, size, anchors, count)
    if finder.end == chunk:  # The end of a part may have cut the last repeat short.
        add_hit(&hits, 0, 0, finder.recent.first)
    cdef size_t way, distance, reached, before, at = next_hit(&hits, 0, size)
    while at < size:
        reached, before = chunk + at + finder.key_size, finder.end
        here = finder.lane + chunk + at
        if rarely(load64(here) == load64(here - 1)):  # A run is best copied from itself.
            reached = max(reached, offer(finder, chunk + at, 1, tries_recent))
        for way in range(ways):
            if ways == 1 or hits.flags[at] >> way & 1:
                distance = hits.distances[way][at]
                reached = max(reached, offer(finder, chunk + at, distance, tries_recent))
        if rarely(finder.end - finder.start >= VERY_LONG) and finder.end != before:
            if (finder.out - 1).reach >= VERY_LONG:
                follow_copy(finder, (finder.out - 1).reach, tries_recent)
                reached = max(reached, finder.end)
        if (
            finder.end != before if tries_recent else rarely(finder.end - finder.start >= LONG)
        ) and finder.end - chunk < size and finder.end + COMPARED <= finder.size:
            if tries_recent:
                try_again(finder, &hits, ways - 1, chunk, finder.recent.third)
                try_again(finder, &hits, ways - 1, chunk, finder.recent.second)
            try_again(finder, &hits, ways - 1, chunk, finder.recent.first)
        # A key that runs past the end of a repeat may lead to a longer one.
        at = next_hit(&hits, reached + 1 - finder.key_size - chunk, size)


cdef inline void search_part(Finder* finder) noexcept nogil:
    cdef size_t size, chunk = max(finder.part_start, finder.first_anchor)
    cdef size_t stop = min(finder.part_end, finder.size - min(finder.size, <size_t>MOST_KEY_SIZE))
    cdef size_t distance = finder.copy_distance
    finder.start, finder.end, finder.copy_distance = finder.part_start, finder.part_start, 0
    if distance:
        offer(finder, finder.part_start, distance, finder.ways == MOST_WAYS)
        follow_copy(finder, distance, finder.ways == MOST_WAYS)
        chunk = max(chunk, finder.end)
    while chunk < stop:
        size = min(stop - chunk, <size_t>CHUNK)
        # Each call has constant arguments, so that the compiler makes a loop for them.
        if finder.ways == MOST_WAYS:
            search_chunk(finder, chunk, size, MOST_WAYS, True)
        else:
            search_chunk(finder, chunk, size, 1, False)
        chunk = max(chunk + size, finder.end)
    finder.out[0] = Repeat(finder.part_end - finder.end, 0, 0)
    finder.out += 1


cdef int search_lane "search_lane"(void* pointer) noexcept nogil:
    cdef Finder finder = (<Finder*>pointer)[0]
    finder.part_end, finder.cost, finder.copy_distance, finder.recent = 0, 0, 0, first_recent()
    while finder.part_end < finder.size:
        finder.part_start = finder.part_end
        finder.part_end = min(finder.part_end + finder.part_size, finder.size)
        search_part(&finder)
    (<Finder*>pointer).out = finder.out
    return 0


cdef inline size_t bytes_worth(size_t cost, size_t byte_cost) noexcept nogil:
    return min(max(cost // byte_cost + 1, <size_t>SHORTEST_KEY), <size_t>MOST_KEY_SIZE)


cdef Py_ssize_t find_repeats(
    Scratch* scratch, const RepeatEffort* effort, const uint8_t* lane, size_t size,
    size_t part_size, size_t byte_cost, bint are_rare, Repeat* out,
) except -1 nogil:
    """Returns how many entries it made, with the ends of the parts.

    Each has its distance in place of its reach. If repeats `are_rare`, the anchors are fewest.
    `byte_cost` is in UNITs. It is at most REPEAT_COST, so that no repeat of one byte pays.
    """
    cdef Mark mark = scratch.top
    cdef Finder finder
    finder.lane, finder.size, finder.part_size, finder.out = lane, size, part_size, out
    finder.ways, finder.byte_cost = effort.ways, byte_cost
    finder.repeat_cost = REPEAT_COST + effort.speed_bits * UNIT
    finder.key_size = bytes_worth(effort.key_bits * UNIT, byte_cost)
    finder.least_recent = bytes_worth(finder.repeat_cost, byte_cost)
    finder.spacing, finder.first_anchor = 1, 1
    if effort.anchor_bits or are_rare:
        finder.spacing = max(effort.anchor_bits * UNIT // byte_cost, <size_t>LEAST_SPACING)
        finder.spacing = <size_t>WIDEST_SPACING if are_rare else finder.spacing
        finder.first_anchor = MOST_BEFORE
    cdef size_t row_bits = min(<size_t>bit_length(size // finder.spacing), effort.row_bits)
    start_index(&finder.index, scratch, row_bits, effort.ways, finder.key_size)
    if has_vectors() and is_newer_cpu():
        search_lane_on_newer_cpu(&finder)
    else:
        search_lane(&finder)
    scratch.top = mark
    return finder.out - out
