from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.repeats.repeat cimport Repeat


cdef Py_ssize_t find_repeats(
    Scratch* scratch, const uint8_t* lane, size_t size, size_t part_size, size_t byte_cost,
    Repeat* out,
) except -1 nogil
