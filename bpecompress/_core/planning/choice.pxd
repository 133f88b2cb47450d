from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.filters.filter cimport Filter
from bpecompress._core.settings cimport Effort


cdef struct Choice:
    Filter filter
    size_t phase  # Where one of the filter's records starts.
    # Guesses, in bytes: what the content comes to with no filter, and what this one takes off.
    size_t plain_size
    size_t saving


cdef int choose_for_records(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, Choice* choice
) except -1 nogil
cdef void keep_only_layout(Filter* filter) noexcept nogil
cdef Py_ssize_t guess_added_size(
    Scratch* scratch, const Filter* filter, const uint8_t* raw, size_t size
) except -1 nogil
