from libc.stdint cimport uint32_t, uint64_t

from bpecompress._core.base.hints cimport GOLDEN


cdef inline size_t stripe_start(size_t number, size_t step, size_t size) noexcept nogil:
    """Where a sample takes its stripe of `size` elements from the `number`th step of the data.

    Even spacing could keep pace with records of a fixed size, and see only one of their fields.
    """
    cdef uint32_t fraction = number * GOLDEN
    return number * step + (<uint64_t>fraction * (step - min(step, size)) >> 32)
