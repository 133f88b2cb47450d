"""Follows frames from front to back. It does no I/O, so every kind of reader can share it."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from libc.stdint cimport uint8_t, uint64_t
from libc.stdlib cimport free, realloc
from libc.string cimport memcmp

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport load16
from bpecompress._core.base.hints cimport prefer_huge_pages
from bpecompress._core.frame.blocks cimport decode_payload
from bpecompress._core.frame.end_marker cimport FrameIndex
from bpecompress._core.frame.headers cimport (
    END_SYNC, FRAME_HEADER_SIZE, SYNC_SIZE, Header, cut_short, end_of_block, parse_block_header,
    parse_frame_header, wrap_header,
)

from bpecompress._errors import CorruptDataError


@cython.final
cdef class FrameWalker:
    """Checks all of the input but the payloads, one element at a time."""

    cdef readonly uint64_t position  # Of the next element, in the input.
    cdef uint64_t frame_start
    cdef bint in_frame
    cdef uint8_t version
    cdef FrameIndex index
    cdef bytes end_marker  # It is kept while a long one arrives in pieces.

    def __cinit__(self):
        self.index = FrameIndex.__new__(FrameIndex)

    @property
    def may_end(self):
        """Whether the input would be complete if it stopped at `position`."""
        return self.position > 0 and not self.in_frame

    @property
    def least_needed(self):
        """A size of `data` below which `advance` cannot succeed."""
        return 1 if self.end_marker is None else len(self.end_marker)

    def advance(self, data):
        """Pass the element at the start of `data`, which is the input from `position` on.

        For a block it returns the header, and only that need be in `data`. It raises
        `TruncatedError`, and stays where it is, if `data` is too short.
        """
        cdef View source = View(data)
        cdef Header header
        return wrap_header(&header) if self.step(source.data, source.size, &header) else None

    cdef bint step(self, const uint8_t* data, size_t size, Header* header) except -1:
        """Returns whether the element was a block."""
        if not self.in_frame:
            self.pass_frame_header_or_padding(data, size)
        elif size >= SYNC_SIZE and load16(data) == END_SYNC:
            self.pass_end_marker(data, size)
        else:
            self.pass_block(data, size, header)
            return True
        return False

    cdef int pass_frame_header_or_padding(self, const uint8_t* data, size_t size) except -1:
        cdef size_t zeros = 0
        while self.position and zeros < size and data[zeros] == 0:
            zeros += 1
        if zeros:
            self.position += zeros
            return 0
        self.version = parse_frame_header(data, size, self.position)
        if not self.version:
            raise cut_short("in a frame header", self.position + size)
        self.frame_start, self.in_frame = self.position, True
        self.index.clear()
        self.position += FRAME_HEADER_SIZE
        return 0

    cdef int pass_block(self, const uint8_t* data, size_t size, Header* header) except -1:
        if not parse_block_header(header, data, size, self.position, self.version):
            raise cut_short("before the end marker", self.position + size)
        if (
            header.frame_offset != self.position - self.frame_start
            or header.raw_offset != self.index.raw_size
        ):
            raise CorruptDataError("a block is out of place", self.position)
        self.index.append(header.raw_size, header.size + header.payload_size, header.checksum)
        self.position = end_of_block(header)
        return 0

    cdef int pass_end_marker(self, const uint8_t* data, size_t size) except -1:
        if self.end_marker is None:
            self.end_marker = self.index.end_marker()
        cdef size_t expected = len(self.end_marker)
        if memcmp(data, PyBytes_AS_STRING(self.end_marker), min(size, expected)):
            raise CorruptDataError(
                "the end marker or its index does not match the blocks", self.position
            )
        if size < expected:
            raise cut_short("in the end marker", self.position + size)
        self.position += expected
        self.in_frame, self.end_marker = False, None
        return 0


cdef struct Placed:
    Header header
    uint64_t start  # Of the block's content, among that of all the frames.


@cython.final
cdef class Survey:
    """The blocks of an input that is all in memory, with everything checked but their payloads.

    It stops early, and must then not be decoded, once `size` has passed `most_size`.
    """

    cdef readonly uint64_t size  # Of the content.
    cdef readonly size_t block_count
    cdef View source
    cdef Placed* blocks

    def __cinit__(self, data, uint64_t most_size):
        cdef View source = View.__new__(View, data)
        cdef FrameWalker walker = FrameWalker.__new__(FrameWalker)
        cdef Header header
        self.source = source
        while self.size <= most_size and (
            walker.position < source.size or walker.in_frame or walker.position == 0
        ):
            if walker.step(source.data + walker.position, source.size - walker.position, &header):
                if walker.position > source.size:
                    raise cut_short("in a block", source.size)
                self.append(&header)

    def __dealloc__(self):
        free(self.blocks)

    cdef int append(self, const Header* header) except -1:
        cdef size_t count = self.block_count
        cdef Placed* blocks = self.blocks
        if count & (count - 1) == 0:  # The room doubles whenever it is full.
            blocks = <Placed*>realloc(blocks, max(2 * count, <size_t>1) * sizeof(Placed))
            if blocks == NULL:
                raise MemoryError
        blocks[count].header, blocks[count].start = header[0], self.size
        self.blocks, self.block_count, self.size = blocks, count + 1, self.size + header.raw_size
        return 0

    def decode(self):
        content = PyBytes_FromStringAndSize(NULL, self.size)
        prefer_huge_pages(PyBytes_AS_STRING(content), self.size)
        self.decode_blocks(<uint8_t*>PyBytes_AS_STRING(content), 0, self.block_count)
        return content

    def decode_into(self, out, size_t first, size_t last):
        """Put the content of the blocks from `first` up to `last` in its place in `out`."""
        cdef View target = View(out, writable=True)
        if target.size < self.size or last > self.block_count:
            raise ValueError("the blocks do not fit")
        self.decode_blocks(target.data, first, last)

    cdef int decode_blocks(self, uint8_t* out, size_t first, size_t last) except -1:
        cdef const Placed* block
        cdef size_t number
        for number in range(first, last):
            block = &self.blocks[number]
            decode_payload(
                &block.header, self.source.data + block.header.offset + block.header.size,
                out + block.start,
            )
            PyErr_CheckSignals()
        return 0
