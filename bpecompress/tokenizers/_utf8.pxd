# Text is valid UTF-8 as a rule, but a tokenizer's own tables can make it otherwise. So these stay
# within the text and within the range of code points, whatever the bytes are.

from libc.stdint cimport uint8_t, uint32_t


cdef inline bint starts_character(uint8_t byte) noexcept nogil:
    """Every byte but those of the form 10xxxxxx does."""
    return byte & 0xC0 != 0x80


cdef inline size_t char_size(const uint8_t* text, const uint8_t* end) noexcept nogil:
    if text[0] < 0xC0:
        return 1
    return min(<size_t>2 + (text[0] >= 0xE0) + (text[0] >= 0xF0), <size_t>(end - text))


cdef inline uint32_t code_point(const uint8_t* text, size_t size) noexcept nogil:
    if size == 1:
        return text[0]
    cdef uint32_t value = text[0] & 0x7F >> size
    cdef size_t i
    for i in range(1, size):
        value = value << 6 | text[i] & 0x3F
    return min(value, 0x10FFFFU)
