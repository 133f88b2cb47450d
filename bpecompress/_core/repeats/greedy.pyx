"""Takes the repeats that clearly beat rules, in one greedy pass before any rule is learned.

A repeat is worth its length times what a byte would cost in rules, less its own bits. So where
rules do well, only long repeats are taken, the keys are long, and the search skips quickly.
"""

from libc.stdint cimport UINT32_MAX, int64_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport load32, load64
from bpecompress._core.base.hints cimport (
    GOLDEN_64, if_below, leading_zeros, lowest_bit, prefetch, rarely, select
)
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark, take_zeroed
from bpecompress._core.repeats.repeat cimport (
    MAX_DISTANCE, Recent, common_length, first_recent, follow_reach, reach_for
)


cdef extern from *:
    const uint64_t SECOND_MIXER "0xD6E8FEB86659FD93ULL"  # Any odd number with well-mixed bits.
    const uint64_t LOW_BIT_OF_EACH_WAY "0x0001000100010001ULL"

cdef enum:
    MOST_KEY_SIZE = 16
    TAG_BITS = 8
    LASTING_SHARE = 32
    MOST_REMEMBERED = 64  # Places within one repeat.
    ROWS_AHEAD = 3  # The rows of this many places after a repeat are fetched early.
    MOST_STEP = 24  # Where nothing repeats, the search steps over this many bytes at most.
    # A repeat is charged these bits, besides those of a new distance. They are more than it takes,
    # since it also ends a run of rules and is slower to decode.
    NEW_COST = 12 * UNIT
    RECENT_COST = 16 * UNIT
    WORTH_ANOTHER = 20 * UNIT
    KEY_WORTH = 20 * UNIT  # A key has as many bytes as would cost this much in rules.


# The last four places with one hash, each as `place << TAG_BITS | tag`. From the newest, they are
# the low half of `even`, the low half of `odd`, and then the high halves.
cdef struct Row:
    uint64_t even
    uint64_t odd


cdef struct Finder:
    const uint8_t* lane
    Row* rows
    size_t shift
    uint32_t lasting  # This bit of a hash leads to the lasting rows. A short lane needs none.
    uint64_t low_mask  # These two pick the key from 16 bytes.
    uint64_t high_mask
    size_t key_size
    uint64_t way_mask
    int64_t byte_cost
    # The repeat that is being sought lies between these.
    size_t anchor
    size_t end


cdef struct Found:
    size_t start
    size_t end
    uint32_t distance
    int64_t gain


cdef inline uint64_t first_bytes(int64_t count) noexcept nogil:
    return <uint64_t>-1 if count >= 8 else 0 if count <= 0 else (<uint64_t>1 << 8 * count) - 1


