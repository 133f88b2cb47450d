# What a window of about a kilobyte looks like: text, machine code, records of some size, or none of
# these. A look only says which filter is worth measuring, so a wrong one costs time and not size.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcmp, memset

from bpecompress._core.base.cursor cimport load32
from bpecompress._core.base.logarithms cimport BIT, log2_fixed
from bpecompress._core.filters.filter cimport MAX_RECORD_SIZE
from bpecompress._core.filters.machine_code cimport X86_LONGEST, is_within_reach
from bpecompress._core.planning.sampling cimport scatter
from bpecompress._core.simd.filter_kernels cimport X86_CALL


cdef enum:
    WINDOW = 768  # Bytes that are judged together.
    SPAN = WINDOW + MAX_RECORD_SIZE + 1  # Those, and the ones after that they are compared with.


cdef enum Sort:
    BLANK  # One value throughout, which goes with anything.
    TEXT
    X86
    ARM
    RECORDS
    OTHER


cdef struct Look:
    Sort sort
    size_t lag  # The size of a record, and 1 for other sorts.
    size_t phase  # For Arm, where instructions start, modulo 4.


cdef inline uint32_t distance_at_lag(const uint8_t* window, size_t lag) noexcept nogil:
    """How far bytes are in all from those `lag` later, around a circle of 128 values.

    That ignores a byte's top bit, which in a float is the sign.
    """
    cdef uint16_t total = 0  # At most 64 for each byte.
    cdef uint8_t step
    cdef size_t i
    for i in range(<size_t>WINDOW):
        step = 2 * (window[i] - window[i + lag])
        total += min(step, <uint8_t>-step) >> 1
    return total


cdef inline bint is_text(const uint8_t* window) noexcept nogil:
    """Text is ASCII or UTF-8 with few control codes but for runs of zeros, and is not smooth."""
    cdef uint8_t byte, following
    cdef uint16_t odd = 0
    cdef size_t i
    for i in range(<size_t>WINDOW):
        byte, following = window[i], window[i + 1]
        odd += (byte < 27) & (<uint8_t>(byte - 9) > 4) & (byte | following != 0)
        odd += (byte >= 0xC0) if following & 0xC0 != 0x80 else (byte < 0x80)
    if odd > WINDOW // 48:
        return False
    return 3 * min(
        distance_at_lag(window, 1), distance_at_lag(window, 3)
    ) > distance_at_lag(window, MAX_RECORD_SIZE)


cdef inline bint is_x86(const uint8_t* window) noexcept nogil:
    """Moves in both directions are common, and some calls go to somewhere near."""
    cdef uint16_t loads = 0, stores = 0, calls = 0
    cdef size_t i
    for i in range(<size_t>SPAN):
        loads += window[i] == 0x8B
        stores += window[i] == 0x89
    if loads == 0 or stores == 0 or loads + stores < SPAN // 48:
        return False
    for i in range(<size_t>SPAN - X86_LONGEST):
        calls += window[i] == X86_CALL and is_within_reach(load32(window + i + 1))
    return calls >= 2


cdef inline bint is_arm(const uint8_t* words) noexcept nogil:
    """The last bytes of loads and stores, moves, additions and calls all turn up, and often."""
    cdef uint16_t memory = 0, moves = 0, additions = 0, calls = 0
    cdef uint32_t top
    cdef size_t i
    for i in range(<size_t>SPAN // 4 - 1):
        top = load32(words + 4 * i) >> 24
        memory += top | 0x50 == 0xF9
        moves += (top | 0x80 == 0xAA) | (top | 0x80 == 0xD2)
        additions += top == 0x91
        calls += (top == 0x94) | (top == 0x97)
    return min(memory, moves, additions, calls) and memory + moves + additions + calls > SPAN // 16


cdef inline size_t best_lag(const uint32_t* distances, size_t window_count) noexcept nogil:
    """The record size, from the distances at every lag. Gives 0 if no lag stands out.

    Multiples of the true size do as well as it, or by chance better, so a longer lag must clearly
    win. What counts as clear grows with how much lags differ, and with the noise of the sample.
    """
    cdef size_t lag, best = 1, mean = 0, lowest = distances[1]
    for lag in range(1, <size_t>MAX_RECORD_SIZE + 1):
        mean += distances[lag]
        lowest = min(lowest, <size_t>distances[lag])
    mean //= MAX_RECORD_SIZE
    cdef size_t doubling = (mean - lowest) // 24 + lowest // (48 if window_count == 1 else 192)
    for lag in range(2, <size_t>MAX_RECORD_SIZE + 1):
        if (
            distances[lag] + doubling * log2_fixed(lag) // BIT
            < distances[best] + doubling * log2_fixed(best) // BIT
        ):
            best = lag
    return best if distances[best] + mean // 16 < mean else 0


cdef inline size_t find_record_size(
    const uint8_t* raw, size_t size, size_t window_count
) noexcept nogil:
    """Judge by windows spread over `size` bytes, at least SPAN. Gives 0 if there are no records."""
    cdef uint32_t distances[MAX_RECORD_SIZE + 1]
    cdef size_t i, lag
    memset(distances, 0, sizeof(distances))
    for i in range(window_count):
        for lag in range(1, <size_t>MAX_RECORD_SIZE + 1):
            distances[lag] += distance_at_lag(raw + scatter(i, size - SPAN), lag)
    return best_lag(distances, window_count)


cdef inline Look glance(const uint8_t* raw, size_t at) noexcept nogil:
    """The quick half of a look at the SPAN bytes from `at`. It takes records for OTHER."""
    cdef const uint8_t* window = raw + at
    cdef size_t offset
    if memcmp(window, window + 1, SPAN - 1) == 0:
        return Look(BLANK, 1, 0)
    if is_text(window):
        return Look(TEXT, 1, 0)
    if is_x86(window):
        return Look(X86, 1, 0)
    for offset in range(4):
        if is_arm(window + offset):
            return Look(ARM, 1, (at + offset) % 4)
    return Look(OTHER, 1, 0)
