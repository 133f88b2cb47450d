# Where a block's pieces and parts lie: docs/format.md, "Mixed codes".

from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.cursor cimport Reader, fail, read_bytes, read_u8, read_varint
from bpecompress._core.base.limits cimport HASH_SIZE, MAX_BLOCK_SIZE
from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.filters.filter cimport Filter, lane_size, read_filter
from bpecompress._core.repeats.repeat cimport PART_BITS


cdef enum:
    LEAST_PIECE_BITS = 10


cdef struct Layout:
    Filter filter
    size_t raw_size
    size_t piece_size
    size_t piece_count
    # A reader fills in these two. A cut or damaged payload may have fewer whole pieces.
    size_t whole_count
    uint32_t* starts  # Of each whole piece in the payload, and of the one after them.


cdef inline void lay_out(Layout* layout, size_t raw_size, size_t piece_bits) noexcept nogil:
    """The filter must be set already."""
    layout.raw_size, layout.piece_size = raw_size, <size_t>1 << piece_bits
    layout.piece_size -= layout.piece_size % layout.filter.record_size
    layout.piece_count = (raw_size + layout.piece_size - 1) // layout.piece_size


cdef inline size_t piece_start(const Layout* layout, size_t piece) noexcept nogil:
    return min(piece * layout.piece_size, layout.raw_size)


cdef inline size_t part_start(const Layout* layout, size_t lane, size_t piece) noexcept nogil:
    """How many of a lane's bytes lie before `piece`, which may be the piece after the last."""
    return lane_size(&layout.filter, lane, piece_start(layout, piece))


cdef inline size_t part_size(const Layout* layout, size_t lane, size_t piece) noexcept nogil:
    return part_start(layout, lane, piece + 1) - part_start(layout, lane, piece)


cdef inline size_t whole_lane_size(const Layout* layout, size_t lane) noexcept nogil:
    return part_start(layout, lane, layout.piece_count)


cdef inline size_t read_part_size(Reader* reader) noexcept nogil:
    """It is 0 for a stored part."""
    return read_varint(reader, MAX_BLOCK_SIZE, "a part is larger than a block")


cdef inline bint read_layout(
    Layout* layout, Scratch* scratch, Reader* reader, size_t raw_size
) except -1 nogil:
    """Find the pieces, and decode none. Returns whether they are all there."""
    cdef size_t piece, lane, size, piece_bits = read_u8(reader)
    layout.whole_count = 0
    if not LEAST_PIECE_BITS <= piece_bits <= PART_BITS:
        return fail(reader, "a block's pieces are not between 1 and 128 KiB")
    if not read_filter(reader, &layout.filter):
        return False
    lay_out(layout, raw_size, piece_bits)
    layout.starts = <uint32_t*>take(scratch, (layout.piece_count + 1) * sizeof(uint32_t))
    layout.starts[0] = reader.next - reader.start
    for piece in range(layout.piece_count):
        for lane in range(layout.filter.lane_count):
            size = part_size(layout, lane, piece)
            if size:
                read_bytes(reader, read_part_size(reader) or size)
        read_bytes(reader, HASH_SIZE if piece + 1 < layout.piece_count else 0)
        if reader.fault:
            return False
        layout.starts[piece + 1], layout.whole_count = reader.next - reader.start, piece + 1
    return reader.next == reader.end or fail(reader, "bytes follow a block's last piece")
