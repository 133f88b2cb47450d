"""Decodes table codes. A symbol and a repeat take the same path: each is one copy.

One look-up gives a token's size in bits and the next context, so only that load lies between one
token and the next. While it waits, the tokens of the batch before are copied: what those mean was
worked out in vectors, so a long or overlapping copy is seen early and holds nothing up.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.bits cimport PEEKED_BITS, low_bits
from bpecompress._core.base.cursor cimport load64, load_short, store64
from bpecompress._core.base.hints cimport assert_at_compile_time, if_below_64, rarely, usually
from bpecompress._core.base.scratch cimport take, take_zeroed
from bpecompress._core.coders.table_codes.format cimport (
    MAX_TOKEN_BITS, NO_HEAD, find_first_patterns, first_of_state, room_for,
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
    BATCH = 32  # Larger gains little on long content, and loses on short.
    ENDED = 1  # What `read_token` returns where the tokens end.
    STEP = 32  # Bytes that one move copies.
    # From its lowest bit, an entry has the token's size in bits, the size of its pattern, the next
    # context and the head. It is 0 where the pattern is longer than LOOKUP_BITS.
    PATTERN_SHIFT = 6
    CONTEXT_SHIFT = LOOKUP_BITS
    CONTEXT_MASK = 63 << CONTEXT_SHIFT
    HEAD_SHIFT = 16
    # A meaning is a head in one number: from its lowest bit, its width, its size and its base.
    SIZE_SHIFT = 5
    BASE_SHIFT = 14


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
    for head in range(model.head_count):
        decoder.meanings[head] = (
            model.heads[head].width | model.heads[head].size << SIZE_SHIFT
            | model.heads[head].base << BASE_SHIFT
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
    const Decoder* decoder, const uint32_t* lookup, uint64_t bits
) noexcept nogil:
    """The entry for the pattern that starts `bits`, or 0 if no head has it."""
    cdef size_t state = lookup - decoder.lookups >> LOOKUP_BITS
    cdef const LongPatterns* long_ = decoder.long_patterns + state
    cdef uint32_t pattern = reverse_bits(low_bits(bits, MAX_HEAD_BITS), MAX_HEAD_BITS)
    cdef size_t longer, length = LOOKUP_BITS + 1
    for longer in range(<size_t>LOOKUP_BITS + 2, <size_t>MAX_HEAD_BITS + 2):
        length += pattern >= long_.firsts[longer]
    if length > MAX_HEAD_BITS:
        return 0
    cdef size_t place = (pattern - long_.firsts[length]) >> MAX_HEAD_BITS - length
    return entry_for(decoder.model, long_.heads[long_.places[length] + place], length)


cdef struct Job:
    const Decoder* decoder
    const uint8_t* codes  # They can be read up to 8 bytes, even if there are fewer.
    size_t size
    uint8_t* out
    size_t room


# Tokens on their way from bits to bytes. The first two arrays are a batch ahead of the others.
cdef struct Batch:
    uint32_t meanings[BATCH]
    uint32_t extras[BATCH]
    uint32_t ranks[BATCH]  # 0 for a repeat.
    uint32_t sizes[BATCH]  # 0 for a symbol, and so is the next.
    uint32_t distances[BATCH]


cdef struct Input:
    const Decoder* decoder
    const uint32_t* lookups  # Of the set.
    const uint8_t* codes
    size_t last_load
    size_t end  # In bits, like the next.
    size_t position
    uint64_t bits  # At least LOOKUP_BITS from `position` on.
    size_t context  # As in an entry.


cdef struct Output:
    const uint32_t* spans
    const uint8_t* pool
    const uint8_t* start
    const uint8_t* end
    uint8_t* next
    size_t recent


cdef inline int read_token(Input* input, Batch* batch, size_t i) noexcept nogil:
    """Returns 0, ENDED or INVALID."""
    # What the last token left of `bits` is enough to look up the next, ahead of the next load.
    assert_at_compile_time(MAX_TOKEN_BITS + LOOKUP_BITS <= <int>PEEKED_BITS)
    cdef size_t entry = (input.lookups + input.context)[input.bits & (1 << LOOKUP_BITS) - 1]
    cdef size_t position = input.position
    cdef uint64_t bits
    if usually(position >> 3 < input.last_load):
        bits = load64(input.codes + (position >> 3)) >> (position & 7)
    elif position > input.end:
        return INVALID
    else:
        bits = load64(input.codes + input.last_load) >> (position - 8 * input.last_load & 63)
        if input.end - position < 8 and low_bits(~bits, input.end - position) == 0:
            return ENDED
    if rarely(entry == 0):
        entry = find_long_pattern(input.decoder, input.lookups + input.context, bits)
        if entry == 0:
            return INVALID
    cdef size_t size = entry & 63
    batch.meanings[i] = input.decoder.meanings[entry >> HEAD_SHIFT]
    batch.extras[i] = (bits & (<uint64_t>1 << size) - 1) >> (entry >> PATTERN_SHIFT & 15)
    input.bits, input.position, input.context = bits >> size, position + size, entry & CONTEXT_MASK
    return 0


cdef inline void interpret(Batch* batch, size_t count) noexcept nogil:
    """Compilers make this loop into vectors."""
    cdef uint32_t meaning, width, size, value
    cdef size_t i
    for i in range(count):
        meaning = batch.meanings[i]
        width, size = meaning & 31, meaning >> SIZE_SHIFT & 511
        value = (meaning >> BASE_SHIFT) + (batch.extras[i] & (<uint32_t>1 << width) - 1)
        batch.ranks[i], batch.distances[i] = 0 if size else value, value if size else 0
        batch.sizes[i] = size + (batch.extras[i] >> width)


cdef inline int copy_token(Output* output, const Batch* batch, size_t i) noexcept nogil:
    """Returns 0, INVALID or OUT_OF_ROOM."""
    cdef uint8_t* out = output.next
    cdef size_t step, span = output.spans[batch.ranks[i]], size = batch.sizes[i] + (span & 0xFF)
    output.recent = if_below_64(batch.distances[i], 1, output.recent, batch.distances[i])
    if rarely(output.recent > <size_t>(out - output.start)):
        return INVALID
    cdef const uint8_t* source = <const uint8_t*>if_below_64(
        span, 1, <size_t>out - output.recent, <size_t>output.pool + (span >> 8)
    )
    cdef size_t distance = <size_t>out - <size_t>source  # A symbol's is never less than its size.
    cdef size_t room = output.end - out
    if usually(size - 1 < STEP) and usually(size <= distance) and usually(room >= STEP):
        move_32_bytes(out, source)
    elif size == 0 or distance == 0:
        return INVALID
    elif distance >= STEP and size + STEP <= room:
        for step in range((size + STEP - 1) // STEP):
            move_32_bytes(out + step * STEP, source + step * STEP)
    elif size > room:
        return OUT_OF_ROOM
    elif distance >= size:
        memcpy(out, source, size)
    else:
        copy_exactly(out, size, distance)
    output.next = out + size
    return 0


cdef int decode_job "decode_job"(void* pointer) noexcept nogil:
    cdef const Job* job = <const Job*>pointer
    cdef const Decoder* decoder = job.decoder
    cdef const Model* model = decoder.model
    cdef size_t width = set_bits(model.set_count), set_ = low_bits(job.codes[0], width)
    if set_ >= model.set_count:
        return INVALID
    cdef Input input = Input(
        decoder, decoder.lookups + (set_ * model.context_count << LOOKUP_BITS), job.codes,
        max(job.size, <size_t>8) - 8, 8 * job.size, width, load64(job.codes) >> width, 0,
    )
    cdef Output output = Output(
        decoder.spans, model.spellings.pool, job.out, job.out + job.room, job.out, 0
    )
    cdef Batch batch
    cdef size_t i, count = 0
    cdef int fault, status = 0
    while count < BATCH:
        status = read_token(&input, &batch, count)
        if status:
            break
        count += 1
    while status == 0:
        interpret(&batch, BATCH)
        count = 0
        while count < BATCH:
            status = read_token(&input, &batch, count)
            if rarely(status):
                break
            fault = copy_token(&output, &batch, count)
            if rarely(fault):
                return fault
            count += 1
        for i in range(count, <size_t>BATCH):
            fault = copy_token(&output, &batch, i)
            if fault:
                return fault
    if status == INVALID:
        return INVALID
    interpret(&batch, count)
    for i in range(count):
        fault = copy_token(&output, &batch, i)
        if fault:
            return fault
    return output.next - job.out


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
