from libc.stdint cimport uint8_t

from bpecompress._core.base.cursor cimport Reader
from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.mixed_codes.layout cimport Layout


cdef int decode_pieces(
    Scratch* scratch, Reader* reader, Layout* layout, uint8_t* out
) except -1 nogil
cdef bint decode_mixed_codes(
    Scratch* scratch, Reader* reader, uint8_t* out, size_t size
) except -1 nogil
