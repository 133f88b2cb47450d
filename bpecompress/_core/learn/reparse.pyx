"""Replaces a grammar's sequence with the cheapest one that its rules allow."""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t
from libc.string cimport memmove

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.learn.grammar cimport BREAK, Grammar, code_cost, rule_cost
from bpecompress._core.learn.matcher cimport Matcher
from bpecompress._core.symbols.spelling cimport (
    LITERALS, POOL_SLACK, Spellings, measure_literals, measure_rules, spell_literals, spell_rules
)


cdef Matcher matcher_for(Grammar grammar):
    """Prices each symbol by its present use, in sixteenths of a bit."""
    cdef Arena arena = Arena()
    cdef size_t symbol, count = grammar.symbol_count
    cdef Spellings spellings = Spellings(
        <uint32_t*>arena.take((count + 1) * sizeof(uint32_t)),
        <uint8_t*>arena.take(count),
        <uint8_t*>arena.take(LITERALS + grammar.spelled_size + POOL_SLACK),
    )
    measure_literals(&spellings)
    measure_rules(
        &spellings, grammar.rules + LITERALS, count - LITERALS, grammar.max_size,
        grammar.spelled_size,
    )
    spell_literals(&spellings)
    spell_rules(&spellings, grammar.rules + LITERALS, count - LITERALS)
    cdef uint16_t* costs = <uint16_t*>arena.take(count * sizeof(uint16_t))
    cdef int64_t widest = rule_cost(count) - BIT  # However rare a symbol, it gets no longer code.
    for symbol in range(count):
        costs[symbol] = min(code_cost(grammar.uses[symbol], grammar.length), widest) * 16 // BIT
    cdef Matcher matcher = Matcher()
    matcher.build(&spellings, count, costs)
    return matcher


def reparse(Grammar grammar not None):
    cdef Matcher matcher = matcher_for(grammar)
    cdef uint16_t* first
    cdef size_t record, size, count, length = 0
    with nogil:
        for record in range(grammar.record_count):
            size = grammar.offsets[record + 1] - grammar.offsets[record]
            first = matcher.parse(
                grammar.source.data + grammar.offsets[record], size, grammar.spare + length
            )
            count = grammar.spare + length + size - first
            memmove(grammar.spare + length, first, count * sizeof(uint16_t))
            grammar.spare[length + count] = BREAK
            length += count + grammar.has_breaks
        grammar.adopt_spare(length)
