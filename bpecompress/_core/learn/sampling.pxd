from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.learn.grammar cimport Grammar
from bpecompress._core.settings cimport WideEffort


cdef enum:
    LONGEST_MATCH = 8
    TEXT_SLACK = 32  # Bytes past the end of a text that may be read or written.


# Runs of bytes back to back, each followed by one byte that stands for its BREAK.
cdef struct Text:
    uint8_t* data
    # For each byte, how many are left in its run, up to LONGEST_MATCH. A BREAK has 0.
    uint8_t* room
    size_t size


cdef void spell_text_in_literals(Grammar* grammar, const Text* text) noexcept nogil
cdef bint learn_from_sample(
    Grammar* grammar, Scratch* scratch, const Text* text, const WideEffort* effort
) except -1 nogil
