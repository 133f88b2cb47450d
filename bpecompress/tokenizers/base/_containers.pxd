cimport cython
from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    const uint32_t NONE "0xFFFFFFFFU"  # Stands for a missing id, position or link.
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"  # 2**64 divided by the golden ratio.

cdef enum:
    # This many zeros follow a buffer's capacity. The widest read that may start at its last byte
    # is that of `word_key`, which loads two 8-byte words.
    SLACK = 2 * 8


# A growing array of bytes. Growing may move it, so a pointer into it lasts only until then.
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
    uint32_t value  # In a free slot, this and every other field have all bits set.
    uint32_t extra


cdef inline bint holds_another_key(const Item* item, uint64_t key) noexcept nogil:
    """Whether a search ends at its key or at a free slot is unpredictable, so test both at once."""
    return min(item.key ^ key, <uint32_t>~item.value) != 0


cdef inline Item* find_among(Item* items, size_t mask, int shift, uint64_t key) noexcept nogil:
    cdef size_t slot = (key ^ key >> 29) * GOLDEN >> shift
    while holds_another_key(&items[slot], key):
        slot = (slot + 1) & mask
    return &items[slot]


# A hash table that is never more than half full.
@cython.final
cdef class Map:
    cdef Item* items
    cdef size_t count
    cdef size_t mask
    cdef int shift  # A hash's top `64 - shift` bits pick its slot.

    cdef int resize(self, int bits) except -1 nogil

    cdef inline Item* find(self, uint64_t key) noexcept nogil:
        """The key's item, or the free slot where it belongs."""
        return find_among(self.items, self.mask, self.shift, key)

    cdef inline Item* insert(self, uint64_t key, uint32_t value) except NULL nogil:
        """The key's item, which gets `value` only if it is new."""
        if 2 * self.count > self.mask:
            self.resize(64 - self.shift + 1)
        cdef Item* item = self.find(key)
        if item.value == NONE:
            item.key, item.value = key, value
            self.count += 1
        return item


cdef inline uint64_t key_of(uint32_t first, uint32_t second) noexcept nogil:
    """Join two numbers into one that sorts by the first, and then by the second."""
    return <uint64_t>first << 32 | second


cdef inline uint32_t first_of(uint64_t key) noexcept nogil:
    return key >> 32


cdef inline uint32_t second_of(uint64_t key) noexcept nogil:
    return <uint32_t>key
