from libc.stdint cimport uint8_t


# The bits of `unicode.kinds()`, which has a byte for each code point.
cdef enum:
    LETTER = 1
    NUMBER = 2
    SPACE = 4
    PUNCTUATION = 8
    DELETED = 16  # BERT's normalizer removes these.
    DIGIT = 32  # This is NUMBER as a later version of Unicode defines it.
    CHINESE = 64
    CODE_POINTS = 0x110000


cdef inline const uint8_t* by_code_point(bytes table) except NULL:
    """The caller keeps `table` alive."""
    if len(table) != CODE_POINTS:
        raise ValueError("a table of characters has the wrong size")
    return table
