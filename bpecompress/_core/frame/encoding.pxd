cimport cython
from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.settings cimport Level


@cython.final
cdef class EncodedBlock:
    cdef readonly uint8_t kind
    cdef readonly bytes payload
    cdef readonly size_t raw_size
    cdef uint32_t checksum


cpdef list encode_blocks(raw, Level level, checkpoint=*)
