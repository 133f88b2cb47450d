"""Lays encoded blocks out as frames, and holds the bytes until a sink has taken them.

Python runs signal handlers only between bytecodes. So Ctrl-C cannot split a method of this
module, and what has been added and what has been sent are always known.
"""

cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE
from bpecompress._core.frame.encoding cimport EncodedBlock, encode_blocks
from bpecompress._core.frame.end_marker cimport FrameIndex
from bpecompress._core.frame.headers cimport (
    FIRST_SKIPPABLE, FRAME_HEADER_SIZE, MAX_HEADER_SIZE, OPEN, Header, hash32, write_block_header,
    write_frame_header,
)
from bpecompress._core.open_block.encoder cimport OPEN_BLOCK_SIZE, PieceEncoder
from bpecompress._core.open_block.pieces cimport SIZES_SIZE, Sizes, store_sizes
from bpecompress._core.settings cimport Level

import errno


@cython.final
cdef class FrameBuilder:
    cdef readonly uint64_t content_size  # Of all the blocks added, to this frame or earlier ones.
    cdef readonly uint64_t sent_size
    cdef readonly bint is_in_doubt
    cdef readonly uint8_t version
    cdef list unsent
    cdef FrameIndex index
    cdef PieceEncoder encoder  # Of the open block, if one can take more pieces.

    def __cinit__(self, Level level not None):
        # The levels that keep to Gage's method stay readable by every release.
        self.version = 1 if level.wide_codes is None else 2
        self.unsent, self.index = [], FrameIndex.__new__(FrameIndex)

    @property
    def is_in_frame(self):
        return self.index.block_count > 0

    cpdef add(self, list blocks):
        cdef EncodedBlock block
        for block in blocks:
            self.add_block(block.kind, block.raw_size, block.payload, block.checksum)

    def add_skippable(self, uint8_t kind, bytes payload not None):
        if self.version == 1 or kind < FIRST_SKIPPABLE or not 0 < len(payload) <= MAX_BLOCK_SIZE:
            raise ValueError("a skippable block has version 2, a kind from 128, and up to 16 MiB")
        self.add_block(kind, 0, payload, hash32(payload, len(payload)))

    def add_pieces(self, raw):
        """Add a little content to the open block, or to a new one."""
        cdef View source = View.__new__(View, raw)
        cdef PieceEncoder encoder = self.encoder
        cdef Header run
        if self.version == 1:
            raise ValueError("an open block needs version 2")
        if encoder is None or encoder.size + source.size > OPEN_BLOCK_SIZE:
            encoder = PieceEncoder.__new__(PieceEncoder)
            self.add_block(OPEN, 0, b"", 0)
        self.encoder = None  # If memory runs out below, it holds content that the block lacks.
        pieces = encoder.encode(source.data, source.size)
        self.unsent.append(pieces)
        run.size, run.raw_size, run.payload_size = 0, source.size, len(pieces)
        run.checksum = encoder.check
        self.index.append(&run)
        self.content_size += source.size
        self.encoder = encoder

    cdef int add_block(
        self, uint8_t kind, size_t raw_size, bytes payload, uint32_t checksum
    ) except -1:
        """If memory runs out, the block is not added at all."""
        cdef uint8_t headers[FRAME_HEADER_SIZE + MAX_HEADER_SIZE]
        cdef uint8_t* start = self.start_frame(headers)
        cdef Header header
        if self.index.ends_open:  # Then the frame has started, and its header's room is free.
            store_sizes(start, Sizes(0, 0))
            start += SIZES_SIZE
        header.kind, header.checksum = kind, checksum
        header.frame_offset, header.raw_offset = self.index.size, self.index.raw_size
        header.raw_size, header.payload_size = raw_size, len(payload)
        header.size = write_block_header(start, &header) - start
        before_payload = headers[:start + header.size - headers]
        self.index.reserve(1)
        self.unsent += (before_payload, payload) if payload else (before_payload,)
        self.index.append(&header)
        self.content_size += raw_size
        self.encoder = None
        return 0

    cdef uint8_t* start_frame(self, uint8_t* out) noexcept:
        """The frame header goes out with the first thing that follows it."""
        return out if self.index.block_count else write_frame_header(out, self.version)

    cpdef end_frame(self):
        cdef uint8_t header[FRAME_HEADER_SIZE]
        self.unsent.append(header[:self.start_frame(header) - header] + self.index.ending())
        self.index.clear()
        self.encoder = None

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
