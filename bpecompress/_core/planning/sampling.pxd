# Where samples are taken, and how their values are hashed.

from libc.stdint cimport uint32_t, uint64_t


cdef inline size_t scatter(size_t index, size_t limit) noexcept nogil:
    """A number up to `limit`, which keeps samples from falling in step with rows or pages.

    Steps of the golden ratio cover the range evenly, however many are taken.
    """
    return <uint64_t><uint32_t>((index + 1) * 0x9E3779B9U) * (limit + 1) >> 32


cdef inline size_t slice_start(
    size_t index, size_t count, size_t size, size_t whole
) noexcept nogil:
    """Where one of `count` slices of `size` starts. Each lies in its own share of the `whole`."""
    return index * (whole // count) + scatter(index, whole // count - size)


cdef inline uint32_t hash_of(uint64_t value, uint32_t bits) noexcept nogil:
    return value * 0x9E3779B97F4A7C15ULL >> (64 - bits)
