"""Spells content in tokens, chooses the set of patterns that suits them, and writes them."""

from libc.stdint cimport uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.bits cimport BitWriter, end_with_ones, put_bits
from bpecompress._core.base.cursor cimport load64, store64
from bpecompress._core.base.logarithms cimport BIT, log2_fixed
from bpecompress._core.base.scratch cimport Mark, checkpoint, take, take_zeroed
from bpecompress._core.base.sorting cimport order_by_key
from bpecompress._core.coders.table_codes.format cimport (
    DISTANCE_BUCKETS, LAST_BUCKET_START, LONGEST_REPEAT, MAX_HEAD_BITS,
    NO_HEAD, SIZE_BUCKETS, WINDOW, find_first_patterns, first_of_state, room_for, set_bits,
)
from bpecompress._core.coders.table_codes.greedy cimport parse_greedily
from bpecompress._core.coders.table_codes.lexicon cimport WORD, add_symbol, start_lexicon
from bpecompress._core.coders.table_codes.path cimport parse_by_path
from bpecompress._core.coders.table_codes.tokens cimport (
    COST_UNIT, LANES, Symbol, Text, link_text
)
from bpecompress._core.entropy.prefix_codes cimport reverse_bits
from bpecompress._core.grammar.spelling cimport size_of
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu


cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(parse_job)"""
    int parse_job_on_newer_cpu(void* job) except -1


cdef int list_patterns(Encoder* encoder, Scratch* scratch) except -1 nogil:
    """Also gives each head the cost of its mean share of the patterns."""
    cdef const Model* model = encoder.model
    cdef size_t set_, context, head, first, length, count = model.head_count
    cdef size_t state_count = model.set_count * model.context_count
    cdef uint32_t nexts[MAX_HEAD_BITS + 2]
    cdef uint32_t* rooms = <uint32_t*>take_zeroed(scratch, count * sizeof(uint32_t))
    encoder.patterns = <uint16_t*>take(scratch, state_count * count * sizeof(uint16_t))
    encoder.lengths = <uint8_t*>take_zeroed(scratch, model.context_count * count * LANES)
    for set_ in range(model.set_count):
        for context in range(model.context_count):
            first = first_of_state(model, set_, context)
            find_first_patterns(nexts, model.lengths + first, count)
            for head in range(count):
                length = model.lengths[first + head]
                encoder.lengths[(context * count + head) * LANES + set_] = length
                encoder.patterns[first + head] = reverse_bits(nexts[length], MAX_HEAD_BITS)
                nexts[length] += room_for(length)
                rooms[head] += room_for(length)
    for head in range(count):
        encoder.costs[head] = COST_UNIT * model.heads[head].extra_bits + COST_UNIT * (
            log2_fixed(state_count * room_for(0)) - log2_fixed(rooms[head])
        ) // BIT
    return 0


cdef int list_symbols(Encoder* encoder, Scratch* scratch) except -1 nogil:
    cdef const Model* model = encoder.model
    cdef size_t symbol, head, start, size, entries = 0, count = model.symbol_count
    cdef uint16_t* sizes = <uint16_t*>take(scratch, count * sizeof(uint16_t))
    cdef uint32_t* order = <uint32_t*>take(scratch, count * sizeof(uint32_t))
    encoder.symbols = <Symbol*>take(scratch, count * sizeof(Symbol))
    for symbol in range(count):
        head, size = model.symbol_heads[symbol], size_of(&model.spellings, symbol)
        start = model.spellings.starts[symbol]
        encoder.symbols[symbol] = Symbol(
            load64(model.spellings.pool + start), start << 8 | size, model.offsets[symbol], head
        )
        sizes[symbol] = size
        entries += (size + WORD - 1) // WORD if head != NO_HEAD else 0
    start_lexicon(&encoder.lexicon, scratch, entries)
    order_by_key(sizes, count, order, False)
    for symbol in order[:count]:
        if model.symbol_heads[symbol] != NO_HEAD:
            add_symbol(
                &encoder.lexicon, model.spellings.pool + model.spellings.starts[symbol],
                sizes[symbol], symbol,
            )
    return 0


cdef int prepare_encoder(Encoder* encoder, Scratch* scratch, const Model* model) except -1 nogil:
    """It lives in `scratch`."""
    cdef size_t bucket, first, size
    encoder.model = model
    for bucket in range(<size_t>SIZE_BUCKETS):
        first = model.heads[bucket * DISTANCE_BUCKETS].size
        for size in range(first, <size_t>LAST_BUCKET_START + 1):
            encoder.size_buckets[size] = bucket
    list_patterns(encoder, scratch)
    return list_symbols(encoder, scratch)


cdef inline void choose_set(Parse* parse, const Encoder* encoder) noexcept nogil:
    """The lengths under all sets are added up at once, as the bytes of two words."""
    cdef const Model* model = encoder.model
    cdef uint32_t totals[LANES]
    cdef uint8_t sums[LANES]
    cdef uint64_t low, high
    cdef const uint8_t* lengths
    cdef size_t i, set_, head, end, context = 0, done = 0
    memset(totals, 0, sizeof(totals))
    while done < parse.count and model.set_count > 1:
        low, high, end = 0, 0, min(done + 255 // MAX_HEAD_BITS, parse.count)
        for i in range(done, end):
            head = parse.tokens[i].head
            lengths = encoder.lengths + (context * model.head_count + head) * LANES
            low, high = low + load64(lengths), high + load64(lengths + 8)
            context = model.contexts[head]
        store64(sums, low)
        store64(sums + 8, high)
        for set_ in range(<size_t>LANES):
            totals[set_] += sums[set_]
        done = end
    parse.set_ = 0
    for set_ in range(model.set_count):
        parse.set_ = set_ if totals[set_] < totals[parse.set_] else parse.set_


cdef struct Job:
    Parse* parse
    Scratch* scratch
    const Encoder* encoder
    const TableEffort* effort
    const uint8_t* raw
    size_t size
    uint32_t recent


cdef int parse_job "parse_job"(void* pointer) except -1 nogil:
    cdef Job job = (<Job*>pointer)[0]
    cdef Parse* parse = job.parse
    cdef Token* tokens = <Token*>take(job.scratch, (job.size + 1) * sizeof(Token)) + 1
    cdef Mark mark = job.scratch.top
    cdef Text text
    cdef size_t _, set_
    (tokens - 1)[0] = Token(LONGEST_REPEAT + 1, job.recent, 0, 0)
    link_text(&text, job.scratch, job.raw, job.size, job.effort.key_size)
    parse.tokens = tokens
    parse.count = parse_greedily(job.encoder, job.effort, &text, tokens) - tokens
    choose_set(parse, job.encoder)
    for _ in range(job.effort.paths):
        set_ = parse.set_
        parse.tokens = parse_by_path(job.scratch, job.encoder, job.effort, &text, set_, tokens)
        parse.count = tokens + job.size - parse.tokens
        choose_set(parse, job.encoder)
        if parse.set_ == set_:
            break
    job.scratch.top = mark
    return 0


cdef int parse_window(
    Parse* parse, Scratch* scratch, const Encoder* encoder, const TableEffort* effort,
    const uint8_t* raw, size_t size, uint32_t recent,
) except -1 nogil:
    """`recent` is the distance that the window before left, or 0. The tokens live in `scratch`."""
    cdef Job job = Job(parse, scratch, encoder, effort, raw, size, recent)
    if has_vectors() and is_newer_cpu():
        return parse_job_on_newer_cpu(&job)
    return parse_job(&job)


cdef bint put_tokens(
    BitWriter* shared, const Encoder* encoder, const Parse* parse, size_t set_, size_t context,
    const uint8_t* end,
) noexcept nogil:
    """Returns whether they fit before `end`."""
    cdef const Model* model = encoder.model
    cdef BitWriter writer = shared[0]  # A local one stays in registers.
    cdef size_t place, length, first = first_of_state(model, set_, 0), count = model.head_count
    cdef const uint8_t* lengths = model.lengths + first
    cdef const uint16_t* patterns = encoder.patterns + first
    cdef Token token
    for token in parse.tokens[:parse.count]:
        place, context = context * count + token.head, model.contexts[token.head]
        length = lengths[place]
        put_bits(
            &writer, patterns[place] | <size_t>token.extra << length,
            length + model.heads[token.head].extra_bits,
        )
        if writer.out >= end:
            return False
    shared[0] = writer
    return True


cdef Py_ssize_t encode_table_codes(
    Scratch* scratch, const Encoder* encoder, const TableEffort* effort, const uint8_t* raw,
    size_t size, uint8_t* out, size_t room, Parse* parse,
) except -1 nogil:
    """Returns the size of the codes, or 0 if they may not fit. `out` has WRITER_SLACK more room.

    Longer content than a window is taken a window at a time, and the first chooses the set. `parse`
    is left as that of the last.
    """
    cdef Mark mark = scratch.top
    cdef BitWriter writer = BitWriter(out, 0, 0)
    cdef Token last
    cdef size_t part, set_ = 0, context = 0, done = 0
    last.recent = 0
    while done < size:
        part, scratch.top = min(size - done, <size_t>WINDOW), mark
        parse_window(parse, scratch, encoder, effort, raw + done, part, last.recent)
        if done == 0:
            set_ = parse.set_
            put_bits(&writer, set_, set_bits(encoder.model.set_count))
        if not put_tokens(&writer, encoder, parse, set_, context, out + room):
            return 0
        last, done = parse.tokens[parse.count - 1], done + part
        context = encoder.model.contexts[last.head]
        checkpoint(scratch, part)
    return end_with_ones(&writer) - out
