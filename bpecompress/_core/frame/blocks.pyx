"""One block's content to its payload, and back. Every way to code it has the same two functions.

`Encode` writes a payload of at most `room` bytes and returns its size, or 0 if it would not fit.
`Decode` fills `out` and touches nothing beyond it, or records a fault in the reader. Both run
without the GIL, take their memory from the scratch, and leave it to the caller to give that back.
A block with copies holds sections that are each coded in one of those ways.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport (
    Reader, fail, load32, open_reader, raise_fault, read_bytes, write_u32
)
from bpecompress._core.base.limits cimport HASH_SIZE
from bpecompress._core.base.scratch cimport (
    Mark, Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.byte_codes.decoder cimport decode_byte_codes
from bpecompress._core.byte_codes.encoder cimport encode_byte_codes
from bpecompress._core.frame.copies cimport Copies, make_copies, read_copies, read_section_header
from bpecompress._core.frame.headers cimport (
    BYTE_CODES, COPIES, KINDS, MIXED_CODES, STORED, WIDE_CODES, BlockHeader, hash32
)
from bpecompress._core.mixed_codes.decoder cimport decode_mixed_codes, decode_pieces
from bpecompress._core.mixed_codes.encoder cimport encode_mixed_codes
from bpecompress._core.mixed_codes.layout cimport Layout, piece_start, read_layout
from bpecompress._core.wide_codes.decoder cimport decode_wide_codes

from bpecompress._errors import CorruptDataError

ctypedef Py_ssize_t (*Encode)(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, uint8_t* out,
    size_t room,
) except -1 nogil
ctypedef bint (*Decode)(Scratch* scratch, Reader* reader, uint8_t* out, size_t size) except -1 nogil


cdef enum:
    # Less content than this decodes in less time than it takes to hand the GIL over and back.
    WORTH_RELEASING = 4096

cdef str WRONG_CONTENT = "a block's content does not match its checksum"


cdef bint decode_stored(
    Scratch* scratch, Reader* reader, uint8_t* out, size_t size
) except -1 nogil:
    if <size_t>(reader.end - reader.next) != size:
        return fail(reader, "a stored block's two sizes differ")
    memcpy(out, reader.next, size)
    return True


cdef Encode encoders[KINDS]
cdef Decode decoders[KINDS]
decoders[STORED] = decode_stored
encoders[BYTE_CODES], decoders[BYTE_CODES] = encode_byte_codes, decode_byte_codes
decoders[WIDE_CODES] = decode_wide_codes  # Mixed codes do all that this kind did, so none is made.
encoders[MIXED_CODES], decoders[MIXED_CODES] = encode_mixed_codes, decode_mixed_codes


cdef inline int64_t check_piece(
    const Layout* layout, size_t piece, const uint8_t* content, uint32_t previous
) except -1:
    cdef size_t start = piece_start(layout, piece)
    return hash32(content + start, piece_start(layout, piece + 1) - start, previous)


cdef Py_ssize_t count_right_pieces(
    const Layout* layout, const uint8_t* payload, const uint8_t* content, uint32_t checksum
) except -1:
    """How many of the whole pieces come before the first that fails its check."""
    cdef uint32_t stated, check = 0
    cdef size_t piece
    for piece in range(layout.whole_count):
        check = check_piece(layout, piece, content, check)
        stated = checksum
        if piece + 1 < layout.piece_count:
            stated = load32(payload + layout.starts[piece + 1] - HASH_SIZE)
        if check != stated:
            return piece
    return layout.whole_count


cdef Py_ssize_t encode_payload(
    uint8_t kind, Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size,
    uint8_t* out, size_t room,
) except -1 nogil:
    cdef Mark mark = scratch.top
    cdef size_t written = encoders[kind](scratch, effort, raw, size, out, room)
    scratch.top = mark
    return written


cdef int64_t seal(
    Scratch* scratch, uint8_t kind, uint8_t* payload, size_t payload_size, const uint8_t* content,
    size_t size,
) except -1:
    """Fill in the checks of a new payload's pieces, if it has any, and return its checksum."""
    if kind != MIXED_CODES:
        return hash32(content, size)
    cdef Reader reader = open_reader(payload, payload_size)
    cdef Layout layout
    cdef uint32_t check = 0
    cdef size_t piece
    read_layout(&layout, scratch, &reader, size)
    raise_fault(&reader, 0)
    for piece in range(layout.piece_count):
        if piece:
            write_u32(payload + layout.starts[piece] - HASH_SIZE, check)
        check = check_piece(&layout, piece, content, check)
    return check


