# A record under a version 3 table: docs/format.md, "Records in table codes".

from libc.stdint cimport int64_t, uint8_t

from bpecompress._core.base.bits cimport WRITER_SLACK
from bpecompress._core.base.cursor cimport load16, write_bytes, write_u16
from bpecompress._core.base.scratch cimport (
    Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.coders.table_codes.decoder cimport (
    INVALID, OUT_OF_ROOM, Decoder, decode_table_codes
)
from bpecompress._core.coders.table_codes.encoder cimport Parse, encode_table_codes
from bpecompress._core.coders.table_codes.tokens cimport Encoder
from bpecompress._core.settings cimport TableEffort
from bpecompress.records._check cimport CHECK_SIZE
from bpecompress.records._codec cimport MAX_RECORD, ON_STACK


cdef enum:
    STORED_MARK = 0xFFFF  # No table codes start with so many ones.
    MARK_SIZE = 2
    GROWTH = 64  # A record's size is not stated, so it is given this much more room each time.


cdef inline uint8_t* pack_in_tokens(
    Scratch* scratch, const Encoder* encoder, const TableEffort* effort, const uint8_t* raw,
    size_t size, uint8_t** end,
) except NULL nogil:
    """The result lives in `scratch`, and has room for a check after `end`."""
    cdef uint8_t* out = <uint8_t*>take(scratch, MARK_SIZE + size + CHECK_SIZE + 2 * WRITER_SLACK)
    cdef Parse parse
    end[0] = out + encode_table_codes(
        scratch, encoder, effort, raw, size, out, MARK_SIZE + size, &parse
    )
    if size and end[0] == out:
        end[0] = write_bytes(write_u16(out, STORED_MARK), raw, size)
    return out


cdef inline bytes unpack_tokens(const Decoder* decoder, const uint8_t* packed, size_t size):
    """Returns None if it is invalid."""
    cdef uint8_t on_stack[ON_STACK]
    cdef int64_t length = OUT_OF_ROOM
    if size >= MARK_SIZE and load16(packed) == STORED_MARK:
        return packed[MARK_SIZE:size]
    if size < ON_STACK // 8:
        length = decode_table_codes(decoder, packed, size, on_stack, ON_STACK)
    if length != OUT_OF_ROOM:
        return None if length == INVALID else on_stack[:length]
    cdef Workspace workspace = borrow_workspace()
    cdef uint8_t* out = NULL
    cdef size_t room = size
    while length == OUT_OF_ROOM:
        if out and room == MAX_RECORD:
            from bpecompress._errors import OutputLimitError
            raise OutputLimitError("a record expands to more than 1 GiB")
        room = min(room * GROWTH, <size_t>MAX_RECORD)
        out = <uint8_t*>take(&workspace.scratch, room)
        with nogil:
            length = decode_table_codes(decoder, packed, size, out, room)
    record = None if length == INVALID else out[:length]
    return_workspace(workspace)
    return record
