"""Cuts content into segments, and makes a block of each: filtered, in columns, or stored."""

from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.block.headers cimport BYTE_CODES, STORED
from bpecompress._core.block.writing cimport (
    block_of, block_of_streams, cut_into_parts, size_of_streams
)
from bpecompress._core.coders.byte_codes.encoder cimport encode_byte_codes
from bpecompress._core.coders.part cimport Stream
from bpecompress._core.select.columns cimport NO_CUTTER, gather_lines, win_beyond_doubt
from bpecompress._core.select.segments cimport Segments, find_segments
from bpecompress._core.select.streams cimport encode_streams
from bpecompress._core.settings cimport ColumnEffort
from bpecompress._core.transforms.columns.cutters cimport find_byte, line_end_of
from bpecompress._core.transforms.columns.format cimport MAX_ENTRIES, most_entries
from bpecompress._core.transforms.columns.model cimport Model, make_model
from bpecompress._core.transforms.columns.splitting cimport split_into_columns
from bpecompress._core.transforms.filter cimport NO_FILTER, split_by_filter
from bpecompress._core.transforms.split cimport Split


cdef enum:
    # A kind without pieces holds at most this much, which is then all that a cut costs.
    LARGEST_UNCUT = 1 << 17
    # Byte codes have the smallest tables, so they are tried against a payload of up to this size.
    SMALL_PAYLOAD = 640
    # Columns that are in doubt are tried on one byte in this many, and on at least so much.
    TRIED_SHARE = 16
    LEAST_TRIED = 24 << 10
    # Columns lose about this much of a trial to their fixed costs, which the whole would spread.
    TRIAL_ALLOWANCE = 2400


cdef EncodedBlock in_byte_codes(
    Scratch* scratch, const ByteEffort* effort, const uint8_t* raw, size_t size
):
    """Content that they do not shrink is stored, and so is all of it if `effort` is NULL."""
    cdef Mark mark = scratch.top
    cdef uint8_t* out = <uint8_t*>take(scratch, size)
    cdef size_t written = 0
    if effort:
        with nogil:
            written = encode_byte_codes(scratch, effort, raw, size, out, size - 1)
    block = block_of(
        BYTE_CODES if written else STORED, out[:written] if written else raw[:size], raw, size
    )
    scratch.top = mark
    return block


cdef list encode_uncut(Scratch* scratch, const ByteEffort* effort, const uint8_t* raw, size_t size):
    cdef size_t start
    return [
        in_byte_codes(scratch, effort, raw + start, min(size - start, <size_t>LARGEST_UNCUT))
        for start in range(0, size, LARGEST_UNCUT)
    ]


cdef EncodedBlock in_columns(
    Scratch* scratch, const Effort* level, const uint8_t* raw, const Segment* segment
):
    """Returns None if the text does not fit the format's limits for columns."""
    cdef Mark mark = scratch.top
    cdef Model model
    cdef Split split
    cdef Stream* streams = NULL
    cdef size_t size = segment.end - segment.start
    raw += segment.start
    with nogil:
        if make_model(
            &model, scratch, raw, size, segment.best.columns.cutter, level.columns
        ) and split_into_columns(&split, scratch, &model):
            streams = cut_into_parts(scratch, &split)
            encode_streams(streams, split.stream_count, scratch, level, are_columns=True)
    block = block_of_streams(scratch, &split, streams, raw) if streams else None
    scratch.top = mark
    return block


