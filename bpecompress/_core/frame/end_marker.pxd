cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from bpecompress._core.base.limits cimport HASH_SIZE
from bpecompress._core.block.headers cimport Header


cdef enum:
    MOST_ENTRY_SIZE = 2 * 4  # Both of an entry's sizes are below 2**28.
    SHORT_END_SIZE = 2
    SHORT_END_FLAG = 0x8000


@cython.final
cdef class FrameIndex:
    cdef readonly uint64_t size  # Of the frame so far, with the end that an open block will get.
    cdef readonly uint64_t raw_size
    cdef readonly size_t block_count
    cdef size_t short_payload_size  # It is 0 unless the only block has a short header.
    cdef bint ends_open  # Whether the last block is an open one.
    cdef bint has_open_block
    cdef size_t last_raw_size, last_size, last_entry  # A run amends the last block's entry.
    cdef size_t capacity  # In blocks.
    cdef size_t entries_size
    cdef uint8_t* entries  # The varints of the index.
    cdef uint8_t* checksums
    # The two point here until there is a second block, so a small frame allocates nothing.
    cdef uint8_t first_entry[MOST_ENTRY_SIZE]
    cdef uint8_t first_checksum[HASH_SIZE]

    cdef void clear(self) noexcept
    cdef int reserve(self, size_t more) except -1
    cdef int append(self, const Header* header) except -1
    cpdef bytes end_marker(self)
    cpdef bytes ending(self)


cdef inline uint16_t short_end(size_t payload_size) noexcept nogil:
    return SHORT_END_FLAG + payload_size - 1
