# Finds the parts of a lane that nothing will shrink, such as the compressed members of a tar. They
# are stored, so they neither cost time nor distort the table.

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memmove, memset

from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.stripes cimport stripe_start
from bpecompress._core.mixed_codes.character cimport total_entropy
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.repeats.repeat cimport Repeat
from bpecompress._core.settings cimport STRIPE


cdef enum:
    PROBED = 4096  # So much of a part is counted. A shorter one is never taken for noise.
    # So many random bytes seem to have an entropy of 7.96 bits, give or take 0.01.
    NOISE_ENTROPY = 79 * BIT // 10
    LEAST_COVERED_SHARE = 128  # Repeats must cover one byte in this many to save a part.


cdef inline bint is_noise(const uint8_t* part, size_t size, size_t covered) noexcept nogil:
    if size < PROBED or covered * LEAST_COVERED_SHARE >= size:
        return False
    cdef uint32_t counts[256]
    cdef size_t i, j, start, stripes = PROBED // STRIPE
    memset(counts, 0, sizeof(counts))
    for i in range(stripes):
        start = stripe_start(i, size // stripes, STRIPE)
        for j in range(<size_t>STRIPE):
            counts[part[start + j]] += 1
    return total_entropy(counts, 256) > <int64_t>NOISE_ENTROPY * PROBED


cdef inline bint set_noise_aside(Parse* parse) noexcept nogil:
    """The gaps must be in bytes, and the reaches distances. Returns whether any part is left."""
    cdef Repeat* repeats = parse.repeats
    cdef size_t last, covered, first = 0, count = 0, start = 0
    cdef bint is_any_left = False
    while start < parse.size:
        last, covered = first, 0
        while repeats[last].length:
            last, covered = last + 1, covered + repeats[last].length
        if is_noise(parse.lane + start, min(parse.size - start, parse.part_size), covered):
            repeats[count] = Repeat(0, 0, True)
            count += 1
        else:
            memmove(repeats + count, repeats + first, (last + 1 - first) * sizeof(Repeat))
            count, is_any_left = count + last + 1 - first, True
        first, start = last + 1, start + parse.part_size
    parse.repeat_count = count
    return is_any_left
