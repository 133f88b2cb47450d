"""Long copies, which are taken out before anything else can hide them or be misled by them.

Every STEP-th place is indexed. So of any STEP neighbours in a copy, one has its source in the
index, and a probe of so many places here and there finds every long copy.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memmove

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hashing cimport hash_of
from bpecompress._core.base.hints cimport assert_at_compile_time, rarely
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark, take, take_zeroed
from bpecompress._core.match.copying cimport copy_exactly
from bpecompress._core.match.lengths cimport common_length, common_length_before


cdef enum:
    STEP = 256
    KEY_SPAN = 256  # A key is four words from so many bytes, which tell even similar lines apart.
    TAG_BITS = 8
    # Probes are this far apart, and a copy is at least this long and from this far back. Shorter
    # and nearer ones are left to the repeats of a stream, which cost less.
    LONG = 16 << 10
    # Beside a copy, a probe is longer, and this length will do. So a copy goes on over edits.
    FOLLOWING_PROBE = 16 * STEP
    SHORTEST_COPY = 288
    MOST_COMPARED = 2 * LONG  # A probe ends after matching this many bytes, which bounds its time.


cdef struct Index:
    uint32_t* slots  # Each is a place, which is a multiple of STEP, plus a tag.
    uint32_t bits
    size_t end  # Places before this are indexed.


cdef inline uint32_t key_at(const Index* index, const uint8_t* at) noexcept nogil:
    cdef uint64_t key = load64(at) + 3 * load64(at + 24)
    key += 9 * load64(at + KEY_SPAN // 2) + 27 * load64(at + KEY_SPAN - 8)
    return hash_of(key, index.bits + TAG_BITS)


cdef void extend_index(Index* index, const uint8_t* raw, size_t at) noexcept nogil:
    """Enter the places that are far enough before `at` to be its source."""
    cdef uint32_t key
    assert_at_compile_time(STEP == 1 << TAG_BITS)
    while index.end + LONG <= at:
        key = key_at(index, raw + index.end)
        index.slots[key >> TAG_BITS] = index.end + <uint8_t>key
        index.end += STEP


cdef Copy probe(
    const Index* index, const uint8_t* raw, size_t done, size_t size, size_t start, size_t end,
    size_t shortest,
) noexcept nogil:
    """A copy that covers a place from `start` to `end`, and lies between `done` and `size`.

    Its gap counts from `done`. Where content keeps recurring, the first source is seldom the best.
    So the longest copy within STEP places of the first wins, as far as MOST_COMPARED allows.
    """
    cdef Copy best = Copy(0, 0, 0)
    cdef uint32_t key, slot
    cdef size_t source, before, length, at = start, distance = 0, compared = 0
    end = min(end, size - min(size, <size_t>KEY_SPAN))
    while at < end:
        key = key_at(index, raw + at)
        slot = index.slots[key >> TAG_BITS]
        source = slot - <uint8_t>slot
        if rarely(<uint8_t>slot == <uint8_t>key) and source + LONG <= at != source + distance:
            before = common_length_before(raw + at, raw + source, min(at - done, source), source)
            length = before + common_length(raw + at, raw + source, raw + size)
            distance, compared = at - source, compared + length
            if length >= shortest and length > best.length:
                best = Copy(at - before - done, length, distance)
                end = min(end, at + STEP, at - before + length - KEY_SPAN)
            if compared >= MOST_COMPARED:
                break
        at += 1
    return best


cdef size_t start_of_edited_copy(
    const Index* index, const uint8_t* raw, size_t done, size_t start
) noexcept nogil:
    """Follow the copy at `start` back over its edits, as far as `done`."""
    cdef Copy copy
    while True:
        copy = probe(
            index, raw, done, start, start - min(start - done, <size_t>FOLLOWING_PROBE), start,
            SHORTEST_COPY,
        )
        if copy.length == 0:
            return start
        start = done + copy.gap


cdef void keep_records_in_step(Copies* copies, size_t tail_size) noexcept nogil:
    """Shorten the copies that have more than an edit after them, and set the size of the rest."""
    cdef size_t i, excess, gap_after, copied = 0
    assert_at_compile_time(SHIFT_UNIT <= <int>SHORTEST_COPY)
    for i in range(copies.count):
        gap_after = copies.items[i + 1].gap if i + 1 < copies.count else tail_size
        excess = (copied + copies.items[i].length) % SHIFT_UNIT if gap_after >= SHIFT_UNIT else 0
        copies.items[i].length -= excess
        copied += copies.items[i].length
        if i + 1 < copies.count:
            copies.items[i + 1].gap += excess
    copies.rest_size -= copied


cdef int find_copies(
    Copies* copies, Scratch* scratch, const uint8_t* raw, size_t size
) except -1 nogil:
    """They live in `scratch`."""
    assert_at_compile_time(MAX_BLOCK_SIZE // SHORTEST_COPY <= <int>MAX_COPIES)
    copies.items = <Copy*>take(scratch, size // SHORTEST_COPY * sizeof(Copy))
    copies.count, copies.rest_size = 0, size
    cdef Mark mark = scratch.top
    cdef Index index = Index(NULL, bit_length(size // STEP) + 1, 0)
    index.slots = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << index.bits)
    cdef size_t start, at = LONG, done = 0
    cdef Copy copy
    while at < size:
        extend_index(&index, raw, at)
        copy = probe(&index, raw, done, size, at, at + STEP, LONG)
        start = start_of_edited_copy(&index, raw, done, done + copy.gap) if copy.length else at
        while copy.length:
            copy = probe(
                &index, raw, done, size, start, max(start, at) + FOLLOWING_PROBE, SHORTEST_COPY
            )
            if copy.length:
                copies.items[copies.count], copies.count = copy, copies.count + 1
                start = done = done + copy.gap + copy.length
                extend_index(&index, raw, done)
        at = max(at, done) + LONG
    keep_records_in_step(copies, size - done)
    scratch.top = mark
    return 0


cdef size_t size_of_last_edits(const Copies* copies) noexcept nogil:
    """How much of the rest, at its end, is only the short gaps of an edited copy."""
    cdef size_t i, before = 0, edits_start = 0
    for i in range(copies.count):
        before += copies.items[i].gap
        edits_start = before if copies.items[i].gap > FOLLOWING_PROBE else edits_start
    return copies.rest_size - edits_start if copies.rest_size - before <= FOLLOWING_PROBE else 0


cdef void take_copies_out(
    const Copies* copies, uint8_t* rest, const uint8_t* raw, size_t size
) noexcept nogil:
    cdef size_t i, at = 0
    for i in range(copies.count):
        memcpy(rest, raw + at, copies.items[i].gap)
        rest, at = rest + copies.items[i].gap, at + copies.items[i].gap + copies.items[i].length
    memcpy(rest, raw + at, size - at)


cdef size_t make_copies(
    const Copies* copies, uint8_t* out, const uint8_t* rest, size_t rest_size
) noexcept nogil:
    """Interleave the copies with as much of the rest as is given, and return the size of that.

    The whole rest may lie at the end of `out`, since nothing is written beyond what has been read.
    """
    cdef size_t i, done = 0
    cdef Copy copy
    for i in range(copies.count):
        copy = copies.items[i]
        if copy.gap > rest_size:
            break
        memmove(out + done, rest, copy.gap)
        copy_exactly(out + done + copy.gap, copy.length, copy.distance)
        rest, rest_size, done = rest + copy.gap, rest_size - copy.gap, done + copy.gap + copy.length
    memmove(out + done, rest, rest_size)
    return done + rest_size
