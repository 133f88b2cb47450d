"""Codes short content under a shared table, and says whether codes of its own might do better."""

from libc.stdint cimport int64_t, uint32_t

from bpecompress._core.base.bits cimport WRITER_SLACK
from bpecompress._core.base.cursor cimport write_bytes
from bpecompress._core.base.limits cimport MAX_PART_SIZE
from bpecompress._core.base.logarithms cimport BIT, n_log2_n
from bpecompress._core.base.scratch cimport Mark, take, take_zeroed
from bpecompress._core.block.headers cimport TABLE_CODES
from bpecompress._core.block.writing cimport EncodedBlock, block_of
from bpecompress._core.coders.table_codes.encoder cimport Parse, encode_table_codes
from bpecompress._core.coders.table_codes.format cimport REPEAT_HEADS, WINDOW, Model
from bpecompress._core.coders.table_codes.table cimport shipped_table
from bpecompress._core.coders.table_codes.tokens cimport Encoder, Token
from bpecompress._core.cost.estimator cimport byte_entropy


cdef enum:
    # The tables of a block's own codes take about this many bytes, and so many bits for each shape.
    OWN_TABLES = 48
    SHAPE_BITS = 6


cdef int64_t price_in_own_codes(
    Scratch* scratch, const Model* model, const Parse* parse, int64_t entropy
) except -1 nogil:
    """With the same repeats, coded by their own frequencies, and the other bytes by theirs."""
    cdef uint32_t* counts = <uint32_t*>take_zeroed(scratch, (REPEAT_HEADS + 1) * sizeof(uint32_t))
    cdef int64_t price = n_log2_n(parse.count) + OWN_TABLES * 8 * BIT
    cdef size_t head, spelled = 0
    cdef Token token
    for token in parse.tokens[:parse.count]:
        counts[min(token.head, <uint32_t>REPEAT_HEADS)] += 1
        spelled += token.size & -<uint32_t>(token.head >= REPEAT_HEADS)
    for head in range(<size_t>REPEAT_HEADS):
        if counts[head]:
            price += <int64_t>(counts[head] * model.heads[head].extra_bits + SHAPE_BITS) * BIT
            price -= n_log2_n(counts[head])
    return price + spelled * entropy - n_log2_n(counts[REPEAT_HEADS])


cdef tuple in_table_codes(
    Scratch* scratch, const Effort* level, SharedTable table, const uint8_t* raw, size_t size,
    int64_t entropy,
):
    cdef Mark mark = scratch.top
    cdef const Encoder* encoder = table.encoder()
    cdef uint8_t* payload = <uint8_t*>take(scratch, size + 2 * WRITER_SLACK)
    cdef uint8_t* codes = write_bytes(payload, table.label, table.label_size)
    cdef size_t written, room = size - min(size, table.label_size + 1)
    cdef bint is_in_doubt = True
    cdef Parse parse
    with nogil:
        written = encode_table_codes(
            scratch, encoder, level.table_codes, raw, size, codes, room, &parse
        )
        if written and not level.trial:
            is_in_doubt = written > OWN_TABLES and (
                price_in_own_codes(scratch, table.model, &parse, entropy) < <int64_t>written * 8 * BIT
            )
    block = block_of(TABLE_CODES, payload[:codes + written - payload], raw, size) if written else None
    scratch.top = mark
    return block, is_in_doubt


cdef tuple try_tables(
    Scratch* scratch, const Effort* level, SharedTable given, const uint8_t* raw, size_t size
):
    """Returns the smallest block under a table, if any, and whether other codes should be tried.

    The levels with a trial always try them. The shipped table is not even loaded for noise, nor for
    more than a cut may lose.
    """
    cdef EncodedBlock block = None, other
    cdef bint is_in_doubt = True
    if size > WINDOW:
        return block, is_in_doubt
    cdef int64_t entropy = byte_entropy(raw, size)
    if given is not None:
        block, is_in_doubt = in_table_codes(scratch, level, given, raw, size, entropy)
    if is_in_doubt and size <= MAX_PART_SIZE and (entropy < 15 * BIT // 2 or size < 256):
        other, is_in_doubt = in_table_codes(scratch, level, shipped_table(), raw, size, entropy)
        if block is None or other is not None and len(other.payload) < len(block.payload):
            block = other
    return block, is_in_doubt
