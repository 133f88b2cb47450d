"""Follows frames from front to back. It does no I/O, so every kind of reader can share it."""

cimport cython
from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcmp

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport load16, load32, write_u16
from bpecompress._core.base.limits cimport HASH_SIZE
from bpecompress._core.block.headers cimport (
    END_SYNC, FIRST_SHORT, FRAME_HEADER_SIZE, OPEN, SYNC, SYNC_SIZE, Header, cut_short,
    end_of_block, parse_block_header, parse_frame_header, run_after, wrap_header,
)
from bpecompress._core.frame.end_marker cimport SHORT_END_SIZE, FrameIndex, short_end
from bpecompress._core.open_block.pieces cimport (
    MAX_OPEN_SIZE, PIECE_FRAMING, SIZES_SIZE, Sizes, are_possible, load_sizes
)

from bpecompress._errors import CorruptDataError

# Tar and tapes fill their output up to a whole number of records, each a multiple of this.
cdef enum:
    PADDING_UNIT = 512
    STRICT_VERSION = 3  # After a frame of an earlier version, plain reading allows any zeros.

globals().update(STRICT_VERSION=STRICT_VERSION)


cpdef bint is_padding(int64_t frame_start, int64_t start, int64_t end) noexcept:
    """Whether zeros from `start` to `end`, which follow a frame, can be a writer's padding."""
    return (
        (end - start) % PADDING_UNIT == 0
        or (end - frame_start) % PADDING_UNIT == 0
        or end % PADDING_UNIT == 0
    )


cpdef require_padding(int64_t frame_start, int64_t start, int64_t end):
    if not is_padding(frame_start, start, end):
        raise CorruptDataError(
            "the zeros after a frame are not padding, and may have been frames", start
        )


@cython.final
@cython.no_gc
cdef class FrameWalker:
    """Checks all of the input but the payloads, one element at a time.

    If it is `strict`, zeros after a frame must be padding, whatever its version.
    """

    def __cinit__(self, bint strict=False):
        self.strict = strict
        self.index = FrameIndex.__new__(FrameIndex)
        self.least_needed = 1

    @property
    def may_end(self):
        """Whether the input would be complete if it stopped at `position`."""
        return self.position > 0 and not self.in_frame

    cpdef check_padding(self):
        """Judge the zeros since the last frame. Only the caller knows when the input ends them."""
        if self.strict or self.version >= STRICT_VERSION:
            require_padding(self.frame_start, self.frame_end, self.position)

    def advance(self, data):
        """Pass the element at the start of `data`, which is the input from `position` on.

        For a block it returns the header, and only that need be in `data`. In an open block it
        returns a run of the whole pieces that `data` has. It raises `TruncatedError`, and stays
        where it is, if `data` is too short.
        """
        cdef View source = View(data)
        cdef Header header
        return wrap_header(&header) if self.step(source.data, source.size, &header) else None

    cdef bint step(self, const uint8_t* data, size_t size, Header* header) except -1:
        """Returns whether the element was a block or a run."""
        self.least_needed = 1
        if self.in_open_block:
            return self.pass_pieces(data, size, header)
        if not self.in_frame:
            self.pass_frame_header_or_padding(data, size)
        elif self.is_at_end_marker(data, size):
            self.pass_end_marker(data, size)
        else:
            self.pass_block(data, size, header)
            return True
        return False

    cdef bint is_at_end_marker(self, const uint8_t* data, size_t size) noexcept:
        """A short end has no sync, so after a short block it is all that cannot start a block."""
        if self.version >= FIRST_SHORT:  # The rest of a short header may look like any sync.
            return False
        if size < SYNC_SIZE:
            return size and self.index.short_payload_size and data[0] != SYNC & 0xFF
        return load16(data) != SYNC if self.index.short_payload_size else load16(data) == END_SYNC

    cdef int pass_frame_header_or_padding(self, const uint8_t* data, size_t size) except -1:
        cdef size_t zeros = 0
        while self.position and zeros < size and data[zeros] == 0:
            zeros += 1
        if zeros:
            self.position += zeros
            return 0
        cdef uint8_t version = parse_frame_header(data, size, self.position)
        if not version:
            raise cut_short("in a frame header", self.position + size)
        self.check_padding()
        self.version, self.frame_start, self.in_frame = version, self.position, True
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
        self.accept(header)
        self.version, self.in_open_block = header.version, header.kind == OPEN
        return 0

    cdef bint pass_pieces(self, const uint8_t* data, size_t size, Header* run) except -1:
        """Pass a run, or else the end of the block. A fault waits until it comes first."""
        cdef size_t at = 0, end = 0, room = MAX_OPEN_SIZE - self.index.last_raw_size
        cdef Sizes sizes
        run[0] = run_after(&self.last)
        while at + SIZES_SIZE <= size:
            sizes = load_sizes(data + at)
            if not are_possible(sizes, room - run.raw_size):
                if at:
                    break
                if sizes.raw or sizes.payload:
                    raise CorruptDataError("a piece has an impossible size", self.position)
                self.position, self.in_open_block = self.position + SIZES_SIZE, False
                return False
            end = at + sizes.payload + PIECE_FRAMING
            # After a power cut, the last piece may end in zeros that were never written. In a run
            # of its own, it cannot take the pieces before it down with it.
            if end > size or (at and data[end - 1] == 0):
                break
            at, run.checksum = end, load32(data + end - HASH_SIZE)
            run.raw_size += sizes.raw
        if at == 0:
            self.least_needed = max(end, <size_t>SIZES_SIZE)
            raise cut_short("in an open block", self.position + size)
        run.payload_size = at
        self.accept(run)
        return True

    cdef int accept(self, const Header* header) except -1:
        self.index.append(header)
        self.position, self.last = end_of_block(header), header[0]
        return 0

    cdef int pass_end_marker(self, const uint8_t* data, size_t size) except -1:
        cdef uint8_t end[SHORT_END_SIZE]
        cdef const uint8_t* marker = end
        cdef size_t expected = SHORT_END_SIZE
        if self.index.short_payload_size:
            write_u16(end, short_end(self.index.short_payload_size))
        else:
            if self.end_marker is None:
                self.end_marker = self.index.end_marker()
            marker, expected = self.end_marker, len(self.end_marker)
        if memcmp(data, marker, min(size, expected)):
            raise CorruptDataError(
                "the end marker or its index does not match the blocks", self.position
            )
        if size < expected:
            self.least_needed = expected
            raise cut_short("in the end marker", self.position + size)
        self.position += expected
        self.in_frame, self.frame_end, self.end_marker = False, self.position, None
        return 0
