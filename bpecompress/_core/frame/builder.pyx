"""Lays encoded blocks out as frames, and holds the bytes until a sink has taken them.

Python runs signal handlers only between bytecodes. So Ctrl-C cannot split a method of this
module, and what has been added and what has been sent are always known.
"""

cimport cython
from libc.stdint cimport uint8_t, uint64_t

from bpecompress._core.frame.blocks cimport EncodedBlock, encode_blocks
from bpecompress._core.frame.end_marker cimport FrameIndex
from bpecompress._core.frame.headers cimport (
    FRAME_HEADER_SIZE, MAX_HEADER_SIZE, Header, write_block_header, write_frame_header
)
from bpecompress._core.settings cimport Level

import errno


@cython.final
cdef class FrameBuilder:
    cdef readonly uint64_t content_size  # Of all the blocks added, to this frame or earlier ones.
    cdef readonly uint64_t sent_size
    cdef readonly bint is_in_doubt
    cdef uint8_t version
    cdef list unsent
    cdef FrameIndex index

    def __cinit__(self, Level level not None):
        # The levels that keep to Gage's method stay readable by every release.
        self.version = 1 if level.wide_codes is None else 2
        self.unsent, self.index = [], FrameIndex.__new__(FrameIndex)

    @property
    def is_in_frame(self):
        return self.index.block_count > 0

    cpdef add(self, list blocks):
        for block in blocks:
            self.add_block(block)

    cdef int add_block(self, EncodedBlock block) except -1:
        """If memory runs out, the block is not added at all."""
        cdef uint8_t headers[FRAME_HEADER_SIZE + MAX_HEADER_SIZE]
        cdef uint8_t* start = self.start_frame(headers)
        cdef Header header
        header.kind, header.checksum = block.kind, block.checksum
        header.frame_offset, header.raw_offset = self.index.size, self.index.raw_size
        header.raw_size, header.payload_size = block.raw_size, len(block.payload)
        cdef uint8_t* end = write_block_header(start, &header)
        self.index.reserve(1)
        self.unsent += (headers[:end - headers], block.payload)
        self.index.append(block.raw_size, end - start + header.payload_size, block.checksum)
        self.content_size += block.raw_size
        return 0

    cdef uint8_t* start_frame(self, uint8_t* out) noexcept:
        """The frame header goes out with the first thing that follows it."""
        return out if self.index.block_count else write_frame_header(out, self.version)

    cpdef end_frame(self):
        cdef uint8_t header[FRAME_HEADER_SIZE]
        self.unsent.append(header[:self.start_frame(header) - header] + self.index.end_marker())
        self.index.clear()

    def send(self, write):
        """Pass all that is unsent to `write`, which returns how many bytes it took.

        If `write` raises, it may have taken some. Nothing more is sent until `confirm` says.
        """
        if self.is_in_doubt:
            raise OSError("an earlier write failed, so the frame cannot be completed")
        while self.unsent:
            self.is_in_doubt = True
            taken = write(self.unsent[0])
            if not self.is_in_doubt:
                raise ValueError("the file was closed during a write")
            self.confirm(taken or 0)
            if not taken:
                raise BlockingIOError(errno.EAGAIN, "the file is non-blocking and took no data")

    def confirm(self, taken):
        """Say how many bytes the last call of `write` took."""
        if not 0 <= taken <= len(self.unsent[0]):
            raise OSError(f"the file took {taken} bytes of a write of {len(self.unsent[0])}")
        if taken == len(self.unsent[0]):
            del self.unsent[0]
        else:
            self.unsent[0] = memoryview(self.unsent[0])[taken:]
        self.sent_size += taken
        self.is_in_doubt = False


def build_frame(raw, Level level not None):
    """The frame for up to a level's `block_size` of content."""
    cdef FrameBuilder builder = FrameBuilder.__new__(FrameBuilder, level)
    builder.add(encode_blocks(raw, level))
    builder.end_frame()
    return b"".join(builder.unsent)