cdef bint passes_checks(
    Scratch* scratch, const Header* header, const uint8_t* payload, const uint8_t* content
) except -1:
    if header.kind != MIXED_CODES:
        return hash32(content, header.raw_size) == header.checksum
    cdef Reader reader = open_reader(payload, header.payload_size)
    cdef Layout layout
    if not read_layout(&layout, scratch, &reader, header.raw_size):
        return False
    cdef size_t right = count_right_pieces(&layout, payload, content, header.checksum)
    return right == layout.piece_count


cdef int decode_coded(
    Scratch* scratch, const Header* header, const uint8_t* payload, uint8_t* out
) except -1:
    cdef Mark mark = scratch.top
    cdef Reader reader = open_reader(payload, header.payload_size)
    if header.raw_size < WORTH_RELEASING:
        decoders[header.kind](scratch, &reader, out, header.raw_size)
    else:
        with nogil:
            decoders[header.kind](scratch, &reader, out, header.raw_size)
    raise_fault(&reader, header.offset + header.size)
    if not passes_checks(scratch, header, payload, out):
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
    if not passes_checks(scratch, header, NULL, out):
        raise CorruptDataError(WRONG_CONTENT, header.offset)
    return 0


cdef int decode_payload(const Header* header, const uint8_t* payload, uint8_t* out) except -1:
    """Fill `out`, which has the block's raw size, and verify the checksum."""
    cdef Workspace workspace = borrow_workspace()
    if header.kind == COPIES:
        decode_with_copies(&workspace.scratch, header, payload, out)
    else:
        decode_coded(&workspace.scratch, header, payload, out)
    return return_workspace(workspace)


cdef Py_ssize_t decode_whole_pieces(
    Scratch* scratch, const Header* header, const uint8_t* payload, size_t present, uint8_t* out
) except -1:
    """Returns the size of the pieces of mixed codes that pass their checks, in `present` bytes."""
    if header.kind != MIXED_CODES:
        return 0
    cdef Reader reader = open_reader(payload, min(present, header.payload_size))
    cdef Layout layout
    read_layout(&layout, scratch, &reader, header.raw_size)
    if layout.whole_count == 0:
        return 0
    reader = open_reader(reader.start, reader.end - reader.start)
    with nogil:
        decode_pieces(scratch, &reader, &layout, out)
    return piece_start(&layout, count_right_pieces(&layout, payload, out, header.checksum))


cdef Py_ssize_t decode_whole_sections(
    Scratch* scratch, const Header* header, const uint8_t* payload, size_t present, uint8_t* out
) except -1:
    """The same for a block with copies."""
    cdef Reader reader = open_reader(payload, min(present, header.payload_size))
    cdef Progress progress
    try:
        decode_sections(&progress, scratch, header, reader, out)
    except CorruptDataError:
        if progress.rest == NULL:
            return 0
        if progress.payload:
            progress.done += decode_whole_pieces(
                scratch, &progress.section, progress.payload, reader.end - progress.payload,
                progress.rest + progress.done,
            )
    cdef size_t done = make_copies(&progress.copies, out, progress.rest, progress.done)
    return done if done < header.raw_size or passes_checks(scratch, header, NULL, out) else 0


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


def decode_block(BlockHeader header not None, payload, out):
    cdef View source = View(payload), target = View(out, writable=True)
    if source.size != header.fields.payload_size:
        raise CorruptDataError("the data is cut short in a block", header.end)
    if target.size != header.fields.raw_size:
        raise ValueError("the output must have the block's raw size")
    decode_payload(&header.fields, source.data, target.data)
