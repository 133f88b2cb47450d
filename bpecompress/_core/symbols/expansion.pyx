"""The decoding loops: a look-up and a copy for each code.

Each appends the symbols of `count` codes, and returns the new end, or NULL if that would pass
`out_end`. Slots are the faster while long symbols are rare, and spans once they are common.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport lowest_bit, prefetch, usually
from bpecompress._core.symbols.spelling cimport POOL_SLACK, copy_wide

ctypedef fused Code:
    uint8_t
    uint16_t

cdef enum:
    GROUP = 8  # Codes for each test of the bounds.
    HALF_SLOT = 8
    RUN = 512  # Spans that are placed before any is copied.


cdef inline uint8_t* copy_checked(
    const Slot* slot, const uint8_t* pool, uint8_t* out, uint8_t* out_end
) noexcept nogil:
    """Append any one symbol, however near the end. Returns NULL if it does not fit."""
    cdef size_t room = out_end - out
    cdef Span span = Span(0, slot.size)
    cdef const uint8_t* text = &slot.text[0]
    if slot.size == IN_POOL:
        memcpy(&span, slot.text, sizeof(Span))
        text = pool + span.start
        if room >= span.size + POOL_SLACK:
            copy_wide(out, text, span.size)
            return out + span.size
    if span.size > room:
        return NULL
    memcpy(out, text, span.size)
    return out + span.size


cdef inline uint8_t* expand_slots(
    const Code* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil:
    """A short symbol stores at most a slot and advances by less, so GROUP slots of room will do."""
    cdef const Code* codes_end = codes + count
    cdef const Slot* slot
    cdef size_t _, size = 0
    while True:
        while codes_end - codes >= GROUP and <size_t>(out_end - out) >= GROUP * sizeof(Slot):
            prefetch(out + 512)
            for _ in range(<size_t>GROUP):
                slot = &slots[codes[0]]
                size = slot.size
                if by_halves and usually(size <= HALF_SLOT):
                    memcpy(out, slot, HALF_SLOT)
                elif size != IN_POOL:
                    memcpy(out, slot, sizeof(Slot))
                else:
                    break
                out += size
                codes += 1
            if size == IN_POOL:
                break
        if codes == codes_end:
            return out
        out = copy_checked(&slots[codes[0]], pool, out, out_end)
        if out == NULL:
            return NULL
        codes += 1


cdef uint8_t* expand_bytes(
    const uint8_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil:
    if by_halves:
        return expand_slots(codes, count, slots, pool, out, out_end, True)
    return expand_slots(codes, count, slots, pool, out, out_end, False)


cdef uint8_t* expand_words(
    const uint16_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil:
    if by_halves:
        return expand_slots(codes, count, slots, pool, out, out_end, True)
    return expand_slots(codes, count, slots, pool, out, out_end, False)


# Symbol i of a run goes from pool[starts[i]] to out[places[i]:places[i + 1]].
cdef struct Plan:
    uint32_t starts[RUN]
    uint32_t places[RUN + 1]


cdef inline void copy_heads(
    const Plan* plan, size_t count, const uint8_t* pool, uint8_t* out, size_t width
) noexcept nogil:
    """Copy `width` bytes for each symbol, whatever its size. The next overwrites any excess."""
    cdef uint8_t heads[GROUP][16]
    cdef size_t places[GROUP]
    cdef size_t i, j, halves = width // 16, step = GROUP // halves
    for i in range(count // step):
        for j in range(<size_t>GROUP):
            memcpy(heads[j], pool + plan.starts[step * i + j // halves] + j % halves * 16, 16)
            places[j] = plan.places[step * i + j // halves]
        for j in range(<size_t>GROUP):
            memcpy(out + places[j] + j % halves * 16, heads[j], 16)


cdef inline void copy_tails(
    const Plan* plan, size_t count, const uint8_t* pool, uint8_t* out, size_t width
) noexcept nogil:
    """Complete the symbols that are longer than `width`, and touch nothing beyond them."""
    cdef uint8_t is_long[RUN + 64]
    cdef size_t i, word, size, end
    cdef uint64_t mask
    cdef const uint8_t* text
    cdef uint8_t* place
    for i in range(count):
        is_long[i] = <int>(plan.places[i + 1] - plan.places[i]) > <int>width
    memset(is_long + count, 0, 64)
    for word in range((count + 63) // 64):
        mask = 0
        for i in range(8):  # The product gathers one bit from each byte.
            mask |= load64(is_long + 64 * word + 8 * i) * 0x0102040810204080ULL >> 56 << 8 * i
        while mask:
            i = 64 * word + lowest_bit(mask)
            mask &= mask - 1
            text, place = pool + plan.starts[i], out + plan.places[i]
            size = plan.places[i + 1] - plan.places[i]
            if size > 4 * width:
                memcpy(place, text, size)
                continue
            for i in range(2, 5):
                end = min(i * width, size)
                memcpy(place + end - width, text + end - width, width)


cdef uint8_t* expand_spans(
    const uint16_t* codes, size_t count, const Span* spans, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil:
    """Plans a run of copies before it makes any, so that no branch depends on a symbol's size.

    Symbols must be below 4 MiB, for the places to fit in 31 bits.
    """
    cdef Plan plan
    cdef size_t i, run, loose, room
    cdef uint32_t size
    cdef Span span
    while count:
        run, size, room = min(count, <size_t>RUN), 0, out_end - out
        for i in range(run):
            span = spans[codes[i]]
            plan.starts[i], plan.places[i] = span.start, size
            size += span.size
        plan.places[run] = size
        if size > room:
            return NULL
        loose = run - run % GROUP  # Symbols that have room for a copy that is too wide.
        while loose and plan.places[loose - 1] + POOL_SLACK > room:
            loose -= GROUP
        if size > 9 * run:
            copy_heads(&plan, loose, pool, out, 32)
            copy_tails(&plan, loose, pool, out, 32)
        else:
            copy_heads(&plan, loose, pool, out, 16)
            copy_tails(&plan, loose, pool, out, 16)
        for i in range(loose, run):
            memcpy(out + plan.places[i], pool + plan.starts[i], plan.places[i + 1] - plan.places[i])
        codes += run
        count -= run
        out += size
    return out
