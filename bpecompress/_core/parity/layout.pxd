cimport cython
from libc.stdint cimport uint64_t


cdef enum:
    PARITY_KIND = 128
    # Our writer ends a group once it has this size. A larger one would withstand a longer burst
    # of damage, and take that much more memory.
    GROUP_SIZE = 32 << 20


@cython.final
cdef class Layout:
    cdef readonly uint64_t start, size, cell_size, columns, parity_rows
    cdef readonly bint is_last

    cpdef list payloads(self, data)


cdef Layout plan_layout(uint64_t start, uint64_t size, uint64_t millionths, bint is_last)
