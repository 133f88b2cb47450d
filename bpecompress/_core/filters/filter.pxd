from libc.stdint cimport uint8_t

from bpecompress._core.base.cursor cimport Reader


cdef enum:
    NO_FILTER = 0
    NUMBERS = 1
    NUMBER_PLANES = 2
    X86_CODE = 3
    ARM_CODE = 4

    MAX_RECORD_SIZE = 255
    # The kind, the record size, four bytes of `row`, and a field for each byte of the record.
    MAX_FILTER_SIZE = 1 + 1 + 4 + MAX_RECORD_SIZE


cdef struct Filter:
    uint8_t kind
    size_t record_size
    size_t lane_count
    # The rest is for numbers only. `fields.pxd` says what a field's bits mean.
    size_t row  # In records.
    size_t field_count
    uint8_t fields[MAX_RECORD_SIZE]


cdef inline void set_kind(Filter* filter, uint8_t kind) noexcept nogil:
    filter.kind, filter.lane_count = kind, filter.record_size if kind == NUMBER_PLANES else 1


cdef inline void set_filter(Filter* filter, uint8_t kind, size_t record_size) noexcept nogil:
    """Start a filter. One for numbers still needs its fields."""
    filter.record_size, filter.row, filter.field_count = record_size, 1, 0
    set_kind(filter, kind)


cdef inline size_t lane_size(const Filter* filter, size_t lane, size_t size) noexcept nogil:
    """How many of a block's first `size` bytes go to this lane."""
    return (size + filter.lane_count - 1 - lane) // filter.lane_count


cdef uint8_t* write_filter(uint8_t* out, const Filter* filter) noexcept nogil
cdef bint read_filter(Reader* reader, Filter* filter) noexcept nogil
cdef void subtract_records(
    const Filter* filter, const uint8_t* raw, size_t start, size_t size, uint8_t* out
) noexcept nogil
cdef void apply_filter(
    const Filter* filter, const uint8_t* raw, size_t start, size_t end, uint8_t** lanes
) noexcept nogil
cdef void undo_filter(
    const Filter* filter, uint8_t** lanes, uint8_t* out, size_t start, size_t end
) noexcept nogil
