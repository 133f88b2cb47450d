# Spells a text from front to back, taking at each place the token that gains most.
#
# A token gains what its bytes would cost at the usual rate, less its own cost. A repeat is
# also followed backwards, and replaces the tokens that it covers. That mends most choices that a
# look ahead would have avoided, with no second search.

from libc.stdint cimport int64_t, uint8_t, uint32_t

from bpecompress._core.base.cursor cimport load16
from bpecompress._core.base.hints cimport rarely
from bpecompress._core.coders.table_codes.format cimport LONGEST_REPEAT, SHORTEST_REPEAT
from bpecompress._core.coders.table_codes.lexicon cimport Match, find_longest
from bpecompress._core.coders.table_codes.tokens cimport (
    COST_UNIT, Encoder, Symbol, Text, Token, length_at, repeat_head, repeat_token, has_symbol,
    symbol_token,
)
from bpecompress._core.match.lengths cimport COMPARED, common_length_before
from bpecompress._core.settings cimport TableEffort


cdef enum:
    RATE = 5 * COST_UNIT // 2  # What a byte of text costs. Half as much again changes little.


cdef struct Choice:
    int64_t gain
    Token* place  # Where it goes. The tokens from there on are replaced.
    size_t start
    size_t size
    uint32_t distance  # It is 0 for a symbol.


cdef inline void consider_repeat(
    Choice* best, const Encoder* encoder, const Text* text, size_t at, Token* place,
    uint32_t distance,
) noexcept nogil:
    """The token before the first is longer than any repeat."""
    cdef const uint8_t* here = text.data + at
    cdef size_t size = min(length_at(text, at, here - distance), <size_t>LONGEST_REPEAT)
    cdef size_t before = common_length_before(
        here, here - distance, min(at - distance, LONGEST_REPEAT - size), at - distance + COMPARED
    )
    cdef int64_t gain = size * RATE
    while (place - 1).size <= before:
        place -= 1
        before, at, size = before - place.size, at - place.size, size + place.size
        gain += encoder.costs[place.head]
    gain -= encoder.costs[repeat_head(encoder, size, distance, (place - 1).recent)]
    if gain > best.gain:
        best[0] = Choice(gain, place, at, size, distance)


cdef inline Token* parse_greedily(
    const Encoder* encoder, const TableEffort* effort, const Text* text, Token* out
) noexcept nogil:
    """Returns the end of the tokens. The one before `out` gives the recent distance."""
    cdef const uint8_t* data = text.data
    cdef const Symbol* symbol
    cdef Choice best
    cdef Match match
    cdef size_t _, size, distance, at = 0
    cdef uint32_t recent
    while at < text.size:
        match = find_longest(&encoder.lexicon, data + at, data + text.size)
        symbol, size, recent = encoder.symbols + match.symbol, match.size, (out - 1).recent
        if size == 0:
            size = <uint8_t>symbol.span
        if rarely(not has_symbol(text, at, encoder, symbol, size)):
            symbol, size = encoder.symbols + data[at], 1
        best = Choice(size * RATE - encoder.costs[symbol.head], out, at, size, 0)
        if at + SHORTEST_REPEAT <= text.size:
            if 0 < recent <= at and load16(data + at) == load16(data + at - recent):
                consider_repeat(&best, encoder, text, at, out, recent)
            distance = 0
            for _ in range(effort.depth):
                distance += text.distances[at - distance]
                if distance > at:
                    break
                if load16(data + at) == load16(data + at - distance):
                    consider_repeat(&best, encoder, text, at, out, distance)
        out, at = best.place, best.start + best.size
        if best.distance:
            out[0] = repeat_token(encoder, best.size, best.distance, (out - 1).recent)
        else:
            out[0] = symbol_token(symbol, recent)
        out += 1
    return out