cdef list in_columns_or_halves(
    Scratch* scratch, const Effort* level, const uint8_t* raw, Segment segment
):
    """The limits grow with a block only up to a size, so a longer text that breaks them is halved.

    Returns None if some part of it still does not fit.
    """
    block = in_columns(scratch, level, raw, &segment)
    if block is not None:
        return [block]
    cdef const uint8_t* text = raw + segment.start
    cdef size_t size = segment.end - segment.start
    if most_entries(size) < MAX_ENTRIES:
        return None
    cdef size_t line_end = find_byte(text, size // 2, size * 3 // 4, line_end_of(text, size))
    cdef Segment rest = segment
    segment.end = rest.start = segment.start + line_end + 1
    front = in_columns_or_halves(scratch, level, raw, segment)
    back = front and in_columns_or_halves(scratch, level, raw, rest)
    return back and front + back


cdef list encode_filtered(
    Scratch* scratch, const Effort* level, const uint8_t* raw, const Segment* segment
):
    cdef Mark mark = scratch.top
    cdef Split split
    cdef Stream* streams
    cdef size_t payload_size, size = segment.end - segment.start
    raw += segment.start
    with nogil:
        split_by_filter(&split, scratch, &segment.best.filter, raw, size)
        streams = cut_into_parts(scratch, &split)
        encode_streams(streams, split.stream_count, scratch, level, are_columns=False)
        payload_size = size_of_streams(&split, streams)
    blocks = None
    if payload_size <= SMALL_PAYLOAD and size <= LARGEST_UNCUT:
        blocks = encode_uncut(scratch, level.byte_codes, raw, size)
    elif payload_size >= size:
        blocks = encode_uncut(scratch, NULL, raw, size)
    if not blocks or payload_size < min(size, <size_t>len(blocks[0].payload)):
        blocks = [block_of_streams(scratch, &split, streams, raw)]
    scratch.top = mark
    return blocks


cdef int64_t size_of_payloads(list blocks) except -1:
    return sum([len(block.payload) for block in blocks])


cdef bint is_within(list blocks, int64_t percent, list plain_blocks) except -1:
    return 100 * size_of_payloads(blocks) <= percent * size_of_payloads(plain_blocks)


cdef bint is_worth_columns(
    Scratch* scratch, const Effort* level, const uint8_t* raw, const Segment* segment
) except -1:
    """Where the prices leave it open, a larger sample of a long segment is encoded both ways."""
    cdef const ColumnEffort* effort = level.columns
    cdef size_t size = segment.end - segment.start
    cdef size_t room = max(size // TRIED_SHARE, <size_t>LEAST_TRIED)
    if segment.best.columns.percent <= 100 - effort.least_saving_percent or size < 4 * room:
        return True
    cdef Mark mark = scratch.top
    cdef uint8_t* lines = <uint8_t*>take(scratch, room)
    cdef Segment sample = segment[0]
    sample.start, sample.end = 0, gather_lines(lines, room, raw + segment.start, size)
    block = in_columns(scratch, level, lines, &sample)
    is_worth_it = block is not None and is_within(
        [block], effort.most_hoped_percent + 100 * TRIAL_ALLOWANCE // room,
        encode_filtered(scratch, level, lines, &sample),
    )
    scratch.top = mark
    return is_worth_it


cdef tuple try_columns(
    Scratch* scratch, const Effort* level, const uint8_t* raw, const Segment* segment
):
    """Returns whether they win, and the winner's blocks if those have been encoded."""
    blocks = None
    if segment.best.columns.cutter != NO_CUTTER and is_worth_columns(scratch, level, raw, segment):
        blocks = in_columns_or_halves(scratch, level, raw, segment[0])
    if blocks is None:
        return False, None
    cdef size_t size = segment.end - segment.start, coded_size = size_of_payloads(blocks)
    cdef bint is_sure
    with nogil:
        is_sure = not level.trial and win_beyond_doubt(
            &segment.best.columns, scratch, level.columns, raw + segment.start, size, coded_size
        )
    plain = None if is_sure else encode_filtered(scratch, level, raw, segment)
    if is_sure or is_within(blocks, 100 - level.columns.least_saving_percent, plain):
        return True, blocks
    return False, plain


cdef inline bint is_cut_for_columns(const Segment* before) noexcept nogil:
    """Whether nothing else parts this segment from the next."""
    cdef const Segment* after = before + 1
    return before.best.filter.kind == after.best.filter.kind == NO_FILTER and (
        before.best.columns.cutter != after.best.columns.cutter
    )


cdef list encode_segments(Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size):
    """Where columns lose, the cuts that were made for them are undone."""
    cdef Segments segments
    cdef size_t i, last, first = 0
    with nogil:
        find_segments(&segments, scratch, level, raw, size)
    tried = [try_columns(scratch, level, raw, segments.items + i) for i in range(segments.count)]
    blocks = encode_uncut(scratch, NULL, raw, segments.items.start)
    while first < segments.count:
        last, (wins, encoded) = first, tried[first]
        while not wins and last + 1 < segments.count and not tried[last + 1][0] and (
            is_cut_for_columns(segments.items + last)
        ):
            last, encoded = last + 1, None
        segments.items[first].end = segments.items[last].end
        blocks += encoded or encode_filtered(scratch, level, raw, segments.items + first)
        first = last + 1
    return blocks
