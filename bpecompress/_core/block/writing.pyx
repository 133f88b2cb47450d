"""Lays out a block's payload from its coded streams or sections, with the checks of its content."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize

from bpecompress._core.base.cursor cimport varint_size, write_bytes, write_u32, write_varint
from bpecompress._core.base.limits cimport HASH_SIZE, MAX_PART_SIZE
from bpecompress._core.base.scratch cimport take, take_zeroed
from bpecompress._core.block.copies cimport write_copies, write_section_header
from bpecompress._core.block.headers cimport COPIES, FAR_COPIES, STREAMS, hash32
from bpecompress._core.coders.part cimport CODER_BITS, STORED_PART, Part, stored_part
from bpecompress._core.transforms.split cimport ends_after

from bpecompress._format import hash32 as hash_field, varint


cdef class EncodedBlock:
    """All of a block but its place in the frame."""


cdef EncodedBlock block_of(uint8_t kind, bytes payload, const uint8_t* content, size_t size):
    """For the kinds whose checksum is the plain hash of their content."""
    cdef EncodedBlock block = EncodedBlock.__new__(EncodedBlock)
    block.kind, block.payload, block.raw_size = kind, payload, size
    block.checksum = hash32(content, size)
    return block


cdef Stream* cut_into_parts(Scratch* scratch, const Split* split) except NULL nogil:
    """The streams, with all their parts stored. They live in `scratch`."""
    cdef Stream* streams = <Stream*>take(scratch, split.stream_count * sizeof(Stream))
    cdef Stream* stream
    cdef size_t number, piece, start, end
    for number in range(split.stream_count):
        stream, start = streams + number, 0
        stream.data, stream.part_count = split.streams[number], 0
        stream.size = ends_after(split, split.piece_count)[number]
        stream.parts = <Part*>take(
            scratch, (split.piece_count + stream.size // MAX_PART_SIZE) * sizeof(Part)
        )
        for piece in range(split.piece_count):
            while start < ends_after(split, piece + 1)[number]:
                end = min(start + MAX_PART_SIZE, ends_after(split, piece + 1)[number])
                stream.parts[stream.part_count] = stored_part(stream.data, start, end)
                start, stream.part_count = end, stream.part_count + 1
    return streams


cdef inline size_t header_of(const Part* part) noexcept nogil:
    return 0 if part.coder == STORED_PART else part.coded_size << CODER_BITS | part.coder


cdef inline size_t share_of(const Split* split, size_t piece, size_t stream) noexcept nogil:
    """The stream after the last is the content."""
    return ends_after(split, piece + 1)[stream] - ends_after(split, piece)[stream]


cdef inline size_t stated_shares(const Split* split, size_t piece) noexcept nogil:
    """The last piece has what is left of each stream."""
    return split.stream_count if piece + 1 < split.piece_count else 0


cdef size_t size_of_streams(const Split* split, const Stream* streams) noexcept nogil:
    """The size of the payload."""
    cdef size_t stream, i, size = split.head_size + (split.piece_count - 1) * HASH_SIZE
    for stream in range(split.stream_count):
        for i in range(streams[stream].part_count):
            size += varint_size(header_of(&streams[stream].parts[i]))
            size += streams[stream].parts[i].coded_size
    for i in range(split.piece_count if split.states_sizes else 0):
        size += varint_size(share_of(split, i, split.stream_count))
        for stream in range(stated_shares(split, i)):
            size += varint_size(share_of(split, i, stream))
    return size


cdef EncodedBlock block_of_streams(
    Scratch* scratch, const Split* split, const Stream* streams, const uint8_t* content
):
    cdef EncodedBlock block = EncodedBlock.__new__(EncodedBlock)
    block.kind, block.payload = STREAMS, PyBytes_FromStringAndSize(
        NULL, size_of_streams(split, streams)
    )
    cdef uint8_t* out = <uint8_t*>PyBytes_AS_STRING(block.payload)
    cdef size_t piece, stream, size, count = split.stream_count
    cdef size_t* written = <size_t*>take_zeroed(scratch, count * sizeof(size_t))  # Of the parts.
    cdef const Part* part
    out = write_bytes(out, split.head, split.head_size)
    for piece in range(split.piece_count):
        if piece:
            out = write_u32(out, block.checksum)
        size = share_of(split, piece, count)
        if split.states_sizes:
            out = write_varint(out, size)
            for stream in range(stated_shares(split, piece)):
                out = write_varint(out, share_of(split, piece, stream))
        for stream in range(count):
            for _ in range((share_of(split, piece, stream) + MAX_PART_SIZE - 1) // MAX_PART_SIZE):
                part, written[stream] = streams[stream].parts + written[stream], written[stream] + 1
                out = write_bytes(write_varint(out, header_of(part)), part.coded, part.coded_size)
        block.checksum = hash32(content + block.raw_size, size, block.checksum)
        block.raw_size += size
    return block


cdef bytes section_header(EncodedBlock block):
    return write_section_header(block.kind, block.raw_size, len(block.payload), block.checksum)


cdef EncodedBlock block_of_copies(
    Scratch* scratch, const Copies* copies, list sections, const uint8_t* content, size_t size
):
    cdef EncodedBlock section
    fields = [write_copies(copies, scratch)]
    for section in sections:
        fields += section_header(section), section.payload
    return block_of(COPIES, b"".join(fields), content, size)


cdef EncodedBlock block_of_far_copies(
    list sources, size_t copy_count, list listed, list rest, const uint8_t* content, size_t size
):
    """`listed` are the sections that hold the list of copies, and `rest` the others."""
    cdef EncodedBlock section, block
    numbers = [len(sources), *[number for source in sources for number in source]]
    fields = [varint(number) for number in [*numbers, copy_count]]
    for sections in listed, rest:
        fields += [varint(len(sections)), *[section_header(section) for section in sections]]
    head = b"".join(fields)
    payload = b"".join([head, hash_field(head), *[section.payload for section in listed + rest]])
    block = block_of(FAR_COPIES, payload, content, size)
    block.reach = sources[0][0]
    return block
