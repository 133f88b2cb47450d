"""Reads a block with far copies: docs/format.md, "Far copies".

That takes two steps. The first needs no other block, and gives the block's own bytes, with holes.
The second fills the holes from the own bytes of earlier blocks.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.stdint cimport uint64_t

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.cursor cimport (
    Reader, fail, load32, open_reader, raise_fault, read_bytes, read_varint
)
from bpecompress._core.base.limits cimport HASH_SIZE, MAX_BLOCK_SIZE
from bpecompress._core.block.copies cimport read_section_header
from bpecompress._core.block.decoding cimport check_content, decode_payload
from bpecompress._core.block.headers cimport BlockHeader, cut_short, hash32, wrap_header
from bpecompress._core.match.repeat cimport Range
from bpecompress._core.transforms.far_copies cimport (
    BYTES_FOR_COPY, MAX_SECTIONS, MAX_SOURCES, SOURCES_FACTOR, make_far_copies, read_far_copies,
    source_of, spread_rest,
)

from bpecompress._errors import CorruptDataError

NOT_OWN_BYTES = "a far copy's source is not the own bytes of the blocks that it names"


cdef list read_sources(Reader* reader, const Header* header):
    cdef size_t _, size, room = SOURCES_FACTOR * header.raw_size
    cdef uint64_t distance, most = header.raw_offset
    sources = []
    for _ in range(read_varint(reader, MAX_SOURCES, "a block has over 8 sources")):
        distance = read_varint(reader, most, "a source starts before its frame, or out of order")
        size = read_varint(
            reader, min(distance, room, <uint64_t>MAX_BLOCK_SIZE), "a block's source is too large"
        )
        if size == 0:
            fail(reader, "a block's source is empty")
        sources.append(range(header.raw_offset - distance, header.raw_offset - distance + size))
        most, room = distance - size, room - size
    return sources


cdef size_t read_sections(list sections, Reader* reader, const Header* header) except? 0:
    """Returns the size of their content."""
    cdef Header section
    cdef size_t _, size = 0
    for _ in range(read_varint(reader, MAX_SECTIONS, "a block has over 4,096 sections")):
        if read_section_header(&section, reader, header, header.raw_size - size):
            sections.append(wrap_header(&section))
            size += section.raw_size
    return size


cdef class FarBlock:
    """The payload may be cut, so long as its head is whole."""

    def __init__(self, BlockHeader header not None, payload):
        self.read_head(&header.fields, payload)

    cdef int read_head(self, const Header* header, payload) except -1:
        self.header, self.payload = header[0], View(payload)
        self.list_sections, self.sections = [], []
        cdef Reader reader = open_reader(self.payload.data, self.payload.size)
        self.sources = read_sources(&reader, header)
        self.copy_count = read_varint(
            &reader, header.raw_size // BYTES_FOR_COPY, "a block has too many far copies"
        )
        self.list_size = read_sections(self.list_sections, &reader, header)
        self.rest_size = read_sections(self.sections, &reader, header)
        cdef const uint8_t* check = read_bytes(&reader, HASH_SIZE)
        if not reader.fault and load32(check) != hash32(reader.start, check - reader.start):
            fail(&reader, "the head of a block with far copies fails its check")
        cdef BlockHeader section
        cdef size_t end = header.size + (reader.next - reader.start)
        for section in self.list_sections + self.sections:
            section.fields.size = end  # As if all before its payload were its header.
            end += section.fields.payload_size
        if end != header.size + header.payload_size:
            fail(&reader, "a block's sections do not fill its payload")
        return raise_fault(&reader, header.offset + header.size)

    cdef int decode_sections(self, list sections, uint8_t* out) except -1:
        cdef BlockHeader section
        cdef size_t start
        for section in sections:
            start = section.fields.size - self.header.size
            if start + section.fields.payload_size > self.payload.size:
                raise cut_short("in a block", self.header.offset)
            decode_payload(&section.fields, self.payload.data + start, out, None)
            out += section.fields.raw_size
        return 0

    cpdef read_copies(self):
        listed = PyBytes_FromStringAndSize(NULL, self.list_size)
        copies = PyBytes_FromStringAndSize(NULL, self.copy_count * sizeof(FarCopy))
        holes = PyBytes_FromStringAndSize(NULL, self.copy_count * sizeof(Range))
        self.decode_sections(self.list_sections, <uint8_t*>PyBytes_AS_STRING(listed))
        cdef Reader reader = open_reader(<uint8_t*>PyBytes_AS_STRING(listed), self.list_size)
        read_far_copies(
            <FarCopy*>PyBytes_AS_STRING(copies), <Range*>PyBytes_AS_STRING(holes), self.copy_count,
            &reader, self.header.raw_size, self.rest_size,
        )
        reader.fault_offset = 0  # The list has no place of its own in the input.
        raise_fault(&reader, self.header.offset)
        self.copies, self.holes = copies, holes

    cdef const FarCopy* listed(self) except NULL:
        if self.copies is None:
            self.read_copies()
        return <const FarCopy*>PyBytes_AS_STRING(self.copies)

    cdef int decode_own_bytes(self, uint8_t* out) except -1:
        """Afterwards the holes hold anything."""
        cdef const FarCopy* copies = self.listed()
        cdef uint8_t* rest = out + self.header.raw_size - self.rest_size
        self.decode_sections(self.sections, rest)
        with nogil:
            spread_rest(out, rest, self.rest_size, copies, self.copy_count)
        return 0

    cdef int complete(self, uint8_t* out, const Source* sources, size_t count) except -1:
        """`sources` are all the blocks that it names, in order. The content is then verified."""
        cdef const FarCopy* copies = self.listed()
        cdef bint has_all
        with nogil:
            has_all = make_far_copies(
                out, self.header.raw_offset, copies, self.copy_count, sources, count
            )
        if not has_all:
            raise CorruptDataError(NOT_OWN_BYTES, self.header.offset)
        return check_content(&self.header, out)

    def decode_own(self, out):
        """Once this succeeds, the payload is let go, and a further call leaves `out` as it is.

        An interrupt or a fork can make the caller miss the success, and call again.
        """
        if self.payload is not None:
            self.decode_own_bytes(whole_block(self, out).data)
            self.payload = None

    def fill(self, out, list blocks not None):
        """Each of `blocks` is its start in the frame's content, its own bytes, and its holes."""
        cdef Arena arena = Arena()
        held = []
        self.complete(whole_block(self, out).data, as_sources(blocks, arena, held), len(blocks))

    def assemble(self, out, rest, list blocks not None):
        """For recovery, which has its own idea of the rest and the sources. Nothing is verified.

        A copy that `blocks` lack, in whole or in part, is left as it is in `out`.
        """
        cdef View target = whole_block(self, out), spelled = View(rest)
        cdef Arena arena = Arena()
        if spelled.size != self.rest_size:
            raise ValueError("the rest must have the size of the sections")
        held = []
        spread_rest(target.data, spelled.data, self.rest_size, self.listed(), self.copy_count)
        make_far_copies(
            target.data, self.header.raw_offset, self.listed(), self.copy_count,
            as_sources(blocks, arena, held), len(blocks),
        )


cdef View whole_block(FarBlock block, out):
    cdef View target = View(out, writable=True)
    if target.size != block.header.raw_size:
        raise ValueError("the output must have the block's raw size")
    return target


cdef const Source* as_sources(list blocks, Arena arena, list held) except NULL:
    cdef Source* sources = <Source*>arena.take(len(blocks) * sizeof(Source))
    cdef View view
    cdef bytes holes
    cdef size_t i
    for i, (start, content, holes) in enumerate(blocks):
        view = View(content)
        held.append(view)
        sources[i] = source_of(start, view.data, view.size, holes)
    return sources
