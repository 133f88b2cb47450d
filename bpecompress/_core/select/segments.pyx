"""Cuts content into segments, and gives each its transform.

A survey divides the content into runs that look alike. The transforms that fit a run propose
themselves, and the lowest price wins. Then neighbours are joined wherever a cut costs more than
their own transforms save.
"""

from libc.stdint cimport uint32_t
from libc.string cimport memcmp, memmove

from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport take
from bpecompress._core.cost.estimator cimport mixing_cost
from bpecompress._core.select.columns cimport NO_CUTTER, ColumnProposal, propose_columns
from bpecompress._core.select.detection cimport ARM, BINARY, RECORDS, X86, Detection
from bpecompress._core.select.survey cimport (
    CHUNK, Survey, chunk_from, chunk_start, common_cutters, end_of_run, find_change, start_survey,
    window_start,
)
from bpecompress._core.transforms.filter cimport ARM_CODE, NO_FILTER, X86_CODE, set_filter
from bpecompress._core.transforms.numbers.fields cimport MAX_FIELD_WIDTH, field_width
from bpecompress._core.transforms.numbers.period cimport SPAN
from bpecompress._core.transforms.numbers.proposals cimport MOST_NUMBER_FILTERS, propose_numbers
from bpecompress._core.transforms.sample cimport STREAM_COST, price_filter


cdef enum:
    UNPRICED = -1
    # A cut amid like content also costs this for each byte of the smaller side, in rules that are
    # written twice and repeats that are lost.
    HISTORY_COST = BIT // 8
    # From this size on, content gains from tables of its own if its neighbour is unlike it.
    OWN_TABLES = 128 << 10
    MARGIN = 32  # Numbers take time to restore, so their filter must save one byte in this many.
    # Less text than this is never taken for a table, and amid other content it takes more.
    LEAST_TABLE = 8 << 10
    LEAST_INNER_TABLE = 4 * CHUNK
    FEW_RECORDS = 4096  # A run of fewer is short.


cdef inline size_t size_of(const Segment* segment) noexcept nogil:
    return segment.end - segment.start


cdef inline size_t first_record(const Proposal* proposal, size_t at) noexcept nogil:
    """The first position from `at` on that is in step with the filter's records."""
    cdef size_t size = proposal.filter.record_size
    return at + (proposal.phase % size + size - at % size) % size


cdef int64_t price_on(
    Scratch* scratch, const Proposal* proposal, const uint8_t* raw, const Segment* segment
) except -1 nogil:
    """Without the fixed cost of its streams."""
    cdef size_t start = first_record(proposal, segment.start)
    return price_filter(
        scratch, &proposal.filter, raw + start, segment.end - start, segment.value_size
    )


cdef int64_t own_price(Scratch* scratch, const uint8_t* raw, Segment* segment) except -1 nogil:
    """Most content has no proposal to its plain form, and is never priced."""
    if segment.best.price == UNPRICED:
        segment.best.price = price_on(scratch, &segment.best, raw, segment)
    return segment.best.price


cdef int choose_transform(
    Segment* segment, Scratch* scratch, const Effort* level, const uint8_t* raw, Detection detection
) except -1 nogil:
    cdef Filter filters[MOST_NUMBER_FILTERS]
    cdef Proposal proposal
    cdef size_t i, count = 0
    set_filter(&segment.best.filter, NO_FILTER)
    segment.value_size = 1
    segment.best.columns = proposal.columns = ColumnProposal(NO_CUTTER, 0)
    segment.best.phase, segment.best.price = segment.start, UNPRICED
    if detection.content == RECORDS:
        count = propose_numbers(
            filters, &proposal.phase, scratch, raw + segment.start, size_of(segment),
            level.widest_record,
        )
        proposal.phase += segment.start
    elif detection.content == X86 or detection.content == ARM:
        set_filter(filters, ARM_CODE if detection.content == ARM else X86_CODE)
        proposal.phase, count = detection.phase, 1
    if count == 0:
        return 0
    if detection.content == RECORDS:  # Rules see across fields, so a short record is one value.
        segment.value_size = filters[0].record_size
        if segment.value_size > MAX_FIELD_WIDTH:
            segment.value_size = field_width(filters[0].fields[0])
    # The plain form is priced on the same slices as its proposals.
    segment.best.phase, segment.best.filter.record_size = proposal.phase, filters[0].record_size
    cdef int64_t cost, to_beat = own_price(scratch, raw, segment)
    segment.best.filter.record_size = 1
    if detection.content == RECORDS:
        to_beat -= to_beat // MARGIN
    for i in range(count):
        proposal.filter = filters[i]
        cost = (proposal.filter.stream_count - 1) * STREAM_COST
        if cost < to_beat:
            proposal.price = price_on(scratch, &proposal, raw, segment)
            cost += proposal.price
        if cost < to_beat:
            segment.best, to_beat = proposal, cost
    return 0


