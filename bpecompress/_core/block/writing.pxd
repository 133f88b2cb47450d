cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.coders.part cimport Stream
from bpecompress._core.transforms.copies cimport Copies
from bpecompress._core.transforms.split cimport Split


@cython.final
cdef class EncodedBlock:
    cdef readonly uint8_t kind
    cdef readonly bytes payload
    cdef readonly size_t raw_size
    cdef uint32_t checksum
    cdef uint64_t reach  # How far before its start its sources begin, or 0.


cdef EncodedBlock block_of(uint8_t kind, bytes payload, const uint8_t* content, size_t size)
cdef Stream* cut_into_parts(Scratch* scratch, const Split* split) except NULL nogil
cdef size_t size_of_streams(const Split* split, const Stream* streams) noexcept nogil
cdef EncodedBlock block_of_streams(
    Scratch* scratch, const Split* split, const Stream* streams, const uint8_t* content
)
cdef EncodedBlock block_of_copies(
    Scratch* scratch, const Copies* copies, list sections, const uint8_t* content, size_t size
)
cdef EncodedBlock block_of_far_copies(
    list sources, size_t copy_count, list listed, list rest, const uint8_t* content, size_t size
)
