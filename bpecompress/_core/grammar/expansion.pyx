"""The decoding loops: a look-up and a copy for each code.

Each appends the symbols of `count` codes, and returns the new end, or NULL if that would pass
`out_end`. Slots are the faster while long symbols are rare, and spans once they are common.
The pool must be readable for POOL_SLACK bytes past its last symbol. No other buffer needs slack.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memset

from bpecompress._core.base.bits cimport MASK_BITS, gather_flags
from bpecompress._core.base.hints cimport lowest_bit, prefetch, usually
from bpecompress._core.grammar.spelling cimport POOL_SLACK, copy_wide


cdef extern from "sums.h" nogil:
    void add_eight_bytes(uint32_t* out, uint32_t base, uint64_t addends)  # The lowest is first.
    const uint64_t RUNNING_SUM "0x0101010101010101ULL"  # A product adds the bytes below to each.

ctypedef fused Code:
    uint8_t
    uint16_t

cdef enum:
    GROUP = 8  # This many codes share one test of the bounds.
    PREFETCH_DISTANCE = 512  # The output is fetched this many bytes before it is written.

    RUN = 512  # This many spans are placed before any is copied.
    PIECE = 16  # One load or store moves this many bytes.
    # Every symbol gets a head of one piece or two. Two must not exceed POOL_SLACK.
    NARROW_HEAD = PIECE
    WIDE_HEAD = 2 * PIECE
    WIDE_HEAD_MEAN = 9  # Wide heads are the faster once a run's mean symbol is longer than this.
    MOST_HEADS = 4  # A symbol of up to this many heads is copied without a call to `memcpy`.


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
    uint8_t* out, uint8_t* out_end, bint by_halves, bint notes_ends, uint32_t* ends,
) noexcept nogil:
    """A short symbol stores at most a slot and advances by less, so GROUP slots of room will do."""
    cdef const Code* codes_end = codes + count
    cdef const Slot* slot
    cdef const uint8_t* start
    cdef uint64_t sizes
    cdef size_t i, done, size
    while True:
        while codes_end - codes >= GROUP and <size_t>(out_end - out) >= GROUP * sizeof(Slot):
            prefetch(out + PREFETCH_DISTANCE)
            start, sizes, done = out, 0, GROUP
            for i in range(<size_t>GROUP):
                slot = &slots[codes[i]]
                size = slot.size
                if by_halves and usually(size <= HALF_SLOT):
                    memcpy(out, slot, HALF_SLOT)
                elif usually(size != IN_POOL):
                    memcpy(out, slot, sizeof(Slot))
                else:
                    done = i
                    break
                out, sizes = out + size, sizes | <uint64_t>size << 8 * i
            codes += done
            if notes_ends:  # Stores that alternate between two buffers are slow, so these wait.
                add_eight_bytes(ends, <size_t>start, sizes * RUNNING_SUM)
                ends += done
            if done < GROUP:
                break
        if codes == codes_end:
            return out
        out = copy_checked(&slots[codes[0]], pool, out, out_end)
        if out == NULL:
            return NULL
        codes += 1
        if notes_ends:
            ends[0], ends = <uint32_t><size_t>out, ends + 1


cdef uint8_t* expand_bytes(
    const uint8_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil:
    if by_halves:
        return expand_slots(codes, count, slots, pool, out, out_end, True, False, NULL)
    return expand_slots(codes, count, slots, pool, out, out_end, False, False, NULL)


cdef uint8_t* expand_words(
    const uint16_t* codes, size_t count, const Slot* slots, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, bint by_halves,
) noexcept nogil:
    if by_halves:
        return expand_slots(codes, count, slots, pool, out, out_end, True, False, NULL)
    return expand_slots(codes, count, slots, pool, out, out_end, False, False, NULL)


cdef uint8_t* expand_literals(
    const uint16_t* codes, size_t count, const uint8_t* values, uint8_t* out, uint8_t* out_end
) noexcept nogil:
    """Every symbol is one byte, so no store waits for the size of the one before."""
    if count > <size_t>(out_end - out):
        return NULL
    cdef size_t i, j
    for i in range(count // GROUP):
        for j in range(<size_t>GROUP):
            out[GROUP * i + j] = values[codes[GROUP * i + j]]
    for i in range(count - count % GROUP, count):
        out[i] = values[codes[i]]
    return out + count


# Symbol i of a run goes from pool[starts[i]] to out[places[i]:places[i + 1]].
cdef struct Plan:
    uint32_t starts[RUN]
    uint32_t places[RUN + 1]


cdef inline void copy_heads(
    const Plan* plan, size_t count, const uint8_t* pool, uint8_t* out, size_t width
) noexcept nogil:
    """Copy `width` bytes for each symbol, whatever its size. The next overwrites any excess."""
    cdef uint8_t heads[GROUP][PIECE]
    cdef size_t places[GROUP]
    cdef size_t i, j, symbol, pieces = width // PIECE, step = GROUP // pieces
    for i in range(count // step):
        for j in range(<size_t>GROUP):
            symbol = step * i + j // pieces
            memcpy(heads[j], pool + plan.starts[symbol] + j % pieces * PIECE, PIECE)
            places[j] = plan.places[symbol]
        for j in range(<size_t>GROUP):
            memcpy(out + places[j] + j % pieces * PIECE, heads[j], PIECE)


cdef inline void copy_tails(
    const Plan* plan, size_t count, const uint8_t* pool, uint8_t* out, size_t width
) noexcept nogil:
    """Complete the symbols that are longer than `width`, and touch nothing beyond them."""
    cdef uint8_t is_long[RUN + MASK_BITS]  # Zeros after the last flag fill up the last mask.
    cdef size_t i, word, size, end
    cdef uint64_t mask
    cdef const uint8_t* text
    cdef uint8_t* place
    for i in range(count):
        is_long[i] = <int>(plan.places[i + 1] - plan.places[i]) > <int>width
    memset(is_long + count, 0, MASK_BITS)
    for word in range((count + MASK_BITS - 1) // MASK_BITS):
        mask = gather_flags(is_long + MASK_BITS * word)
        while mask:
            i = MASK_BITS * word + lowest_bit(mask)
            mask &= mask - 1
            text, place = pool + plan.starts[i], out + plan.places[i]
            size = plan.places[i + 1] - plan.places[i]
            if size > MOST_HEADS * width:
                memcpy(place, text, size)
                continue
            for i in range(2, <size_t>MOST_HEADS + 1):  # Copies that would overshoot move back.
                end = min(i * width, size)
                memcpy(place + end - width, text + end - width, width)


cdef inline uint8_t* expand_planned(
    const uint16_t* codes, size_t count, const Span* spans, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end, uint32_t* ends,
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
        # The first `loose` symbols have room for a head that overshoots, and the rest do not.
        loose = run - run % GROUP
        while loose and plan.places[loose - 1] + POOL_SLACK > room:
            loose -= GROUP
        if size > WIDE_HEAD_MEAN * run:
            copy_heads(&plan, loose, pool, out, WIDE_HEAD)
            copy_tails(&plan, loose, pool, out, WIDE_HEAD)
        else:
            copy_heads(&plan, loose, pool, out, NARROW_HEAD)
            copy_tails(&plan, loose, pool, out, NARROW_HEAD)
        for i in range(loose, run):
            memcpy(out + plan.places[i], pool + plan.starts[i], plan.places[i + 1] - plan.places[i])
        if ends:
            for i in range(run):
                ends[i] = <uint32_t><size_t>out + plan.places[i + 1]
            ends += run
        codes += run
        count -= run
        out += size
    return out


cdef uint8_t* expand_spans(
    const uint16_t* codes, size_t count, const Span* spans, const uint8_t* pool,
    uint8_t* out, uint8_t* out_end,
) noexcept nogil:
    return expand_planned(codes, count, spans, pool, out, out_end, NULL)


cdef bint expand_noting_ends(
    const uint16_t* codes, size_t count, const Slot* slots, const Span* spans, const uint8_t* pool,
    uint8_t* out, size_t room, uint32_t* ends, bint by_halves,
) noexcept nogil:
    """Use the spans unless they are NULL. Returns whether the symbols fit in `room`.

    `ends[i]` gets the low bits of the address after the first i symbols, so the difference of two
    is the size of the symbols between them.
    """
    cdef uint8_t* end = out + room
    ends[0] = <uint32_t><size_t>out
    if spans:
        return expand_planned(codes, count, spans, pool, out, end, ends + 1) != NULL
    if by_halves:
        return expand_slots(codes, count, slots, pool, out, end, True, True, ends + 1) != NULL
    return expand_slots(codes, count, slots, pool, out, end, False, True, ends + 1) != NULL
