"""The end marker and its index: built from a frame's blocks, or read backwards from its end."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memchr

from bpecompress._core.base.cursor cimport (
    load16, load32, parse_varint, varint_size, write_bytes, write_u16, write_u32, write_varint
)
from bpecompress._core.base.growing cimport grown, release
from bpecompress._core.base.limits cimport HASH_SIZE, MAX_BLOCK_SIZE, MAX_VARINT_SIZE
from bpecompress._core.block.headers cimport (
    END_SYNC, FRAME_HEADER_SIZE, LEAST_HEADER_SIZE, MAX_HEADER_SIZE, OPEN,
    SHORT_BLOCK_HEADER_SIZE, SHORT_HEADER_SIZE, SHORT_PAYLOAD_BITS, SHORT_VERSION, STOP, SYNC_SIZE,
    BlockHeader, hash32, is_short,
)
from bpecompress._core.open_block.pieces cimport SIZES_SIZE

from bpecompress._errors import CorruptDataError


cdef enum:
    # The tail is all that follows the index: a checksum, two back varints and the stop byte.
    MAX_TAIL_SIZE = HASH_SIZE + 2 * MAX_VARINT_SIZE + 1

globals().update(MAX_TAIL_SIZE=MAX_TAIL_SIZE, SHORT_END_SIZE=SHORT_END_SIZE)


cdef uint8_t* write_back_varint(uint8_t* out, uint64_t value) noexcept:
    cdef uint8_t forwards[MAX_VARINT_SIZE]
    cdef size_t i, size = write_varint(forwards, value) - forwards
    for i in range(size):
        out[i] = forwards[size - 1 - i]
    return out + size


cdef class FrameIndex:
    """The blocks of a frame so far. They determine its end marker, for writer and reader alike."""

    def __cinit__(self):
        self.entries, self.checksums, self.capacity = self.first_entry, self.first_checksum, 1
        self.clear()

    def __dealloc__(self):
        release(self.entries, self.first_entry)
        release(self.checksums, self.first_checksum)

    cdef void clear(self) noexcept:
        self.size = FRAME_HEADER_SIZE
        self.raw_size = self.block_count = self.entries_size = self.short_payload_size = 0
        self.ends_open = self.has_open_block = False

    cdef int reserve(self, size_t more) except -1:
        """Afterwards, appending this many blocks cannot fail."""
        cdef size_t capacity = 2 * self.block_count + more
        if self.block_count + more > self.capacity:
            self.entries = <uint8_t*>grown(
                self.entries, self.first_entry, MOST_ENTRY_SIZE, capacity
            )
            self.checksums = <uint8_t*>grown(
                self.checksums, self.first_checksum, HASH_SIZE, capacity
            )
            self.capacity = capacity
        return 0

    cdef int append(self, const Header* header) except -1:
        """Add a block, or add a run to the open block."""
        cdef size_t size = header.size + header.payload_size
        if header.size:
            self.reserve(1)
            self.block_count += 1
            self.last_raw_size, self.last_size, self.last_entry = 0, 0, self.entries_size
            self.short_payload_size = header.payload_size if is_short(header) else 0
            self.ends_open = header.kind == OPEN
            if self.ends_open:
                size, self.has_open_block = size + SIZES_SIZE, True
        elif not self.ends_open:
            raise ValueError("a run needs an open block")
        self.last_raw_size += header.raw_size
        self.last_size += size
        cdef uint8_t* end = write_varint(self.entries + self.last_entry, self.last_raw_size)
        self.entries_size = write_varint(end, self.last_size) - self.entries
        write_u32(self.checksums + (self.block_count - 1) * HASH_SIZE, header.checksum)
        self.size += size
        self.raw_size += header.raw_size
        return 0

    def add(self, BlockHeader header not None):
        self.append(&header.fields)

    @property
    def content_checksum(self):
        return hash32(self.checksums, self.block_count * HASH_SIZE)

    cpdef bytes end_marker(self):
        cdef uint8_t end[SHORT_END_SIZE]
        if self.short_payload_size:
            return end[:write_u16(end, short_end(self.short_payload_size)) - end]
        cdef bint has_index = self.block_count > 1 or self.has_open_block
        cdef size_t index_size = self.entries_size + HASH_SIZE if has_index else 0
        cdef uint64_t frame_size = (
            self.size + SYNC_SIZE + index_size + HASH_SIZE + varint_size(index_size)
        )
        marker = PyBytes_FromStringAndSize(
            NULL, frame_size - self.size + varint_size(frame_size) + 1
        )
        cdef uint8_t* out = write_u16(<uint8_t*>PyBytes_AS_STRING(marker), END_SYNC)
        if index_size:
            out = write_bytes(out, self.entries, self.entries_size)
            out = write_u32(out, hash32(self.entries, self.entries_size))
        out = write_u32(out, hash32(self.checksums, self.block_count * HASH_SIZE))
        write_back_varint(write_back_varint(out, index_size), frame_size)[0] = STOP
        return marker

    cpdef bytes ending(self):
        """What completes the frame, after its last block or run."""
        return bytes(SIZES_SIZE if self.ends_open else 0) + self.end_marker()


# Both distances are counted back from the end of the marker.
cdef struct Tail:
    uint64_t to_frame_start
    uint64_t to_marker_start
    uint64_t index_size
    uint32_t content_checksum


cdef bint parse_tail(Tail* tail, const uint8_t* data, size_t size) noexcept nogil:
    """Whether `data` ends in what could be the tail of an end marker."""
    cdef uint8_t backwards[MAX_TAIL_SIZE]
    cdef uint64_t frame_size
    cdef size_t i, known = min(size, <size_t>MAX_TAIL_SIZE)
    for i in range(known):
        backwards[i] = data[size - 1 - i]
    if known == 0 or backwards[0] != STOP:
        return False
    cdef size_t first = 1 + parse_varint(backwards + 1, known - 1, &frame_size)
    if first == 1 or first > known or frame_size >> 63:
        return False
    cdef size_t both = first + parse_varint(backwards + first, known - first, &tail.index_size)
    if both == first or both + HASH_SIZE > known or tail.index_size > frame_size:
        return False
    tail.to_frame_start = first + frame_size
    tail.to_marker_start = both + HASH_SIZE + tail.index_size + SYNC_SIZE
    tail.content_checksum = load32(data + size - both - HASH_SIZE)
    return tail.to_marker_start + FRAME_HEADER_SIZE <= tail.to_frame_start


def read_tail(bytes data):
    """The fields of a `Tail` with which `data` ends, or None."""
    cdef Tail tail
    if parse_tail(&tail, data, len(data)):
        return tail.to_frame_start, tail.to_marker_start, tail.index_size, tail.content_checksum


def read_short_end(bytes data):
    """The size of the frame whose short end `data` could end with, or 0."""
    cdef size_t size = len(data)
    if size < SHORT_END_SIZE:
        return 0
    cdef size_t number = load16(<const uint8_t*>data + size - SHORT_END_SIZE) ^ SHORT_END_FLAG
    return 0 if number >> SHORT_PAYLOAD_BITS else SHORT_HEADER_SIZE + number + 1 + SHORT_END_SIZE


def possible_ends(bytes data, size_t start):
    """The places past `start` where an end marker may end, as far as `data` alone can tell."""
    cdef const uint8_t* first = data
    cdef const uint8_t* stop
    cdef Tail tail
    ends = []
    while start < <size_t>len(data):
        stop = <const uint8_t*>memchr(first + start, STOP, len(data) - start)
        if stop == NULL:
            break
        start = stop + 1 - first
        if parse_tail(&tail, first, start) and (
            tail.to_marker_start > start or load16(first + start - tail.to_marker_start) == END_SYNC
        ):
            ends.append(start)
    return ends


def read_index(bytes index, uint64_t offset, uint8_t version):
    """Check an index that lies at `offset`, and list each block's raw size and stored size."""
    cdef const uint8_t* data = index
    cdef size_t i, taken, at = 0, size = max(len(index) - HASH_SIZE, 0)
    cdef uint64_t sizes[2]
    cdef size_t least_header_size = LEAST_HEADER_SIZE
    if version >= SHORT_VERSION:
        least_header_size = SHORT_BLOCK_HEADER_SIZE
    if size == 0 or load32(data + size) != hash32(data, size):
        raise CorruptDataError("the index fails its check", offset)
    entries = []
    while at < size:
        for i in range(2):
            taken = parse_varint(data + at, size - at, &sizes[i])
            if not 0 < taken <= size - at:
                raise CorruptDataError("a varint is malformed", offset + at)
            at += taken
        if not (
            (sizes[0] or version > 1) and sizes[0] <= MAX_BLOCK_SIZE
            and least_header_size < sizes[1] <= MAX_HEADER_SIZE + MAX_BLOCK_SIZE
        ):
            raise CorruptDataError("the index has an impossible size", offset + at)
        entries.append((sizes[0], sizes[1]))
        least_header_size = LEAST_HEADER_SIZE
    if len(entries) < 2 and version == 1:
        raise CorruptDataError("the index has fewer than two blocks", offset)
    return entries
