# Finds long repeats from far back by sampling, so that no cut comes between a file and its copy.
#
# Every ECHO_STEP-th position is indexed. So of any ECHO_STEP neighbours in a copy, one has its
# original in the index, and a few such probes tell how much of the content is copied, and whence.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memcmp

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark, Scratch, take_zeroed
from bpecompress._core.planning.sampling cimport hash_of, scatter


cdef enum:
    ECHO_STEP = 256
    ECHO_SIZE = 64  # Bytes that must be the same.
    LONG_ECHO_SIZE = 256
    PATTERN = 24  # The common short periods divide it.
    ECHO_SPACING = 8 << 10  # Each probe stands for this many bytes.


cdef struct Echo:
    uint32_t at
    uint32_t source
    bint is_long  # It is too long for two builds of the same function, whose calls would differ.


cdef inline uint64_t fingerprint(const uint8_t* at) noexcept nogil:
    return load64(at) + 31 * load64(at + ECHO_SIZE // 2) + 961 * load64(at + ECHO_SIZE - 8)


cdef inline Py_ssize_t find_echoes(
    Scratch* scratch, const uint8_t* raw, size_t size, Echo* out
) except -1 nogil:
    """List at most one echo for each ECHO_SPACING bytes, and return how many."""
    cdef Mark mark = scratch.top
    cdef uint32_t bits = bit_length(size // ECHO_STEP) + 1
    cdef uint32_t* latest = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << bits)
    cdef uint8_t* tags = <uint8_t*>take_zeroed(scratch, 1 << bits)  # They spare most comparisons.
    cdef size_t probe, start, at, indexed = ECHO_STEP, count = 0
    cdef uint32_t key
    cdef Echo echo
    for probe in range(size // ECHO_SPACING):
        start = probe * ECHO_SPACING + scatter(probe, ECHO_SPACING - ECHO_STEP - LONG_ECHO_SIZE)
        while indexed < start:
            key = hash_of(fingerprint(raw + indexed), bits + 8)
            latest[key >> 8], tags[key >> 8] = indexed, key
            indexed += ECHO_STEP
        echo.source = 0
        for at in range(start, start + ECHO_STEP):
            key = hash_of(fingerprint(raw + at), bits + 8)
            if tags[key >> 8] == <uint8_t>key and latest[key >> 8] > echo.source:
                if memcmp(raw + at, raw + latest[key >> 8], ECHO_SIZE) == 0:
                    echo.at, echo.source = at, latest[key >> 8]
        # A run of zeros or a short pattern needs no history.
        if echo.source and memcmp(raw + echo.at, raw + echo.at + PATTERN, ECHO_SIZE - PATTERN):
            echo.is_long = memcmp(raw + echo.at, raw + echo.source, LONG_ECHO_SIZE) == 0
            out[count] = echo
            count += 1
    scratch.top = mark
    return count
