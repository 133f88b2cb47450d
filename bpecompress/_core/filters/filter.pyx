"""A filter's description, and applying and undoing it one piece at a time.

The content and each lane are given by where they start for the whole block, and [start, end) is the
piece. `start` is a multiple of the record size, and so is `end` unless the block ends there. Both
directions read earlier content, and write nothing but the piece's own bytes.
"""

from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport (
    fail, open_reader, raise_fault, read_u8, read_varint, write_bytes, write_varint
)
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE
from bpecompress._core.filters.fields cimport FIELD_LIMIT, field_width, take_differences
from bpecompress._core.filters.machine_code cimport APPLY, UNDO, move_arm_targets, move_x86_targets
from bpecompress._core.filters.planes cimport BATCH_SIZE, deal_planes, gather_planes
from bpecompress._core.simd.filter_kernels cimport add_differences


cdef inline bint has_fields(const Filter* filter) noexcept nogil:
    return filter.kind == NUMBERS or filter.kind == NUMBER_PLANES


cdef uint8_t* write_filter(uint8_t* out, const Filter* filter) noexcept nogil:
    out[0] = filter.kind
    if not has_fields(filter):
        return out + 1
    out[1] = filter.record_size
    return write_bytes(write_varint(out + 2, filter.row), filter.fields, filter.field_count)


cdef bint read_filter(Reader* reader, Filter* filter) noexcept nogil:
    """The filter may be used only if this returns true."""
    cdef uint8_t field, kind = read_u8(reader)
    cdef size_t covered = 0
    set_filter(filter, kind, 4 if kind == ARM_CODE else 1)
    if kind > ARM_CODE:
        return fail(reader, "a block's filter is unknown")
    if not has_fields(filter):
        return reader.fault == NULL
    set_filter(filter, kind, read_u8(reader))
    filter.row = read_varint(reader, MAX_BLOCK_SIZE, "a filter's row is too long")
    if filter.record_size == 0 or filter.row == 0:
        return fail(reader, "a filter's record or row is empty")
    while covered < filter.record_size:
        field = read_u8(reader)
        covered += field_width(field)
        if field >= FIELD_LIMIT or covered > filter.record_size:
            return fail(reader, "a filter's field is unknown, or does not fit its record")
        filter.fields[filter.field_count] = field
        filter.field_count += 1
    return reader.fault == NULL


cdef void subtract_records(
    const Filter* filter, const uint8_t* raw, size_t start, size_t size, uint8_t* out
) noexcept nogil:
    """Write the `size` bytes from `start` on to `out`, with the fields' differences taken."""
    cdef size_t i, offset = 0, record_size = filter.record_size
    memcpy(out, raw + start, size)
    for i in range(filter.field_count):
        take_differences(
            filter.fields[i], raw + offset, record_size, filter.row, start // record_size,
            size // record_size, out + offset,
        )
        offset += field_width(filter.fields[i])


cdef void apply_to_numbers(
    const Filter* filter, const uint8_t* raw, size_t start, size_t end, uint8_t** lanes
) noexcept nogil:
    cdef uint8_t batch[BATCH_SIZE]
    cdef size_t size, record_size = filter.record_size
    while start < end:
        size = min(end - start, BATCH_SIZE // record_size * record_size)
        if filter.lane_count == 1:
            subtract_records(filter, raw, start, size, lanes[0] + start)
        else:
            subtract_records(filter, raw, start, size, batch)
            deal_planes(batch, size, record_size, lanes, start // record_size)
        start += size


cdef void undo_numbers(
    const Filter* filter, uint8_t** lanes, uint8_t* out, size_t start, size_t end
) noexcept nogil:
    cdef size_t size, record_size = filter.record_size
    while start < end:
        size = min(end - start, BATCH_SIZE // record_size * record_size)
        if filter.lane_count > 1:
            gather_planes(lanes, start // record_size, record_size, out + start, size)
        add_differences(filter, out, start // record_size, (start + size) // record_size)
        start += size


cdef void move_targets(
    const Filter* filter, uint8_t* block, size_t start, size_t end, int direction
) noexcept nogil:
    if filter.kind == X86_CODE:
        move_x86_targets(block, start, end, direction)
    elif filter.kind == ARM_CODE:
        move_arm_targets(block, start, end, direction)


cdef void apply_filter(
    const Filter* filter, const uint8_t* raw, size_t start, size_t end, uint8_t** lanes
) noexcept nogil:
    """Fill the piece's share of each lane. No lane overlaps `raw`."""
    if has_fields(filter):
        apply_to_numbers(filter, raw, start, end, lanes)
    else:
        memcpy(lanes[0] + start, raw + start, end - start)
        move_targets(filter, lanes[0], start, end, APPLY)


cdef void undo_filter(
    const Filter* filter, uint8_t** lanes, uint8_t* out, size_t start, size_t end
) noexcept nogil:
    """Fill the piece in `out`, which holds the earlier content. A sole lane may be `out` itself."""
    if filter.lane_count == 1 and lanes[0] != out:
        memcpy(out + start, lanes[0] + start, end - start)
    if has_fields(filter):
        undo_numbers(filter, lanes, out, start, end)
    else:
        move_targets(filter, out, start, end, UNDO)


def run_filter(description, data, size_t piece_records, bint undo=False):
    """Filter `data` as a block, or undo that. Filtered data is the lanes, one after another.

    This is how tests and benchmarks reach a filter that the planner would not choose.
    """
    cdef View described = View(description), source = View(data)
    cdef Reader reader = open_reader(described.data, described.size)
    cdef Filter filter
    cdef uint8_t* lanes[MAX_RECORD_SIZE]
    cdef size_t lane, start = 0, end
    read_filter(&reader, &filter)
    raise_fault(&reader, 0)
    if not 0 < piece_records <= MAX_BLOCK_SIZE:
        raise ValueError("a piece must have from one record to a block of them")
    result = bytearray(source.size)
    cdef uint8_t* out = result
    lanes[0] = source.data if undo else out
    for lane in range(1, filter.lane_count):
        lanes[lane] = lanes[lane - 1] + lane_size(&filter, lane - 1, source.size)
    while start < source.size:
        end = min(source.size, start + piece_records * filter.record_size)
        if undo:
            undo_filter(&filter, lanes, out, start, end)
        else:
            apply_filter(&filter, source.data, start, end, lanes)
        start = end
    return result
