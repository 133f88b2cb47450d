cimport cython
from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.frame.headers cimport Header
from bpecompress._core.settings cimport Level


@cython.final
cdef class EncodedBlock:
    cdef readonly uint8_t kind
    cdef readonly bytes payload
    cdef readonly size_t raw_size
    cdef uint32_t checksum


cdef int decode_payload(const Header* header, const uint8_t* payload, uint8_t* out) except -1
cpdef list encode_blocks(raw, Level level, checkpoint=*)
