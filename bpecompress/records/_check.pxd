# The check that ends a record under a version 2 table: docs/format.md, "Checked records".

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport load16, load64, load_short


cdef enum:
    CHECK_SIZE = 2
    LEAST_CHECK = 256  # So the last byte is never zero, and padding with zeros always shows.
    # A prime that fits above LEAST_CHECK. The powers of 2 take every value but zero under it, so
    # two flipped bits cancel only when they are far apart.
    MODULUS = 65267


# What makes the check particular to one table.
cdef struct CheckKey:
    uint32_t scale  # From 1 to MODULUS - 1, so that different remainders stay different.
    uint32_t shift


cdef inline CheckKey key_of(uint32_t checksum) noexcept nogil:
    return CheckKey(1 + checksum % <uint32_t>(MODULUS - 1), checksum % <uint32_t>MODULUS)


cdef inline uint32_t check_of(CheckKey key, const uint8_t* codes, size_t size) noexcept nogil:
    """Horner's rule over 64-bit words, from the most significant, which is the partial one."""
    cdef size_t partial_bits = 8 * (size % 8), at = size - size % 8
    cdef uint64_t number
    if size < 8:
        number = load_short(codes, size)
    else:  # Two shifts, since one of 64 bits would be undefined.
        number = load64(codes + size - 8) >> 8 >> (56 - partial_bits)
    number = shorten(0, number | <uint64_t>1 << partial_bits)
    while at:
        at -= 8
        number = shorten(number % MODULUS, load64(codes + at))
    return LEAST_CHECK + (key.scale * number + key.shift) % MODULUS


cdef inline uint64_t shorten(uint64_t remainder, uint64_t word) noexcept nogil:
    """A number below 2**48 with the same remainder as `remainder * 2**64 + word`.

    The upper half of `word` has a weight of 7,094, so its product has at most 45 bits.
    """
    cdef uint64_t weight = (<uint64_t>1 << 32) % MODULUS
    return remainder * (weight * weight % MODULUS) + (word >> 32) * weight + <uint32_t>word


cdef inline uint8_t* append_check(CheckKey key, const uint8_t* codes, uint8_t* end) noexcept nogil:
    cdef uint32_t check = check_of(key, codes, end - codes)
    end[0], end[1] = check & 0xFF, check >> 8
    return end + CHECK_SIZE


cdef inline bint passes_check(CheckKey key, const uint8_t* packed, size_t size) noexcept nogil:
    if size < CHECK_SIZE:
        return False
    return check_of(key, packed, size - CHECK_SIZE) == load16(packed + size - CHECK_SIZE)
