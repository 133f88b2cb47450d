from libc.stdint cimport uint32_t

from bpecompress.tokenizers._containers cimport Buffer
from bpecompress.tokenizers.training._counting cimport WordCounts


cdef enum:
    BYTES = 256
    MOST_CHARACTERS = 16
    LONGEST_PIECE = MOST_CHARACTERS * 4  # A character takes up to four bytes.


# A piece is a candidate token. The first 256 are the bytes, and each comes after its prefixes.
cdef struct Piece:
    double weight  # It is a count, or a probability during a step of EM.
    uint32_t prefix  # The longest piece that it starts with, or NONE.
    uint32_t size
    uint32_t place  # One place in the words' text where it occurs.
    float worth  # Pieces with the least are dropped first.


cdef Buffer find_seeds(WordCounts counts, uint32_t* longest)
