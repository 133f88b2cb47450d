"""Lays encoded blocks out as frames, and holds the bytes until a sink has taken them.

Python runs signal handlers only between bytecodes. So Ctrl-C cannot split a method of this
module, and what has been added and what has been sent are always known.
"""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport write_bytes, write_u16
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE
from bpecompress._core.block.headers cimport (
    FIRST_SKIPPABLE, FIRST_WINDOW, FRAME_HEADER_SIZE, MAX_HEADER_SIZE, NEWEST_VERSION, OPEN,
    SHORT_BLOCK_HEADER_SIZE, SHORT_HEADER_SIZE, SHORT_VERSION, Header, fits_short_header, hash32,
    write_block_header, write_frame_header, write_short_header,
)
from bpecompress._core.block.writing cimport EncodedBlock
from bpecompress._core.coders.table_codes.table cimport SharedTable
from bpecompress._core.frame.end_marker cimport SHORT_END_SIZE, FrameIndex, short_end
from bpecompress._core.open_block.encoder cimport OPEN_BLOCK_SIZE, PieceEncoder
from bpecompress._core.open_block.pieces cimport SIZES_SIZE, Sizes, store_sizes
from bpecompress._core.parity.layout cimport GROUP_SIZE, PARITY_KIND, plan_layout
from bpecompress._core.select.encoding cimport encode_blocks
from bpecompress._core.settings cimport Level

import errno


cdef uint8_t version_for(Level level, bint takes_skippable) noexcept:
    """The levels that keep to Gage's method take the oldest version that they can."""
    return NEWEST_VERSION if level.effort.wide_codes else 2 if takes_skippable else 1


cdef bint describe_if_short(Header* header, list blocks, uint8_t version) except -1:
    """Whether a frame that starts with `blocks` gets a short header, and if so, its fields."""
    if version != SHORT_VERSION or len(blocks) != 1:
        return False
    cdef EncodedBlock block = blocks[0]
    header.size, header.kind, header.checksum = SHORT_BLOCK_HEADER_SIZE, block.kind, block.checksum
    header.raw_size, header.payload_size = block.raw_size, len(block.payload)
    return fits_short_header(header.kind, header.raw_size, header.payload_size)


