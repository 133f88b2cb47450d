# Copies from earlier blocks of a frame: docs/format.md, "Far copies".

from libc.stdint cimport UINT64_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove

from bpecompress._core.base.cursor cimport Reader, fail, read_varint, write_varint
from bpecompress._core.match.repeat cimport Range
from bpecompress._core.transforms.numbers.fields cimport unzigzag, zigzag


cdef enum:
    MAX_SOURCES = 8
    SOURCES_FACTOR = 16  # A block's sources hold at most this many times its own content.
    BYTES_FOR_COPY = 8  # A block has at most one copy for so many bytes of its content.
    MAX_SECTIONS = 4096


# The list of a block's copies has all their gaps, then all their lengths, then all their moves.
cdef enum:
    GAPS
    LENGTHS
    MOVES
    FAR_FIELDS


cdef struct FarCopy:
    uint32_t start  # In its block.
    uint32_t length
    uint64_t distance


# Some of a frame's content, as far as it is known without the blocks before it.
cdef struct Source:
    uint64_t start  # In the frame.
    size_t size
    const uint8_t* data
    const Range* holes  # In order: the bytes that far copies give.
    size_t hole_count


cdef inline Range hole_of(FarCopy copy) noexcept nogil:
    return Range(copy.start, copy.start + copy.length)


cdef inline Source source_of(uint64_t start, const uint8_t* data, size_t size, bytes holes):
    """`holes` is an array of Range, which must outlive the result."""
    return Source(start, size, data, <const Range*><const char*>holes, len(holes) // sizeof(Range))


cdef inline const Source* first_source_past(
    const Source* sources, size_t count, uint64_t position
) noexcept nogil:
    """The first of these, which are in order, that ends after `position`, or else their end."""
    cdef size_t half
    while count:
        half = count // 2
        if sources[half].start + sources[half].size > position:
            count = half
        else:
            sources, count = sources + half + 1, count - half - 1
    return sources


cdef inline size_t first_hole_past(const Source* source, size_t offset) noexcept nogil:
    """The number of the first hole that ends after `offset`, or else `hole_count`."""
    cdef size_t middle, low = 0, high = source.hole_count
    while low < high:
        middle = (low + high) // 2
        if source.holes[middle].end > offset:
            high = middle
        else:
            low = middle + 1
    return low


cdef inline size_t write_far_field(
    uint8_t* start, const FarCopy* copies, size_t count, size_t field
) noexcept nogil:
    """Returns its size."""
    cdef uint8_t* out = start
    cdef uint64_t numbers[FAR_FIELDS]
    cdef FarCopy copy, last = FarCopy(0, 0, 0)
    for copy in copies[:count]:
        numbers[GAPS], numbers[LENGTHS] = copy.start - last.start - last.length, copy.length
        numbers[MOVES] = zigzag(copy.distance - last.distance, sizeof(uint64_t))
        out, last = write_varint(out, numbers[field]), copy
    return out - start


cdef inline size_t take_far_copies_out(
    uint8_t* rest, const uint8_t* raw, size_t size, const FarCopy* copies, size_t count
) noexcept nogil:
    """Returns the size of the rest."""
    cdef size_t i, at = 0, done = 0
    for i in range(count):
        memcpy(rest + done, raw + at, copies[i].start - at)
        done, at = done + copies[i].start - at, copies[i].start + copies[i].length
    memcpy(rest + done, raw + at, size - at)
    return done + size - at


cdef inline bint read_far_copies(
    FarCopy* copies, Range* holes, size_t count, Reader* reader, size_t raw_size, size_t rest_size
) noexcept nogil:
    """Returns whether they are valid, but for where they come from."""
    cdef size_t i, gaps = 0, copied = 0
    cdef uint64_t move, distance = 0
    for i in range(count):
        gaps += read_varint(reader, rest_size - gaps, "the gaps between far copies are too long")
        copies[i].start = gaps
    for i in range(count):
        copies[i].start += copied
        copies[i].length = read_varint(
            reader, raw_size - rest_size - copied, "a block's far copies are too long"
        )
        if copies[i].length == 0:
            return fail(reader, "a far copy has no length")
        holes[i] = hole_of(copies[i])
        copied += copies[i].length
    for i in range(count):
        move = read_varint(reader, UINT64_MAX, "")
        distance = copies[i].distance = distance + unzigzag(move)
    if reader.next != reader.end or rest_size + copied != raw_size:
        fail(reader, "a block's far copies do not use up their list, or fill their holes")
    return reader.fault == NULL


cdef inline void spread_rest(
    uint8_t* out, const uint8_t* rest, size_t rest_size, const FarCopy* copies, size_t count
) noexcept nogil:
    """Put it between the copies. It may lie at the end of `out`."""
    cdef size_t i, gap, at = 0
    for i in range(count):
        gap = copies[i].start - at
        memmove(out + at, rest, gap)
        rest, rest_size, at = rest + gap, rest_size - gap, copies[i].start + copies[i].length
    memmove(out + at, rest, rest_size)


cdef inline bint make_far_copies(
    uint8_t* out, uint64_t start, const FarCopy* copies, size_t count, const Source* sources,
    size_t source_count,
) noexcept nogil:
    """`out` lies at `start` in the frame. Returns whether the sources had all that was wanted."""
    cdef const Source* source
    cdef const Source* last = sources + source_count
    cdef FarCopy copy
    cdef uint64_t first
    cdef size_t at, offset, size, hole, missing = 0
    for copy in copies[:count]:
        first, missing = start + copy.start - copy.distance, missing + copy.length
        if copy.distance > start + copy.start:
            continue
        source = first_source_past(sources, source_count, first)
        while source < last and source.start < first + copy.length:
            offset = max(first, source.start) - source.start
            size = min(first + copy.length - source.start, source.size) - offset
            hole = first_hole_past(source, offset)
            if hole == source.hole_count or source.holes[hole].start >= offset + size:
                at = copy.start + source.start + offset - first
                memcpy(out + at, source.data + offset, size)
                missing -= size
            source += 1
    return missing == 0
