"""Codes short content under a shared table, and says whether codes of its own might do better."""

from libc.stdint cimport int64_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.bits cimport WRITER_SLACK
from bpecompress._core.base.cursor cimport write_bytes
from bpecompress._core.base.limits cimport MAX_PART_SIZE
from bpecompress._core.base.logarithms cimport BIT, n_log2_n
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.block.headers cimport TABLE_CODES
from bpecompress._core.block.writing cimport EncodedBlock, block_of
from bpecompress._core.coders.table_codes.encoder cimport Parse, encode_table_codes
from bpecompress._core.coders.table_codes.format cimport REPEAT_HEADS, WINDOW, Model
from bpecompress._core.coders.table_codes.table cimport shipped_table
from bpecompress._core.coders.table_codes.tokens cimport Encoder, Token
from bpecompress._core.cost.estimator cimport byte_entropy
from bpecompress._core.select.blocks cimport in_columns, is_within
from bpecompress._core.select.columns cimport NO_CUTTER
from bpecompress._core.select.segments cimport Segment, Segments, find_segments
from bpecompress._core.transforms.columns.numerals cimport is_digit
from bpecompress._core.transforms.filter cimport NO_FILTER


cdef enum:
    BYTE = 8 * BIT
    # The tables of a block's own codes take about this many bytes, and so many bits for each shape.
    OWN_TABLES = 48
    SHAPE_BITS = 6
    NOISE = 15 * BIT // 2  # No text has such an entropy, and no table helps what has.


# What the tokens say about their content.
cdef struct Tally:
    size_t spelled  # The bytes in symbols.
    size_t extra_bits  # Of the repeats.
    int64_t percent_in_numbers  # Of the tokens: those that start or end with a digit.


cdef Tally tally_tokens(const Model* model, const Parse* parse, const uint8_t* raw) noexcept nogil:
    cdef Tally tally = Tally(0, 0, 0)
    cdef Token token
    cdef size_t in_numbers = 0
    cdef size_t is_repeat  # All its bits are set, or none.
    for token in parse.tokens[:parse.count]:
        is_repeat = -<size_t>(token.head < REPEAT_HEADS)
        tally.spelled += token.size & ~is_repeat
        tally.extra_bits += model.heads[token.head].extra_bits & is_repeat
        in_numbers += is_digit(raw[0]) | is_digit(raw[token.size - 1])
        raw += token.size
    tally.percent_in_numbers = 100 * in_numbers // parse.count
    return tally


cdef int64_t price_own_heads(const Parse* parse) noexcept nogil:
    """If each kind of repeat were coded by its frequency, and all symbols were one kind."""
    cdef uint32_t counts[REPEAT_HEADS + 1]
    cdef int64_t price = n_log2_n(parse.count)
    cdef uint32_t count
    cdef Token token
    memset(counts, 0, sizeof(counts))
    for token in parse.tokens[:parse.count]:
        counts[min(token.head, <uint32_t>REPEAT_HEADS)] += 1
    for count in counts:
        price += (count > 0) * SHAPE_BITS * BIT - n_log2_n(count)
    return price


cdef tuple weigh_transforms(
    Scratch* scratch, Effort effort, EncodedBlock plain, const uint8_t* raw, Tally tally
):
    """Returns the better of `plain` and columns, and whether another transform is proposed.

    In so few rows, columns save hardly anything but on numbers, and hardly more than their sample
    shows.
    """
    cdef Segments segments
    cdef Segment segment
    cdef EncodedBlock columns = None
    if effort.columns and tally.percent_in_numbers < effort.columns.least_saving_percent:
        effort.columns = NULL
    with nogil:
        find_segments(&segments, scratch, &effort, raw, plain.raw_size)
    for segment in segments.items[:segments.count]:
        if segment.best.filter.kind != NO_FILTER:
            return plain, True
        if segment.best.columns.cutter != NO_CUTTER and (
            segment.best.columns.percent <= 100 - effort.columns.least_saving_percent
        ):
            if segments.count > 1:
                return plain, True
            columns = in_columns(scratch, &effort, raw, &segment)
    wins = columns and is_within([columns], 100 - effort.columns.least_saving_percent, [plain])
    return columns if wins else plain, False


cdef tuple in_table_codes(
    Scratch* scratch, const Effort* level, SharedTable table, const uint8_t* raw, size_t size,
    int64_t entropy, Tally* tally,
):
    """Returns the block, or None if it would not be smaller, and whether it is in doubt."""
    cdef Mark mark = scratch.top
    cdef const Encoder* encoder = table.encoder()
    cdef uint8_t* payload = <uint8_t*>take(scratch, size + 2 * WRITER_SLACK)
    cdef uint8_t* codes = write_bytes(payload, table.label, table.label_size)
    cdef size_t written, room = size - min(size, table.label_size + 1)
    cdef bint is_in_doubt = True
    cdef Parse parse
    cdef int64_t saving
    with nogil:
        written = encode_table_codes(
            scratch, encoder, level.table_codes, raw, size, codes, room, &parse
        )
        if written and not level.trial:
            tally[0] = tally_tokens(table.model, &parse, raw)
            # Codes of its own would keep the repeats, and code the other bytes by their frequency.
            saving = (<int64_t>written - OWN_TABLES) * BYTE - tally.extra_bits * BIT
            saving -= tally.spelled * entropy
            is_in_doubt = saving > 0 and saving > price_own_heads(&parse)
    block = None
    if written:
        block = block_of(TABLE_CODES, payload[:table.label_size + written], raw, size)
    scratch.top = mark
    return block, is_in_doubt


cdef tuple try_tables(
    Scratch* scratch, const Effort* level, SharedTable given, const uint8_t* raw, size_t size
):
    """Returns the best block that it has found, if any, and whether other codes should be tried.

    The levels with a trial always try them. The shipped table is not even loaded for noise, nor for
    more than a cut may lose.
    """
    cdef EncodedBlock block = None, other
    cdef bint is_in_doubt = True
    if size > WINDOW:
        return block, is_in_doubt
    cdef int64_t entropy = byte_entropy(raw, size)
    cdef Tally tally
    if given is not None:
        block, is_in_doubt = in_table_codes(scratch, level, given, raw, size, entropy, &tally)
    if is_in_doubt and size <= MAX_PART_SIZE and entropy < NOISE:
        other, is_in_doubt = in_table_codes(
            scratch, level, shipped_table(), raw, size, entropy, &tally
        )
        if not is_in_doubt:
            other, is_in_doubt = weigh_transforms(scratch, level[0], other, raw, tally)
        if block is None or other is not None and len(other.payload) < len(block.payload):
            block = other
    return block, is_in_doubt
