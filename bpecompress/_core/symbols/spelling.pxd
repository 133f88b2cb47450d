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


cdef struct Rule:
    uint16_t left
    uint16_t right


# All symbols, spelled out back to back: symbol s is pool[starts[s]:starts[s + 1]].
cdef struct Spellings:
    uint32_t* starts
    uint8_t* depths
    uint8_t* pool


cdef inline size_t spelled_budget(size_t raw_size) noexcept nogil:
    return min(raw_size * MAX_SPELLED_FACTOR, <size_t>MAX_SPELLED_SIZE)


cdef inline size_t size_of(const Spellings* spellings, size_t symbol) noexcept nogil:
    return spellings.starts[symbol + 1] - spellings.starts[symbol]


cdef inline void copy_wide(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """Copy at least `size` bytes and up to 31 more. `text` may end right before `out`."""
    cdef uint8_t low[16]
    cdef uint8_t high[16]
    cdef size_t done = 0
    while True:
        memcpy(low, text + done, 16)
        memcpy(high, text + done + 16, 16)
        memcpy(out + done, low, 16)
        memcpy(out + done + 16, high, 16)
        done += 32
        if done >= size:
            return


cdef void measure_literals(Spellings* spellings) noexcept nogil
cdef const char* measure_rules(
    Spellings* spellings, const Rule* rules, size_t count, size_t max_size, size_t budget
) noexcept nogil
cdef void spell_literals(Spellings* spellings) noexcept nogil
cdef void spell_rules(Spellings* spellings, const Rule* rules, size_t count) noexcept nogil
