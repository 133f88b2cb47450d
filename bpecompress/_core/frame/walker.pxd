cimport cython
from libc.stdint cimport uint8_t, uint64_t

from bpecompress._core.block.headers cimport Header
from bpecompress._core.frame.end_marker cimport FrameIndex


@cython.final
cdef class FrameWalker:
    cdef readonly uint64_t position  # Of the next element, in the input.
    # A size of `data` below which `advance` cannot succeed.
    cdef readonly size_t least_needed
    cdef bint strict
    cdef uint64_t frame_start
    cdef uint64_t frame_end  # Of the last whole frame.
    cdef bint in_frame
    cdef readonly bint in_open_block
    cdef Header last  # The last block or run.
    cdef uint8_t version  # Until the frame's first block is passed, this is the version byte.
    cdef FrameIndex index
    cdef bytes end_marker  # It is kept while a long one arrives in pieces.

    cpdef check_padding(self)
    cdef bint step(self, const uint8_t* data, size_t size, Header* header) except -1
    cdef bint is_at_end_marker(self, const uint8_t* data, size_t size) noexcept
    cdef int pass_frame_header_or_padding(self, const uint8_t* data, size_t size) except -1
    cdef int pass_block(self, const uint8_t* data, size_t size, Header* header) except -1
    cdef bint pass_pieces(self, const uint8_t* data, size_t size, Header* run) except -1
    cdef int accept(self, const Header* header) except -1
    cdef int pass_end_marker(self, const uint8_t* data, size_t size) except -1
