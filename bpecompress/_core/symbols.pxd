from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy


# The limits of docs/format.md, "Symbols and rules".
cdef enum:
    MAX_SYMBOL_SIZE = 4096
    MAX_DEPTH = 255
    MAX_SPELLED_FACTOR = 16
    MAX_SPELLED_SIZE = 1 << 24

cdef enum:
    LITERALS = 256  # Symbols below this number are literals; rule i makes symbol LITERALS + i.
    POOL_SLACK = 32  # Bytes past a pool's last symbol that a wide copy may touch.
    SLOT_TEXT = 15
    IN_POOL = 0x80  # The `size` of a slot that points into the pool.


cdef struct Rule:
    uint16_t left
    uint16_t right


# All symbols, spelled out back to back: symbol s is pool[starts[s]:starts[s + 1]].
cdef struct Spellings:
    uint32_t* starts
    uint8_t* depths
    uint8_t* pool


# What the decoding loop knows of a code: one 16-byte load has both its text and its size. If the
# text does not fit, its place holds two uint32: a start in the pool, and a size.
cdef struct Slot:
    uint8_t text[SLOT_TEXT]
    uint8_t size


cdef inline size_t spelled_budget(size_t raw_size) noexcept nogil:
    return min(raw_size * MAX_SPELLED_FACTOR, <size_t>MAX_SPELLED_SIZE)


cdef inline void fill_slot(Slot* slot, const Spellings* spellings, size_t symbol) noexcept nogil:
    cdef uint32_t start = spellings.starts[symbol]
    cdef uint32_t size = spellings.starts[symbol + 1] - start
    if size <= SLOT_TEXT:
        memcpy(slot, spellings.pool + start, sizeof(Slot))
        slot.size = size
    else:
        memcpy(slot.text, &start, 4)
        memcpy(slot.text + 4, &size, 4)
        slot.size = IN_POOL


cdef void measure_literals(Spellings* spellings) noexcept nogil
cdef const char* measure_rules(
    Spellings* spellings, const Rule* rules, size_t count, size_t max_size, size_t budget
) noexcept nogil
cdef void spell_literals(Spellings* spellings) noexcept nogil
cdef void spell_rules(Spellings* spellings, const Rule* rules, size_t count) noexcept nogil
cdef uint8_t* expand_bytes(
    const uint8_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil
cdef uint8_t* expand_words(
    const uint16_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil
