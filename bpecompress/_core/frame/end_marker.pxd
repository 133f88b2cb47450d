cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t


@cython.final
cdef class FrameIndex:
    cdef readonly uint64_t size  # Of the frame so far.
    cdef readonly uint64_t raw_size
    cdef readonly size_t block_count
    cdef size_t capacity  # In blocks.
    cdef size_t entries_size
    cdef uint8_t* entries  # The varints of the index.
    cdef uint8_t* checksums

    cdef void clear(self) noexcept
    cdef int reserve(self, size_t more) except -1
    cdef int append(self, size_t raw_size, size_t block_size, uint32_t checksum) except -1
    cpdef bytes end_marker(self)
