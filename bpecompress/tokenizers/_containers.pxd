cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    const uint32_t NONE "0xFFFFFFFFU"
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"  # 2**64 divided by the golden ratio.

cdef enum:
    SLACK = 16  # Zeros past a buffer's capacity, so that a short string can be loaded at once.


# Bytes that grow. Growing moves them.
@cython.final
cdef class Buffer:
    cdef uint8_t* data
    cdef size_t size
    cdef size_t capacity

    cdef int grow(self, size_t more) except -1 nogil
    cdef bytes to_bytes(self)

    cdef inline void* reserve(self, size_t more) except NULL nogil:
        """Make room for `more` bytes at the end, and return that place."""
        if more > self.capacity - self.size:
            self.grow(more)
        return self.data + self.size

    cdef inline void* extend(self, size_t more) except NULL nogil:
        cdef void* place = self.reserve(more)
        self.size += more
        return place

    cdef inline int append(self, const void* data, size_t size) except -1 nogil:
        memcpy(self.extend(size), data, size)
        return 0

    cdef inline int push(self, uint32_t value) except -1 nogil:
        return self.append(&value, sizeof(value))


cdef struct Item:
    uint64_t key
    uint32_t value  # NONE in a free slot.
    uint32_t extra


# A hash table that is never more than half full.
@cython.final
cdef class Map:
    cdef Item* items
    cdef size_t count
    cdef size_t mask
    cdef int shift

    cdef int resize(self, int bits) except -1 nogil

    cdef inline Item* find(self, uint64_t key) noexcept nogil:
        """The key's item, or the free slot where it belongs."""
        cdef size_t slot = (key ^ key >> 29) * GOLDEN >> self.shift
        # One test for "found or free": which of the two it is cannot be predicted.
        while min(self.items[slot].key ^ key, <uint32_t>~self.items[slot].value):
            slot = (slot + 1) & self.mask
        return &self.items[slot]

    cdef inline Item* insert(self, uint64_t key, uint32_t value) except NULL nogil:
        """The key's item, which gets `value` only if it is new."""
        if 2 * self.count > self.mask:
            self.resize(65 - self.shift)
        cdef Item* item = self.find(key)
        if item.value == NONE:
            item.key, item.value = key, value
            self.count += 1
        return item


cdef inline uint64_t key_of(uint32_t first, uint32_t second) noexcept nogil:
    return <uint64_t>first << 32 | second
