# The layout of an open block's pieces: docs/format.md.

from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.cursor cimport load16, write_u16
from bpecompress._core.base.limits cimport HASH_SIZE


cdef enum:
    MAX_OPEN_SIZE = 1 << 20  # Of a block's content.
    SIZE_BITS = 12
    MAX_PIECE_SIZE = (1 << SIZE_BITS) - 1  # It bounds a piece's content, and its payload too.
    SIZES_SIZE = 2 * SIZE_BITS // 8  # The two sizes start a piece. As zeros, they end the block.
    PIECE_FRAMING = SIZES_SIZE + HASH_SIZE

    # A token has two fields. One with all its bits set is continued by a varint.
    COUNT_BITS = 3
    LONG_COUNT = (1 << COUNT_BITS) - 1
    LONG_LENGTH = 0xFF >> COUNT_BITS
    LEAST_LENGTH = 4


cdef struct Sizes:
    size_t raw
    size_t payload


cdef inline Sizes load_sizes(const uint8_t* data) noexcept nogil:
    cdef uint32_t both = load16(data) | <uint32_t>data[2] << 16
    return Sizes(both & MAX_PIECE_SIZE, both >> SIZE_BITS)


cdef inline void store_sizes(uint8_t* out, Sizes sizes) noexcept nogil:
    cdef uint32_t both = sizes.raw | sizes.payload << SIZE_BITS
    write_u16(out, both & 0xFFFF)[0] = both >> 16


cdef inline bint are_possible(Sizes sizes, size_t room) noexcept nogil:
    """Whether a piece can have these sizes, in a block with `room` for more content.

    No valid payload is more than twice its content, so a block's pieces stay below 16 MiB.
    """
    return sizes.raw <= room and 0 < sizes.payload <= 2 * sizes.raw
