"""Writes 32-bit ids as narrower integers."""

from libc.stdint cimport uint8_t, uint32_t

from bpecompress.tokenizers.base._containers cimport NONE, Buffer


def narrowed(const uint32_t[::1] ids not None, size_t width, bytes between not None):
    """Each id in `width` bytes, lowest first, and `between` in place of each END_OF_TEXT."""
    if width > sizeof(uint32_t):
        raise ValueError(f"an id cannot take {width} bytes")
    cdef Buffer out = Buffer()
    cdef const char* joint = between
    cdef size_t joint_size = len(between), count = ids.shape[0], i = 0, shift
    cdef uint8_t* start
    cdef uint8_t* at
    cdef uint32_t number
    with nogil:
        while i < count:
            # Every id writes all four bytes, and the next one overwrites those beyond `width`.
            at = start = <uint8_t*>out.reserve((count - i) * width + sizeof(uint32_t))
            while i < count and ids[i] != NONE:
                number = ids[i]
                for shift in range(4):
                    at[shift] = <uint8_t>(number >> 8 * shift)
                at += width
                i += 1
            out.size += at - start
            if i < count:
                out.append(joint, joint_size)
                i += 1
    return out.to_bytes()
