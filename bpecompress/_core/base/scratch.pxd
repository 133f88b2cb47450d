cimport cython
from cpython.object cimport PyObject
from libc.stdint cimport uint8_t
from libc.string cimport memset

from bpecompress._core.base.hints cimport UNDER_SANITIZER


cdef enum:
    CACHE_LINE = 64
    BLANK_TABLE_SIZE = 4 << 16  # Four bytes for each pair of bytes.
    WORK_BETWEEN_CHECKS = 1 << 21  # A check needs the GIL, and may have to wait for it.


cdef struct Chunk:
    Chunk* following
    uint8_t* start
    uint8_t* end


# A place in the scratch memory. Going back to it frees all that was taken since.
cdef struct Mark:
    Chunk* chunk
    uint8_t* next


# Working memory that is taken and freed like a stack, without the GIL. Its chunks are used again
# from block to block and from call to call, so a small call allocates nothing.
cdef struct Scratch:
    Mark top
    Chunk origin  # An empty chunk that heads the list.
    size_t size  # Of all the chunks.
    void* blank_table
    size_t unchecked_work
    PyObject* checkpoint  # A callable that may end long work by raising, or NULL.


@cython.final
cdef class Workspace:
    cdef Scratch scratch


cdef Workspace borrow_workspace()
cdef int return_workspace(Workspace workspace) except -1
cdef void* take_from_next_chunk(Scratch* scratch, size_t size) except NULL nogil
cdef void* blank_table(Scratch* scratch) except NULL nogil
cdef int call_checkpoint(Scratch* scratch) except -1 nogil


cdef inline size_t round_up(size_t value, size_t unit) noexcept nogil:
    return (value + unit - 1) // unit * unit


cdef inline void* take(Scratch* scratch, size_t size) except NULL nogil:
    """Memory that starts on a cache line, and holds whatever was there before."""
    cdef uint8_t* memory = scratch.top.next
    if UNDER_SANITIZER or size >= <size_t>(scratch.top.chunk.end - memory):
        return take_from_next_chunk(scratch, size)
    scratch.top.next += round_up(size, CACHE_LINE)
    return memory


cdef inline void* take_zeroed(Scratch* scratch, size_t size) except NULL nogil:
    return memset(take(scratch, size), 0, size)


cdef inline int checkpoint(Scratch* scratch, size_t work) except -1 nogil:
    """Long work calls this now and then, so that it answers Ctrl-C and can be cancelled.

    `work` is about how many bytes or symbols it has gone through since the last call.
    """
    scratch.unchecked_work += work
    return call_checkpoint(scratch) if scratch.unchecked_work > WORK_BETWEEN_CHECKS else 0
