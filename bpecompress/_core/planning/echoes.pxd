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
from bpecompress._core.repeats.lengths cimport common_length


cdef enum:
    ECHO_STEP = 256
    ECHO_SIZE = 64  # Bytes that must be the same.
    MOST_ECHO_SIZE = 2048
    FEW_PROBES = 48
    FAR_SHARE = 4  # A copy is from far back if its distance is a quarter of the content or more.
    # Edits and collisions hide about half of a copy from the probes. So where a file is followed by
    # its copy, one probe in four finds it. More than one in this many must.
    ECHOED_SHARE = 7
    PATTERN = 24  # The common short periods divide it.
    ECHO_SPACING = 8 << 10  # Probes are at least this far apart.


cdef struct Echo:
    uint32_t at
    uint32_t source  # The nearest.
    uint32_t size  # The longest from any source, counted up to MOST_ECHO_SIZE.


cdef inline uint64_t fingerprint(const uint8_t* at) noexcept nogil:
    return load64(at) + 31 * load64(at + ECHO_SIZE // 2) + 961 * load64(at + ECHO_SIZE - 8)


cdef inline Py_ssize_t find_echoes(
    Scratch* scratch, const uint8_t* raw, size_t size, size_t spacing, size_t least_distance,
    Echo* out,
) except -1 nogil:
    """List at most one echo for each `spacing` bytes, and return how many.

    Their sources lie at least `least_distance` back.
    """
    cdef Mark mark = scratch.top
    cdef uint32_t bits = bit_length(size // ECHO_STEP) + 1
    cdef uint32_t* latest = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << bits)
    cdef uint8_t* tags = <uint8_t*>take_zeroed(scratch, 1 << bits)  # They spare most comparisons.
    cdef size_t probe, start, at, indexed = ECHO_STEP, count = 0
    cdef uint32_t key, source, length
    cdef Echo echo
    for probe in range(size // spacing):
        start = probe * spacing + scatter(probe, spacing - ECHO_STEP - MOST_ECHO_SIZE)
        while indexed + least_distance < start:
            key = hash_of(fingerprint(raw + indexed), bits + 8)
            latest[key >> 8], tags[key >> 8] = indexed, key
            indexed += ECHO_STEP
        echo.source = echo.size = 0
        for at in range(start, start + ECHO_STEP):
            key = hash_of(fingerprint(raw + at), bits + 8)
            source = latest[key >> 8]
            if tags[key >> 8] != <uint8_t>key:
                continue
            if source <= echo.source and echo.size == MOST_ECHO_SIZE:  # It can add nothing.
                continue
            length = common_length(raw + at, raw + source, raw + at + MOST_ECHO_SIZE)
            echo.size = max(echo.size, length)
            if length >= ECHO_SIZE and source > echo.source:
                echo.at, echo.source = at, source
        # A run of zeros or a short pattern needs no history.
        if echo.source and memcmp(raw + echo.at, raw + echo.at + PATTERN, ECHO_SIZE - PATTERN):
            out[count] = echo
            count += 1
    scratch.top = mark
    return count


cdef inline size_t count_echoes(const Echo* echoes, size_t count, size_t least) noexcept nogil:
    """Those of at least `least` bytes."""
    cdef size_t i, counted = 0
    for i in range(count):
        counted += echoes[i].size >= least
    return counted


cdef inline bint is_largely_copied(
    Scratch* scratch, const uint8_t* raw, size_t size
) except -1 nogil:
    """Whether much of the content is very long copies from far back, going by a few probes."""
    cdef Echo echoes[FEW_PROBES]
    cdef size_t spacing = max(size // FEW_PROBES + 1, <size_t>ECHO_SPACING)
    cdef size_t count = find_echoes(scratch, raw, size, spacing, size // FAR_SHARE, echoes)
    return ECHOED_SHARE * count_echoes(echoes, count, MOST_ECHO_SIZE) * spacing > size
