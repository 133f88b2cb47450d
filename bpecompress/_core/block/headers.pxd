cimport cython
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t

from bpecompress._core.base.limits cimport HASH_SIZE, MAX_VARINT_SIZE


cdef enum:
    NEWEST_VERSION = 3
    MAGIC_SIZE = 4
    FRAME_HEADER_SIZE = MAGIC_SIZE + 1
    SYNC_SIZE = 2
    # These three are the bytes of docs/format.md, read as little-endian numbers.
    SYNC = 0x1CB7
    END_SYNC = 0x1EB7
    STOP = 0xE5
    # A block header has a sync, a kind, four varints and two hashes.
    LEAST_HEADER_SIZE = SYNC_SIZE + 1 + 4 + 2 * HASH_SIZE
    MAX_HEADER_SIZE = SYNC_SIZE + 1 + 4 * MAX_VARINT_SIZE + 2 * HASH_SIZE

# A short header is read as a frame header, whose version byte is FIRST_SHORT or more, and then as
# a block header that needs that byte. So a frame's first block always starts at the same offset.
cdef enum:
    FIRST_SHORT = 128
    SHORT_VERSION = 3
    SHORT_HEADER_SIZE = MAGIC_SIZE + 4 + HASH_SIZE
    SHORT_BLOCK_HEADER_SIZE = SHORT_HEADER_SIZE - FRAME_HEADER_SIZE
    SHORT_RAW_BITS = 16
    SHORT_PAYLOAD_BITS = 13

cdef enum:
    STORED
    BYTE_CODES
    WIDE_CODES
    MIXED_CODES
    OPEN
    COPIES
    STREAMS
    TABLE_CODES
    FAR_COPIES
    FIRST_SKIPPABLE = 128
    FIRST_WINDOW = 160  # This kind and the next ones announce a window of 1, 2, 4... bytes.
    LAST_WINDOW = FIRST_WINDOW + 31


# An open block's own header has no sizes. Its pieces are handed out in runs, each described as
# if it were a block of the kind `OPEN` with a header of 0 bytes and its last check as its checksum.
cdef struct Header:
    uint64_t offset  # Of the header, in the input.
    size_t size  # Of the header alone.
    uint8_t version  # Of the frame.
    uint8_t kind
    uint64_t frame_offset
    uint64_t raw_offset
    size_t raw_size
    size_t payload_size
    uint32_t checksum


@cython.final
cdef class BlockHeader:
    cdef Header fields

    cpdef BlockHeader next_run(self, size_t raw_size, size_t payload_size, uint32_t checksum)


cdef int64_t hash32(const uint8_t* data, size_t size, uint32_t seed=*) except -1
cdef object cut_short(str where, uint64_t offset)
cdef uint8_t* write_frame_header(uint8_t* out, uint8_t version) noexcept
cdef int parse_frame_header(const uint8_t* data, size_t size, uint64_t offset) except -1
cdef uint8_t* write_block_header(uint8_t* out, const Header* header) except NULL
cdef bint fits_short_header(uint8_t kind, size_t raw_size, size_t payload_size) noexcept
cdef uint8_t* write_short_header(uint8_t* out, const Header* header) noexcept
cdef bint parse_block_header(
    Header* header, const uint8_t* data, size_t size, uint64_t offset, uint8_t version
) except -1
cdef BlockHeader wrap_header(const Header* header)
cpdef uint8_t version_of(uint8_t version_byte) noexcept


cdef inline bint is_short(const Header* header) noexcept nogil:
    return header.size == SHORT_BLOCK_HEADER_SIZE


cdef inline uint64_t window_of(uint8_t kind) noexcept nogil:
    return <uint64_t>1 << kind - FIRST_WINDOW if FIRST_WINDOW <= kind <= LAST_WINDOW else 0


cdef inline uint64_t end_of_block(const Header* header) noexcept nogil:
    return header.offset + header.size + header.payload_size


cdef inline Header run_after(const Header* header) noexcept nogil:
    """An empty run that follows an open block's header, or another run."""
    return Header(
        offset=end_of_block(header), size=0, version=header.version, kind=OPEN,
        frame_offset=header.frame_offset + header.size + header.payload_size,
        raw_offset=header.raw_offset + header.raw_size, raw_size=0, payload_size=0,
        checksum=header.checksum,
    )
