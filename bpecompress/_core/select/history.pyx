"""Finds what a block can copy from those before it. It sees a frame's blocks one by one, in order.

The content chooses about one place in 64 as a mark, so a stretch has the same marks wherever it
lies. Only the marks of bytes that a block spells out are indexed, so no copy leads to another.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t

from bpecompress._core.base.buffers cimport Arena, View
from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport GOLDEN_64, prefetch
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport (
    Scratch, Workspace, borrow_workspace, return_workspace, take, take_zeroed
)
from bpecompress._core.match.anchors cimport (
    CHUNK, CHUNK_ROOM, MOST_BEFORE, WIDEST_SPACING, AnchorTables, fill_anchor_tables, list_anchors
)
from bpecompress._core.match.lengths cimport common_length, common_length_before
from bpecompress._core.match.repeat cimport Range
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu
from bpecompress._core.transforms.copies cimport SHIFT_UNIT
from bpecompress._core.transforms.far_copies cimport (
    BYTES_FOR_COPY, MAX_SOURCES, SOURCES_FACTOR, FarCopy, Source, first_hole_past,
    first_source_past, hole_of, source_of,
)

from collections import deque

cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(list_marks)"""
    int list_marks_on_newer_cpu(void* search)

cdef enum:
    KEY_SIZE = 32
    SPARSENESS = 3  # An anchor is a mark if its hash has all these bits. More are no better.
    # A run is copies at one distance, with edits between them, as in two builds of a program. Each
    # copy gains its length less the shortest, which is about what it costs.
    SHORTEST_COPY = BYTES_FOR_COPY
    LONGEST_EDIT = 48
    # A run that gains less is better left in, for the block's own repeats to copy from. Lower suits
    # programs, and higher suits text.
    LEAST_RUN = 320
    LEAST_FROM_SOURCE = 32 << 10  # A reader may have to decode a source again.
    # Holes disturb the filters and the tables of the rest, so all the copies together must gain one
    # byte in this many. That also keeps a payload below the size of its content.
    LEAST_SHARE = 32
    # Content of at least this size between two copies keeps its records in step.
    LONG_GAP = 2048
    MOST_SLOT_BITS = 24
    TAG_BITS = 24  # A slot has a position in the frame, modulo 2**40, above these bits of its hash.
    TAG_MASK = (1 << TAG_BITS) - 1
    LOOKAHEAD = 12  # Slots are fetched this many marks early.

cdef AnchorTables anchor_tables
fill_anchor_tables(&anchor_tables)


cdef struct Mark:
    uint32_t at
    uint32_t tag
    uint32_t slot


cdef struct Search:
    Source block  # It has no holes yet.
    const Source* sources  # In order.
    size_t source_count
    uint64_t* slots
    size_t slot_bits
    Mark* marks
    size_t mark_count
    FarCopy* copies
    size_t copy_count
    size_t done  # Where the last copy ends.
    size_t tried  # Where the last run ends, even if it did not pay.
    int64_t* gains  # By source, in bytes of content.


cdef inline uint64_t slot_for(const Search* search, Mark mark) noexcept nogil:
    return search.block.start + mark.at << TAG_BITS | mark.tag


cdef int list_marks "list_marks"(void* pointer) noexcept nogil:
    cdef Search* search = <Search*>pointer
    cdef const uint8_t* data = search.block.data
    cdef uint16_t anchors[CHUNK_ROOM]
    cdef uint64_t key
    cdef size_t i, at, size, count = 0, chunk = MOST_BEFORE
    cdef size_t end = search.block.size - KEY_SIZE, shift = 64 - search.slot_bits
    while chunk < end:
        size = min(end - chunk, <size_t>CHUNK)
        for i in range(list_anchors(&anchor_tables, data + chunk, size, WIDEST_SPACING, anchors)):
            at = chunk + anchors[i]
            key = (load64(data + at) + 3 * load64(data + at + 8)) * GOLDEN_64
            key ^= key >> 32
            key = (key + load64(data + at + 16) + 3 * load64(data + at + 24)) * GOLDEN_64
            search.marks[count] = Mark(at, key >> 14 & TAG_MASK, key >> shift)
            count += key >> 38 & SPARSENESS == SPARSENESS
        chunk += size
    search.mark_count = count
    return 0


cdef inline const Source* source_at(const Search* search, uint64_t position) noexcept nogil:
    """The one that holds `position`, or NULL."""
    cdef const Source* source = first_source_past(search.sources, search.source_count, position)
    cdef bint holds_it = source < search.sources + search.source_count and source.start <= position
    return source if holds_it else NULL


