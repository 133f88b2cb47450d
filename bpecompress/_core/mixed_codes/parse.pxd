from libc.stdint cimport uint8_t

from bpecompress._core.learn.grammar cimport Grammar
from bpecompress._core.repeats.repeat cimport Repeat


# A lane, spelled in rules and repeats. The grammar's sequence holds the gaps that are not empty,
# each followed by a BREAK.
cdef struct Parse:
    const uint8_t* lane
    size_t size
    size_t part_size
    Grammar grammar
    Repeat* repeats
    size_t repeat_count  # With the ends of the parts.
