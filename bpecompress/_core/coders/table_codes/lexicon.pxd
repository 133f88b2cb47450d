# Finds the symbols with which some bytes start, by hashing each of their prefixes.
#
# It works a word of 8 bytes at a time. The look-ups for the prefixes within one word do not wait
# for each other, and a walk through a trie would wait at each byte. A longer symbol also has an
# entry for each whole word on its way, which holds the longest symbol that ends by then.
#
# An entry has only 16 bits of its hash, so whatever is found must still be compared.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport GOLDEN_64, if_below_64, lowest_bit
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Scratch, take_zeroed


cdef enum:
    WORD = 8
    WAYS = 4


cdef struct Bucket:
    uint64_t tags  # 16 bits for each way. A tag is odd, and a free way has 0.
    uint16_t symbols[WAYS]


cdef struct Lexicon:
    Bucket* buckets
    size_t shift  # It leaves the bits of a hash that name a bucket.


cdef inline int start_lexicon(Lexicon* lexicon, Scratch* scratch, size_t entries) except -1 nogil:
    """A bucket gets 1 or 2 entries on average. What does not fit is left out."""
    cdef size_t bits = max(bit_length(entries // 2), 1)
    lexicon.buckets, lexicon.shift = <Bucket*>take_zeroed(scratch, sizeof(Bucket) << bits), 64 - bits
    return 0


cdef inline uint64_t hash_prefix(uint64_t seed, uint64_t word, size_t size) noexcept nogil:
    """For the first 1 to 8 bytes of `word`. `seed` stands for the words before it, or is 0."""
    return (word * GOLDEN_64 << 64 - 8 * size) + seed + size * 0x2545F4914F6CDD1DULL


cdef inline uint64_t next_seed(uint64_t hash_) noexcept nogil:
    """From the hash of a whole word."""
    return (hash_ ^ hash_ >> 32) * GOLDEN_64


cdef inline Bucket* bucket_of(const Lexicon* lexicon, uint64_t hash_) noexcept nogil:
    return lexicon.buckets + (hash_ >> lexicon.shift)


cdef inline uint64_t tag_of(uint64_t hash_) noexcept nogil:
    return <uint16_t>(hash_ >> 33) | 1


cdef inline uint64_t ways_with(uint64_t tags, uint64_t tag) noexcept nogil:
    """Its lowest set bit lies in the first way that has `tag`. It is 0 if none has."""
    cdef uint64_t ones = 0x0001000100010001ULL
    tags ^= tag * ones
    return (tags - ones) & ~tags & ones << 15


cdef inline uint64_t hits(const Lexicon* lexicon, uint64_t hash_) noexcept nogil:
    return ways_with(bucket_of(lexicon, hash_).tags, tag_of(hash_))


cdef inline size_t symbol_at(
    const Lexicon* lexicon, uint64_t hash_, uint64_t ways
) noexcept nogil:
    return bucket_of(lexicon, hash_).symbols[lowest_bit(ways) // 16]


cdef inline void add_entry(Lexicon* lexicon, uint64_t hash_, size_t symbol) noexcept nogil:
    """An entry that is there already stays."""
    cdef Bucket* bucket = bucket_of(lexicon, hash_)
    cdef uint64_t free = ways_with(bucket.tags, 0)
    if free and not hits(lexicon, hash_):
        bucket.tags |= tag_of(hash_) << lowest_bit(free) - 15
        bucket.symbols[lowest_bit(free) // 16] = symbol


cdef inline size_t longest_in_word(
    const Lexicon* lexicon, uint64_t seed, uint64_t word, size_t shortest
) noexcept nogil:
    """The size of the longest prefix, short of the whole word, that has an entry, or else 0."""
    cdef size_t size, longest = 0
    for size in range(shortest, <size_t>WORD):
        longest = if_below_64(hits(lexicon, hash_prefix(seed, word, size)), 1, longest, size)
    return longest


cdef inline size_t symbol_in_word(
    const Lexicon* lexicon, uint64_t seed, uint64_t word, size_t size
) noexcept nogil:
    """For a prefix that has an entry."""
    cdef uint64_t hash_ = hash_prefix(seed, word, size)
    return symbol_at(lexicon, hash_, hits(lexicon, hash_))


cdef inline void add_symbol(
    Lexicon* lexicon, const uint8_t* text, size_t size, size_t symbol
) noexcept nogil:
    """Symbols must come shortest first. `text` can be read up to the end of its last word."""
    cdef uint64_t word, hash_, seed = 0
    cdef size_t part, longest = text[0]
    while size > WORD:
        word, hash_ = load64(text), hash_prefix(seed, load64(text), WORD)
        if not hits(lexicon, hash_):
            part = longest_in_word(lexicon, seed, word, 1)
            add_entry(lexicon, hash_, symbol_in_word(lexicon, seed, word, part) if part else longest)
        if not hits(lexicon, hash_):
            return
        longest, seed = symbol_at(lexicon, hash_, hits(lexicon, hash_)), next_seed(hash_)
        text, size = text + WORD, size - WORD
    add_entry(lexicon, hash_prefix(seed, load64(text), size), symbol)


cdef inline size_t find_longest(
    const Lexicon* lexicon, const uint8_t* text, const uint8_t* end
) noexcept nogil:
    """What is likely the longest symbol at `text`. A word can be read at any place up to `end`."""
    cdef uint64_t ways, hash_, word = load64(text), seed = 0
    cdef size_t size, symbol = text[0]
    while text + WORD <= end:
        hash_ = hash_prefix(seed, word, WORD)
        ways = hits(lexicon, hash_)
        if not ways:
            break
        symbol, seed, text = symbol_at(lexicon, hash_, ways), next_seed(hash_), text + WORD
        word = load64(text)
    size = longest_in_word(lexicon, seed, word, 1)
    return symbol_in_word(lexicon, seed, word, size) if size else symbol
