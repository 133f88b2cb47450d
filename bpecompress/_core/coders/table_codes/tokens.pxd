# What both parsers share: the table as an encoder sees it, the text, and tokens.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.bits cimport low_bits
from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hashing cimport hash_of
from bpecompress._core.base.hints cimport if_below, leading_zeros
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark, Scratch, round_up, take, take_zeroed
from bpecompress._core.coders.table_codes.format cimport (
    DISTANCE_BUCKETS, LAST_BUCKET_START, MAX_HEADS, MAX_SETS, MAX_SHARED_SYMBOL, Head,
    Model,
)
from bpecompress._core.coders.table_codes.lexicon cimport WORD, Lexicon
from bpecompress._core.match.lengths cimport COMPARED, common_length


cdef enum:
    COST_UNIT = 8  # Costs are in this fraction of a bit.
    LANES = MAX_SETS + 1
    TEXT_SLACK = MAX_SHARED_SYMBOL + COMPARED  # Zeros after a text, which a comparison may read.
    MOST_ROOT_BITS = 15


cdef struct Symbol:
    uint64_t first_word  # Most symbols are then compared without a visit to the pool.
    uint32_t span  # Its start in the pool, above 8 bits for its size.
    uint16_t offset
    uint16_t head


# It does not change once it is prepared, so threads may share it.
cdef struct Encoder:
    const Model* model
    Lexicon lexicon
    Symbol* symbols
    uint8_t* lengths  # By context, then head, then set. Each head has LANES of them.
    uint16_t* patterns  # In the order of the model's lengths.
    uint16_t costs[MAX_HEADS]  # Of a token with each head, in a typical set and context.
    uint8_t size_buckets[LAST_BUCKET_START + 1]


cdef struct Token:
    uint32_t size  # In bytes.
    uint32_t recent  # The distance that it leaves.
    uint32_t extra
    uint32_t head


# Up to a window of content. Each place is linked to the last one whose key has the same hash.
cdef struct Text:
    const uint8_t* data
    size_t size
    uint32_t* distances  # To that place. They lead out of the text if there is none.


cdef inline int link_text(
    Text* text, Scratch* scratch, const uint8_t* raw, size_t size, size_t key_size
) except -1 nogil:
    """The copy has slack on both sides, so that no search needs to mind the ends."""
    cdef uint8_t* data = <uint8_t*>take(scratch, COMPARED + size + TEXT_SLACK)
    cdef uint32_t* distances = <uint32_t*>take(scratch, size * sizeof(uint32_t))
    memset(data, 0, COMPARED)
    data = <uint8_t*>memcpy(data + COMPARED, raw, size)
    memset(data + size, 0, TEXT_SLACK)
    text[0] = Text(data, size, distances)
    cdef Mark mark = scratch.top
    cdef size_t at, bits = min(<size_t>bit_length(size) + 1, <size_t>MOST_ROOT_BITS)
    cdef uint32_t* roots = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << bits)
    cdef uint32_t* root
    for at in range(size):
        root = roots + hash_of(load64(data + at) << 64 - 8 * key_size, bits)
        distances[at], root[0] = at + 1 - root[0], at + 1
    scratch.top = mark
    return 0


cdef inline size_t length_at(const Text* text, size_t at, const uint8_t* source) noexcept nogil:
    """How many of the bytes from `at` on equal those at `source`, which lies in the text."""
    return min(
        common_length(text.data + at, source, text.data + text.size + COMPARED), text.size - at
    )


cdef inline bint has_symbol(
    const Text* text, size_t at, const Encoder* encoder, const Symbol* symbol, size_t size
) noexcept nogil:
    """Whether it is the next `size` bytes, which are at least one."""
    cdef const uint8_t* here = text.data + at
    if (<uint8_t>symbol.span ^ size) | (size > text.size - at):
        return False
    if size <= WORD:
        return (load64(here) ^ symbol.first_word) << 64 - 8 * size == 0
    cdef const uint8_t* spelling = encoder.model.spellings.pool + (symbol.span >> 8)
    return size <= common_length(here, spelling, here + round_up(size, COMPARED))


cdef inline Token symbol_token(const Symbol* symbol, uint32_t recent) noexcept nogil:
    return Token(<uint8_t>symbol.span, recent, symbol.offset, symbol.head)


cdef inline size_t repeat_head(
    const Encoder* encoder, size_t size, uint32_t distance, uint32_t recent
) noexcept nogil:
    cdef size_t stated = if_below(distance ^ recent, 1, 0, distance)
    return (
        encoder.size_buckets[min(size, <size_t>LAST_BUCKET_START)] * DISTANCE_BUCKETS
        + 63 - leading_zeros(2 * stated + 1)
    )


cdef inline Token repeat_token(
    const Encoder* encoder, size_t size, uint32_t distance, uint32_t recent
) noexcept nogil:
    cdef size_t number = repeat_head(encoder, size, distance, recent)
    cdef Head head = encoder.model.heads[number]
    cdef uint32_t extra = (size - head.size) << head.width | low_bits(distance, head.width)
    return Token(size, distance, extra, number)