cdef inline uint32_t hash_at(const Finder* finder, size_t at) noexcept nogil:
    """The number of a row, above a tag.

    A few keys go to rows of their own. Those fill so slowly that they reach back through a whole
    block, and are enough to find the long repeats.
    """
    cdef uint64_t mixed = (load64(finder.lane + at) & finder.low_mask) * GOLDEN_64
    mixed += (load64(finder.lane + at + 8) & finder.high_mask) * SECOND_MIXER
    cdef uint32_t usual = mixed >> finder.shift
    return if_below(<uint32_t>mixed, UINT32_MAX // LASTING_SHARE, usual | finder.lasting, usual)


cdef inline Row remember(const Finder* finder, size_t at, uint32_t hash_) noexcept nogil:
    """Returns the row as it was."""
    cdef Row* row = &finder.rows[hash_ >> TAG_BITS]
    cdef Row old = row[0]
    row.even, row.odd = old.odd << 32 | at << TAG_BITS | <uint8_t>hash_, old.even
    return old


cdef inline uint64_t ways_with_tag(const Finder* finder, Row row, uint8_t tag) noexcept nogil:
    """Has bit 8 of a 16-bit field set for each way with this tag, newest first."""
    cdef uint64_t tags = row.even & 0xFF000000FFULL | (row.odd & 0xFF000000FFULL) << 16
    return ((LOW_BIT_OF_EACH_WAY << 8) - (tags ^ tag * LOW_BIT_OF_EACH_WAY)) & finder.way_mask


cdef inline void consider(
    const Finder* finder, Found* best, size_t at, size_t distance, int64_t cost
) noexcept nogil:
    """Grow the repeat at `at` in both directions, and keep it if it gains the most."""
    cdef const uint8_t* lane = finder.lane
    cdef size_t end = at + common_length(lane + at, lane + at - distance, lane + finder.end)
    cdef size_t start = at - common_length_before(
        lane + at, lane + at - distance, at - max(finder.anchor, distance), at - distance
    )
    cdef int64_t gain = <int64_t>(end - start) * finder.byte_cost - cost
    cdef bint is_better = (gain > best.gain) & (end - at >= SHORTEST_TAKEN)
    best.start, best.end = select(is_better, start, best.start), select(is_better, end, best.end)
    best.distance = select(is_better, distance, best.distance)
    best.gain = select(is_better, gain, best.gain)


cdef inline size_t common_length_before(
    const uint8_t* here, const uint8_t* earlier, size_t most, size_t readable
) noexcept nogil:
    """How many bytes before the two are equal. `readable` bytes lie before `earlier`."""
    cdef size_t length = 0
    cdef uint64_t difference
    while length + 8 <= readable:
        difference = load64(here - length - 8) ^ load64(earlier - length - 8)
        if difference or length + 8 >= most:
            return min(length + (leading_zeros(difference | 1) + (difference == 0)) // 8, most)
        length += 8
    while length < most and (here - length - 1)[0] == (earlier - length - 1)[0]:
        length += 1
    return length


cdef inline bint may_reach_further(
    const Finder* finder, const Found* best, size_t distance
) noexcept nogil:
    """One comparison at the end of the best so far rules out most of the others."""
    if best.gain == 0 or best.end == finder.end:
        return True
    return repeats_at(finder.lane, best.end + 1 - SHORTEST_TAKEN, distance)


cdef inline void consider_row(
    const Finder* finder, Found* best, size_t at, Row row, uint64_t ways
) noexcept nogil:
    cdef size_t way, distance
    while ways:
        way, ways = lowest_bit(ways) // 16, ways & (ways - 1)
        distance = at - (
            <uint32_t>((row.odd if way & 1 else row.even) >> 16 * (way & 2)) >> TAG_BITS
        )
        if distance - 1 < MAX_DISTANCE and may_reach_further(finder, best, distance):
            consider(finder, best, at, distance, NEW_COST + UNIT * bit_length(distance))


cdef inline bint repeats_at(const uint8_t* lane, size_t at, size_t distance) noexcept nogil:
    return distance <= at and load32(lane + at) == load32(lane + at - distance)


cdef inline void consider_recent(
    const Finder* finder, Found* best, size_t at, size_t distance
) noexcept nogil:
    if repeats_at(finder.lane, at, distance):
        consider(finder, best, at, distance, RECENT_COST)


cdef inline size_t search(
    const Finder* finder, Found* best, const Recent* recent, size_t stop, size_t patience
) noexcept nogil:
    """Go on from the anchor to the first repeat that gains. Returns the last place tried.

    The step grows after every `patience` misses, and then varies at random, so that two copies of
    a stretch are soon tried at the same place.
    """
    cdef size_t at = finder.anchor, step = 1, left = patience
    cdef uint32_t hash_
    cdef uint64_t ways
    cdef Row row
    best[0] = Found(0, 0, 0, 0)
    while at < stop:
        hash_ = hash_at(finder, at)
        row = remember(finder, at, hash_)
        ways = ways_with_tag(finder, row, hash_)
        if rarely(ways or repeats_at(finder.lane, at, recent.first)):
            consider_recent(finder, best, at, recent.first)
            consider_row(finder, best, at, row, ways)
            if best.gain:
                break
        at, left = at + step, left - 1
        if rarely(left == 0):
            step, left = step + 1 if step < MOST_STEP else MOST_STEP // 2 + hash_ % 8, patience
    return at


cdef inline bint improve(const Finder* finder, Found* best, size_t stop) noexcept nogil:
    """Look for a better repeat by the key that ends one byte past this one."""
    cdef size_t at = max(best.end + 1 - min(finder.key_size, best.end), best.start + 1)
    if at >= stop:
        return False
    cdef uint32_t hash_ = hash_at(finder, at)
    cdef Row row = finder.rows[hash_ >> TAG_BITS]
    cdef Found other = best[0]
    consider_row(finder, &other, at, row, ways_with_tag(finder, row, hash_))
    # If what only the first one covers would pay for a repeat, it is better to take both.
    if other.gain == best.gain or (
        <int64_t>(other.start - best.start) * finder.byte_cost > WORTH_ANOTHER
    ):
        return False
    best[0] = other
    return True


cdef inline void remember_repeat(
    const Finder* finder, size_t at, size_t end, size_t fill
) noexcept nogil:
    """A long one gets few entries, since they would push out those of its own source."""
    cdef size_t step = fill + (end - min(at, end)) // MOST_REMEMBERED
    while at < end:
        remember(finder, at, hash_at(finder, at))
        at += step


cdef int start_finder(
    Finder* finder, Scratch* scratch, const RepeatEffort* effort, size_t size, size_t byte_cost
) except -1 nogil:
    cdef size_t row_bits = min(bit_length(size // 2), effort.row_bits)
    finder.byte_cost, finder.shift = byte_cost, 64 - TAG_BITS - row_bits
    cdef bint is_crowded = size > <size_t>8 << row_bits
    finder.lasting = is_crowded << row_bits + TAG_BITS
    finder.rows = <Row*>take_zeroed(scratch, sizeof(Row) << row_bits + is_crowded)
    finder.key_size = min(
        max(KEY_WORTH // byte_cost + 1, <size_t>SHORTEST_TAKEN), <size_t>MOST_KEY_SIZE
    )
    finder.low_mask = first_bytes(finder.key_size)
    finder.high_mask = first_bytes(<int64_t>finder.key_size - 8)
    finder.way_mask = LOW_BIT_OF_EACH_WAY << 8 & first_bytes(2 * effort.ways)
    return 0


cdef Py_ssize_t find_repeats(
    Scratch* scratch, const RepeatEffort* effort, const uint8_t* lane, size_t size,
    size_t part_size, size_t byte_cost, bint are_rare, Repeat* out,
) except -1 nogil:
    """`byte_cost` is in UNITs. Returns how many entries it made, with the ends of the parts."""
    cdef Mark mark = scratch.top
    cdef Finder finder
    start_finder(&finder, scratch, effort, size, byte_cost)
    cdef size_t patience = effort.patience * byte_cost * byte_cost // (2 * UNIT * 2 * UNIT)
    patience = 1 if are_rare else max(patience, <size_t>1)
    cdef Recent recent = first_recent()
    cdef Found best
    cdef size_t at, stop, i, _, count = 0, last = size - min(size, <size_t>MOST_KEY_SIZE)
    finder.lane, finder.end = lane, 0
    while finder.end < size:
        finder.anchor, finder.end = finder.end, min(finder.end + part_size, size)
        stop = min(finder.end, last)
        while True:
            at = search(&finder, &best, &recent, stop, patience) + 1
            if best.gain == 0:
                break
            if at < stop:
                consider_recent(&finder, &best, at, recent.first)
                consider_recent(&finder, &best, at, recent.second)
                consider_recent(&finder, &best, at, recent.third)
            for _ in range(effort.probes):
                if not improve(&finder, &best, stop):
                    break
            out[count].gap, out[count].length = best.start - finder.anchor, best.end - best.start
            out[count].reach = reach_for(&recent, best.distance)
            follow_reach(&recent, out[count].reach)
            count, finder.anchor = count + 1, best.end
            if best.end + ROWS_AHEAD <= last:
                for i in range(<size_t>ROWS_AHEAD):
                    prefetch(&finder.rows[hash_at(&finder, best.end + i) >> TAG_BITS])
            remember_repeat(&finder, at, min(best.end, last), effort.fill)
        out[count].gap, out[count].length, out[count].reach = finder.end - finder.anchor, 0, 0
        count += 1
    scratch.top = mark
    return count
