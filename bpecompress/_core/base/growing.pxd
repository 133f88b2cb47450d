# Arrays that start as one item inside their owner, and move to the heap only when they outgrow it.

from libc.stdlib cimport free, realloc
from libc.string cimport memcpy


cdef inline void* grown(void* items, const void* first, size_t item_size, size_t count) except NULL:
    """Make room for `count` items. If memory runs out, `items` stays as it is."""
    cdef void* moved = realloc(NULL if items == first else items, count * item_size)
    if moved == NULL:
        raise MemoryError
    return memcpy(moved, first, item_size) if items == first else moved


cdef inline void release(void* items, const void* first) noexcept:
    if items != first:
        free(items)
