from libc.stdint cimport uint8_t


cdef enum:
    FIELD_SIZE = 256  # A group has at most so many rows, of data and parity together.


cpdef bytes parity_factors(size_t row, size_t data_rows)
cpdef uint8_t divide(uint8_t dividend, uint8_t divisor) noexcept
cpdef list combine(rows, size_t row_size, list all_factors)
