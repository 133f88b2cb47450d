"""A growing buffer and a hash table, both usable without the GIL.

Neither has a lock. One thread builds each, and others may read it only once it no longer changes.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memset

from bpecompress._core.base.hints cimport prefer_huge_pages


cdef enum:
    FIRST_CAPACITY = 64
    FIRST_SLOT_BITS = 4


cdef class Buffer:
    def __cinit__(self):
        self.grow(FIRST_CAPACITY)

    def __dealloc__(self):
        free(self.data)

    cdef int grow(self, size_t more) except -1 nogil:
        cdef size_t capacity = max(self.size + more, 2 * self.capacity)
        cdef uint8_t* data = <uint8_t*>realloc(self.data, capacity + SLACK)
        if data == NULL:
            with gil:
                raise MemoryError
        prefer_huge_pages(data, capacity)
        memset(data + capacity, 0, SLACK)
        self.data, self.capacity = data, capacity
        return 0

    cdef bytes to_bytes(self):
        return PyBytes_FromStringAndSize(<char*>self.data, self.size)


cdef class Map:
    def __cinit__(self):
        self.resize(FIRST_SLOT_BITS)

    def __dealloc__(self):
        free(self.items)

    cdef int resize(self, int bits) except -1 nogil:
        cdef Item* old = self.items
        cdef size_t i, old_size = self.mask + 1 if old else 0
        cdef Item* items = <Item*>malloc(sizeof(Item) << bits)
        if items == NULL:
            with gil:
                raise MemoryError
        prefer_huge_pages(items, sizeof(Item) << bits)
        memset(items, 0xFF, sizeof(Item) << bits)
        self.items, self.mask, self.shift = items, (<size_t>1 << bits) - 1, 64 - bits
        for i in range(old_size):
            if old[i].value != NONE:
                self.find(old[i].key)[0] = old[i]
        free(old)
        return 0
