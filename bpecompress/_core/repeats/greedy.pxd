from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.repeats.repeat cimport Repeat
from bpecompress._core.settings cimport RepeatEffort


cdef enum:
    UNIT = 16  # Costs are in this fraction of a bit.


cdef Py_ssize_t find_repeats(
    Scratch* scratch, const RepeatEffort* effort, const uint8_t* lane, size_t size,
    size_t part_size, size_t byte_cost, bint are_rare, Repeat* out,
) except -1 nogil
