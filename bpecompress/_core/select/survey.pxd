# Divides content into runs that look alike, from one window in every chunk.

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport BIT, bit_length, log2_fixed
from bpecompress._core.base.sampling cimport scatter
from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.select.detection cimport (
    BINARY, BLANK, RECORDS, RECORDS_OR_BINARY, Detection, detect
)
from bpecompress._core.settings cimport Effort
from bpecompress._core.transforms.columns.cutters cimport CUTTERS
from bpecompress._core.transforms.filter cimport MAX_RECORD_SIZE
from bpecompress._core.transforms.numbers.fields cimport zigzag
from bpecompress._core.transforms.numbers.period cimport SPAN, find_record_size


cdef enum:
    CHUNK = 16 << 10
    PATIENCE = 4  # A run goes on if it resumes after fewer chunks than this.
    STEP_CLASSES = 9  # The bit lengths of a byte.
    # Records are of another kind if the run's texture costs them this much more for each byte.
    MISFIT = BIT // 3


# How each byte of a record tends to differ from the same byte in the record before. It tells two
# arrays apart if their types differ, or their alignments.
cdef struct Texture:
    size_t lag
    uint32_t counts[MAX_RECORD_SIZE][STEP_CLASSES]


cdef inline uint32_t step_class(const uint8_t* at, size_t lag) noexcept nogil:
    return bit_length(<uint8_t>zigzag(at[lag] - at[0], 1))


cdef inline void measure_texture(
    Texture* texture, const uint8_t* raw, size_t start, size_t end, size_t lag
) noexcept nogil:
    cdef size_t at, column = start % lag
    texture.lag = lag
    memset(texture.counts, 0, lag * sizeof(texture.counts[0]))
    for at in range(start, end - lag):
        texture.counts[column][step_class(raw + at, lag)] += 1
        column = column + 1 if column + 1 < lag else 0


cdef inline void price_column(const uint32_t* counts, uint32_t* prices) noexcept nogil:
    """What a byte of each class costs, in BITs. A class that was not seen counts as a quarter."""
    cdef uint32_t total = 0
    cdef size_t i
    for i in range(<size_t>STEP_CLASSES):
        total += 4 * counts[i] + 1
    for i in range(<size_t>STEP_CLASSES):
        prices[i] = log2_fixed(total) - log2_fixed(4 * counts[i] + 1) + (i - (i > 0)) * BIT


cdef inline bint absorb(Texture* texture, const uint8_t* raw, size_t at) noexcept nogil:
    """Add the window at `at` to the texture if it fits, and return whether it did."""
    cdef Texture window
    cdef uint32_t prices[STEP_CLASSES]
    cdef uint32_t own_prices[STEP_CLASSES]
    cdef size_t column, i
    # A window's own prices flatter it, by about this much for each column.
    cdef int64_t excess = -<int64_t>texture.lag * STEP_CLASSES * BIT // 2
    measure_texture(&window, raw, at, at + SPAN, texture.lag)
    for column in range(texture.lag):
        price_column(texture.counts[column], prices)
        price_column(window.counts[column], own_prices)
        for i in range(<size_t>STEP_CLASSES):
            excess += window.counts[column][i] * (<int64_t>prices[i] - own_prices[i])
    if excess > <int64_t>(SPAN - texture.lag) * MISFIT:
        return False
    for column in range(texture.lag):
        for i in range(<size_t>STEP_CLASSES):
            texture.counts[column][i] += window.counts[column][i]
    return True


cdef struct Survey:
    const uint8_t* raw
    size_t size  # At least SPAN.
    size_t chunk_count
    uint8_t widest_record
    Detection* detections  # By chunk.


cdef inline size_t chunk_start(const Survey* survey, size_t chunk) noexcept nogil:
    return <int64_t>survey.size * chunk // survey.chunk_count


cdef inline size_t chunk_from(const Survey* survey, size_t start) noexcept nogil:
    """The inverse of `chunk_start`."""
    return (<int64_t>start * survey.chunk_count + survey.size - 1) // survey.size


cdef inline size_t window_start(const Survey* survey, size_t chunk) noexcept nogil:
    cdef size_t start = chunk_start(survey, chunk)
    return start + scatter(chunk + 1, chunk_start(survey, chunk + 1) - start - SPAN)


