# Spells records in a grammar's symbols, each followed by a BREAK.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memmove, memset

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.hashing cimport batch_slot, pair_of
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.scratch cimport BLANK_TABLE_SIZE, Mark, Scratch, blank_table, take
from bpecompress._core.grammar.grammar cimport (
    BREAK, Grammar, adopt_spare, append_run, start_grammar
)
from bpecompress._core.grammar.matcher cimport Matcher, match_grammar, parse
from bpecompress._core.grammar.spelling cimport Rule
from bpecompress._core.simd.kernels cimport LOOKUP_RUN, merge_symbols


# Record i is data[offsets[i]:offsets[i + 1]].
cdef struct Records:
    const uint8_t* data
    const int64_t* offsets
    size_t count


cdef inline Records check_records(View data, bytes offsets) except *:
    cdef size_t i, bounds = len(offsets) // sizeof(int64_t)
    cdef const int64_t* places = <const int64_t*><const char*>offsets
    if bounds == 0:
        raise ValueError("the records have no offsets")
    for i in range(bounds):
        if not (places[i - 1] if i else 0) <= places[i] <= <int64_t>data.size:
            raise ValueError("the offsets of the records are out of order")
    return Records(data.data, places, bounds - 1)


cdef inline size_t raw_size(const Records* records) noexcept nogil:
    return records.offsets[records.count] - records.offsets[0]


cdef inline int spell_in_literals(
    Grammar* grammar, Scratch* scratch, const Records* records, size_t max_size
) except -1 nogil:
    cdef size_t i, size = raw_size(records)
    start_grammar(grammar, scratch, size, size + records.count, max_size)
    cdef uint16_t* out = grammar.spare
    for i in range(records.count):
        out = append_run(
            out, records.data + records.offsets[i], records.offsets[i + 1] - records.offsets[i]
        )
    adopt_spare(grammar, out - grammar.spare)
    return 0


cdef inline int reparse(Grammar* grammar, Scratch* scratch, const Records* records) except -1 nogil:
    """Replace the sequence with the cheapest one that the rules allow."""
    cdef Mark mark = scratch.top
    cdef Matcher matcher
    cdef uint16_t* out = grammar.spare
    cdef uint16_t* first
    cdef size_t i, size, count
    match_grammar(&matcher, scratch, grammar)
    for i in range(records.count):
        size = records.offsets[i + 1] - records.offsets[i]
        first = parse(&matcher, records.data + records.offsets[i], size, out)
        count = out + size - first
        memmove(out, first, count * sizeof(uint16_t))
        out[count] = BREAK
        out += count + 1
    adopt_spare(grammar, out - grammar.spare)
    scratch.top = mark
    return 0


cdef inline void merge_batch(Grammar* data, const uint32_t* batch) noexcept nogil:
    cdef size_t run, done = 0, length = 0
    cdef uint32_t swallowed = 0
    while done < data.length:
        run = min(data.length - done, <size_t>LOOKUP_RUN)
        length += merge_symbols(data.sequence + done, run, batch, data.spare + length, &swallowed)
        done += run
    adopt_spare(data, length)


cdef inline uint32_t slot_of(Rule rule) noexcept nogil:
    return batch_slot(pair_of(rule.left, rule.right))


cdef inline int replay(const Grammar* learned, Grammar* data, Scratch* scratch) except -1 nogil:
    """Spell `data`, which has no rules, by making the passes of `learned` with no counting."""
    cdef uint32_t* batch = <uint32_t*>blank_table(scratch)
    cdef uint16_t* waiting = <uint16_t*>take(scratch, learned.symbol_count * sizeof(uint16_t))
    cdef const Rule* rules = learned.rules
    cdef size_t i, still, count = 0, symbol = LITERALS
    while count or symbol < learned.symbol_count:
        i = symbol
        while symbol < learned.symbol_count and learned.passes[symbol] == learned.passes[i]:
            waiting[count] = symbol
            count, symbol = count + 1, symbol + 1
        still = 0
        for i in range(count):
            if batch[slot_of(rules[waiting[i]])]:  # Pruning renumbers, so rules may collide.
                waiting[still] = waiting[i]
                still += 1
            else:
                batch[slot_of(rules[waiting[i]])] = pair_of(rules[waiting[i]].left, waiting[i])
        merge_batch(data, batch)
        memset(batch, 0, BLANK_TABLE_SIZE)
        count = still
    return 0
