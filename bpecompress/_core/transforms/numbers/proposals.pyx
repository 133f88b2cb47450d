"""Proposes filters for a run of records: finds their size, their fields, and what predicts each."""

from libc.stdint cimport uint64_t
from libc.string cimport memcmp, memset

from bpecompress._core.base.scratch cimport Mark
from bpecompress._core.cost.estimator cimport price_alone
from bpecompress._core.entropy.histogram cimport Histogram
from bpecompress._core.transforms.filter cimport (
    MAX_RECORD_SIZE, NUMBER_PLANES, NUMBERS, start_numbers, set_kind
)
from bpecompress._core.transforms.numbers.fields cimport ABOVE, LEFT, field_width
from bpecompress._core.transforms.numbers.layout cimport find_fields
from bpecompress._core.transforms.numbers.period cimport SPAN, find_record_size
from bpecompress._core.transforms.numbers.rows cimport find_row
from bpecompress._core.transforms.sample cimport (
    LEAST_RECORDS, Sample, fill_sample, open_sample, sample_size_for
)


cdef enum:
    MARGIN = 64  # A more elaborate predictor must save one byte in this many.


# What a field's differences are taken from, from the plainest on.
cdef enum:
    NOTHING
    PREVIOUS
    PREVIOUS_TWO
    ROW_ABOVE
    BOTH_NEIGHBOURS
    PREDICTORS


cdef uint8_t[PREDICTORS] FIELD_BITS = [0, LEFT, LEFT | ABOVE, ABOVE, LEFT | ABOVE]


cdef inline void set_predictor(Filter* filter, size_t field, size_t predictor) noexcept nogil:
    filter.fields[field] = filter.fields[field] & ~(LEFT | ABOVE) | FIELD_BITS[predictor]


cdef uint64_t price_predictor(
    Sample* sample, Filter* filter, size_t predictor, uint64_t* costs
) noexcept nogil:
    """Give every field this predictor, and list the price of each one's planes. Returns the sum."""
    cdef Histogram histogram
    cdef const uint8_t* plane = sample.records
    cdef uint64_t total = 0
    cdef size_t i, record
    for i in range(filter.field_count):
        set_predictor(filter, i, predictor)
    fill_sample(sample, filter)
    for i in range(filter.field_count):
        costs[i] = 0
        for _ in range(field_width(filter.fields[i])):
            memset(&histogram, 0, sizeof(histogram))
            for record in range(sample.count):
                histogram.counts[plane[record * filter.record_size]] += 1
            costs[i] += price_alone(&histogram, sample.count)
            plane += 1
        total += costs[i]
    return total


cdef uint64_t mix_predictors(
    Filter* filter, const uint64_t (*costs)[MAX_RECORD_SIZE], size_t first, size_t last
) noexcept nogil:
    """Give each field its best, of those that suit the filter's row. Returns the price."""
    cdef uint64_t total = 0
    cdef size_t i, predictor, best
    for i in range(filter.field_count):
        best = NOTHING if costs[<size_t>NOTHING][i] <= costs[<size_t>PREVIOUS][i] else PREVIOUS
        for predictor in range(first, last + 1):
            if costs[predictor][i] < costs[best][i]:
                best = predictor
        set_predictor(filter, i, best)
        total += costs[best][i]
    return total


cdef int choose_predictors(Scratch* scratch, Sample* sample, Filter* filter) except -1 nogil:
    """Give each field the one that suits it, or all fields the same if that is as good."""
    cdef uint64_t costs[<size_t>PREDICTORS][MAX_RECORD_SIZE]
    cdef uint64_t totals[<size_t>PREDICTORS]
    cdef uint64_t total, lowest = <uint64_t>-1
    cdef Filter trial = filter[0]
    cdef size_t last
    for last in range(<size_t>PREDICTORS):
        if last == ROW_ABOVE:
            # Numbers that say nothing of their neighbours are no image.
            if totals[<size_t>PREVIOUS] > totals[<size_t>NOTHING]:
                break
            trial.row = find_row(scratch, &trial, sample.raw, sample.whole_count)
            if trial.row == 1:
                break
        totals[last] = price_predictor(sample, &trial, last, costs[last])
        if totals[last] < lowest:
            lowest, filter[0] = totals[last] - totals[last] // MARGIN, trial
        if last == PREVIOUS_TWO or last == BOTH_NEIGHBOURS:
            total = mix_predictors(&trial, costs, last if last == PREVIOUS_TWO else ROW_ABOVE, last)
            if total < lowest:
                lowest, filter[0] = total - total // MARGIN, trial
    return 0


cdef Py_ssize_t propose_numbers(
    Filter* out, size_t* phase, Scratch* scratch, const uint8_t* raw, size_t size, uint8_t widest
) except -1 nogil:
    """List filters, and return how many. `phase` gets where the first record starts.

    They are planes alone, differences alone, and both. `size` is at least SPAN, and no record has
    more bytes than `widest`.
    """
    cdef size_t count = 0, sample_size = sample_size_for(size)
    cdef size_t window_count = min(size, sample_size) // (4 * SPAN) + 1
    cdef size_t record_size = find_record_size(raw, size, widest, window_count)
    if record_size == 0 or size < LEAST_RECORDS * record_size:
        return 0
    cdef Mark mark = scratch.top
    cdef Sample sample
    cdef Filter unchanged, differences
    start_numbers(&unchanged, NUMBERS, record_size)
    phase[0] = find_fields(&unchanged, raw, size, sample_size)
    open_sample(&sample, scratch, raw + phase[0], size - phase[0], unchanged.record_size)
    differences = unchanged
    choose_predictors(scratch, &sample, &differences)
    scratch.top = mark
    if unchanged.record_size > 1:
        out[count], count = unchanged, count + 1
        set_kind(out, NUMBER_PLANES)
    if memcmp(differences.fields, unchanged.fields, unchanged.field_count):
        out[count], count = differences, count + 1
        if unchanged.record_size > 1:
            set_kind(&differences, NUMBER_PLANES)
            out[count], count = differences, count + 1
    return count