cdef int list_runs(
    Segments* segments, Scratch* scratch, const Effort* level, Survey* survey
) except -1 nogil:
    cdef Detection* detections = <Detection*>take(scratch, survey.chunk_count * sizeof(Detection))
    cdef Detection found
    cdef Segment* segment
    cdef uint32_t cutters
    cdef size_t i, start, end, chunk = 0, count = 0
    cdef bint is_short, was_short = False
    while chunk < survey.chunk_count:
        start, chunk = chunk_start(survey, chunk), end_of_run(survey, chunk, &found)
        end = chunk_start(survey, chunk)
        # Where records of one size keep changing their texture, they are judged together.
        is_short = found.content == RECORDS and end - start < max(
            <size_t>(found.period * FEW_RECORDS), <size_t>(2 * CHUNK)
        )
        if not (is_short and was_short and found.period == detections[count - 1].period):
            segments.items[count].start, detections[count], count = start, found, count + 1
        segments.items[count - 1].end, was_short = end, is_short
    segments.count = count
    cdef size_t least_table = min(max(survey.size, <size_t>LEAST_TABLE), <size_t>LEAST_INNER_TABLE)
    for i in range(count):
        segment = segments.items + i
        choose_transform(segment, scratch, level, survey.raw, detections[i])
        cutters = common_cutters(survey, segment.start, segment.end)
        if cutters and size_of(segment) >= least_table:
            propose_columns(
                &segment.best.columns, scratch, level.columns, survey.raw + segment.start,
                size_of(segment), cutters,
            )
    return 0


cdef bint are_alike(const Proposal* a, const Proposal* b) noexcept nogil:
    cdef size_t record_size = a.filter.record_size
    return (
        a.columns.cutter == b.columns.cutter and a.filter.kind == b.filter.kind
        and record_size == b.filter.record_size and a.filter.row == b.filter.row
        and a.filter.field_count == b.filter.field_count
        and a.phase % record_size == b.phase % record_size
        and memcmp(a.filter.fields, b.filter.fields, a.filter.field_count) == 0
    )


cdef bint absorbs(
    Scratch* scratch, const uint8_t* raw, Segment* large, Segment* small, const Segment* beyond
) except -1 nogil:
    """Whether a segment is better off in its larger neighbour. `beyond` is its other, or NULL."""
    if are_alike(&large.best, &small.best):
        # Noise is cut off only at an end, since elsewhere a cut would part like content.
        return large.best.filter.kind != NO_FILTER or beyond != NULL or CUT_COST > mixing_cost(
            raw + large.start, size_of(large), raw + small.start, size_of(small)
        )
    if size_of(small) >= OWN_TABLES or small.best.columns.cutter != NO_CUTTER:
        return False
    if large.best.columns.cutter != NO_CUTTER:  # Its templates take any text.
        return small.best.filter.kind == NO_FILTER
    cdef int64_t cut_cost = CUT_COST + small.best.filter.stream_count * STREAM_COST
    if beyond and are_alike(&large.best, &beyond.best):
        cut_cost += CUT_COST
        if large.best.filter.stream_count == 1:
            cut_cost += <int64_t>min(size_of(large), size_of(beyond)) * HISTORY_COST
    cdef int64_t price = own_price(scratch, raw, small)
    return price_on(scratch, &large.best, raw, small) < price + cut_cost


cdef void join(Segments* segments, size_t first, const Segment* larger) noexcept nogil:
    """Make one segment of two, with the transform of the larger."""
    cdef Segment* joined = segments.items + first
    cdef size_t start = joined.start, end = (joined + 1).end
    joined[0] = larger[0]
    joined.start, joined.end, joined.best.price = start, end, UNPRICED
    memmove(joined + 1, joined + 2, (segments.count - first - 2) * sizeof(Segment))
    segments.count -= 1


cdef int join_neighbours(Segments* segments, Scratch* scratch, const uint8_t* raw) except -1 nogil:
    cdef size_t i = 0
    cdef Segment* large
    cdef Segment* small
    cdef Segment* beyond
    while i + 1 < segments.count:
        large, small = segments.items + i, segments.items + i + 1
        beyond = small + 1 if i + 2 < segments.count else NULL
        if size_of(large) < size_of(small):
            large, small, beyond = small, large, large - 1 if i else NULL
        if absorbs(scratch, raw, large, small, beyond):
            join(segments, i, large)
            i -= i > 0
        else:
            i += 1
    return 0


cdef void place_cuts(Segments* segments, const Survey* survey) noexcept nogil:
    """Move each cut from the edge of a chunk to where the content changes, and onto a record."""
    cdef Segment* here
    cdef size_t i, chunk, cut
    segments.items.start = first_record(&segments.items.best, 0)
    for i in range(1, segments.count):
        here = segments.items + i
        chunk = chunk_from(survey, here.start)
        cut = find_change(
            survey.raw, max(window_start(survey, chunk - 1), (here - 1).start),
            window_start(survey, chunk) + SPAN, (here - 1).best.filter.record_size,
            here.best.filter.record_size,
        )
        (here - 1).end = here.start = first_record(&here.best, max(cut, (here - 1).start + 1))
    for i in reversed(range(1, segments.count - 1)):
        if size_of(segments.items + i) < SPAN:  # Its neighbours have taken nearly all of it.
            join(segments, i - 1, segments.items + i - 1)


cdef int find_segments(
    Segments* segments, Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size
) except -1 nogil:
    """They live in `scratch`, and cover the content from its first whole record on."""
    cdef Survey survey
    segments.items = <Segment*>take(scratch, (size // CHUNK + 1) * sizeof(Segment))
    if size < SPAN:
        segments.items.start, segments.items.end, segments.count = 0, size, 1
        return choose_transform(segments.items, scratch, level, raw, Detection(BINARY, 1, 0, 0))
    start_survey(&survey, scratch, level, raw, size)
    list_runs(segments, scratch, level, &survey)
    join_neighbours(segments, scratch, raw)
    place_cuts(segments, &survey)
    return 0
