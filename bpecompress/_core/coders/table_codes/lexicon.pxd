# Finds the symbols with which some bytes start, by hashing each of their prefixes.
#
# It works a word of 8 bytes at a time. The look-ups for the prefixes within one word do not wait
# for each other, where a walk through a trie would wait at each byte. A longer symbol also has an
# entry for each whole word on its way, which holds the longest symbol that ends by then.
#
# An entry has only 16 bits of its hash, so whatever is found must still be compared.

from libc.stdint cimport uint8_t, uint16_t, uint64_t

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport GOLDEN_64, if_below_64, lowest_bit, rarely
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Scratch, take_zeroed


cdef enum:
    WORD = 8
    WAYS = 4  # Of a bucket.


# Both arrays are by bucket. The tags lie apart, since most look-ups need nothing else.
cdef struct Lexicon:
    uint64_t* tags  # 16 bits for each way. A tag is odd, and a free way has 0.
    uint16_t* symbols
    size_t shift  # It leaves the bits of a hash that name a bucket.


# Where a hash was looked for. The lowest set bit of `ways` lies in the way that has it, if any.
cdef struct Place:
    size_t bucket
    uint64_t ways


cdef struct Match:
    size_t symbol
    size_t size


cdef inline int start_lexicon(Lexicon* lexicon, Scratch* scratch, size_t entries) except -1 nogil:
    """A bucket gets 1 or 2 entries on average. More buckets would not stay in the cache."""
    cdef size_t bits = max(bit_length(entries // 2), 1)
    lexicon.tags = <uint64_t*>take_zeroed(scratch, sizeof(uint64_t) << bits)
    lexicon.symbols = <uint16_t*>take_zeroed(scratch, WAYS * sizeof(uint16_t) << bits)
    lexicon.shift = 64 - bits
    return 0


cdef inline uint64_t hash_prefix(uint64_t seed, uint64_t word, size_t size) noexcept nogil:
    """For the first 1 to 8 bytes of `word`. `seed` stands for the words before it, or is 0."""
    return (word * GOLDEN_64 << 64 - 8 * size) + seed + size * 0x2545F4914F6CDD1DULL


cdef inline uint64_t next_seed(uint64_t hash_) noexcept nogil:
    """From the hash of a whole word."""
    return (hash_ ^ hash_ >> 32) * GOLDEN_64


cdef inline uint64_t tag_of(uint64_t hash_) noexcept nogil:
    return <uint16_t>(hash_ >> 31) | 1


cdef inline Place look_in(const Lexicon* lexicon, size_t bucket, uint64_t tag) noexcept nogil:
    cdef uint64_t ones = 0x0001000100010001ULL, differences = lexicon.tags[bucket] ^ tag * ones
    return Place(bucket, (differences - ones) & ~differences & ones << 15)


cdef inline Place find_part(const Lexicon* lexicon, uint64_t hash_) noexcept nogil:
    """For part of a word. Such an entry is left out if its bucket is full, which costs little."""
    return look_in(lexicon, hash_ >> lexicon.shift, tag_of(hash_))


cdef inline Place find_word(const Lexicon* lexicon, uint64_t hash_) noexcept nogil:
    """Longer symbols depend on a whole word's entry, so that moves on to the next bucket."""
    cdef Place place = find_part(lexicon, hash_)
    while rarely(lexicon.tags[place.bucket] >> 48) and not place.ways:
        place = look_in(lexicon, place.bucket + 1 & <uint64_t>-1 >> lexicon.shift, tag_of(hash_))
    return place


cdef inline uint16_t* symbol_at(const Lexicon* lexicon, Place place) noexcept nogil:
    return lexicon.symbols + place.bucket * WAYS + lowest_bit(place.ways) // 16


cdef inline void add_entry(
    Lexicon* lexicon, Place place, uint64_t hash_, size_t symbol
) noexcept nogil:
    """`place` is where the search for it ended. An entry that is there already stays."""
    cdef Place free = look_in(lexicon, place.bucket, 0)
    if free.ways and not place.ways:
        lexicon.tags[free.bucket] |= tag_of(hash_) << lowest_bit(free.ways) - 15
        symbol_at(lexicon, free)[0] = symbol


cdef inline Match longest_in_word(
    const Lexicon* lexicon, uint64_t seed, uint64_t word, size_t shortest
) noexcept nogil:
    """The longest symbol that ends within the word, short of its end, and its bytes there.

    If none has `shortest` or more, the size is one less than that, and the symbol is any.
    """
    cdef size_t size, longest = shortest - 1
    for size in range(shortest, <size_t>WORD):
        longest = if_below_64(
            find_part(lexicon, hash_prefix(seed, word, size)).ways, 1, longest, size
        )
    cdef Place place = find_part(lexicon, hash_prefix(seed, word, max(longest, <size_t>1)))
    place.ways |= <uint64_t>1 << 63
    return Match(symbol_at(lexicon, place)[0], longest)


cdef inline void add_symbol(
    Lexicon* lexicon, const uint8_t* text, size_t size, size_t symbol
) noexcept nogil:
    """Symbols must come shortest first. `text` can be read up to the end of its last word."""
    cdef uint64_t hash_, seed = 0
    cdef size_t longest = 0
    cdef Place place
    cdef Match match
    while size >= WORD:
        hash_ = hash_prefix(seed, load64(text), WORD)
        place = find_word(lexicon, hash_)
        if place.ways:
            longest = symbol_at(lexicon, place)[0]
        else:
            match = longest_in_word(lexicon, seed, load64(text), 1)
            longest = symbol if size == WORD else match.symbol if match.size else longest
            add_entry(lexicon, place, hash_, longest)
        seed, text, size = next_seed(hash_), text + WORD, size - WORD
    if size:
        hash_ = hash_prefix(seed, load64(text), size)
        add_entry(lexicon, find_part(lexicon, hash_), hash_, symbol)


cdef inline Match find_longest(
    const Lexicon* lexicon, const uint8_t* text, const uint8_t* end
) noexcept nogil:
    """What is likely the longest symbol at `text`. A word can be read at any place up to `end`.

    The size is known two loads before the symbol's own, so the next search can start that much
    sooner. It is 0 where the entry for a whole word gives the symbol.
    """
    cdef uint64_t hash_ = hash_prefix(0, load64(text), WORD)
    cdef Place place = find_word(lexicon, hash_)
    if not place.ways:
        return longest_in_word(lexicon, 0, load64(text), 2)
    cdef size_t symbol, done = 0
    cdef uint64_t seed
    while True:
        symbol, seed, done = symbol_at(lexicon, place)[0], next_seed(hash_), done + WORD
        hash_ = hash_prefix(seed, load64(text + done), WORD)
        place = find_word(lexicon, hash_)
        if not place.ways or text + done > end:
            break
    cdef Match match = longest_in_word(lexicon, seed, load64(text + done), 1)
    return Match(match.symbol, done + match.size) if match.size else Match(symbol, 0)
