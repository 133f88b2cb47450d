# Finds the size of records: the lag at which bytes are most alike.

from libc.stdint cimport uint8_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport BIT, log2_fixed
from bpecompress._core.base.sampling cimport scatter
from bpecompress._core.transforms.filter cimport MAX_RECORD_SIZE


cdef extern from "sums.h" nogil:
    uint32_t sum_nearness(const uint8_t* a, const uint8_t* b, size_t size)

cdef enum:
    WINDOW = 768  # Bytes that are judged together.
    SPAN = WINDOW + MAX_RECORD_SIZE + 1  # Those, and the ones after that they are compared with.


cdef inline uint32_t distance_at_lag(const uint8_t* window, size_t lag) noexcept nogil:
    """How far bytes are in all from those `lag` later, around a circle of 128 values.

    That ignores a byte's top bit, which in a float is the sign.
    """
    return 64 * WINDOW - sum_nearness(window, window + lag, WINDOW)


cdef inline size_t best_lag(
    const uint32_t* distances, size_t widest, size_t window_count
) noexcept nogil:
    """The record size, from the distances at each lag up to `widest`. It is 0 if none stands out.

    Multiples of the true size do as well as it, or by chance better, so a longer lag must clearly
    win. What counts as clear grows with how much lags differ, and with the noise of the sample.
    """
    cdef size_t lag, best = 1, mean = 0, lowest = distances[1]
    for lag in range(1, widest + 1):
        mean += distances[lag]
        lowest = min(lowest, <size_t>distances[lag])
    mean //= widest
    cdef size_t doubling = (mean - lowest) // 24 + lowest // (48 if window_count == 1 else 192)
    for lag in range(2, widest + 1):
        if (
            distances[lag] + doubling * log2_fixed(lag) // BIT
            < distances[best] + doubling * log2_fixed(best) // BIT
        ):
            best = lag
    return best if distances[best] + mean // 16 < mean else 0


cdef inline size_t find_record_size(
    const uint8_t* raw, size_t size, uint8_t widest, size_t window_count
) noexcept nogil:
    """Judge by windows spread over `size` bytes, at least SPAN. Gives 0 if there are no records."""
    cdef uint32_t distances[MAX_RECORD_SIZE + 1]
    cdef size_t i, lag
    memset(distances, 0, sizeof(distances))
    for i in range(window_count):
        for lag in range(1, <size_t>widest + 1):
            distances[lag] += distance_at_lag(raw + scatter(i + 1, size - SPAN), lag)
    return best_lag(distances, widest, window_count)
