# A word as a hash table's key: its first 15 bytes and its size in two registers.

from libc.stdint cimport uint8_t, uint64_t

from bpecompress._core.base.cursor cimport load64
from bpecompress.tokenizers._containers cimport GOLDEN


cdef enum:
    IN_KEY = 15


cdef struct Key:
    uint64_t low
    uint64_t high  # The top byte is the size, up to 255. So this is never 0.


cdef inline uint64_t first_bytes(const uint8_t* text, size_t count) noexcept nogil:
    """Up to 8 of them. Always reads 8."""
    count = min(count, <size_t>8)
    return load64(text) & ((<uint64_t>1 << 4 * count << 4 * count) - 1)


cdef inline Key word_key(const uint8_t* word, size_t size) noexcept nogil:
    """Reads 16 bytes."""
    cdef size_t held = min(size, <size_t>IN_KEY)
    return Key(
        first_bytes(word, held),
        first_bytes(word + 8, max(held, <size_t>8) - 8) | <uint64_t>min(size, <size_t>255) << 56,
    )


cdef inline uint64_t mix(uint64_t value, uint64_t more) noexcept nogil:
    value *= GOLDEN
    return value ^ value >> 32 ^ more


cdef inline uint64_t word_hash(Key key, const uint8_t* word, size_t size) noexcept nogil:
    """Its high bits are the good ones."""
    cdef uint64_t value = mix(key.low, key.high)
    cdef size_t at = IN_KEY
    while at < size:
        value = mix(value, first_bytes(word + at, size - at))
        at += 8
    return value * GOLDEN
