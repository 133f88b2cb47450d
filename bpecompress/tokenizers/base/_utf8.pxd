# Text is valid UTF-8 as a rule, but a tokenizer's own tables can make it otherwise. So these stay
# within the text and within the range of code points, whatever the bytes are.

from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.hints cimport usually


cdef inline bint starts_character(uint8_t byte) noexcept nogil:
    """Every byte but those of the form 10xxxxxx does."""
    return byte & 0xC0 != 0x80


cdef inline size_t char_size(const uint8_t* text, const uint8_t* end) noexcept nogil:
    if text[0] < 0xC0:
        return 1
    # A script keeps to one size, so a branch lets the CPU go on before it has the byte.
    if usually(0xE0 <= text[0] < 0xF0 and end - text >= 3):
        return 3
    return min(<size_t>2 + (text[0] >= 0xE0) + (text[0] >= 0xF0), <size_t>(end - text))


cdef inline uint32_t code_point(const uint8_t* text, size_t size) noexcept nogil:
    if size == 1:
        return text[0]
    if size == 3:
        return (text[0] & 0x0F) << 12 | (text[1] & 0x3F) << 6 | text[2] & 0x3F
    cdef uint32_t value = text[0] & 0x7F >> size
    cdef size_t i
    for i in range(1, size):
        value = value << 6 | text[i] & 0x3F
    return min(value, 0x10FFFFU)


cdef inline size_t write_character(uint8_t* out, uint32_t value) noexcept nogil:
    """Returns the size, which is at most 4."""
    cdef size_t i, size = 1 + (value >= 0x80) + (value >= 0x800) + (value >= 0x10000)
    for i in range(size - 1, 0, -1):
        out[i], value = 0x80 | value & 0x3F, value >> 6
    # The first of several bytes starts with as many ones as there are bytes.
    out[0] = <uint8_t>(value if size == 1 else 0xFF00 >> size | value)
    return size
