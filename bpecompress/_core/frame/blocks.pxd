from libc.stdint cimport int64_t, uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.frame.headers cimport Header
from bpecompress._core.settings cimport Effort


cdef Py_ssize_t encode_payload(
    uint8_t kind, Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size,
    uint8_t* out, size_t room,
) except -1 nogil
cdef int64_t seal(
    Scratch* scratch, uint8_t kind, uint8_t* payload, size_t payload_size, const uint8_t* content,
    size_t size,
) except -1
cdef int decode_payload(const Header* header, const uint8_t* payload, uint8_t* out) except -1