cdef inline int start_survey(
    Survey* survey, Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size
) except -1 nogil:
    cdef size_t chunk, count = max(size // CHUNK, <size_t>1)
    cdef Detection* detections = <Detection*>take(scratch, count * sizeof(Detection))
    survey[0] = Survey(raw, size, count, level.widest_record, detections)
    for chunk in range(count):
        detections[chunk] = detect(raw, window_start(survey, chunk), level.columns != NULL)
    return 0


cdef inline Detection detect_records(Survey* survey, size_t chunk) noexcept nogil:
    cdef size_t period
    if survey.detections[chunk].content == RECORDS_OR_BINARY:
        period = find_record_size(
            survey.raw + window_start(survey, chunk), SPAN, survey.widest_record, 1
        )
        survey.detections[chunk] = Detection(RECORDS if period else BINARY, period or 1, 0, 0)
    return survey.detections[chunk]


cdef inline bint continues(
    Survey* survey, size_t chunk, Detection run, Texture* texture
) noexcept nogil:
    cdef Detection found = survey.detections[chunk]
    if found.content == BLANK:
        return True
    if run.content == RECORDS:
        return absorb(texture, survey.raw, window_start(survey, chunk))
    if run.content == BINARY:
        found = detect_records(survey, chunk)
    return found.content == run.content and found.phase == run.phase and (
        found.cutters == run.cutters or found.cutters & run.cutters != 0
    )


cdef inline size_t end_of_run(Survey* survey, size_t chunk, Detection* run) noexcept nogil:
    """Say what the run that starts with `chunk` holds, and return the chunk after it."""
    cdef Texture texture
    cdef size_t at, end
    while chunk + 1 < survey.chunk_count and survey.detections[chunk].content == BLANK:
        chunk += 1
    run[0] = detect_records(survey, chunk)
    if run.content == RECORDS:
        at = window_start(survey, chunk)
        measure_texture(&texture, survey.raw, at, at + SPAN, run.period)
    end = chunk = chunk + 1
    while chunk < min(end + PATIENCE, survey.chunk_count):
        if continues(survey, chunk, run[0], &texture):
            end = chunk + 1
        chunk += 1
    return end


cdef inline void price_texture(Texture* texture) noexcept nogil:
    """Replace the counts with prices."""
    cdef size_t column
    for column in range(texture.lag):
        price_column(texture.counts[column], texture.counts[column])


cdef inline size_t find_change(
    const uint8_t* raw, size_t start, size_t end, size_t lag_before, size_t lag_after
) noexcept nogil:
    """Where, from `start` to `end`, the texture of the first bytes gives way to that of the last.

    The range is at least SPAN long.
    """
    cdef Texture before, after
    cdef size_t learned = min((end - start) // 2, <size_t>4 * SPAN)
    cdef size_t at, best = start
    cdef size_t column_before = start % lag_before, column_after = start % lag_after
    cdef int64_t cost = 0, lowest = 0  # Of cutting here, against cutting at the start.
    measure_texture(&before, raw, start, start + learned, lag_before)
    measure_texture(&after, raw, end - learned, end, lag_after)
    price_texture(&before)
    price_texture(&after)
    for at in range(start, end - max(lag_before, lag_after)):
        cost += before.counts[column_before][step_class(raw + at, lag_before)]
        cost -= after.counts[column_after][step_class(raw + at, lag_after)]
        if cost <= lowest:
            lowest, best = cost, at + 1
        column_before = column_before + 1 if column_before + 1 < lag_before else 0
        column_after = column_after + 1 if column_after + 1 < lag_after else 0
    return best


cdef inline uint32_t common_cutters(const Survey* survey, size_t start, size_t end) noexcept nogil:
    """Those that a third or more of the chunks from `start` to `end` propose."""
    cdef size_t chunk, cutter, votes
    cdef size_t first = chunk_from(survey, start), last = chunk_from(survey, end)
    cdef uint32_t cutters = 0
    for cutter in range(<size_t>CUTTERS):
        votes = 0
        for chunk in range(first, last):
            votes += survey.detections[chunk].cutters >> cutter & 1
        cutters |= (3 * votes >= last - first) << cutter
    return cutters
