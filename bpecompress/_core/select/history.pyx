"""Finds what a block can copy from those before it. It sees a frame's blocks one by one, in order.

The content chooses about one place in 32 as a mark, so a stretch has the same marks wherever it
lies. Only the marks of bytes that a block spells out are indexed, so no copy leads to another.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memset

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
from bpecompress._core.transforms.far_copies cimport (
    MAX_SOURCES, SOURCES_FACTOR, FarCopy, Source, first_hole_past, first_source_past, source_of
)

from collections import deque
import os

cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(list_marks)"""
    int list_marks_on_newer_cpu(void* search)

cdef size_t SHORTEST_COPY = int(os.environ.get("SC", 16))
cdef size_t LONGEST_EDIT = int(os.environ.get("LE", 128))
cdef int64_t COPY_COST = int(os.environ.get("CC", 12))
cdef int64_t LEAST_RUN = int(os.environ.get("LR", 200))
cdef int64_t LEAST_FROM_SOURCE = int(os.environ.get("LS", 32768))
cdef uint64_t SPARSE = int(os.environ.get("SP", 1))
cdef size_t SOURCES = int(os.environ.get("MS", 8))

cdef enum:
    KEY_SIZE = 32
    LEAST_SPACING = 8
    MOST_SLOT_BITS = 24
    TAG_BITS = 24  # A slot has a position in the frame, modulo 2**40, above these bits of its hash.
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
    int64_t* gains  # By source, in bytes of content.


cdef int list_marks "list_marks"(void* pointer) noexcept nogil:
    cdef Search* search = <Search*>pointer
    cdef const uint8_t* data = search.block.data
    cdef uint16_t anchors[CHUNK_ROOM]
    cdef uint64_t key
    cdef size_t i, at, size, count = 0, last = 0, chunk = MOST_BEFORE
    cdef size_t end = search.block.size - KEY_SIZE, shift = 64 - search.slot_bits
    while chunk < end:
        size = min(end - chunk, <size_t>CHUNK)
        for i in range(list_anchors(&anchor_tables, data + chunk, size, WIDEST_SPACING, anchors)):
            at = chunk + anchors[i]
            key = (load64(data + at) + 3 * load64(data + at + 8)) * GOLDEN_64
            key = ((key ^ key >> 32) + load64(data + at + 16) + 3 * load64(data + at + 24)) * GOLDEN_64
            search.marks[count] = Mark(at, key >> 14 & (1 << TAG_BITS) - 1, key >> shift)
            count += key >> 38 & SPARSE == SPARSE
        chunk += size
    search.mark_count = count
    return 0


cdef inline const Source* source_at(const Search* search, uint64_t position) noexcept nogil:
    """The one that holds `position`, or NULL."""
    cdef const Source* source = first_source_past(search.sources, search.source_count, position)
    return source if source < search.sources + search.source_count and source.start <= position else NULL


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


cdef size_t follow_run(
    Search* search, const Source* source, size_t at, size_t offset, size_t done
) noexcept nogil:
    """List the copies at one distance around `at`, if they pay. Returns where they end.

    They lie after `done`, and between the two holes of the source that surround `offset`.
    """
    cdef size_t hole = first_hole_past(source, offset)
    cdef size_t low = source.holes[hole - 1].end if hole else 0
    cdef size_t high = source.holes[hole].start if hole < source.hole_count else source.size
    cdef const uint8_t* data = search.block.data
    if offset + KEY_SIZE > high or load64(data + at) != load64(source.data + offset):
        return at
    cdef uint64_t distance = search.block.start + at - source.start - offset
    cdef size_t back = start_of_run(data + at, source.data + offset, min(at - done, offset - low))
    cdef size_t length, end = min(search.block.size, at + high - offset), count = search.copy_count
    cdef size_t alike = at - back
    cdef int64_t gain = 0
    at, offset = at - back, offset - back
    while at < end and at - alike <= LONGEST_EDIT:
        length = common_length(data + at, source.data + offset, data + end)
        if length >= SHORTEST_COPY:
            search.copies[count], count = FarCopy(at, length, distance), count + 1
            alike, gain = at + length, gain + length - COPY_COST
        at, offset = at + length + 1, offset + length + 1
    if gain >= LEAST_RUN:
        search.copy_count = count
        search.gains[source - search.sources] += gain
    return alike


