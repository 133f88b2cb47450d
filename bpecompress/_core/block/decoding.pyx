"""A block's payload to its content, for every kind, and the checks of that content."""

from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport (
    Reader, fail, load32, open_reader, raise_fault, read_bytes
)
from bpecompress._core.base.scratch cimport (
    Mark, Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.block.copies cimport read_copies, read_section_header
from bpecompress._core.block.headers cimport (
    BYTE_CODES, COPIES, FAR_COPIES, MIXED_CODES, STREAMS, TABLE_CODES, WIDE_CODES, BlockHeader,
    hash32,
)
from bpecompress._core.block.layout cimport Layout, read_layout
from bpecompress._core.block.pieces cimport decode_pieces
from bpecompress._core.coders.byte_codes.decoder cimport decode_byte_codes
from bpecompress._core.coders.table_codes.decoder cimport Decoder, decode_table_codes
from bpecompress._core.coders.table_codes.table cimport labelled_table
from bpecompress._core.coders.wide_codes cimport decode_wide_codes
from bpecompress._core.transforms.copies cimport Copies, make_copies

from bpecompress._errors import CorruptDataError, UnsupportedFormatError


cdef enum:
    # Less content than this decodes in less time than it takes to hand the GIL over and back.
    WORTH_RELEASING = 4096

cdef str WRONG_CONTENT = "a block's content does not match its checksum"


cdef inline bint has_pieces(const Header* header) noexcept nogil:
    return header.kind == STREAMS or header.kind == MIXED_CODES


cdef bint decode_by_kind(
    Scratch* scratch, const Header* header, Reader* reader, Layout* layout, uint8_t* out
) except -1 nogil:
    """Fill `out` and touch nothing beyond it, or record a fault. Pieces also fill `layout`."""
    if has_pieces(header):
        if read_layout(layout, scratch, reader, header.raw_size, header.kind == MIXED_CODES):
            decode_pieces(scratch, reader, layout, out)
    elif header.kind == BYTE_CODES:
        decode_byte_codes(scratch, reader, out, header.raw_size)
    elif header.kind == WIDE_CODES:
        decode_wide_codes(scratch, reader, out, header.raw_size)
    elif header.kind == FAR_COPIES:
        fail(reader, "a block with far copies needs its sources")
    elif header.payload_size == header.raw_size:
        memcpy(out, reader.next, header.raw_size)
    else:
        fail(reader, "a stored block's two sizes differ")
    return reader.fault == NULL


cdef Py_ssize_t size_of_right_pieces(
    const Layout* layout, const uint8_t* payload, const uint8_t* content, uint32_t checksum
) except -1:
    """The content of the whole pieces that come before the first that fails its check."""
    cdef uint32_t stated, check = 0
    cdef size_t piece, start, end = 0
    for piece in range(layout.whole_count):
        start, end, stated = end, layout.starts[piece + 1], checksum
        check = hash32(content + start, end - start, check)
        if end < layout.raw_size:
            stated = load32(payload + layout.checks[piece])
        if check != stated:
            return start
    return end


cdef bint matches_checksum(const Header* header, const uint8_t* content) except -1:
    return hash32(content, header.raw_size) == header.checksum


cdef int check_content(const Header* header, const uint8_t* content) except -1:
    if not matches_checksum(header, content):
        raise CorruptDataError(WRONG_CONTENT, header.offset)
    return 0


cdef int decode_coded(
    Scratch* scratch, const Header* header, const uint8_t* payload, uint8_t* out
) except -1:
    cdef Mark mark = scratch.top
    cdef Reader reader = open_reader(payload, header.payload_size)
    cdef Layout layout
    if header.raw_size < WORTH_RELEASING:
        decode_by_kind(scratch, header, &reader, &layout, out)
    else:
        with nogil:
            decode_by_kind(scratch, header, &reader, &layout, out)
    raise_fault(&reader, header.offset + header.size)
    if not has_pieces(header):
        check_content(header, out)
    elif <size_t>size_of_right_pieces(&layout, payload, out, header.checksum) != header.raw_size:
        raise CorruptDataError(WRONG_CONTENT, header.offset)
    scratch.top = mark
    return 0


# How far the sections of a block with copies are decoded.
cdef struct Progress:
    Copies copies
    uint8_t* rest  # The sections' content goes here. It is NULL until the copies are read.
    size_t done
    Header section
    const uint8_t* payload  # It is NULL except while `section` is being decoded.


cdef int decode_sections(
    Progress* progress, Scratch* scratch, const Header* header, Reader reader, uint8_t* out
) except -1:
    """The content that no copy gives goes to the end of `out`."""
    progress.rest, progress.done, progress.payload = NULL, 0, NULL
    if read_copies(&progress.copies, scratch, &reader, header.raw_size):
        progress.rest = out + header.raw_size - progress.copies.rest_size
    while not reader.fault and progress.done < progress.copies.rest_size:
        if read_section_header(
            &progress.section, &reader, header, progress.copies.rest_size - progress.done
        ):
            progress.payload = reader.next
            read_bytes(&reader, progress.section.payload_size)
        if not reader.fault:
            decode_coded(
                scratch, &progress.section, progress.payload, progress.rest + progress.done
            )
            progress.done, progress.payload = progress.done + progress.section.raw_size, NULL
    if reader.next != reader.end:
        fail(&reader, "bytes follow a block's last section")
    return raise_fault(&reader, header.offset + header.size)


cdef int decode_with_copies(
    Scratch* scratch, const Header* header, const uint8_t* payload, uint8_t* out
) except -1:
    cdef Progress progress
    decode_sections(&progress, scratch, header, open_reader(payload, header.payload_size), out)
    with nogil:
        make_copies(&progress.copies, out, progress.rest, progress.done)
    return check_content(header, out)


cdef int decode_with_table(
    const Header* header, const uint8_t* payload, uint8_t* out, SharedTable given
) except -1:
    cdef size_t origin = header.offset + header.size
    cdef SharedTable table = labelled_table(payload, header.payload_size, given, origin)
    cdef const Decoder* decoder = &table.decoder
    cdef const uint8_t* codes = payload + table.label_size
    cdef size_t size = header.payload_size - table.label_size
    cdef int64_t decoded
    if header.raw_size < WORTH_RELEASING:
        decoded = decode_table_codes(decoder, codes, size, out, header.raw_size)
    else:
        with nogil:
            decoded = decode_table_codes(decoder, codes, size, out, header.raw_size)
    if decoded != <int64_t>header.raw_size:
        raise CorruptDataError("a block's table codes are invalid, or give another size", origin)
    return check_content(header, out)


cdef int decode_payload(
    const Header* header, const uint8_t* payload, uint8_t* out, SharedTable table
) except -1:
    """Fill `out`, which has the block's raw size, and verify the checksum. `table` may be None."""
    if header.kind == TABLE_CODES:
        return decode_with_table(header, payload, out, table)
    cdef Workspace workspace = borrow_workspace()
    if header.kind == COPIES:
        decode_with_copies(&workspace.scratch, header, payload, out)
    else:
        decode_coded(&workspace.scratch, header, payload, out)
    return return_workspace(workspace)


cdef Py_ssize_t decode_whole_pieces(
    Scratch* scratch, const Header* header, const uint8_t* payload, size_t present, uint8_t* out
) except -1:
    """Returns the size of the pieces that pass their checks, in `present` bytes."""
    if not has_pieces(header):
        return 0
    cdef Reader reader = open_reader(payload, min(present, header.payload_size))
    cdef Layout layout
    read_layout(&layout, scratch, &reader, header.raw_size, header.kind == MIXED_CODES)
    if layout.whole_count == 0:
        return 0
    reader = open_reader(reader.start, reader.end - reader.start)
    with nogil:
        decode_pieces(scratch, &reader, &layout, out)
    return size_of_right_pieces(&layout, payload, out, header.checksum)


cdef Py_ssize_t decode_whole_sections(
    Scratch* scratch, const Header* header, const uint8_t* payload, size_t present, uint8_t* out
) except -1:
    """The same for a block with copies."""
    cdef Reader reader = open_reader(payload, min(present, header.payload_size))
    cdef Progress progress
    try:
        decode_sections(&progress, scratch, header, reader, out)
    except (CorruptDataError, UnsupportedFormatError):
        if progress.rest == NULL:
            return 0
        if progress.payload:
            progress.done += decode_whole_pieces(
                scratch, &progress.section, progress.payload, reader.end - progress.payload,
                progress.rest + progress.done,
            )
    cdef size_t done = make_copies(&progress.copies, out, progress.rest, progress.done)
    return done if done < header.raw_size or matches_checksum(header, out) else 0


def whole_pieces(BlockHeader header not None, payload):
    """The content of a cut or damaged block, up to the first piece that cannot be verified."""
    cdef View source = View(payload)
    cdef Workspace workspace = borrow_workspace()
    cdef Scratch* scratch = &workspace.scratch
    cdef uint8_t* content = <uint8_t*>take(scratch, header.fields.raw_size)
    cdef size_t size
    if header.fields.kind == COPIES:
        size = decode_whole_sections(scratch, &header.fields, source.data, source.size, content)
    else:
        size = decode_whole_pieces(scratch, &header.fields, source.data, source.size, content)
    verified = content[:size]
    return_workspace(workspace)
    return verified


def decode_block(BlockHeader header not None, payload, out, SharedTable table=None):
    cdef View source = View(payload), target = View(out, writable=True)
    if source.size != header.fields.payload_size:
        raise CorruptDataError("the data is cut short in a block", header.end)
    if target.size != header.fields.raw_size:
        raise ValueError("the output must have the block's raw size")
    decode_payload(&header.fields, source.data, target.data, table)