@cython.final
cdef class FrameBuilder:
    cdef readonly uint64_t content_size  # Of all the blocks added, to this frame or earlier ones.
    cdef readonly uint64_t sent_size
    cdef readonly bint is_in_doubt
    cdef readonly uint8_t version
    cdef list unsent
    cdef FrameIndex index
    cdef PieceEncoder encoder  # Of the open block, if one can take more pieces.
    cdef bint has_window
    cdef uint64_t window_start  # In the frame's content.
    cdef uint64_t parity  # In millionths of the frame's size.
    cdef bytearray group  # The end of the frame, which has no parity yet.
    cdef uint64_t group_start
    cdef list parity_due  # The group's payloads, from when they are computed until they are added.

    def __cinit__(self, Level level not None, uint64_t parity=0, bint takes_skippable=False):
        self.version = version_for(level, parity or takes_skippable)
        self.parity, self.group, self.parity_due = parity, bytearray(), []
        self.unsent, self.index = [], FrameIndex.__new__(FrameIndex)

    @property
    def is_in_frame(self):
        return self.index.block_count > 0

    def reaches(self, EncodedBlock block not None):
        """Whether this frame has all the block's sources."""
        return block.reach <= (self.index.raw_size - self.window_start if self.has_window else 0)

    def announce(self, uint64_t window):
        """Tell readers to keep the blocks from here on, unless this frame has done so."""
        if not self.has_window:
            self.add_skippable(FIRST_WINDOW + <uint8_t>(<object>window - 1).bit_length(), b"\0")
            self.has_window, self.window_start = True, self.index.raw_size

    cpdef add(self, list blocks):
        cdef EncodedBlock block
        cdef uint8_t start[SHORT_HEADER_SIZE]
        cdef Header header
        cdef bint may_be_short = not (self.index.block_count or self.parity)
        if may_be_short and describe_if_short(&header, blocks, self.version):
            block = blocks[0]
            write_short_header(start, &header)
            self.lay_down(&header, start[:SHORT_HEADER_SIZE], block.payload)
            return
        for block in blocks:
            self.end_group_if_full()
            self.add_block(block.kind, block.raw_size, block.payload, block.checksum)

    def add_skippable(self, uint8_t kind, bytes payload not None):
        if self.version == 1 or kind < FIRST_SKIPPABLE or not 0 < len(payload) <= MAX_BLOCK_SIZE:
            raise ValueError(
                "a skippable block has version 2 or later, a kind from 128, and up to 16 MiB"
            )
        self.end_group_if_full()
        self.add_block(kind, 0, payload, hash32(payload, len(payload)))

    def add_pieces(self, raw):
        """Add a little content to the open block, or to a new one."""
        cdef View source = View.__new__(View, raw)
        cdef PieceEncoder encoder = self.encoder
        cdef Header run
        if self.version == 1:
            raise ValueError("an open block needs version 2 or later")
        if encoder is None or encoder.size + source.size > OPEN_BLOCK_SIZE or self.parity_due:
            self.end_group_if_full()
            encoder = PieceEncoder.__new__(PieceEncoder)
            self.add_block(OPEN, 0, b"", 0)
        self.encoder = None  # If memory runs out below, it holds content that the block lacks.
        pieces = encoder.encode(source.data, source.size)
        self.queue((pieces,))
        run.size, run.raw_size, run.payload_size = 0, source.size, len(pieces)
        run.checksum = encoder.check
        self.index.append(&run)
        self.content_size += source.size
        self.encoder = encoder

    cdef int add_block(
        self, uint8_t kind, size_t raw_size, bytes payload, uint32_t checksum
    ) except -1:
        cdef uint8_t headers[FRAME_HEADER_SIZE + MAX_HEADER_SIZE]
        cdef uint8_t* start = self.lead_up_to_block(headers)
        cdef Header header
        header.kind, header.checksum = kind, checksum
        header.frame_offset, header.raw_offset = self.index.size, self.index.raw_size
        header.raw_size, header.payload_size = raw_size, len(payload)
        header.size = write_block_header(start, &header) - start
        return self.lay_down(&header, headers[:start + header.size - headers], payload)

    cdef int lay_down(self, const Header* header, bytes before_payload, bytes payload) except -1:
        """If memory runs out, the block is not added at all."""
        self.index.reserve(1)
        self.queue((before_payload, payload) if payload else (before_payload,))
        self.index.append(header)
        self.content_size += header.raw_size
        self.encoder = None
        return 0

    cdef int queue(self, tuple parts) except -1:
        """The group and what is unsent both get all the parts or, if memory runs out, none."""
        cdef size_t group_size = len(self.group)
        try:
            if self.parity and not self.parity_due:
                for part in parts:
                    self.group += part
            self.unsent += parts
        except MemoryError:
            del self.group[group_size:]
            raise
        return 0

    cdef int end_group_if_full(self) except -1:
        """This is done only ahead of a block, so that a frame's last group is never empty."""
        if self.parity_due or len(self.group) >= GROUP_SIZE:
            self.end_group(is_last=False)
        return 0

    cdef int end_group(self, bint is_last) except -1:
        """Add the parity blocks. If memory runs out, the next call goes on from there."""
        cdef uint8_t lead[FRAME_HEADER_SIZE]
        cdef size_t group_size = len(self.group)
        cdef bytes payload
        if not self.parity_due:
            try:
                self.group += lead[:self.lead_up_to_block(lead) - lead]
                if self.group:
                    layout = plan_layout(self.group_start, len(self.group), self.parity, is_last)
                    self.parity_due = layout.payloads(self.group)
            finally:
                del self.group[group_size:]
        while self.parity_due:
            payload = self.parity_due[0]
            self.add_block(PARITY_KIND, 0, payload, hash32(payload, len(payload)))
            del self.parity_due[0]
        self.group_start = self.index.size
        del self.group[:]
        return 0

    cdef uint8_t* lead_up_to_block(self, uint8_t* out) noexcept:
        """Write what must come before a block: the frame header, or the end of an open block."""
        if self.index.ends_open:
            store_sizes(out, Sizes(0, 0))
            return out + SIZES_SIZE
        return self.start_frame(out)

    cdef uint8_t* start_frame(self, uint8_t* out) noexcept:
        """The frame header goes out with the first thing that follows it."""
        return out if self.index.block_count else write_frame_header(out, self.version)

    cpdef end_frame(self):
        cdef uint8_t header[FRAME_HEADER_SIZE]
        if self.parity:
            self.end_group(is_last=True)
        self.unsent.append(header[:self.start_frame(header) - header] + self.index.ending())
        self.index.clear()
        self.encoder, self.group_start, self.has_window = None, 0, False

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


def parity_header(uint64_t frame_offset, uint64_t raw_offset, size_t size, uint32_t checksum):
    """The header of a parity block whose payload has this size and checksum."""
    cdef uint8_t out[MAX_HEADER_SIZE]
    cdef Header header
    header.kind, header.frame_offset, header.raw_offset = PARITY_KIND, frame_offset, raw_offset
    header.raw_size, header.payload_size, header.checksum = 0, size, checksum
    return out[:write_block_header(out, &header) - out]


cdef bytes short_frame(const Header* header, const uint8_t* payload):
    """Setting up a builder would take longer than this does."""
    cdef size_t size = header.payload_size
    frame = PyBytes_FromStringAndSize(NULL, SHORT_HEADER_SIZE + size + SHORT_END_SIZE)
    cdef uint8_t* out = write_short_header(<uint8_t*>PyBytes_AS_STRING(frame), header)
    write_u16(write_bytes(out, payload, size), short_end(size))
    return frame


def build_frame(raw, Level level not None, SharedTable table):
    """The frame for up to a level's `block_size` of content."""
    cdef list blocks = encode_blocks(raw, level, None, table)
    cdef Header header
    if describe_if_short(&header, blocks, version_for(level, False)):
        return short_frame(&header, (<EncodedBlock>blocks[0]).payload)
    cdef FrameBuilder builder = FrameBuilder.__new__(FrameBuilder, level)
    builder.add(blocks)
    builder.end_frame()
    return b"".join(builder.unsent)
