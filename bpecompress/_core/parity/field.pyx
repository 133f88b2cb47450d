"""Sums of multiples of rows of bytes, in the field GF(2^8): docs/format.md, "Parity"."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memset

from bpecompress._core.base.buffers cimport View

from bpecompress._core.simd.kernels import KERNELS


cdef extern from "twins.h" nogil:
    void twin_add_multiple(uint8_t*, const uint8_t*, size_t, const uint8_t*, const uint8_t*)


cdef enum:
    POLYNOMIAL = 0x11D
    VECTOR = 32
    TILE = 2048  # So much of each row is taken at a time, and eight sums of it stay in L1.


cdef bint use_twins = KERNELS != "portable"
cdef uint8_t products[FIELD_SIZE][FIELD_SIZE]
cdef uint8_t high_products[FIELD_SIZE][16]  # With 0x00, 0x10, and so on up to 0xF0.
cdef uint8_t inverses[FIELD_SIZE]


cdef void fill_tables() noexcept:
    cdef unsigned a, b, doubled
    for a in range(1, <size_t>FIELD_SIZE):
        for b in range(1, <size_t>FIELD_SIZE):
            doubled = products[a][b >> 1] << 1
            products[a][b] = doubled ^ (POLYNOMIAL if doubled >> 8 else 0) ^ (a if b & 1 else 0)
            if products[a][b] == 1:
                inverses[a] = b
        for b in range(16):
            high_products[a][b] = products[a][b << 4]


fill_tables()


cdef void add_multiple(
    uint8_t* out, const uint8_t* row, size_t size, uint8_t factor
) noexcept nogil:
    """Add `factor` times each byte of `row` to `out`. The twin takes whole vectors."""
    cdef size_t i, done = size - size % VECTOR if use_twins else 0
    if done:
        twin_add_multiple(out, row, done, products[factor], high_products[factor])
    for i in range(done, size):
        out[i] ^= products[factor][row[i]]


cpdef uint8_t divide(uint8_t dividend, uint8_t divisor) noexcept:
    """Dividing by 0 gives 0."""
    return products[dividend][inverses[divisor]]


cpdef bytes parity_factors(size_t row, size_t data_rows):
    """A row of a Cauchy matrix. Every square part of such a matrix can be inverted."""
    cdef size_t i
    return bytes([inverses[<uint8_t>((data_rows + row) ^ i)] for i in range(data_rows)])


cpdef list combine(rows, size_t row_size, list all_factors):
    """For each string of factors, the sum of the rows, each times its own factor.

    The rows lie back to back, and zeros stand for what the last one lacks.
    """
    cdef View source = View.__new__(View, rows)
    cdef size_t number, count = len(all_factors), row_count = (source.size - 1) // row_size + 1
    cdef uint8_t* outs[FIELD_SIZE]
    cdef const uint8_t* factors[FIELD_SIZE]
    cdef list sums = []
    if count > FIELD_SIZE or any([<size_t>len(each) != row_count for each in all_factors]):
        raise ValueError("there can be 256 sums, and each needs one factor for each row")
    for number in range(count):
        sums.append(PyBytes_FromStringAndSize(NULL, row_size))
        outs[number] = <uint8_t*>memset(PyBytes_AS_STRING(sums[number]), 0, row_size)
        factors[number] = <uint8_t*>PyBytes_AS_STRING(<bytes?>all_factors[number])

    cdef size_t row, start, size, tile = 0
    with nogil:
        while tile < row_size:
            for row in range(row_count):
                start = min(row * row_size + tile, source.size)
                size = min(<size_t>TILE, row_size - tile, source.size - start)
                for number in range(count):
                    add_multiple(
                        outs[number] + tile, source.data + start, size, factors[number][row]
                    )
            tile += TILE
    return sums
