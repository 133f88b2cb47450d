"""Suits the C library's heap to a process that does little else than decode blocks."""

from libc.stdlib cimport free, malloc

from bpecompress._core.base.hints cimport prefer_huge_pages


cdef extern from *:
    """
    #ifdef __GLIBC__
    #include <malloc.h>
    #define keep_to_heap(most_idle) \\
        (mallopt(M_MMAP_MAX, 0) && mallopt(M_ARENA_MAX, 1) && mallopt(M_TRIM_THRESHOLD, most_idle))
    #else
    #define keep_to_heap(most_idle) 0
    #endif
    """
    # Serve all sizes and all threads from one heap, which shrinks only if that much is idle.
    bint keep_to_heap(int most_idle)


cdef enum:
    # This holds the sources of far copies and the blocks in hand. Only what is used is resident.
    RESERVE = 128 << 20


def reuse_freed_memory():
    """This affects the whole process, so it is for commands alone.

    By default glibc gives freed memory back so soon that each block may fault its pages in anew.
    """
    cdef void* reserve
    if keep_to_heap(2 * RESERVE):
        reserve = malloc(RESERVE)
        if reserve:
            prefer_huge_pages(reserve, RESERVE)  # The advice outlasts the allocation.
            free(reserve)
