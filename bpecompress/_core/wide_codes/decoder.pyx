"""Decodes the payload of a wide-code block."""

from libc.stdint cimport uint16_t

from bpecompress._core.base.bits cimport BitReader, is_spent
from bpecompress._core.base.cursor cimport fail, read_bytes, read_varint
from bpecompress._core.base.limits cimport MAX_SYMBOL_SIZE, spelled_budget
from bpecompress._core.base.scratch cimport take
from bpecompress._core.simd.kernels cimport unpack_codes
from bpecompress._core.symbols.expansion cimport (
    SLOT_TEXT, Slot, Span, expand_spans, expand_words, fill_slot, halves_pay, span_of
)
from bpecompress._core.symbols.spelling cimport size_of
from bpecompress._core.wide_codes.classes cimport CLASSES
from bpecompress._core.wide_codes.table_reader cimport WideTable, read_table


cdef enum:
    UNPACK_RUN = 2048  # Codes unpacked at a time, to stay in L1. A multiple of 4.
    PROBES = 128  # Symbols of each class that are looked at to choose the loop.
    LONG_PERCENT = 7  # The share of long symbols at which both loops are equally fast.


cdef bint long_symbols_are_common(const WideTable* table) noexcept nogil:
    """Classes are used about equally often, and so are the symbols within one."""
    cdef size_t class_, i, rank, count, long_ones = 0
    for class_ in range(<size_t>CLASSES):
        count = table.classes.counts[class_]
        for i in range(<size_t>PROBES if count else 0):
            rank = table.classes.first_ranks[class_] + i * count // PROBES
            long_ones += size_of(&table.spellings, table.symbols[rank]) > SLOT_TEXT
    return 100 * long_ones > LONG_PERCENT * CLASSES * PROBES


cdef bint decode_codes(
    Reader* reader, const WideTable* table, void* entries, uint8_t* out, size_t size
) noexcept nogil:
    """`entries` has room for a slot for each rank."""
    cdef size_t rank, run, count = read_varint(reader, size, "a block has more codes than bytes")
    cdef const uint8_t* class_bytes = read_bytes(reader, (count + 3) // 4)
    if reader.fault:
        return False
    if count % 4 and class_bytes[count // 4] >> 2 * (count % 4):
        return fail(reader, "the padding after a block's classes is not zero")
    cdef BitReader offsets = BitReader(reader.next, reader.end - reader.next, 0)
    cdef uint16_t ranks[UNPACK_RUN]
    cdef uint8_t* out_end = out + size
    cdef const uint8_t* pool = table.spellings.pool
    cdef bint use_spans = long_symbols_are_common(table), by_halves = halves_pay(size, count)
    cdef Span span
    for rank in range(table.rank_count):
        span = span_of(&table.spellings, table.symbols[rank])
        if use_spans:
            (<Span*>entries)[rank] = span
        else:
            fill_slot(<Slot*>entries + rank, pool, span)
    while count and out:
        run = min(count, <size_t>UNPACK_RUN)
        if not unpack_codes(class_bytes, run, &offsets, &table.classes, ranks):
            return fail(reader, "a code is past the end of its class")
        if use_spans:
            out = expand_spans(ranks, run, <Span*>entries, pool, out, out_end)
        else:
            out = expand_words(ranks, run, <Slot*>entries, pool, out, out_end, by_halves)
        class_bytes += run // 4
        count -= run
    if out != out_end:
        return fail(reader, "a block's codes do not add up to its raw size")
    return is_spent(&offsets) or fail(reader, "a block's offsets do not end with its last code")


cdef bint decode_wide_codes(
    Scratch* scratch, Reader* reader, uint8_t* out, size_t size
) except -1 nogil:
    cdef WideTable table
    return read_table(
        &table, scratch, reader, MAX_SYMBOL_SIZE, spelled_budget(size)
    ) and decode_codes(reader, &table, take(scratch, table.rank_count * sizeof(Slot)), out, size)