cdef inline size_t start_of_run(
    const uint8_t* here, const uint8_t* there, size_t most
) noexcept nogil:
    """How far the two are alike before these places, over any edits, up to `most`."""
    cdef size_t length, alike = 0, back = 0
    while back < most and back - alike <= LONGEST_EDIT:
        length = common_length_before(here - back, there - back, most - back, most - back)
        if length >= SHORTEST_COPY or back == 0:
            alike = back + length
        back += length + 1
    return alike


cdef void follow_run(Search* search, size_t at, uint64_t distance) noexcept nogil:
    """List the copies at this distance around `at`, if they pay. None takes from a hole."""
    cdef const Source* source = source_at(search, search.block.start + at - distance)
    if source == NULL:
        return
    cdef size_t offset = search.block.start + at - distance - source.start
    cdef size_t hole = first_hole_past(source, offset)
    cdef size_t low = source.holes[hole - 1].end if hole else 0
    cdef size_t high = source.holes[hole].start if hole < source.hole_count else source.size
    cdef const uint8_t* data = search.block.data
    if offset + KEY_SIZE > high or load64(data + at) != load64(source.data + offset):
        return
    # Going only a little way back into what was tried before keeps the time linear.
    cdef size_t earliest = max(search.done + LEAST_RUN, search.tried) - LEAST_RUN
    cdef size_t most_back = min(at - earliest, offset - low)
    cdef size_t back = start_of_run(data + at, source.data + offset, most_back)
    cdef size_t length, end = min(search.block.size, at + high - offset), count = search.copy_count
    cdef int64_t gain = 0
    cdef size_t alike = at
    at, offset = at - back, offset - back
    while at < end and at <= alike + LONGEST_EDIT:
        length = common_length(data + at, source.data + offset, data + end)
        if length >= SHORTEST_COPY:
            search.copies[count], count = FarCopy(at, length, distance), count + 1
            alike, gain = max(alike, at + length), gain + length - SHORTEST_COPY
        at, offset = at + length + 1, offset + length + 1
    search.tried = alike
    if gain >= LEAST_RUN:
        search.copy_count, search.done = count, alike
        search.gains[source - search.sources] += gain


cdef inline uint64_t distance_of(const Search* search, Mark mark) noexcept nogil:
    """To the last place with its hash that was indexed, or 0."""
    cdef uint64_t difference = slot_for(search, mark) - search.slots[mark.slot]
    return 0 if difference & TAG_MASK else difference >> TAG_BITS


cdef int find_runs(Search* search, Scratch* scratch) except -1 nogil:
    """A mark that the block has had already is left to its own repeats, which cost less."""
    cdef size_t own_bits = min(<size_t>bit_length(search.mark_count) + 1, search.slot_bits)
    cdef uint16_t* own_tags = <uint16_t*>take_zeroed(scratch, sizeof(uint16_t) << own_bits)
    cdef uint16_t* own_tag
    cdef Mark mark
    cdef size_t i
    search.done = search.tried = 0
    for i in range(search.mark_count):
        mark = search.marks[i]
        if mark.at < search.done:
            continue
        prefetch(search.slots + search.marks[min(i + LOOKAHEAD, search.mark_count - 1)].slot)
        own_tag = own_tags + (mark.slot >> search.slot_bits - own_bits)
        if distance_of(search, mark) and own_tag[0] != <uint16_t>mark.tag and (
            mark.at >= search.tried
        ):
            follow_run(search, mark.at, distance_of(search, mark))
        if mark.at >= search.done:
            own_tag[0] = mark.tag
    return 0


cdef void keep_best_sources(Search* search) noexcept nogil:
    """Those that are kept get the gain -1, and the copies from the others are dropped."""
    cdef size_t _, i, best, kept = 0, gain = 0, room = SOURCES_FACTOR * search.block.size
    cdef const Source* source
    cdef FarCopy copy
    for _ in range(<size_t>MAX_SOURCES):
        best = 0
        for i in range(search.source_count):
            best = i if search.gains[i] > search.gains[best] else best
        if search.gains[best] < LEAST_FROM_SOURCE or search.sources[best].size > room:
            break
        gain += search.gains[best]
        search.gains[best], room = -1, room - search.sources[best].size
    for copy in search.copies[:search.copy_count]:
        source = source_at(search, search.block.start + copy.start - copy.distance)
        search.copies[kept] = copy
        kept += search.gains[source - search.sources] < 0
    search.copy_count = kept if LEAST_SHARE * gain >= search.block.size else 0


