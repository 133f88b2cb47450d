cimport cython
from libc.stdint cimport uint8_t

from bpecompress._core.base.buffers cimport View
from bpecompress._core.block.headers cimport Header
from bpecompress._core.transforms.far_copies cimport FarCopy, Source


@cython.final
cdef class FarBlock:
    cdef readonly list sources  # Each is a range of the frame's content.
    cdef readonly list sections  # The headers of those that hold the rest.
    cdef readonly bytes holes  # An array of Range, one for each copy, once those are read.
    cdef Header header
    cdef View payload
    cdef list list_sections
    cdef size_t list_size, rest_size
    cdef size_t copy_count
    cdef bytes copies  # An array of FarCopy, once they are read.

    cdef int read_head(self, const Header* header, payload) except -1
    cdef int decode_sections(self, list sections, uint8_t* out) except -1
    cpdef read_copies(self)
    cdef const FarCopy* listed(self) except NULL
    cdef int decode_own_bytes(self, uint8_t* out) except -1
    cdef int complete(self, uint8_t* out, const Source* sources, size_t count) except -1
