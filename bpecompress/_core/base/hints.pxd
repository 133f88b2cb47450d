# What some compilers and systems offer beyond standard C, each with its plain equivalent.

from libc.stdint cimport uint64_t


cdef extern from * nogil:
    """
    #include <stdint.h>
    #ifdef __GNUC__
    #define usually(condition) __builtin_expect(!!(condition), 1)
    #define prefetch(address) __builtin_prefetch(address)
    #define lowest_bit(mask) ((size_t)__builtin_ctzll(mask))
    #else
    #define usually(condition) (condition)
    #define prefetch(address) ((void)(address))
    static size_t lowest_bit(uint64_t mask) { return mask & 1 ? 0 : 1 + lowest_bit(mask >> 1); }
    #endif

    #ifdef __linux__
    #include <sys/mman.h>
    #define advise_huge_pages(start, size) ((void)madvise(start, size, MADV_HUGEPAGE))
    #else
    #define advise_huge_pages(start, size) ((void)0)
    #endif
    """
    bint usually(bint condition)
    void prefetch(const void* address)
    size_t lowest_bit(uint64_t mask)  # The position of the lowest set bit. `mask` is not 0.
    void advise_huge_pages(void* start, size_t size)
