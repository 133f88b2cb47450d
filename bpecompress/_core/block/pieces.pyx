"""Decodes a block's streams, and has its transform join them.

It takes one stream at a time through all the pieces, so that one table is in use.
"""

from libc.string cimport memcpy

from bpecompress._core.base.cursor cimport fail, open_reader
from bpecompress._core.base.limits cimport MAX_PART_SIZE
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.block.layout cimport read_part, share_start, whole_size
from bpecompress._core.coders.ans.decoder cimport ANSDecoder, decode_ans_part
from bpecompress._core.coders.mixed_codes.decoder cimport MixedDecoder, decode_mixed_part
from bpecompress._core.coders.part cimport ANS_PART, MIXED_PART, RENEWED_PART
from bpecompress._core.match.repeat cimport first_recent
from bpecompress._core.transforms.columns.format cimport COLUMNS
from bpecompress._core.transforms.columns.joining cimport join_piece, room_for
from bpecompress._core.transforms.columns.table cimport Cursor, Table, read_table
from bpecompress._core.transforms.filter cimport undo_filter


cdef struct Decoders:
    MixedDecoder mixed  # Its output is that of all the coders.
    ANSDecoder ans
    Mark before_tables
    size_t renewals_left


cdef int decode_part(
    Decoders* decoders, Scratch* scratch, const Layout* layout, Reader* reader, size_t size
) except -1 nogil:
    cdef uint8_t coder
    cdef uint8_t* out = decoders.mixed.out.next
    cdef Reader part = read_part(layout, reader, size, &coder)
    if part.fault:
        return 0
    if coder == RENEWED_PART and decoders.renewals_left == 0:
        fail(&part, "a stream renews its tables too often")
    elif coder == MIXED_PART or coder == RENEWED_PART:
        if coder == RENEWED_PART:
            scratch.top, decoders.renewals_left = decoders.before_tables, decoders.renewals_left - 1
            decoders.mixed.has_tables, decoders.mixed.table_basis = False, MAX_PART_SIZE
        if not layout.is_of_version_2:
            decoders.mixed.out.recent = first_recent()
        decode_mixed_part(&decoders.mixed, scratch, &part, size)
    elif coder == ANS_PART:
        decode_ans_part(&decoders.ans, &part, out, size)
    else:
        memcpy(out, part.next, size)
    decoders.mixed.out.next = out + size
    if part.fault:
        reader[0] = part
    return 0


cdef int decode_stream(
    Scratch* scratch, Reader* reader, Layout* layout, size_t stream, uint8_t* out
) except -1 nogil:
    cdef Mark mark = scratch.top
    cdef Decoders decoders
    cdef Reader parts
    cdef size_t piece, size
    decoders.mixed.out.start = decoders.mixed.out.next = out
    decoders.mixed.out.end = out + whole_size(layout, stream)
    decoders.mixed.out.recent = first_recent()
    decoders.mixed.has_tables, decoders.mixed.payload_end = False, reader.end
    decoders.mixed.table_basis = whole_size(layout, stream)
    decoders.before_tables = mark
    decoders.renewals_left = whole_size(layout, stream) // MAX_PART_SIZE
    decoders.ans.precision = decoders.ans.state_count = 0
    for piece in range(layout.whole_count):
        parts = open_reader(reader.start, reader.end - reader.start)
        parts.next += layout.next_parts[piece]
        size = share_start(layout, stream, piece + 1) - share_start(layout, stream, piece)
        while size and not parts.fault:
            decode_part(&decoders, scratch, layout, &parts, min(size, <size_t>MAX_PART_SIZE))
            size -= min(size, <size_t>MAX_PART_SIZE)
        if parts.fault:
            layout.whole_count, parts.end = piece, reader.end
            reader[0] = parts
            break
        layout.next_parts[piece] = parts.next - parts.start
    scratch.top = mark
    return 0


cdef int join_columns(
    Scratch* scratch, Reader* reader, Layout* layout, uint8_t** streams, uint8_t* out
) except -1 nogil:
    cdef Table table
    cdef size_t stream, piece, last = layout.stream_count - 1
    cdef const char* fault = NULL
    table.pool, table.stream_count = streams[0], layout.stream_count
    table.cursors = <Cursor*>take(scratch, table.stream_count * sizeof(Cursor))
    for piece in range(layout.whole_count):
        for stream in range(table.stream_count):
            table.cursors[stream].next = streams[stream] + share_start(layout, stream, piece)
            table.cursors[stream].end = streams[stream] + share_start(layout, stream, piece + 1)
        if piece == 0:
            read_table(&table, scratch, layout.raw_size, &fault)
        if not fault:
            join_piece(
                &table, scratch, out + layout.starts[piece],
                layout.starts[piece + 1] - layout.starts[piece],
                streams[last] + whole_size(layout, last), &fault,
            )
        if fault:
            layout.whole_count, reader.fault, reader.is_unsupported = piece, fault, False
            reader.fault_offset = layout.checks[piece]
            break
    return 0


cdef int decode_pieces(
    Scratch* scratch, Reader* reader, Layout* layout, uint8_t* out
) except -1 nogil:
    """Decode the whole pieces. At a fault, those before it are still decoded, and stay whole."""
    if layout.whole_count == 0:
        return 0
    cdef size_t stream, piece, count = layout.stream_count
    cdef uint8_t** streams = <uint8_t**>take(scratch, count * sizeof(uint8_t*))
    cdef size_t size = layout.raw_size
    if layout.filter.kind == COLUMNS:
        size = room_for(layout.piece_size)
        for stream in range(count):
            size += whole_size(layout, stream)
    cdef uint8_t* memory = out if count == 1 else <uint8_t*>take(scratch, size)
    for stream in range(count):
        streams[stream] = memory
        decode_stream(scratch, reader, layout, stream, memory)
        memory += whole_size(layout, stream)
    if layout.filter.kind == COLUMNS:
        return join_columns(scratch, reader, layout, streams, out)
    for piece in range(layout.whole_count if layout.filter.kind else 0):
        undo_filter(&layout.filter, streams, out, layout.starts[piece], layout.starts[piece + 1])
    return 0
