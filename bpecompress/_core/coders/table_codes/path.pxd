# Spells a text by the cheapest path over all its symbols and repeats, under one set of patterns.
#
# Each place keeps only the cheapest way to arrive there, with its context and its recent distance.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.scratch cimport Mark, Scratch, take
from bpecompress._core.coders.table_codes.format cimport (
    LONGEST_REPEAT, SHORTEST_REPEAT, Model, first_of_state
)
from bpecompress._core.coders.table_codes.lexicon cimport (
    WORD, Place, find_word, hash_prefix, next_seed, symbol_at
)
from bpecompress._core.coders.table_codes.tokens cimport (
    Encoder, Symbol, Text, Token, length_at, repeat_token, has_symbol, symbol_token
)
from bpecompress._core.settings cimport TableEffort


cdef enum:
    # A repeat of this size is taken at once. Higher gains a little on very repetitive text, where
    # the time grows with it.
    SURE_SIZE = 256


cdef struct Path:
    const Encoder* encoder
    const Text* text
    uint32_t* costs  # This and the next are by place. Costs are in bits.
    Token* arrivals
    size_t at  # The place from which tokens are being offered.
    const uint8_t* lengths  # Of the patterns in the context there.


cdef inline void offer(Path* path, Token token) noexcept nogil:
    cdef size_t end = path.at + token.size
    cdef uint32_t cost = path.costs[path.at] + path.lengths[token.head]
    cost += path.encoder.model.heads[token.head].extra_bits
    if cost < path.costs[end]:
        path.costs[end], path.arrivals[end] = cost, token


cdef inline void offer_symbols(Path* path) noexcept nogil:
    cdef const Encoder* encoder = path.encoder
    cdef const Symbol* symbol
    cdef size_t size, at = path.at
    cdef uint32_t recent = path.arrivals[at].recent
    cdef uint64_t hash_, seed = 0
    cdef Place place = Place(0, 1)
    offer(path, symbol_token(encoder.symbols + path.text.data[at], recent))
    while place.ways and at < path.text.size:
        for size in range(1, <size_t>WORD + 1):
            hash_ = hash_prefix(seed, load64(path.text.data + at), size)
            place = find_word(&encoder.lexicon, hash_)
            if place.ways:
                symbol = encoder.symbols + symbol_at(&encoder.lexicon, place)[0]
                if has_symbol(path.text, path.at, encoder, symbol, at - path.at + size):
                    offer(path, symbol_token(symbol, recent))
        seed, at = next_seed(hash_), at + WORD


cdef inline size_t offer_repeat(Path* path, size_t distance, size_t longest) noexcept nogil:
    """Offer it in each size over `longest`, and return the longest size since."""
    cdef const uint8_t* source = path.text.data + path.at - distance
    if source[longest] != source[distance + longest]:
        return longest
    cdef size_t size, most = min(length_at(path.text, path.at, source), <size_t>LONGEST_REPEAT)
    for size in range(longest + 1 if most < SURE_SIZE else most, most + 1):
        offer(path, repeat_token(path.encoder, size, distance, path.arrivals[path.at].recent))
    return max(longest, most)


cdef inline size_t offer_repeats(Path* path, size_t depth) noexcept nogil:
    """The recent distance goes first, then the nearest others. Returns the longest size."""
    cdef size_t _, distance = 0, longest = SHORTEST_REPEAT - 1
    if 0 < path.arrivals[path.at].recent <= path.at:
        longest = offer_repeat(path, path.arrivals[path.at].recent, longest)
    for _ in range(depth):
        distance += path.text.distances[path.at - distance]
        if distance > path.at or longest >= SURE_SIZE:
            break
        longest = offer_repeat(path, distance, longest)
    return longest


cdef inline Token* parse_by_path(
    Scratch* scratch, const Encoder* encoder, const TableEffort* effort, const Text* text,
    size_t set_, Token* out,
) except NULL nogil:
    """As `parse_greedily`, but the tokens end at `out + text.size`. Returns their start."""
    cdef Mark mark = scratch.top
    cdef const Model* model = encoder.model
    cdef Path path
    cdef size_t longest, context = 0
    path.encoder, path.text, path.at = encoder, text, 0
    path.costs = <uint32_t*>take(scratch, (text.size + 1) * sizeof(uint32_t))
    path.arrivals = out - 1
    memset(path.costs, 0xFF, (text.size + 1) * sizeof(uint32_t))
    path.costs[0] = 0
    while path.at < text.size:
        path.lengths = model.lengths + first_of_state(model, set_, context)
        offer_symbols(&path)
        longest = offer_repeats(&path, effort.path_depth)
        path.at += longest if longest >= SURE_SIZE else 1
        context = model.contexts[path.arrivals[path.at].head]
    # Walking back, the tokens that are kept never overtake those still to be read.
    out += text.size
    while path.at:
        out -= 1
        out[0] = path.arrivals[path.at]
        path.at -= out.size
    scratch.top = mark
    return out
