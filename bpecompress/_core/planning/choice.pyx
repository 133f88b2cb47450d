"""Chooses the filter for a run of records, and guesses what it saves, from a sample."""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcmp

from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.filters.fields cimport ABOVE, LEFT, field_width
from bpecompress._core.filters.filter cimport (
    MAX_RECORD_SIZE, NO_FILTER, NUMBER_PLANES, NUMBERS, set_filter, set_kind, subtract_records
)
from bpecompress._core.filters.planes cimport deal_planes
from bpecompress._core.mixed_codes.encoder cimport encode_mixed_codes
from bpecompress._core.planning.estimates cimport entropy_cost, lane_cost, vocabulary_cost
from bpecompress._core.planning.layout cimport find_fields
from bpecompress._core.planning.looks cimport SPAN, find_record_size
from bpecompress._core.planning.rows cimport find_row
from bpecompress._core.planning.sampling cimport slice_start


cdef enum:
    # A sample is one byte in SAMPLED_SHARE, within these bounds. It is the same at every level.
    SAMPLED_SHARE = 32
    LEAST_SAMPLE = 4 << 10
    MOST_SAMPLE = 64 << 10
    LEAST_RECORDS = 127  # Fewer say too little, and do not pay for a table in each plane.
    LEAST_SLICE = 1 << 10
    MOST_SLICES = 16

    # A guess is doubted if the filter saves less than SURE_PERCENT, and repeats alone save more
    # than MANY_REPEATS_PERCENT. A small sample shows few of the repeats, so it needs only SOME.
    SURE_PERCENT = 60
    MANY_REPEATS_PERCENT = 30
    SOME_REPEATS_PERCENT = 8
    # Then the encoder is tried, on one byte in SAMPLED_SHARE within these bounds.
    LEAST_TRIAL = 16 << 10
    MOST_TRIAL = 128 << 10

    LANE_BYTES = 64  # What a lane costs before it holds anything.
    FILTER_MARGIN = 32  # A filter must save one byte in this many, since it takes time to undo.
    WAY_MARGIN = 64  # Likewise for a more elaborate way to take differences.


# The ways to take differences, from the plainest on.
cdef enum:
    UNCHANGED
    FIRST
    SECOND
    VERTICAL
    DIAGONAL
    WAYS


cdef uint8_t[WAYS] BITS_OF_WAY = [0, LEFT, LEFT | ABOVE, ABOVE, LEFT | ABOVE]


# Slices of whole records, spread over a run.
cdef struct Sample:
    const uint8_t* raw
    size_t whole_count  # Records in the run.
    size_t count  # Records in the sample.
    size_t slice_count
    uint8_t* records  # The slices, as the last filter left them.
    uint8_t* planes  # Room for as much again.


