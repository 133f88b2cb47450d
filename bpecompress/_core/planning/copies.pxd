# Takes long copies out of content before it is planned, for where a filter or a cut would hide them
# from the repeats of a lane.

from libc.stdint cimport uint8_t
from libc.string cimport memcpy, memmove

from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE
from bpecompress._core.base.scratch cimport Mark, Scratch, take
from bpecompress._core.frame.copies cimport MAX_COPIES, Copies, Copy
from bpecompress._core.repeats.greedy cimport UNIT, find_repeats
from bpecompress._core.repeats.repeat cimport LEAST_LENGTH, Repeat
from bpecompress._core.settings cimport RepeatEffort


cdef enum:
    SHORTEST_COPY = MAX_BLOCK_SIZE // MAX_COPIES + 1  # So a block cannot have too many.
    LEAST_COPIED_SHARE = 12  # Copies must give one byte in this many to be worth a second attempt.
    NEAREST_COPY = 4096  # Nearer ones are runs and patterns, which filters keep.
    # Lengths are multiples of this, so that records of the usual sizes stay in step without them.
    COPY_UNIT = 24
    # What follows a copy moves, which upsets the rows of an image and the targets of calls. So
    # copies are taken out only as a train: several in a row with short gaps, and this many bytes in
    # all.
    LEAST_TRAIN = 16 << 10


cdef inline size_t keep_far_and_long(const Repeat* found, size_t count, Copy* out) noexcept nogil:
    """The repeats have their distances in place of their reaches."""
    cdef size_t i, length, gap = 0, kept = 0
    for i in range(count):
        gap, length = gap + found[i].gap, found[i].length - found[i].length % COPY_UNIT
        if length >= SHORTEST_COPY and found[i].reach >= NEAREST_COPY:
            out[kept] = Copy(gap, length, found[i].reach)
            kept, gap = kept + 1, found[i].length - length
        else:
            gap += found[i].length
    return kept


cdef inline size_t keep_trains(Copy* copies, size_t count) noexcept nogil:
    """A copy joins a train if its gap is under half of the train so far, and of LEAST_TRAIN."""
    cdef size_t end, copied, spanned, first = 0, kept = 0, dropped = 0
    while first < count:
        copied, spanned, end = copies[first].length, copies[first].gap, first + 1
        while end < count and 2 * copies[end].gap < min(copied, <size_t>LEAST_TRAIN):
            copied, spanned, end = copied + copies[end].length, spanned + copies[end].gap, end + 1
        if copied >= LEAST_TRAIN:
            copies[first].gap += dropped
            memmove(copies + kept, copies + first, (end - first) * sizeof(Copy))
            kept, dropped = kept + end - first, 0
        else:
            dropped += spanned + copied
        first = end
    return kept


cdef inline int take_copies_out(
    Copies* copies, uint8_t* rest, Scratch* scratch, const uint8_t* raw, size_t size
) except -1 nogil:
    """`rest` has room for `size` bytes."""
    cdef Copy* items = <Copy*>take(scratch, size // SHORTEST_COPY * sizeof(Copy))
    cdef Mark mark = scratch.top
    cdef RepeatEffort effort = RepeatEffort(
        row_bits=18, ways=1, anchor_bits=0, key_bits=20, speed_bits=0, depth=0
    )
    cdef Repeat* found = <Repeat*>take(scratch, (size // LEAST_LENGTH + 1) * sizeof(Repeat))
    # A byte counts for an eighth of a bit, so that only long repeats are found.
    cdef size_t count = find_repeats(scratch, &effort, raw, size, size, UNIT // 8, True, found)
    count = keep_trains(items, keep_far_and_long(found, count, items))
    scratch.top = mark
    cdef size_t i, at = 0, done = 0
    for i in range(count):
        memcpy(rest + done, raw + at, items[i].gap)
        at, done = at + items[i].gap + items[i].length, done + items[i].gap
    memcpy(rest + done, raw + at, size - at)
    copies.items, copies.count, copies.rest_size = items, count, done + size - at
    return 0
