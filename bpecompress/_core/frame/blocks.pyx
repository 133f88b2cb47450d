"""One block's content to its payload, and back. Every kind of block has the same two functions.

`Encode` writes a payload of at most `room` bytes and returns its size, or 0 if it would not fit.
`Decode` fills `out` and touches nothing beyond it, or records a fault in the reader. Both run
without the GIL, take their memory from the scratch, and leave it to the caller to give that back.
"""

from cpython.object cimport PyObject
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport Reader, fail, open_reader, raise_fault
from bpecompress._core.base.scratch cimport (
    Mark, Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.byte_codes.decoder cimport decode_byte_codes
from bpecompress._core.byte_codes.encoder cimport encode_byte_codes
from bpecompress._core.frame.headers cimport (
    BYTE_CODES, KINDS, STORED, WIDE_CODES, BlockHeader, hash32
)
from bpecompress._core.settings cimport Effort
from bpecompress._core.wide_codes.decoder cimport decode_wide_codes
from bpecompress._core.wide_codes.encoder cimport encode_wide_codes, halving_pays

from bpecompress._errors import CorruptDataError

ctypedef Py_ssize_t (*Encode)(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, uint8_t* out,
    size_t room,
) except -1 nogil
ctypedef bint (*Decode)(Scratch* scratch, Reader* reader, uint8_t* out, size_t size) except -1 nogil


cdef enum:
    SMALL_BLOCK = (1 << 20) - 1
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
encoders[WIDE_CODES], decoders[WIDE_CODES] = encode_wide_codes, decode_wide_codes


cdef int decode_payload(const Header* header, const uint8_t* payload, uint8_t* out) except -1:
    """Fill `out`, which has the block's raw size, and verify the checksum."""
    cdef Workspace workspace = borrow_workspace()
    cdef Reader reader = open_reader(payload, header.payload_size)
    if header.raw_size < WORTH_RELEASING:
        decoders[header.kind](&workspace.scratch, &reader, out, header.raw_size)
    else:
        with nogil:
            decoders[header.kind](&workspace.scratch, &reader, out, header.raw_size)
    return_workspace(workspace)
    raise_fault(&reader, header.offset + header.size)
    if hash32(out, header.raw_size) != header.checksum:
        raise CorruptDataError("a block's content does not match its checksum", header.offset)
    return 0


def decode_block(BlockHeader header not None, payload, out):
    cdef View source = View(payload), target = View(out, writable=True)
    if source.size != header.fields.payload_size:
        raise CorruptDataError("the data is cut short in a block", header.end)
    if target.size != header.fields.raw_size:
        raise ValueError("the output must have the block's raw size")
    decode_payload(&header.fields, source.data, target.data)


# The smallest payload so far.
cdef struct Best:
    uint8_t kind
    const uint8_t* payload
    size_t size


cdef int try_kind(
    Best* best, uint8_t kind, Scratch* scratch, const Effort* effort, const uint8_t* raw,
    size_t size,
) except -1 nogil:
    cdef uint8_t* out = <uint8_t*>take(scratch, best.size)
    cdef Mark mark = scratch.top
    cdef size_t written = encoders[kind](scratch, effort, raw, size, out, best.size - 1)
    scratch.top = mark
    if written:
        best[0] = Best(kind, out, written)
    return 0


cdef int append_blocks(
    list blocks, Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size
) except -1:
    cdef Mark mark = scratch.top
    cdef Best best = Best(STORED, raw, size)
    cdef bint halves
    with nogil:
        halves = effort.wide_codes != NULL and halving_pays(scratch, effort, raw, size)
        if effort.wide_codes and not halves:
            try_kind(&best, WIDE_CODES, scratch, effort, raw, size)
        # Byte codes can win if a block is too small to pay for a wide table, or too varied for one.
        if not halves and (size <= SMALL_BLOCK or 8 * best.size > 5 * size):
            try_kind(&best, BYTE_CODES, scratch, effort, raw, size)
    if halves:
        append_blocks(blocks, scratch, effort, raw, size // 2)
        return append_blocks(blocks, scratch, effort, raw + size // 2, size - size // 2)
    cdef EncodedBlock block = EncodedBlock.__new__(EncodedBlock)
    block.kind, block.payload = best.kind, best.payload[:best.size]
    block.raw_size, block.checksum = size, hash32(raw, size)
    blocks.append(block)
    scratch.top = mark
    return 0


cpdef list encode_blocks(raw, Level level, checkpoint=None):
    """Encode up to a level's `block_size` of content, as a rule in one block.

    Slow levels call `checkpoint` now and then, so that it can end the work by raising.
    """
    cdef View source = View.__new__(View, raw)
    cdef const uint8_t* content = source.data
    if source.size > level.block_size:
        raise ValueError("the content is too large for one block")
    cdef Workspace workspace = borrow_workspace()
    if checkpoint is not None:
        workspace.scratch.checkpoint = <PyObject*>checkpoint
    blocks = []
    if source.size:
        if type(raw.obj if type(raw) is memoryview else raw) is not bytes:
            # Another thread or process may change it between the passes, or before it is hashed.
            content = <uint8_t*>memcpy(take(&workspace.scratch, source.size), content, source.size)
        append_blocks(blocks, &workspace.scratch, &level.effort, content, source.size)
    return_workspace(workspace)
    return blocks