cdef inline size_t sample_size_for(size_t size) noexcept nogil:
    return min(max(size // SAMPLED_SHARE, <size_t>LEAST_SAMPLE), <size_t>MOST_SAMPLE)


cdef int open_sample(
    Sample* sample, Scratch* scratch, const uint8_t* raw, size_t size, size_t record_size,
    size_t sample_size, size_t least_slice,
) except -1 nogil:
    sample.raw, sample.whole_count = raw, size // record_size
    sample.count = min(max(sample_size // record_size, <size_t>LEAST_RECORDS), sample.whole_count)
    sample.slice_count = min(
        max(sample_size // least_slice, <size_t>1), sample.count, <size_t>MOST_SLICES
    )
    sample.count -= sample.count % sample.slice_count
    sample.records = <uint8_t*>take(scratch, sample.count * record_size)
    sample.planes = <uint8_t*>take(scratch, sample.count * record_size)
    return 0


cdef void fill_sample(Sample* sample, const Filter* filter) noexcept nogil:
    cdef size_t i, first, count = sample.count // sample.slice_count
    cdef size_t size = count * filter.record_size
    for i in range(sample.slice_count):
        first = slice_start(i, sample.slice_count, count, sample.whole_count)
        subtract_records(
            filter, sample.raw, first * filter.record_size, size, sample.records + i * size
        )


cdef inline void set_way(Filter* filter, size_t field, size_t way) noexcept nogil:
    filter.fields[field] = filter.fields[field] & ~(LEFT | ABOVE) | BITS_OF_WAY[way]


cdef void keep_only_layout(Filter* filter) noexcept nogil:
    """Make a filter for numbers change nothing. Its fields still say where values lie."""
    cdef size_t i
    set_kind(filter, NUMBERS)
    for i in range(filter.field_count):
        set_way(filter, i, UNCHANGED)


cdef uint64_t price_way(Sample* sample, Filter* filter, size_t way, uint64_t* costs) noexcept nogil:
    """Set every field to this way, and list the entropy of each one's planes. Returns the sum."""
    cdef uint32_t prices[256]
    cdef const uint8_t* plane = sample.records
    cdef uint64_t total = 0
    cdef size_t i
    for i in range(filter.field_count):
        set_way(filter, i, way)
    fill_sample(sample, filter)
    for i in range(filter.field_count):
        costs[i] = 0
        for _ in range(field_width(filter.fields[i])):
            costs[i] += entropy_cost(plane, sample.count, filter.record_size, prices)
            plane += 1
        total += costs[i]
    return total


cdef uint64_t mix_ways(
    Filter* filter, const uint64_t (*costs)[MAX_RECORD_SIZE], size_t first_way, size_t last_way
) noexcept nogil:
    """Give each field its best way, of those that suit the filter's row. Returns the cost."""
    cdef uint64_t total = 0
    cdef size_t i, way, best
    for i in range(filter.field_count):
        best = UNCHANGED if costs[<size_t>UNCHANGED][i] <= costs[<size_t>FIRST][i] else FIRST
        for way in range(first_way, last_way + 1):
            if costs[way][i] < costs[best][i]:
                best = way
        set_way(filter, i, best)
        total += costs[best][i]
    return total


cdef int choose_differences(Scratch* scratch, Sample* sample, Filter* filter) except -1 nogil:
    """Give each field the differences that suit it, or all fields the same if that is as good."""
    cdef uint64_t costs[<size_t>WAYS][MAX_RECORD_SIZE]
    cdef uint64_t totals[<size_t>WAYS]
    cdef uint64_t total, lowest = <uint64_t>-1
    cdef Filter trial = filter[0]
    cdef size_t way
    for way in range(<size_t>WAYS):
        if way == VERTICAL:
            # Numbers that say nothing of their neighbours are no image.
            if totals[<size_t>FIRST] > totals[<size_t>UNCHANGED]:
                break
            trial.row = find_row(scratch, &trial, sample.raw, sample.whole_count)
            if trial.row == 1:
                break
        totals[way] = price_way(sample, &trial, way, costs[way])
        if totals[way] < lowest:
            lowest, filter[0] = totals[way] - totals[way] // WAY_MARGIN, trial
        if way == SECOND or way == DIAGONAL:
            total = mix_ways(&trial, costs, SECOND if way == SECOND else VERTICAL, way)
            if total < lowest:
                lowest, filter[0] = total - total // WAY_MARGIN, trial
    return 0


cdef Py_ssize_t guess_size(Scratch* scratch, Sample* sample, const Filter* filter) except -1 nogil:
    """The run's size, in bytes, under the filter that filled the sample."""
    cdef size_t lane, size = sample.count * filter.record_size
    cdef uint8_t* lanes[MAX_RECORD_SIZE]
    cdef uint64_t cost = 0
    if filter.lane_count == 1:
        cost = lane_cost(sample.records, size, sample.whole_count * filter.record_size)
        cost = min(cost, <uint64_t>vocabulary_cost(
            scratch, filter, sample.records, sample.count, sample.whole_count
        ))
    else:
        for lane in range(filter.lane_count):
            lanes[lane] = sample.planes + lane * sample.count
        deal_planes(sample.records, size, filter.record_size, lanes, 0)
        for lane in range(filter.lane_count):
            cost += lane_cost(lanes[lane], sample.count, sample.whole_count)
    return cost // sample.count * sample.whole_count // (8 * BIT) + LANE_BYTES * filter.lane_count


cdef Py_ssize_t guess_added_size(
    Scratch* scratch, const Filter* filter, const uint8_t* raw, size_t size
) except -1 nogil:
    """What these records would add to a block that has this filter. There is at least one."""
    cdef Mark mark = scratch.top
    cdef Sample sample
    open_sample(&sample, scratch, raw, size, filter.record_size, sample_size_for(size), LEAST_SLICE)
    fill_sample(&sample, filter)
    cdef size_t guess = guess_size(scratch, &sample, filter)
    scratch.top = mark
    return guess - LANE_BYTES * filter.lane_count


cdef int consider(
    Choice* choice, Scratch* scratch, Sample* sample, Filter* filter, uint8_t kind
) except -1 nogil:
    set_kind(filter, kind)
    cdef size_t guess = guess_size(scratch, sample, filter)
    if guess + max(choice.saving, choice.plain_size // FILTER_MARGIN) < choice.plain_size:
        choice.filter, choice.saving = filter[0], choice.plain_size - guess
    return 0


cdef Py_ssize_t encode_sample(
    Scratch* scratch, const Effort* level, Sample* sample, const Filter* filter
) except -1 nogil:
    """The run's size, in bytes, going by what the encoder makes of the sample."""
    cdef Mark mark = scratch.top
    cdef size_t size = sample.count * filter.record_size
    cdef Effort effort = level.rival[0] if level.rival else level[0]
    cdef Filter dealing = filter[0]  # The sample has its differences taken already.
    keep_only_layout(&dealing)
    set_kind(&dealing, filter.kind)
    effort.filter = &dealing
    fill_sample(sample, filter)
    size = encode_mixed_codes(scratch, &effort, sample.records, size, sample.planes, size) or size
    scratch.top = mark
    cdef size_t fixed = min(size, LANE_BYTES * filter.lane_count)
    return fixed + <uint64_t>(size - fixed) * sample.whole_count // sample.count


cdef bint is_doubtful(const Choice* choice, Sample* sample, const Filter* layout) noexcept nogil:
    """Guesses are poor where the content has many repeats, which a filter may well break up."""
    cdef uint32_t prices[256]
    if choice.saving == 0 or choice.saving > choice.plain_size * SURE_PERCENT // 100:
        return False
    cdef size_t size = sample.count * layout.record_size
    fill_sample(sample, layout)
    cdef uint64_t alone = entropy_cost(sample.records, size, 1, prices)
    cdef uint64_t saved = alone - lane_cost(sample.records, size, size)
    return 100 * saved > alone * <size_t>(
        MANY_REPEATS_PERCENT if size > 2 * LEAST_SAMPLE else SOME_REPEATS_PERCENT
    )


cdef int put_to_trial(
    Choice* choice, Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size,
    const Filter* layout,
) except -1 nogil:
    """Lower the saving to what the encoder bears out, on a few long slices."""
    cdef Sample sample
    cdef size_t trial_size = max(size // SAMPLED_SHARE, <size_t>LEAST_TRIAL)
    trial_size = min(trial_size, <size_t>MOST_TRIAL)
    open_sample(&sample, scratch, raw, size, layout.record_size, trial_size, 4 * LEAST_SLICE)
    cdef uint64_t plain = encode_sample(scratch, effort, &sample, layout)
    cdef uint64_t saving = plain - min(plain, <size_t>encode_sample(
        scratch, effort, &sample, &choice.filter
    ))
    choice.saving = min(choice.saving, choice.plain_size * saving // plain, saving)
    if saving < plain // FILTER_MARGIN:
        set_filter(&choice.filter, NO_FILTER, 1)
        choice.saving = 0
    return 0


cdef int choose_for_records(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, Choice* choice
) except -1 nogil:
    """Improve on a choice of no filter, if a filter pays. `size` is at least SPAN."""
    cdef size_t sample_size = sample_size_for(size)
    cdef size_t record_size = find_record_size(raw, size, min(size, sample_size) // (4 * SPAN) + 1)
    if record_size == 0 or size < LEAST_RECORDS * record_size:
        return 0
    cdef Mark mark = scratch.top
    cdef Sample sample
    cdef Filter layout, filter
    set_filter(&layout, NUMBERS, record_size)
    cdef size_t phase = find_fields(&layout, raw, size, sample_size)
    open_sample(
        &sample, scratch, raw + phase, size - phase, layout.record_size, sample_size, LEAST_SLICE
    )

    filter = layout
    fill_sample(&sample, &filter)
    choice.phase, choice.plain_size = phase, guess_size(scratch, &sample, &filter)
    if filter.record_size > 1:
        consider(choice, scratch, &sample, &filter, NUMBER_PLANES)
    choose_differences(scratch, &sample, &filter)
    if memcmp(filter.fields, layout.fields, layout.field_count):
        fill_sample(&sample, &filter)
        consider(choice, scratch, &sample, &filter, NUMBERS)
        if filter.record_size > 1:
            consider(choice, scratch, &sample, &filter, NUMBER_PLANES)
    if is_doubtful(choice, &sample, &layout):
        put_to_trial(choice, scratch, effort, raw + phase, size - phase, &layout)
    scratch.top = mark
    return 0
