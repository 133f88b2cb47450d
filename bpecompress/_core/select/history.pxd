cimport cython
from libc.stdint cimport uint64_t


# What a block is to take from earlier ones.
@cython.final
cdef class FarPlan:
    cdef bytes copies  # An array of FarCopy.
    cdef list sources  # Each is its distance back from the block's start, and its size.
