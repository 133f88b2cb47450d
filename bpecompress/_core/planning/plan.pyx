"""Cuts content into blocks, and gives each its filter.

A survey divides the content into runs that look alike, and each run gets the filter that a sample
favours. Then runs are joined again wherever a cut would cost more than the filters save.
"""

from libc.string cimport memmove

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.scratch cimport (
    Mark, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.filters.filter cimport (
    ARM_CODE, MAX_FILTER_SIZE, NO_FILTER, X86_CODE, set_filter, write_filter
)
from bpecompress._core.planning.choice cimport (
    Choice, choose_for_records, guess_added_size, keep_only_layout
)
from bpecompress._core.planning.echoes cimport is_largely_copied
from bpecompress._core.planning.looks cimport ARM, OTHER, RECORDS, SPAN, X86, Look
from bpecompress._core.planning.rejoining cimport keep_copies_together
from bpecompress._core.planning.stretches cimport (
    OWN_TABLES, Plan, Stretch, drop_filter, filtered_size, first_record, is_code, is_plain, join,
    join_alike, size_of,
)
from bpecompress._core.planning.survey cimport (
    CHUNK, Survey, chunk_from, chunk_start, end_of_run, end_of_text, find_change, glance_at_chunks,
    window_start,
)
from bpecompress._core.planning.targets cimport guess_code_saving
from bpecompress._core.settings cimport Level


cdef enum:
    CUT_BYTES = 256  # What a cut costs at the least: a header, and a small table.
    # A cut amid like content also costs one byte in this many of the smaller side, in rules that
    # are written twice and short repeats that are lost.
    HISTORY_SHARE = 64
    FEW_RECORDS = 4096  # A run of fewer is short.
    MANY_CHUNKS = 8
    LEAST_DOUBLED = 1 << 18  # In less content, a copy sways the choices too little to look for it.
    # The ratios that are taken for granted where no sample is priced.
    USUAL_RATIO = 4
    CODE_RATIO = 2


cdef int choose_filter(
    Stretch* stretch, Scratch* scratch, const Effort* effort, const uint8_t* raw, Look look
) except -1 nogil:
    cdef Choice* choice = &stretch.choice
    cdef size_t size = size_of(stretch)
    cdef uint8_t kind = ARM_CODE if look.sort == ARM else X86_CODE
    drop_filter(stretch)
    choice.phase, choice.plain_size = 0, size // USUAL_RATIO
    if look.sort == RECORDS:
        choose_for_records(scratch, effort, raw + stretch.start, size, choice)
    elif look.sort == X86 or look.sort == ARM:
        choice.phase, choice.plain_size = (look.phase - stretch.start) % 4, size // CODE_RATIO
        choice.saving = min(choice.plain_size // 2, guess_code_saving(
            kind, raw + stretch.start + choice.phase, size - choice.phase
        ))
        if choice.saving:
            set_filter(&choice.filter, kind, 4 if kind == ARM_CODE else 1)
    choice.phase += stretch.start
    return 0


cdef int list_runs(
    Plan* plan, Scratch* scratch, const Effort* effort, Survey* survey
) except -1 nogil:
    cdef size_t i, chunk = 0, start, end
    cdef bint is_short, was_short = False
    cdef Look* looks = <Look*>take(scratch, survey.chunk_count * sizeof(Look))
    cdef Look look
    glance_at_chunks(survey)
    while chunk < survey.chunk_count:
        start = chunk_start(survey, chunk)
        chunk = end_of_run(survey, chunk, &look)
        end = chunk_start(survey, chunk)
        # Where records of one size keep changing their texture, they are judged together.
        is_short = look.sort == RECORDS and end - start < max(
            <size_t>(look.lag * FEW_RECORDS), <size_t>(2 * CHUNK)
        )
        if not (is_short and was_short and look.lag == looks[plan.count - 1].lag):
            plan.stretches[plan.count].start, looks[plan.count] = start, look
            plan.count += 1
        plan.stretches[plan.count - 1].end, was_short = end, is_short
    for i in range(plan.count):
        # One chunk among many seldom repays the time that it takes to judge.
        if size_of(plan.stretches + i) < 2 * CHUNK and survey.chunk_count > MANY_CHUNKS:
            if looks[i].sort == RECORDS and not effort.wide_codes.parses:
                looks[i].sort = OTHER
        choose_filter(plan.stretches + i, scratch, effort, survey.raw, looks[i])
    return 0


cdef bint lend_filter(
    Scratch* scratch, const uint8_t* raw, const Stretch* lender, Stretch* taker
) except -1 nogil:
    """Give a short stretch its neighbour's filter for numbers, if that costs less than a cut."""
    cdef const Filter* filter = &lender.choice.filter
    if is_plain(lender) or is_code(lender) or is_code(taker):
        return False
    if size_of(taker) > min(size_of(lender), <size_t>OWN_TABLES):
        return False
    cdef size_t start = first_record(lender, taker.start)
    cdef Filter layout = filter[0]
    if is_plain(taker):  # Its size may have been taken for granted.
        keep_only_layout(&layout)
        taker.choice.plain_size = guess_added_size(scratch, &layout, raw + start, taker.end - start)
    cdef size_t own = filtered_size(taker)
    cdef size_t lent = guess_added_size(scratch, filter, raw + start, taker.end - start)
    if filter.lane_count == 1:
        own += size_of(taker) // HISTORY_SHARE
    if lent > own + own // 16 + CUT_BYTES:
        return False
    taker.choice.filter, taker.choice.phase = filter[0], start
    taker.choice.saving = taker.choice.plain_size - min(lent, taker.choice.plain_size)
    return True


