from libc.stdint cimport int64_t, uint8_t


# `settings.Cutting` says what each of these does.
cdef struct Cutting:
    size_t chunk_size
    size_t stride
    int64_t table_bits


cdef size_t find_cut(const uint8_t* raw, size_t size, const Cutting* cutting) noexcept nogil
