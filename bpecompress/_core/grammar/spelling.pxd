# Spells each rule's symbol out once, so that decoding a code is a single copy.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.cursor cimport Reader, fail
from bpecompress._core.base.hints cimport rarely
from bpecompress._core.base.limits cimport LITERALS, MAX_DEPTH
from bpecompress._core.base.scratch cimport Scratch, take


cdef enum:
    POOL_SLACK = 32  # Bytes past a pool's last symbol that a wide copy may touch.


cdef struct Rule:
    uint16_t left
    uint16_t right


# All symbols, spelled out back to back: symbol s is pool[starts[s]:starts[s + 1]].
cdef struct Spellings:
    uint32_t* starts
    uint8_t* depths
    uint8_t* pool
    uint8_t literals[LITERALS]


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


cdef inline void copy_symbol(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """The same with half the stores, where few symbols are long."""
    cdef uint8_t head[16]
    if rarely(size > sizeof(head)):
        copy_wide(out, text, size)
    else:
        memcpy(out, memcpy(head, text, sizeof(head)), sizeof(head))


cdef inline int start_spellings(
    Spellings* spellings, Scratch* scratch, size_t most_rules
) except -1 nogil:
    """Make each literal stand for its own number. A caller may then change `literals`."""
    cdef uint32_t* starts = <uint32_t*>take(scratch, (LITERALS + most_rules + 1) * sizeof(uint32_t))
    cdef uint32_t value
    spellings.starts = starts
    spellings.depths = <uint8_t*>take(scratch, LITERALS + most_rules)
    memset(spellings.depths, 0, LITERALS)
    for value in range(<uint32_t>LITERALS):
        starts[value] = spellings.literals[value] = value
    starts[LITERALS] = LITERALS
    return 0


cdef inline bint spell_rules(
    Spellings* spellings, Scratch* scratch, const Rule* rules, size_t count, size_t max_size,
    size_t budget, Reader* reader,
) except -1 nogil:
    """Measure rules that name earlier symbols only, and spell them in a new pool.

    `budget` bounds the sum of their sizes. A limit that they break becomes a fault of `reader`.
    """
    cdef uint32_t* starts = spellings.starts
    cdef uint8_t* depths = spellings.depths
    cdef size_t i, left, right, left_size, right_size, size, depth, start, end = LITERALS
    for i in range(count):
        left, right = rules[i].left, rules[i].right
        size = starts[left + 1] - starts[left] + starts[right + 1] - starts[right]
        depth = 1 + max(depths[left], depths[right])
        end += size
        if size > max_size:
            return fail(reader, "a rule makes a symbol that is too long")
        if depth > MAX_DEPTH:
            return fail(reader, "rules are nested more than 255 deep")
        if end > LITERALS + budget:
            return fail(reader, "the rules spell out too much for the data that they serve")
        starts[LITERALS + i + 1] = end
        depths[LITERALS + i] = depth
    cdef uint8_t* pool = <uint8_t*>take(scratch, end + POOL_SLACK)
    spellings.pool = <uint8_t*>memcpy(pool, spellings.literals, LITERALS)
    # A rule's halves are spelled before it, so there is no recursion.
    for i in range(count):
        left, right = starts[rules[i].left], starts[rules[i].right]
        left_size = starts[rules[i].left + 1] - left
        right_size = starts[rules[i].right + 1] - right
        start = starts[LITERALS + i]
        copy_symbol(pool + start, pool + left, left_size)
        copy_symbol(pool + start + left_size, pool + right, right_size)
    return True
