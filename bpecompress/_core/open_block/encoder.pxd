cimport cython
from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.buffers cimport Arena


cdef enum:
    # The most content that a block is given. More packs a little better, but damage to a piece
    # takes the rest of its block, and a seek decodes all of it.
    OPEN_BLOCK_SIZE = 1 << 18


cdef struct Repeat:
    size_t length
    size_t distance
    Py_ssize_t saving  # In bytes, against literals.


@cython.final
cdef class PieceEncoder:
    cdef Arena arena
    cdef uint8_t* content
    cdef size_t size
    cdef uint32_t check  # Of the last piece.
    # Both tables hold a position plus 1, or 0 for none.
    cdef uint32_t* latest  # For each hash, where it last occurred.
    cdef uint32_t* earlier  # For each position, where its hash occurred before.
    cdef size_t hashed  # The positions below this are in the tables.

    cdef bytes encode(self, const uint8_t* raw, size_t size)
    cdef uint8_t* write_payload(self, uint8_t* out, size_t at, size_t end) noexcept
    cdef Repeat best_repeat(self, size_t at, size_t end) noexcept
