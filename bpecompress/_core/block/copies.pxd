# The fields of a block with copies: docs/format.md, "Copies".

from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.cursor cimport (
    Reader, fail, fail_as_unsupported, load32, read_bytes, read_u8, read_varint, write_bytes,
    write_u32, write_varint,
)
from bpecompress._core.base.limits cimport HASH_SIZE, MAX_BLOCK_SIZE, MAX_VARINT_SIZE
from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.block.headers cimport (
    COPIES, FAR_COPIES, MIXED_CODES, STREAMS, Header, hash32
)
from bpecompress._core.transforms.copies cimport MAX_COPIES, Copies, Copy


cdef enum:
    MOST_COPY_SIZE = 3 * MAX_VARINT_SIZE
    MOST_SECTION_HEADER = 1 + 2 * MAX_VARINT_SIZE + HASH_SIZE


cdef inline bytes write_copies(const Copies* copies, Scratch* scratch):
    cdef uint8_t* start = <uint8_t*>take(scratch, (copies.count + 1) * MOST_COPY_SIZE)
    cdef uint8_t* out = write_varint(start, copies.count)
    cdef size_t i
    for i in range(copies.count):
        out = write_varint(write_varint(out, copies.items[i].gap), copies.items[i].length)
        out = write_varint(out, copies.items[i].distance)
    return start[:write_u32(out, hash32(start, out - start)) - start]


cdef inline bint read_copies(
    Copies* copies, Scratch* scratch, Reader* reader, size_t raw_size
) except -1:
    """Returns whether they are valid. They live in `scratch`."""
    cdef size_t i, at = 0
    cdef Copy copy
    copies.count = read_varint(reader, MAX_COPIES, "a block has over 65,535 copies")
    copies.items, copies.rest_size = <Copy*>take(scratch, copies.count * sizeof(Copy)), raw_size
    for i in range(copies.count):
        copy.gap = read_varint(reader, raw_size - at, "a copy starts after its block")
        at += copy.gap
        copy.length = read_varint(reader, raw_size - at, "a copy runs past the end of its block")
        copy.distance = read_varint(reader, at, "a copy starts before its block")
        if copy.length == 0 or copy.distance == 0:
            return fail(reader, "a copy has no length, or no distance")
        copies.items[i], at = copy, at + copy.length
        copies.rest_size -= copy.length
    cdef const uint8_t* check = read_bytes(reader, HASH_SIZE)
    if reader.fault:
        return False
    if load32(check) != hash32(reader.start, check - reader.start):
        return fail(reader, "a block's copies fail their check")
    return True


cdef inline bytes write_section_header(
    uint8_t kind, size_t raw_size, size_t payload_size, uint32_t checksum
):
    cdef uint8_t header[MOST_SECTION_HEADER]
    cdef uint8_t* end = write_varint(write_bytes(header, &kind, 1), raw_size)
    return header[:write_u32(write_varint(end, payload_size), checksum) - &header[0]]


cdef inline bint read_section_header(
    Header* section, Reader* reader, const Header* block, size_t room
) noexcept nogil:
    """Describe the next section as a block, of at most `room` bytes. Returns whether it is one."""
    section[0] = block[0]
    section.kind = read_u8(reader)
    cdef bint is_streams = section.kind == STREAMS and block.version > 2
    cdef bint is_nested = section.kind == COPIES and block.kind == FAR_COPIES
    if section.kind > STREAMS and block.version > 2:
        return fail_as_unsupported(reader, "a section's kind needs a later bpecompress")
    if section.kind > MIXED_CODES and not (is_nested or is_streams):
        return fail(reader, "a section's kind is unknown")
    section.raw_size = read_varint(reader, room, "a section is larger than what copies leave")
    section.payload_size = read_varint(reader, MAX_BLOCK_SIZE, "a section's payload is too large")
    if section.raw_size == 0:
        return fail(reader, "a section is empty")
    cdef const uint8_t* checksum = read_bytes(reader, HASH_SIZE)
    if reader.fault:
        return False
    section.checksum, section.size = load32(checksum), block.size + (reader.next - reader.start)
    return True
