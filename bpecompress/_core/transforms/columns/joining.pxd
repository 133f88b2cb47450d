from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.transforms.columns.format cimport MAX_BATCH_STEPS
from bpecompress._core.transforms.columns.printing cimport ALIGNMENT, CHUNK, COPY_SIZE, MOST_PRINTED
from bpecompress._core.transforms.columns.table cimport Table


cdef int join_piece(
    Table* table, Scratch* scratch, uint8_t* out, size_t size, uint8_t* room, const char** fault
) except -1 nogil


cdef inline size_t room_for_numbers(size_t size) noexcept nogil:
    """The most that a batch's numbers take, with the gaps between them, if it has `size` bytes."""
    return size + (ALIGNMENT - 1) * min(size, <size_t>MAX_BATCH_STEPS)


cdef inline size_t room_for(size_t piece_size) noexcept nogil:
    """So many bytes must follow the last stream. A batch's numbers are printed there.

    A gap comes first, so that a copy that runs past the last pattern does not overlap its target.
    """
    return COPY_SIZE + ALIGNMENT + room_for_numbers(piece_size) + CHUNK * MOST_PRINTED
