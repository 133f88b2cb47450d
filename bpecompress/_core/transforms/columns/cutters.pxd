from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memchr

from bpecompress._core.transforms.columns.rows cimport Rows


# The ways to cut values out of text. The first are by a separator.
cdef enum:
    BY_TAB
    BY_SEMICOLON
    BY_BAR
    BY_COMMA
    BY_PATH  # JSON, with a column for each path of names.
    BY_NAME  # JSON, with a column for each name, for objects that serve as maps.
    BY_DIGITS  # Logs: whatever holds a digit or is quoted is a value.
    CUTTERS


cdef uint8_t line_end_of(const uint8_t* text, size_t size) noexcept nogil
cdef uint32_t propose_cutters(const uint8_t* window, size_t size) noexcept nogil
cdef bint cut_rows(Rows* rows, size_t cutter) noexcept nogil


cdef inline size_t find_byte(
    const uint8_t* raw, size_t at, size_t end, uint8_t byte
) noexcept nogil:
    """Returns `end` if there is none."""
    cdef const uint8_t* found = <const uint8_t*>memchr(raw + at, byte, end - at)
    return found - raw if found else end
