from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.hints cimport if_below, if_below_64
from bpecompress._core.grammar.spelling cimport Spellings, size_of


cdef enum:
    SLOT_TEXT = 15
    HALF_SLOT = 8
    IN_POOL = 0x80  # A slot with this `size` holds a span in place of its text.
    LOOSE_ROOM = 128  # With this much room to spare, the loops never take their slow path.


# A span says where a symbol lies in the pool.
cdef struct Span:
    uint32_t start
    uint32_t size


# A slot holds a short symbol, so that one 16-byte load has both its text and its size.
cdef struct Slot:
    uint8_t text[SLOT_TEXT]
    uint8_t size


cdef inline Span span_of(const Spellings* spellings, size_t symbol) noexcept nogil:
    return Span(spellings.starts[symbol], size_of(spellings, symbol))


cdef inline void fill_slot(Slot* slot, const uint8_t* pool, Span span) noexcept nogil:
    """Which symbols are short cannot be predicted, so this has no branch."""
    cdef uint64_t as_text, as_span
    memcpy(&as_text, pool + span.start, sizeof(Span))
    memcpy(&as_span, &span, sizeof(Span))
    as_text = if_below_64(span.size, SLOT_TEXT + 1, as_text, as_span)
    memcpy(slot, pool + span.start, sizeof(Slot))
    memcpy(slot, &as_text, sizeof(Span))
    slot.size = if_below(span.size, SLOT_TEXT + 1, span.size, IN_POOL)


cdef inline bint halves_pay(size_t raw_size, size_t code_count) noexcept nogil:
    """Half a slot crosses fewer cache lines, but a symbol that needs more costs a misprediction.

    The two balance where the mean symbol has two and a half bytes.
    """
    return 2 * raw_size < 5 * code_count


cdef uint8_t* expand_bytes(
    const uint8_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil
cdef uint8_t* expand_words(
    const uint16_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil
cdef uint8_t* expand_literals(
    const uint16_t* codes, size_t count, const uint8_t* values, uint8_t* out, uint8_t* out_end
) noexcept nogil
cdef uint8_t* expand_spans(
    const uint16_t* codes, size_t count, const Span* spans, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil
cdef bint expand_noting_ends(
    const uint16_t* codes, size_t count, const Slot* slots, const Span* spans, const uint8_t* pool,
    uint8_t* out, size_t room, uint32_t* ends, bint by_halves,
) noexcept nogil
