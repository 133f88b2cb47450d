"""Spells new data in a learned grammar's symbols by making its passes again, with no counting."""

from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.learn.grammar cimport Grammar
from bpecompress._core.learn.pair_tables cimport batch_slot, pair_of
from bpecompress._core.simd.kernels cimport LOOKUP_RUN, merge_symbols
from bpecompress._core.symbols.spelling cimport LITERALS, Rule


cdef void merge_batch(Grammar data, const uint32_t* batch) noexcept nogil:
    cdef size_t run, done = 0, length = 0
    cdef uint32_t swallowed = 0
    while done < data.length:
        run = min(data.length - done, <size_t>LOOKUP_RUN)
        length += merge_symbols(data.sequence + done, run, batch, data.spare + length, &swallowed)
        done += run
    data.adopt_spare(length)


cdef inline uint32_t slot_of(Rule rule) noexcept nogil:
    return batch_slot(pair_of(rule.left, rule.right))


def replay(Grammar learned not None, Grammar data not None):
    """Returns `data`, which must have had no rules. Afterwards only its sequence means anything."""
    cdef Arena arena = Arena()
    cdef uint32_t* batch = <uint32_t*>arena.take_table(sizeof(uint32_t) << 16)
    cdef uint16_t* waiting = <uint16_t*>arena.take(learned.symbol_count * sizeof(uint16_t))
    cdef const Rule* rules = learned.rules
    cdef size_t i, still, count = 0, symbol = LITERALS
    with nogil:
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
            memset(batch, 0, sizeof(uint32_t) << 16)
            count = still
    return data
