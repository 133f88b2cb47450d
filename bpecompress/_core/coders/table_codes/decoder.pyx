"""Decodes table codes. A symbol and a repeat take the same path: each is one copy.

One look-up gives a token's size in bits and the next context, so only that load lies between one
token and the next. What the token means is worked out meanwhile.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.bits cimport PEEKED_BITS, low_bits
from bpecompress._core.base.cursor cimport load64, load_short, store64
from bpecompress._core.base.hints cimport assert_at_compile_time, if_below, rarely, select
from bpecompress._core.base.scratch cimport take, take_zeroed
from bpecompress._core.coders.table_codes.format cimport (
    FIRST_RECENT, MAX_TOKEN_BITS, NO_HEAD, Head, find_first_patterns, first_of_state, room_for,
    set_bits,
)
from bpecompress._core.entropy.prefix_codes cimport reverse_bits
from bpecompress._core.grammar.spelling cimport size_of
from bpecompress._core.match.copying cimport copy_exactly
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu, move_32_bytes


cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(decode_job)"""
    int decode_job_on_newer_cpu(void* job)

cdef enum:
    LOOKUP_BITS = 10  # More leaves fewer long patterns, but takes more of the cache.
    STEP = 32  # Bytes that one move copies.
    # From its lowest bit, an entry has the token's size in bits, the size of its pattern, the next
    # context and the head. It is 0 where the pattern is longer than LOOKUP_BITS.
    PATTERN_SHIFT = 6
    CONTEXT_SHIFT = LOOKUP_BITS
    CONTEXT_MASK = 63 << CONTEXT_SHIFT
    HEAD_SHIFT = 16


cdef inline uint32_t entry_for(const Model* model, size_t head, size_t length) noexcept nogil:
    return (
        length + model.heads[head].extra_bits | length << PATTERN_SHIFT
        | model.contexts[head] << CONTEXT_SHIFT | head << HEAD_SHIFT
    )


cdef void prepare_state(
    uint32_t* lookup, LongPatterns* long_, const Model* model, const uint8_t* lengths
) noexcept nogil:
    """The look-up table doubles before it takes the patterns of each next length."""
    cdef uint16_t ends[MAX_HEAD_BITS + 1]
    cdef size_t head, length, i, pattern, count = 0
    find_first_patterns(long_.firsts, lengths, model.head_count)
    for length in range(1, <size_t>MAX_HEAD_BITS + 1):
        long_.places[length] = ends[length] = count
        count += (long_.firsts[length + 1] - long_.firsts[length]) >> MAX_HEAD_BITS - length
    for head in range(model.head_count):
        long_.heads[ends[lengths[head]]] = head
        ends[lengths[head]] += 1
    lookup[0] = 0
    for length in range(1, <size_t>LOOKUP_BITS + 1):
        memcpy(lookup + (1 << length - 1), lookup, sizeof(uint32_t) << length - 1)
        pattern = long_.firsts[length]
        for i in range(long_.places[length], ends[length]):
            lookup[reverse_bits(pattern, MAX_HEAD_BITS)] = entry_for(model, long_.heads[i], length)
            pattern += room_for(length)


cdef int prepare_decoder(Decoder* decoder, Scratch* scratch, const Model* model) except -1 nogil:
    """It lives in `scratch`. A rank that no symbol has gets the size 0."""
    cdef size_t symbol, head, state, state_count = model.set_count * model.context_count
    decoder.model = model
    decoder.spans = <uint32_t*>take_zeroed(scratch, model.rank_count * sizeof(uint32_t))
    decoder.lookups = <uint32_t*>take(scratch, state_count * sizeof(uint32_t) << LOOKUP_BITS)
    decoder.long_patterns = <LongPatterns*>take(scratch, state_count * sizeof(LongPatterns))
    for symbol in range(model.symbol_count):
        head = model.symbol_heads[symbol]
        if head != NO_HEAD:
            decoder.spans[model.heads[head].base + model.offsets[symbol]] = (
                model.spellings.starts[symbol] << 8 | size_of(&model.spellings, symbol)
            )
    for state in range(state_count):
        decoder.long_patterns[state].heads = <uint16_t*>take(
            scratch, model.head_count * sizeof(uint16_t)
        )
        prepare_state(
            decoder.lookups + (state << LOOKUP_BITS), decoder.long_patterns + state, model,
            model.lengths + first_of_state(model, 0, state),
        )
    return 0


