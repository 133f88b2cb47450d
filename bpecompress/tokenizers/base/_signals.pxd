# Lets a long loop answer Ctrl-C.

from cpython.exc cimport PyErr_CheckSignals


cdef enum:
    # Steps that all miss the cache take a few hundredths of a second between two looks. More
    # frequent looks would wait longer for the GIL, if other threads are busy.
    STEPS_BETWEEN_LOOKS = 1 << 18


cdef inline int heed_signals(size_t step) except -1 nogil:
    """`step` counts from zero. It looks for signals at the last step of each round."""
    if (step + 1) % STEPS_BETWEEN_LOOKS == 0:
        with gil:
            PyErr_CheckSignals()
    return 0