cdef int find_runs(Search* search, Scratch* scratch) except -1 nogil:
    """What the block has spelled out already is left to its own repeats, which cost less."""
    cdef size_t own_bits = min(<size_t>bit_length(search.mark_count) + 1, search.slot_bits)
    cdef uint16_t* own_tags = <uint16_t*>take_zeroed(scratch, sizeof(uint16_t) << own_bits)
    cdef uint16_t* own_tag
    cdef const Source* source
    cdef const FarCopy* last
    cdef Mark mark
    cdef uint64_t slot, position, here
    cdef size_t i, done = 0, tried = 0
    for i in range(search.mark_count):
        mark = search.marks[i]
        if mark.at < done:
            continue
        prefetch(search.slots + search.marks[min(i + LOOKAHEAD, search.mark_count - 1)].slot)
        own_tag, slot = own_tags + (mark.slot >> search.slot_bits - own_bits), search.slots[mark.slot]
        if own_tag[0] != <uint16_t>mark.tag and (slot ^ mark.tag) << 64 - TAG_BITS == 0 and mark.at >= tried:
            here = search.block.start + mark.at
            position = here - ((here << TAG_BITS) - (slot - mark.tag) >> TAG_BITS)
            source = source_at(search, position)
            if source:
                tried = follow_run(search, source, mark.at, position - source.start, done)
                if search.copy_count:
                    last = search.copies + search.copy_count - 1
                    done = last.start + last.length
        if mark.at >= done:
            own_tag[0] = mark.tag
    return 0


cdef void keep_best_sources(Search* search) noexcept nogil:
    """Those that are kept get the gain -1, and the copies from the others are dropped."""
    cdef size_t _, i, best, kept = 0, room = SOURCES_FACTOR * search.block.size
    cdef const Source* source
    cdef FarCopy copy
    for _ in range(SOURCES):
        best = 0
        for i in range(search.source_count):
            best = i if search.gains[i] > search.gains[best] else best
        if search.gains[best] < LEAST_FROM_SOURCE or search.sources[best].size > room:
            break
        search.gains[best], room = -1, room - search.sources[best].size
    for copy in search.copies[:search.copy_count]:
        source = source_at(search, search.block.start + copy.start - copy.distance)
        search.copies[kept] = copy
        kept += search.gains[source - search.sources] < 0
    search.copy_count = kept


cdef void index_marks(const Search* search) noexcept nogil:
    cdef const FarCopy* copy = search.copies
    cdef const FarCopy* last = copy + search.copy_count
    cdef Mark mark
    for mark in search.marks[:search.mark_count]:
        while copy < last and copy.start + copy.length <= mark.at:
            copy += 1
        if copy == last or mark.at + KEY_SIZE <= copy.start:
            search.slots[mark.slot] = search.block.start + mark.at << TAG_BITS | mark.tag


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
        self.slot_bits = min(max(bit_length(window >> 6), 8), MOST_SLOT_BITS)

    def pass_over(self, size_t size):
        self.position += size

    def plan(self, raw, bint keeps):
        """What the next block should copy, or None. If it `keeps`, later ones may copy it."""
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
        cdef Source source = search.block
        cdef Range* holes = <Range*>take(scratch, search.copy_count * sizeof(Range))
        cdef size_t i
        for i in range(search.copy_count):
            holes[i] = Range(search.copies[i].start, search.copies[i].start + search.copies[i].length)
        cdef bytes stored = (<char*>holes)[:search.copy_count * sizeof(Range)]
        source.holes, source.hole_count = <const Range*><const char*>stored, search.copy_count
        self.held.append((view, stored))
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
