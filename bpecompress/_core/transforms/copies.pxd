from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch


cdef enum:
    MAX_COPIES = 65535
    # Content that is at least this long moves by a multiple of it when copies are taken out. So
    # records whose size divides it stay in step.
    SHIFT_UNIT = 48


cdef struct Copy:
    uint32_t gap
    uint32_t length
    uint32_t distance


cdef struct Copies:
    Copy* items
    size_t count
    size_t rest_size  # The bytes that no copy gives.


cdef int find_copies(
    Copies* copies, Scratch* scratch, const uint8_t* raw, size_t size
) except -1 nogil
cdef size_t size_of_last_edits(const Copies* copies) noexcept nogil
cdef void take_copies_out(
    const Copies* copies, uint8_t* rest, const uint8_t* raw, size_t size
) noexcept nogil
cdef size_t make_copies(
    const Copies* copies, uint8_t* out, const uint8_t* rest, size_t rest_size
) noexcept nogil
