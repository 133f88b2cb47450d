# A sample of what a filter would make of some content, and the price that it gives.

from libc.stdint cimport int64_t, uint8_t

from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.sampling cimport slice_start
from bpecompress._core.base.scratch cimport Mark, Scratch, take
from bpecompress._core.cost.estimator cimport estimate
from bpecompress._core.transforms.filter cimport MAX_RECORD_SIZE, Filter, filter_records
from bpecompress._core.transforms.numbers.planes cimport deal_planes


cdef enum:
    # A sample is one byte in SAMPLED_SHARE, within these bounds. It is the same at every level.
    SAMPLED_SHARE = 32
    LEAST_SAMPLE = 4 << 10
    MOST_SAMPLE = 32 << 10
    LEAST_RECORDS = 127  # Fewer say too little, and do not pay for a table in each plane.
    LEAST_SLICE = 1 << 10
    MOST_SLICES = 16
    STREAM_COST = 32 * 8 * BIT  # What a stream costs before it holds anything.


# Slices of whole records.
cdef struct Sample:
    const uint8_t* raw
    size_t whole_count  # Records in the content.
    size_t count  # Records in the sample.
    size_t slice_count
    uint8_t* records  # The slices, as the last filter left them.


cdef inline size_t sample_size_for(size_t size) noexcept nogil:
    return min(max(size // SAMPLED_SHARE, <size_t>LEAST_SAMPLE), <size_t>MOST_SAMPLE)


cdef inline int open_sample(
    Sample* sample, Scratch* scratch, const uint8_t* raw, size_t size, size_t record_size
) except -1 nogil:
    """The content has at least one record."""
    cdef size_t sample_size = sample_size_for(size)
    sample.raw, sample.whole_count = raw, size // record_size
    sample.count = min(max(sample_size // record_size, <size_t>LEAST_RECORDS), sample.whole_count)
    sample.slice_count = min(sample_size // LEAST_SLICE, sample.count, <size_t>MOST_SLICES)
    sample.count -= sample.count % sample.slice_count
    sample.records = <uint8_t*>take(scratch, sample.count * record_size)
    return 0


cdef inline void fill_sample(Sample* sample, const Filter* filter) noexcept nogil:
    cdef size_t i, first, count = sample.count // sample.slice_count
    cdef size_t size = count * filter.record_size
    for i in range(sample.slice_count):
        first = slice_start(i, sample.slice_count, count, sample.whole_count)
        filter_records(
            filter, sample.raw, first * filter.record_size, size, sample.records + i * size
        )


cdef inline int64_t price_filter(
    Scratch* scratch, const Filter* filter, const uint8_t* raw, size_t size, size_t value_size
) except -1 nogil:
    """In BITs. `value_size` is as for `estimate`, and counts unless the filter makes planes."""
    cdef Mark mark = scratch.top
    cdef Sample sample
    open_sample(&sample, scratch, raw, size, filter.record_size)
    fill_sample(&sample, filter)
    cdef size_t i, sample_size = sample.count * filter.record_size
    cdef int64_t price = 0
    cdef uint8_t* planes[MAX_RECORD_SIZE]
    if filter.stream_count == 1:
        price = estimate(scratch, sample.records, sample_size, size, value_size)
    else:
        planes[0] = <uint8_t*>take(scratch, sample_size)
        for i in range(1, filter.stream_count):
            planes[i] = planes[i - 1] + sample.count
        deal_planes(sample.records, sample_size, filter.record_size, planes, 0)
        for i in range(filter.stream_count):
            price += estimate(scratch, planes[i], sample.count, sample.whole_count, 1)
    scratch.top = mark
    return price
