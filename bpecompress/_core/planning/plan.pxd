from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.filters.filter cimport Filter
from bpecompress._core.settings cimport Effort


cdef enum:
    MOST_PLANNED = 64


cdef struct Planned:
    size_t size
    Filter filter


cdef Py_ssize_t plan_blocks(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, Planned* out,
    bint* copies_may_pay,
) except -1 nogil
