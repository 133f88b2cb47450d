from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.transforms.filter cimport Filter


cdef enum:
    MOST_NUMBER_FILTERS = 3


cdef Py_ssize_t propose_numbers(
    Filter* out, size_t* phase, Scratch* scratch, const uint8_t* raw, size_t size, uint8_t widest
) except -1 nogil
