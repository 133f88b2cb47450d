"""Makes a table of wide rules ready for decoding, and expands its codes."""

from bpecompress._core.base.limits cimport LITERALS, MAX_SYMBOL_SIZE, spelled_budget
from bpecompress._core.base.scratch cimport take
from bpecompress._core.entropy.class_codes cimport CLASSES
from bpecompress._core.grammar.expansion cimport (
    HALF_SLOT, SLOT_TEXT, expand_literals, expand_spans, expand_words, fill_slot, span_of
)
from bpecompress._core.grammar.spelling cimport size_of
from bpecompress._core.grammar.table_reader cimport WideTable, read_table


cdef enum:
    WORTH_CHOOSING = 4096  # For less content, choosing a loop takes longer than it can save.
    PROBES = 32  # At most this many symbols of each class are looked at to choose the loop.
    LONG_PERCENT = 7  # The share of long symbols at which both loops are equally fast.
    HALF_PERCENT = 4  # The same for symbols over half a slot: see `halves_pay`.


cdef size_t percent_longer(const WideTable* table, size_t size) noexcept nogil:
    """The share of the codes whose symbols have more bytes than `size`, as the table suggests it.

    Classes are used about equally often, and so are the symbols within one.
    """
    cdef size_t class_, i, count, step, long_ones, share = 0
    for class_ in range(<size_t>CLASSES):
        count = table.classes.counts[class_]
        step, long_ones = count // PROBES + 1, 0
        for i in range(count // step):
            long_ones += size_of(
                &table.spellings, table.symbols[table.classes.first_ranks[class_] + i * step]
            ) > size
        share += 100 * long_ones * step // max(count, <size_t>1)
    return share // CLASSES


cdef bint read_codebook(
    Codebook* book, Scratch* scratch, Reader* reader, size_t raw_size
) except -1 nogil:
    """Read a table that serves `raw_size` bytes, and return whether it is valid."""
    cdef WideTable table
    if not read_table(&table, scratch, reader, MAX_SYMBOL_SIZE, spelled_budget(raw_size)):
        return False
    cdef const uint8_t* pool = table.spellings.pool
    cdef Slot* slots = NULL
    cdef Span* spans = NULL
    cdef size_t rank
    cdef bint chooses = raw_size >= WORTH_CHOOSING
    book.by_halves = chooses and percent_longer(&table, HALF_SLOT) < HALF_PERCENT
    if chooses and not book.by_halves and percent_longer(&table, SLOT_TEXT) > LONG_PERCENT:
        spans = <Span*>take(scratch, table.rank_count * sizeof(Span))
        for rank in range(table.rank_count):
            spans[rank] = span_of(&table.spellings, table.symbols[rank])
    else:
        slots = <Slot*>take(scratch, table.rank_count * sizeof(Slot))
        for rank in range(table.rank_count):
            fill_slot(&slots[rank], pool, span_of(&table.spellings, table.symbols[rank]))
    book.classes, book.slots, book.spans, book.pool = table.classes, slots, spans, pool
    book.literals = NULL
    if table.symbol_count == LITERALS:
        book.literals = <uint8_t*>take(scratch, table.rank_count)
        for rank in range(table.rank_count):
            book.literals[rank] = table.spellings.literals[table.symbols[rank]]
    return True


cdef uint8_t* expand_ranks(
    const Codebook* book, const uint16_t* ranks, size_t count, uint8_t* out, uint8_t* out_end
) noexcept nogil:
    if book.literals:
        return expand_literals(ranks, count, book.literals, out, out_end)
    if book.spans:
        return expand_spans(ranks, count, book.spans, book.pool, out, out_end)
    return expand_words(ranks, count, book.slots, book.pool, out, out_end, book.by_halves)
