"""Decodes frames that are all in memory, each block straight into its place."""

cimport cython
from cpython.buffer cimport PyBUF_READ
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.stdint cimport uint8_t, uint64_t

from bpecompress._core.base.buffers cimport Arena, View
from bpecompress._core.base.growing cimport grown, release
from bpecompress._core.base.hints cimport prefer_huge_pages
from bpecompress._core.block.decoding cimport decode_payload
from bpecompress._core.block.far cimport FarBlock
from bpecompress._core.block.headers cimport (
    FAR_COPIES, FRAME_HEADER_SIZE, OPEN, Header, cut_short, window_of
)
from bpecompress._core.coders.table_codes.table cimport SharedTable
from bpecompress._core.frame.walker cimport FrameWalker
from bpecompress._core.open_block.decoder cimport decode_open_block
from bpecompress._core.transforms.far_copies cimport Source, source_of

from bpecompress._core.block.far import NOT_OWN_BYTES
from bpecompress._errors import CorruptDataError


cdef struct Placed:
    Header header
    uint64_t start  # Of the block's content, among that of all the frames.
    uint64_t reach  # How far before that its sources may start.


cdef const Placed* last_block_from(const Placed* blocks, size_t count, uint64_t at) noexcept:
    """The last of these that starts by `at`."""
    cdef size_t half
    while count > 1:
        half = count // 2
        if blocks[half].start <= at:
            blocks, count = blocks + half, count - half
        else:
            count = half
    return blocks


