from libc.stdint cimport uint8_t, uint16_t

from bpecompress._core.base.cursor cimport Reader
from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.entropy.class_codes cimport Classes
from bpecompress._core.grammar.expansion cimport Slot, Span


# A table in the form that expands fastest. It has either slots or spans, by rank.
cdef struct Codebook:
    Classes classes
    Slot* slots
    Span* spans
    const uint8_t* pool
    bint by_halves  # Whether nearly every symbol fits in half a slot.
    uint8_t* literals  # By rank too. It is NULL unless the table has no rules.


cdef bint read_codebook(
    Codebook* book, Scratch* scratch, Reader* reader, size_t raw_size
) except -1 nogil
cdef uint8_t* expand_ranks(
    const Codebook* book, const uint16_t* ranks, size_t count, uint8_t* out, uint8_t* out_end
) noexcept nogil