cdef inline uint32_t find_long_pattern(
    const LongPatterns* long_, const Model* model, uint64_t bits
) noexcept nogil:
    """The entry for the pattern that starts `bits`, or 0 if no head has it."""
    cdef uint32_t pattern = reverse_bits(low_bits(bits, MAX_HEAD_BITS), MAX_HEAD_BITS)
    cdef size_t longer, length = LOOKUP_BITS + 1
    for longer in range(<size_t>LOOKUP_BITS + 2, <size_t>MAX_HEAD_BITS + 2):
        length += pattern >= long_.firsts[longer]
    if length > MAX_HEAD_BITS:
        return 0
    cdef size_t place = (pattern - long_.firsts[length]) >> MAX_HEAD_BITS - length
    return entry_for(model, long_.heads[long_.places[length] + place], length)


cdef inline void copy_token(
    uint8_t* out, const uint8_t* source, size_t size, size_t distance, size_t room
) noexcept nogil:
    """For all that one move cannot copy. A symbol's `distance` is larger than any."""
    cdef size_t done = 0
    if distance >= STEP and size + STEP <= room:
        while done < size:
            move_32_bytes(out + done, source + done)
            done += STEP
    elif distance >= size:
        memcpy(out, source, size)
    else:
        copy_exactly(out, size, distance)


cdef struct Job:
    const Decoder* decoder
    const uint8_t* codes  # They can be read up to 8 bytes, even if there are fewer.
    size_t size
    uint8_t* out
    size_t room


cdef int decode_job "decode_job"(void* pointer) noexcept nogil:
    cdef const Job* job = <const Job*>pointer
    cdef const Model* model = job.decoder.model
    cdef const uint8_t* codes = job.codes
    cdef const uint8_t* pool = model.spellings.pool
    cdef const uint32_t* spans = job.decoder.spans
    cdef uint8_t* out = job.out
    cdef size_t position = set_bits(model.set_count), end = 8 * job.size
    cdef size_t first_state = low_bits(load64(codes), position) * model.context_count
    if first_state >= model.set_count * model.context_count:
        return INVALID
    cdef const uint32_t* lookups = job.decoder.lookups + (first_state << LOOKUP_BITS)
    cdef size_t last_load = max(job.size, <size_t>8) - 8, room = job.room, done = 0
    cdef size_t at, size, distance, is_symbol, context = 0
    cdef uint32_t entry, extra, value, span, recent = FIRST_RECENT
    cdef uint64_t bits = load64(codes) >> position
    cdef const uint8_t* source
    cdef const Head* head
    # What the last token left of `bits` is enough to look up the next, ahead of the next load.
    assert_at_compile_time(MAX_TOKEN_BITS + LOOKUP_BITS <= <int>PEEKED_BITS)
    while position < end:
        entry = lookups[context | low_bits(bits, LOOKUP_BITS)]
        at = min(position >> 3, last_load)
        bits = load64(codes + at) >> position - 8 * at
        if rarely(end - position < 8) and low_bits(~bits, end - position) == 0:
            return done
        if rarely(entry == 0):
            entry = find_long_pattern(
                job.decoder.long_patterns + first_state + (context >> CONTEXT_SHIFT), model, bits
            )
            if entry == 0:
                return INVALID
        head = model.heads + (entry >> HEAD_SHIFT)
        extra = (bits & (<uint64_t>1 << (entry & 63)) - 1) >> (entry >> PATTERN_SHIFT & 15)
        bits, position, context = bits >> (entry & 63), position + (entry & 63), entry & CONTEXT_MASK

        is_symbol = -<size_t>(head.size == 0)  # All its bits are set, or none.
        value = head.base + low_bits(extra, head.width)
        span = spans[value & is_symbol]
        size = head.size + (extra >> head.width) + (span & 0xFF)
        recent = if_below(value & ~is_symbol, 1, recent, value)
        distance = recent | is_symbol
        if rarely(recent > done) and not is_symbol:
            return INVALID
        source = <const uint8_t*>select(
            head.size == 0, <size_t>pool + (span >> 8), <size_t>out + done - recent
        )
        if rarely(size - 1 >= min(distance, <size_t>STEP)) or rarely(done + STEP > room):
            if size == 0:
                return INVALID
            if size > room - done:
                return OUT_OF_ROOM
            copy_token(out + done, source, size, distance, room - done)
        else:
            move_32_bytes(out + done, source)
        done += size
    return done if position == end else <size_t>INVALID


cdef int64_t decode_table_codes(
    const Decoder* decoder, const uint8_t* codes, size_t size, uint8_t* out, size_t room
) noexcept nogil:
    """Returns the size of the content. All of `room`, which is below 2**31, may be written."""
    cdef uint8_t widened[8]
    cdef Job job = Job(decoder, codes, size, out, room)
    if size == 0:
        return 0
    if size < 8:
        store64(widened, load_short(codes, size))
        job.codes = widened
    if has_vectors() and is_newer_cpu():
        return decode_job_on_newer_cpu(&job)
    return decode_job(&job)