@cython.final
@cython.no_gc
cdef class Survey:
    """The blocks of an input that is all in memory, with everything checked but their payloads.

    It stops early, and must then not be decoded, once `size` has passed `most_size`.
    """

    cdef readonly uint64_t size  # Of the content.
    cdef readonly size_t block_count
    cdef View source
    cdef SharedTable table
    cdef Placed* blocks
    cdef Placed first_block
    cdef dict far_blocks  # By number, with None for each that is unread. Most inputs need no dict.

    def __cinit__(self):
        self.blocks = &self.first_block

    def __init__(self, data, uint64_t most_size, SharedTable table):
        self.walk(data, most_size, table)

    cdef int walk(self, data, uint64_t most_size, SharedTable table) except -1:
        cdef View source = View.__new__(View, data)
        cdef FrameWalker walker = FrameWalker.__new__(FrameWalker)
        cdef Header header
        cdef uint64_t window = 0, window_start = 0
        self.source, self.table = source, table
        while self.size <= most_size and (
            walker.position < source.size or walker.in_frame or walker.position == 0
        ):
            if walker.step(source.data + walker.position, source.size - walker.position, &header):
                if walker.position > source.size:
                    raise cut_short("in a block", source.size)
                if window_of(header.kind) or header.frame_offset == FRAME_HEADER_SIZE:
                    window, window_start = window_of(header.kind), self.size
                if header.size == 0:
                    self.extend(&header)
                elif header.raw_size or header.kind == OPEN:
                    self.append(&header, min(window, self.size - window_start))
        if not walker.in_frame:
            walker.check_padding()
        return 0

    def __dealloc__(self):
        release(self.blocks, &self.first_block)

    cdef int append(self, const Header* header, uint64_t reach) except -1:
        cdef size_t count = self.block_count
        cdef Placed* blocks = self.blocks
        if count and blocks[count - 1].header.raw_size == 0:
            count -= 1  # That open block had no piece, and would only slow `list_sources`.
        elif count and count & (count - 1) == 0:  # The room doubles whenever it is full.
            blocks = <Placed*>grown(blocks, &self.first_block, sizeof(Placed), 2 * count)
        blocks[count].header, blocks[count].start, blocks[count].reach = header[0], self.size, reach
        self.blocks, self.block_count, self.size = blocks, count + 1, self.size + header.raw_size
        if header.kind == FAR_COPIES:
            self.far_blocks = self.far_blocks or {}
            self.far_blocks[count] = None
        return 0

    cdef void extend(self, const Header* run) noexcept:
        """An open block is decoded in one go, since all its pieces are at hand."""
        cdef Header* block = &self.blocks[self.block_count - 1].header
        block.raw_size += run.raw_size
        block.payload_size += run.payload_size
        self.size += run.raw_size

    cpdef bytes decode(self):
        content = PyBytes_FromStringAndSize(NULL, self.size)
        prefer_huge_pages(PyBytes_AS_STRING(content), self.size)
        self.decode_blocks(<uint8_t*>PyBytes_AS_STRING(content), 0, self.block_count)
        if self.far_blocks:
            self.complete_blocks(<uint8_t*>PyBytes_AS_STRING(content), 0, self.block_count)
        return content

    def decode_into(self, out, size_t first, size_t last):
        """Put the own bytes of the blocks from `first` up to `last` in their place in `out`."""
        cdef View target = self.view_of(out, last)
        self.decode_blocks(target.data, first, last)

    def complete_into(self, out, size_t first, size_t last):
        """Make their far copies, once `out` has the own bytes of all blocks."""
        cdef View target = self.view_of(out, last)
        if self.far_blocks:
            self.complete_blocks(target.data, first, last)

    cdef View view_of(self, out, size_t last):
        cdef View target = View(out, writable=True)
        if target.size < self.size or last > self.block_count:
            raise ValueError("the blocks do not fit")
        return target

    cdef int decode_blocks(self, uint8_t* out, size_t first, size_t last) except -1:
        cdef const Placed* block
        cdef const uint8_t* payload
        cdef FarBlock far
        cdef size_t number
        for number in range(first, last):
            block = &self.blocks[number]
            payload = self.source.data + block.header.offset + block.header.size
            if block.header.kind == OPEN:
                decode_open_block(&block.header, payload, out + block.start)
            elif block.header.kind == FAR_COPIES:
                far = self.far_blocks[number] = FarBlock.__new__(FarBlock)
                far.read_head(
                    &block.header,
                    PyMemoryView_FromMemory(<char*>payload, block.header.payload_size, PyBUF_READ),
                )
                far.decode_own_bytes(out + block.start)
            else:
                decode_payload(&block.header, payload, out + block.start, self.table)
            PyErr_CheckSignals()
        return 0

    cdef int complete_blocks(self, uint8_t* out, size_t first, size_t last) except -1:
        cdef Arena arena = Arena()
        cdef Source* sources = <Source*>arena.take(last * sizeof(Source))
        cdef FarBlock far
        cdef size_t number
        for number in range(first, last):
            far = self.far_blocks.get(number)
            if far is not None:
                far.complete(
                    out + self.blocks[number].start, sources,
                    self.list_sources(sources, out, number, far),
                )
                PyErr_CheckSignals()
        return 0

    cdef size_t list_sources(
        self, Source* sources, const uint8_t* out, size_t number, FarBlock far
    ) except? 0:
        """Returns how many blocks they are."""
        cdef const Placed* copier = self.blocks + number
        cdef const Placed* block
        cdef FarBlock other
        cdef uint64_t at, end, frame_start = copier.start - copier.header.raw_offset
        cdef size_t count = 0
        for source in far.sources:
            at, end = frame_start + source.start, frame_start + source.stop
            block = last_block_from(self.blocks, number, at)
            while at < end:
                if (
                    block.start != at or at + block.header.raw_size > end
                    or copier.start - at > copier.reach or block.header.kind == OPEN
                ):
                    raise CorruptDataError(NOT_OWN_BYTES, copier.header.offset)
                other = self.far_blocks.get(block - self.blocks)
                sources[count] = source_of(
                    at - frame_start, out + at, block.header.raw_size, other.holes if other else b""
                )
                at, block, count = at + block.header.raw_size, block + 1, count + 1
        return count


def decode_frames(data, uint64_t most_size, SharedTable table):
    """The content, or None if it is over `most_size`. Small inputs gain from the single call."""
    cdef Survey survey = Survey.__new__(Survey)
    survey.walk(data, most_size, table)
    return survey.decode() if survey.size <= most_size else None