cdef int spread_filters(Plan* plan, Scratch* scratch, const uint8_t* raw) except -1 nogil:
    """An array's texture drifts, and a short piece of it is judged less well than a long one."""
    cdef size_t i = 0
    while i + 1 < plan.count:
        if lend_filter(scratch, raw, plan.stretches + i, plan.stretches + i + 1):
            join(plan, i, i + 1)
        elif lend_filter(scratch, raw, plan.stretches + i + 1, plan.stretches + i):
            join(plan, i, i + 1)
            i -= i > 0
        else:
            i += 1
    return 0


cdef bint drop_weakest(Plan* plan) noexcept nogil:
    """Drop the filter that least repays its cuts, if it does not or the blocks are too many."""
    cdef Stretch* here
    cdef Stretch* weakest = NULL
    cdef Py_ssize_t gain, lowest = 0
    cdef size_t i
    for i in range(plan.count):
        here = plan.stretches + i
        gain = here.choice.saving - CUT_BYTES * ((i > 0) + (i + 1 < plan.count))
        if 0 < i < plan.count - 1 and is_plain(here - 1) and is_plain(here + 1):
            gain -= min(size_of(here - 1), size_of(here + 1)) // HISTORY_SHARE
        if not is_plain(here) and (weakest == NULL or gain < lowest):
            weakest, lowest = here, gain
    # One block is kept spare, for the bytes before the first record.
    if weakest == NULL or lowest > 0 and plan.count < MOST_PLANNED:
        return False
    drop_filter(weakest)
    return True


cdef void part_text_from_binary(Plan* plan, const Survey* survey) noexcept nogil:
    """Neither has a filter, but each does better with its own table."""
    cdef Stretch* here
    cdef size_t i, chunk
    for i in reversed(range(plan.count)):
        here = plan.stretches + i
        if is_plain(here) and plan.count + 1 < MOST_PLANNED:
            chunk = end_of_text(
                survey, chunk_from(survey, here.start), chunk_from(survey, here.end)
            )
            if chunk:
                memmove(here + 1, here, (plan.count - i) * sizeof(Stretch))
                here.end = (here + 1).start = chunk_start(survey, chunk)
                plan.count += 1


cdef void place_cuts(Plan* plan, const Survey* survey) noexcept nogil:
    """Move each cut from the edge of a chunk to where the content changes, and onto a record."""
    cdef Stretch* here
    cdef size_t i, chunk, cut
    for i in range(1, plan.count):
        here = plan.stretches + i
        chunk = chunk_from(survey, here.start)
        cut = find_change(
            survey.raw, max(window_start(survey, chunk - 1), (here - 1).start),
            window_start(survey, chunk) + SPAN, (here - 1).choice.filter.record_size,
            here.choice.filter.record_size,
        )
        (here - 1).end = here.start = first_record(here, max(cut, (here - 1).start + 1))
    for i in reversed(range(1, plan.count - 1)):
        if size_of(plan.stretches + i) < SPAN:  # Its neighbours have taken nearly all of it.
            join(plan, i - 1, i)


cdef Py_ssize_t plan_blocks(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, Planned* out,
    bint* copies_may_pay,
) except -1 nogil:
    """Fill `out` with up to MOST_PLANNED blocks that cover `raw`, and return how many.

    `size` is from 1 to MAX_BLOCK_SIZE. The levels that keep to Gage's method get one plain block.
    `copies_may_pay` says whether it may pay to take long copies out of the content first.
    """
    out[0].size, copies_may_pay[0] = size, False
    set_filter(&out[0].filter, NO_FILTER, 1)
    if size < SPAN or effort.wide_codes == NULL:
        return 1
    cdef Mark mark = scratch.top
    cdef size_t i, count = 0, chunk_count = max(size // CHUNK, <size_t>1)
    cdef Look* looks = <Look*>take(scratch, chunk_count * sizeof(Look))
    cdef Survey survey = Survey(raw, size, chunk_count, looks)
    cdef Plan plan = Plan(<Stretch*>take(scratch, chunk_count * sizeof(Stretch)), 0)
    list_runs(&plan, scratch, effort, &survey)
    join_alike(&plan)
    spread_filters(&plan, scratch, raw)
    while drop_weakest(&plan):
        join_alike(&plan)
    if plan.count > 1 or not is_plain(plan.stretches):
        copies_may_pay[0] = keep_copies_together(&plan, scratch, raw, size)
    elif size >= LEAST_DOUBLED:  # Repeats find these copies, but they would mislead the samples.
        copies_may_pay[0] = is_largely_copied(scratch, raw, size)
    part_text_from_binary(&plan, &survey)
    out[0].size = plan.stretches.start = first_record(plan.stretches, 0)
    place_cuts(&plan, &survey)
    count = out[0].size > 0
    for i in range(plan.count):
        out[count + i].size = size_of(plan.stretches + i)
        out[count + i].filter = plan.stretches[i].choice.filter
    scratch.top = mark
    return count + plan.count


def describe_plan(raw, Level level not None):
    """Each planned block's size, and its filter as the format writes it."""
    cdef View source = View(raw)
    cdef size_t i, size, count
    cdef bint copies_may_pay
    cdef Planned planned[MOST_PLANNED]
    cdef uint8_t description[MAX_FILTER_SIZE]
    if not 0 < source.size <= level.block_size:
        raise ValueError("the content must be from one byte to one block")
    cdef Workspace workspace = borrow_workspace()
    count = plan_blocks(
        &workspace.scratch, &level.effort, source.data, source.size, planned, &copies_may_pay
    )
    return_workspace(workspace)
    blocks = []
    for i in range(count):
        size = write_filter(description, &planned[i].filter) - description
        blocks.append((planned[i].size, description[:size]))
    return blocks
