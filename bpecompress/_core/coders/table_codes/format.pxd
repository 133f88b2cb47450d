# What a shared table says, and what its heads mean: docs/format.md, "Shared tables".

from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.grammar.spelling cimport Spellings


cdef enum:
    MAX_SHARED_SYMBOL = 255
    MAX_SHARED_SPELLED = 1 << 22
    MAX_SETS = 15
    MAX_CONTEXTS = 32
    MAX_HEADS = 1024
    MAX_HEAD_BITS = 15
    LENGTH_BITS = 4  # A table states the length of a head's pattern in these.

    # The first heads are those of repeats, one for each bucket of sizes and of distances.
    SIZE_BUCKETS = 16
    DISTANCE_BUCKETS = 19
    REPEAT_HEADS = SIZE_BUCKETS * DISTANCE_BUCKETS
    MAX_GROUPS = MAX_HEADS - REPEAT_HEADS
    SHORTEST_REPEAT = 2
    LAST_BUCKET_START = 406
    LAST_BUCKET_WIDTH = 15
    LONGEST_REPEAT = LAST_BUCKET_START + (1 << LAST_BUCKET_WIDTH) - 1
    WINDOW = 1 << DISTANCE_BUCKETS - 1  # Every distance is below this.
    MAX_TOKEN_BITS = MAX_HEAD_BITS + LAST_BUCKET_WIDTH + DISTANCE_BUCKETS - 2
    NO_HEAD = 0  # For a symbol that is in no group. No group's head is so low.


# A token is a head and then extra bits. The first `width` of those, added to `base`, are a symbol's
# rank or a repeat's distance, where 0 means the recent one. The others are added to `size`.
cdef struct Head:
    uint32_t base
    uint16_t size  # It is 0 for a group of symbols.
    uint8_t width
    uint8_t extra_bits


cdef struct Model:
    Spellings spellings
    size_t symbol_count
    size_t rank_count  # Each group takes a power of two of them, and rank 0 is in none.
    size_t head_count
    size_t set_count
    size_t context_count
    uint16_t* symbol_heads  # This and the next are by symbol.
    uint16_t* offsets
    Head heads[MAX_HEADS]
    uint8_t contexts[MAX_HEADS]  # The one that each head leads to.
    uint8_t* lengths  # By set, then context, then head.


cdef inline size_t size_width(size_t bucket) noexcept nogil:
    cdef uint8_t[SIZE_BUCKETS] widths = [0, 0, 0, 0, 1, 1, 2, 2, 2, 3, 3, 4, 5, 6, 8, 15]
    return widths[bucket]


cdef inline size_t set_bits(size_t set_count) noexcept nogil:
    """The field that names a set is never all ones, unless it is empty."""
    return bit_length(set_count) if set_count > 1 else 0


cdef inline size_t first_of_state(const Model* model, size_t set_, size_t context) noexcept nogil:
    return (set_ * model.context_count + context) * model.head_count


cdef inline uint32_t room_for(size_t length) noexcept nogil:
    """How many of the longest patterns a pattern of this length takes the place of."""
    return <uint32_t>1 << MAX_HEAD_BITS >> length


cdef inline void find_first_patterns(
    uint32_t* firsts, const uint8_t* lengths, size_t count
) noexcept nogil:
    """Where the patterns of each length start, filled up to MAX_HEAD_BITS, and where all end."""
    cdef size_t head, length
    for length in range(<size_t>MAX_HEAD_BITS + 2):
        firsts[length] = 0
    for head in range(count):
        firsts[lengths[head] + 1] += room_for(lengths[head])
    for length in range(1, <size_t>MAX_HEAD_BITS + 2):
        firsts[length] += firsts[length - 1]
