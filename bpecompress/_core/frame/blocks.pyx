"""One block's content to its payload, and back. Every kind of block has the same two functions.

`Encode` writes a payload of at most `room` bytes and returns its size, or 0 if it would not fit.
`Decode` fills `out` and touches nothing beyond it, or records a fault in the reader. Both run
without the GIL, take their memory from the scratch, and leave it to the caller to give that back.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport Reader, fail, load32, open_reader, raise_fault, write_u32
from bpecompress._core.base.limits cimport HASH_SIZE
from bpecompress._core.base.scratch cimport (
    Mark, Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.byte_codes.decoder cimport decode_byte_codes
from bpecompress._core.byte_codes.encoder cimport encode_byte_codes
from bpecompress._core.frame.headers cimport (
    BYTE_CODES, KINDS, MIXED_CODES, STORED, WIDE_CODES, BlockHeader, hash32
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


cdef int decode_payload(const Header* header, const uint8_t* payload, uint8_t* out) except -1:
    """Fill `out`, which has the block's raw size, and verify the checksum."""
    cdef Workspace workspace = borrow_workspace()
    cdef Reader reader = open_reader(payload, header.payload_size)
    if header.raw_size < WORTH_RELEASING:
        decoders[header.kind](&workspace.scratch, &reader, out, header.raw_size)
    else:
        with nogil:
            decoders[header.kind](&workspace.scratch, &reader, out, header.raw_size)
    raise_fault(&reader, header.offset + header.size)
    if not passes_checks(&workspace.scratch, header, payload, out):
        raise CorruptDataError("a block's content does not match its checksum", header.offset)
    return return_workspace(workspace)


def whole_pieces(BlockHeader header not None, payload):
    """The content of a cut or damaged block, up to the first piece that cannot be verified."""
    cdef View source = View(payload)
    cdef Reader reader = open_reader(source.data, min(source.size, header.fields.payload_size))
    cdef Workspace workspace = borrow_workspace()
    cdef Layout layout
    cdef uint8_t* content
    verified = b""
    layout.whole_count = 0
    if header.fields.kind == MIXED_CODES:
        read_layout(&layout, &workspace.scratch, &reader, header.fields.raw_size)
    if layout.whole_count:
        reader = open_reader(reader.start, reader.end - reader.start)
        content = <uint8_t*>take(&workspace.scratch, layout.raw_size)
        with nogil:
            decode_pieces(&workspace.scratch, &reader, &layout, content)
        verified = content[:piece_start(
            &layout, count_right_pieces(&layout, source.data, content, header.fields.checksum)
        )]
    return_workspace(workspace)
    return verified


def decode_block(BlockHeader header not None, payload, out):
    cdef View source = View(payload), target = View(out, writable=True)
    if source.size != header.fields.payload_size:
        raise CorruptDataError("the data is cut short in a block", header.end)
    if target.size != header.fields.raw_size:
        raise ValueError("the output must have the block's raw size")
    decode_payload(&header.fields, source.data, target.data)
