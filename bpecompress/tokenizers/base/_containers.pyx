"""A growing buffer and a hash table, both usable without the GIL.

Neither has a lock. One thread builds each, and others may read it only once it no longer changes.
"""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdlib cimport free, malloc, realloc
from libc.string cimport memset

from bpecompress._core.base.hints cimport prefer_huge_pages
from bpecompress.tokenizers.base._signals cimport STEPS_BETWEEN_LOOKS, heed_signals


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
        """A large table takes seconds to move. If a signal interrupts that, nothing changes."""
        cdef size_t i, size = <size_t>1 << bits, old_size = self.mask + 1 if self.items else 0
        cdef size_t at_once = min(size, <size_t>STEPS_BETWEEN_LOOKS)
        cdef int shift = 64 - bits
        cdef Item* spare = <Item*>malloc(size * sizeof(Item))
        if spare == NULL:
            with gil:
                raise MemoryError
        prefer_huge_pages(spare, size * sizeof(Item))
        try:
            for i in range(size // at_once):
                memset(spare + i * at_once, 0xFF, at_once * sizeof(Item))
                heed_signals(at_once - 1)
            for i in range(old_size):
                heed_signals(i)
                if self.items[i].value != NONE:
                    find_among(spare, size - 1, shift, self.items[i].key)[0] = self.items[i]
            self.items, spare = spare, self.items
            self.mask, self.shift = size - 1, shift
        finally:
            free(spare)
        return 0
