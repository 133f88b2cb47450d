# A word as a hash table's key: its first 15 bytes and its size in two registers.

from libc.stdint cimport uint8_t, uint64_t

from bpecompress._core.base.cursor cimport load64
from bpecompress.tokenizers.base._containers cimport GOLDEN


cdef enum:
    KEY_BYTES = 2 * 8 - 1  # One byte of the two registers holds the size.
    SIZE_SHIFT = 56
    MAX_KEY_SIZE = 255  # A longer word is given this size.


cdef struct Key:
    uint64_t low
    uint64_t high  # The top byte is the size. No word is empty, so this is never 0.


cdef inline uint64_t first_bytes(const uint8_t* text, size_t count) noexcept nogil:
    """The first `count` bytes, or 8 if there are more, padded with zeros. It always reads 8."""
    count = min(count, <size_t>8)
    # The shift is made in two halves, because C leaves a shift by all 64 bits undefined.
    return load64(text) & ((<uint64_t>1 << 4 * count << 4 * count) - 1)


cdef inline Key word_key(const uint8_t* word, size_t size) noexcept nogil:
    """It reads 16 bytes however short the word is, which a `Buffer`'s slack allows."""
    cdef size_t held = min(size, <size_t>KEY_BYTES)
    cdef uint64_t size_byte = <uint64_t>min(size, <size_t>MAX_KEY_SIZE) << SIZE_SHIFT
    return Key(first_bytes(word, held), first_bytes(word + 8, max(held, <size_t>8) - 8) | size_byte)


cdef inline size_t size_in_key(Key key) noexcept nogil:
    return key.high >> SIZE_SHIFT


cdef inline uint64_t mix(uint64_t value, uint64_t more) noexcept nogil:
    value *= GOLDEN
    return value ^ value >> 32 ^ more


cdef inline uint64_t word_hash(Key key, const uint8_t* word, size_t size) noexcept nogil:
    """Take a slot from the high bits of the result, which are the best mixed."""
    cdef uint64_t value = mix(key.low, key.high)
    cdef size_t at = KEY_BYTES
    while at < size:
        value = mix(value, first_bytes(word + at, size - at))
        at += 8
    return value * GOLDEN