cdef void keep_records_in_step(Search* search) noexcept nogil:
    """Before each long gap, shorten the copies so that they take out a multiple of SHIFT_UNIT."""
    cdef FarCopy* copies = search.copies
    cdef size_t i, end, cut, kept = 0, excess = 0
    for i in range(search.copy_count):
        end = copies[i + 1].start if i + 1 < search.copy_count else search.block.size
        copies[kept], kept, excess = copies[i], kept + 1, (excess + copies[i].length) % SHIFT_UNIT
        while excess and end - hole_of(copies[kept - 1]).end >= LONG_GAP:
            cut = min(excess, <size_t>copies[kept - 1].length)
            copies[kept - 1].length -= cut
            kept, excess = kept - (copies[kept - 1].length == 0), excess - cut
    search.copy_count = kept


cdef void index_marks(const Search* search) noexcept nogil:
    cdef const FarCopy* copy = search.copies
    cdef const FarCopy* last = copy + search.copy_count
    cdef Mark mark
    for mark in search.marks[:search.mark_count]:
        while copy < last and copy.start + copy.length <= mark.at:
            copy += 1
        if copy == last or mark.at + KEY_SIZE <= copy.start:
            search.slots[mark.slot] = slot_for(search, mark)


cdef class FarPlan:
    pass


cdef class History:
    """It keeps the content that lies within `window`, which must not change meanwhile."""

    cdef uint64_t window
    cdef uint64_t position
    cdef Arena arena
    cdef uint64_t* slots
    cdef size_t slot_bits
    cdef bytearray sources  # An array of Source.
    cdef object held  # For each source, the objects that own its data and its holes.

    def __cinit__(self, uint64_t window):
        self.window, self.sources, self.held = window, bytearray(), deque()
        self.slot_bits = min(max(bit_length(window >> 7), 8), MOST_SLOT_BITS)

    def pass_over(self, size_t size):
        """For content that goes into an open block."""
        self.position += size

    def plan(self, raw, bint keeps):
        """What the next block should copy, or None. With `keeps`, later ones may copy from it."""
        cdef View view = View(raw)
        cdef uint64_t start = self.position
        self.position += view.size
        self.forget_before(start - min(start, self.window))
        if view.size < <size_t>LEAST_FROM_SOURCE or not (keeps or self.held):
            return None
        if self.slots == NULL:
            self.arena = Arena()
            self.slots = <uint64_t*>self.arena.take_table(sizeof(uint64_t) << self.slot_bits)
        cdef Workspace workspace = borrow_workspace()
        cdef Scratch* scratch = &workspace.scratch
        cdef Search search
        search.block = Source(start, view.size, view.data, NULL, 0)
        search.sources, search.source_count = <const Source*><char*>self.sources, len(self.held)
        search.slots, search.slot_bits, search.copy_count = self.slots, self.slot_bits, 0
        with nogil:
            search.marks = <Mark*>take(scratch, (view.size // 2 + CHUNK_ROOM) * sizeof(Mark))
            search.copies = <FarCopy*>take(scratch, view.size // SHORTEST_COPY * sizeof(FarCopy))
            search.gains = <int64_t*>take_zeroed(scratch, search.source_count * sizeof(int64_t))
            if has_vectors() and is_newer_cpu():
                list_marks_on_newer_cpu(&search)
            else:
                list_marks(&search)
            if search.source_count:
                find_runs(&search, scratch)
                keep_best_sources(&search)
                keep_records_in_step(&search)
            if keeps:
                index_marks(&search)
        plan = plan_of(&search) if search.copy_count else None
        if keeps:
            self.keep(&search, scratch, view)
        return_workspace(workspace)
        return plan

    cdef int forget_before(self, uint64_t position) except -1:
        while self.held and (<const Source*><char*>self.sources).start < position:
            del self.sources[:sizeof(Source)]
            self.held.popleft()
        return 0

    cdef int keep(self, const Search* search, Scratch* scratch, View view) except -1:
        cdef Range* ranges = <Range*>take(scratch, search.copy_count * sizeof(Range))
        cdef size_t i
        for i in range(search.copy_count):
            ranges[i] = hole_of(search.copies[i])
        cdef bytes holes = (<char*>ranges)[:search.copy_count * sizeof(Range)]
        cdef Source source = source_of(search.block.start, view.data, view.size, holes)
        self.held.append((view, holes))
        self.sources += (<char*>&source)[:sizeof(Source)]
        return 0


cdef FarPlan plan_of(const Search* search):
    cdef FarPlan plan = FarPlan.__new__(FarPlan)
    cdef size_t i
    plan.copies = (<char*>search.copies)[:search.copy_count * sizeof(FarCopy)]
    plan.sources = [
        (search.block.start - search.sources[i].start, search.sources[i].size)
        for i in range(search.source_count) if search.gains[i] < 0
    ]
    return plan
