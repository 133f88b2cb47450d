"""Finds a lane's character from a sample, by searching it and by trial."""

from libc.stdint cimport SIZE_MAX, int64_t, uint8_t
from libc.string cimport memcpy

from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.mixed_codes.character cimport (
    DIGITS_ENTROPY, EAGER_COST, LEAST_COST, read_character
)
from bpecompress._core.mixed_codes.gaps cimport count_gaps_in_codes
from bpecompress._core.mixed_codes.lane cimport learn_gaps, take_repeats
from bpecompress._core.repeats.greedy cimport UNIT
from bpecompress._core.repeats.repeat cimport turn_into_reaches
from bpecompress._core.repeats.shape_writer cimport WrittenShapes, write_shapes
from bpecompress._core.settings cimport RepeatEffort, WideEffort
from bpecompress._core.wide_codes.table_writer cimport WrittenTable, write_table


cdef enum:
    LEAST_SAMPLED = 1 << 15
    # A lane's sample is one byte in SAMPLED_SHARE, within these bounds, in WINDOWS stretches.
    SAMPLED_SHARE = 16
    LEAST_SAMPLE = 1 << 13
    MOST_SAMPLE = 3 << 14
    WINDOWS = 4
    # This byte cost finds nearly every repeat that can pay. It serves for the sample, and for a
    # lane that is too short to have one, where rules have little to learn from.
    GENEROUS_COST = 56
    # Without long rules, repeats must serve for all long strings. So a byte costs more, and at
    # least this much.
    SHORT_RULES_EXTRA = 8
    SHORT_RULES_COST = 18
    EAGER_PERCENT = 98
    # A sample lacks the far repeats. So where those count, rules must win a trial by a margin: this
    # many percent, and one more for each bit that a byte costs.
    LEAST_MARGIN = 2
    TABLE_BITS_A_BYTE = 5  # In a trial a table counts for less, since the whole lane will share it.


# A sample is searched in the same quick way at every level, so that they all start from the same
# figures.
cdef RepeatEffort study_repeats = RepeatEffort(
    row_bits=14, ways=2, anchor_bits=1, key_bits=20, speed_bits=0, depth=0
)
# With thresholds of nothing, `learn_gaps` uses its least.
cdef WideEffort study_rules = WideEffort(
    step_permille=400, overlap_percent=25, least_count=1, least_saving=0,
    code_bonus=0, patience=50, parses=0, sampling=32, resumes=True, trials=False,
)


cdef int search_sample(Parse* sample, Scratch* scratch, size_t byte_cost) except -1 nogil:
    take_repeats(sample, scratch, &study_repeats, byte_cost, False)
    turn_into_reaches(sample.repeats, sample.repeat_count)
    return 0


cdef Py_ssize_t try_cost(
    Parse* sample, Scratch* scratch, Character character, size_t byte_cost
) except -1 nogil:
    """The bits that the sample takes with this cost."""
    cdef Mark mark = scratch.top
    cdef WrittenTable table
    cdef WrittenShapes shapes
    character.byte_cost = byte_cost
    search_sample(sample, scratch, byte_cost)
    learn_gaps(sample, scratch, &study_rules, &character)
    count_gaps_in_codes(sample)
    write_table(&table, scratch, &sample.grammar, 0)
    write_shapes(&shapes, scratch, sample.repeats, sample.repeat_count)
    scratch.top = mark
    return table.code_bits + shapes.repeat_bits + TABLE_BITS_A_BYTE * (table.size + shapes.size)


cdef Py_ssize_t guess_bits(const Parse* sample, Scratch* scratch, size_t gap_cost) except -1 nogil:
    """What the sample would take with its present repeats, if any other byte cost `gap_cost` UNITs.

    The gaps stay in bytes, which is near enough to codes for a guess.
    """
    cdef Mark mark = scratch.top
    cdef WrittenShapes shapes
    write_shapes(&shapes, scratch, sample.repeats, sample.repeat_count)
    scratch.top = mark
    cdef size_t i, unmatched = 0
    for i in range(sample.repeat_count):
        unmatched += sample.repeats[i].gap
    return shapes.repeat_bits + TABLE_BITS_A_BYTE * shapes.size + unmatched * gap_cost // UNIT


cdef int weigh_short_repeats(
    Study* found, Parse sample, Scratch* scratch, size_t lane_size, bint trials
) except -1 nogil:
    """Set `eager_above`. `sample` has the repeats that a generous search finds."""
    cdef size_t without, entropy = found.character.entropy
    if entropy <= DIGITS_ENTROPY:
        # Whether a chain of repeats gets started is down to chance, so the real size must tell.
        search_sample(&sample, scratch, EAGER_COST)
        found.eager_above = <int64_t>guess_bits(&sample, scratch, entropy) * lane_size // (
            8 * sample.size
        )
    elif trials:  # Here rules are taken to save half of the entropy.
        without = guess_bits(&sample, scratch, entropy // 2)
        search_sample(&sample, scratch, EAGER_COST)
        if 100 * <size_t>guess_bits(&sample, scratch, entropy // 2) < EAGER_PERCENT * without:
            found.eager_above = 0
    return 0


cdef int study(
    Study* found, const Parse* parse, Scratch* scratch, const Effort* level
) except -1 nogil:
    cdef Character* character = &found.character
    found.eager_above = SIZE_MAX
    if parse.size < LEAST_SAMPLED:
        character[0] = Character(GENEROUS_COST, 0, False, False, False)
        return 0
    cdef Mark mark = scratch.top
    cdef size_t sample_size = max(parse.size // SAMPLED_SHARE, <size_t>LEAST_SAMPLE)
    cdef size_t i, start, window = min(sample_size, <size_t>MOST_SAMPLE) // WINDOWS
    cdef uint8_t* windows = <uint8_t*>take(scratch, WINDOWS * window)
    cdef Parse sample
    for i in range(<size_t>WINDOWS):
        start = (parse.size - window) * (2 * i + 1) // (2 * WINDOWS)
        memcpy(windows + i * window, parse.lane + start, window)
    sample.lane, sample.size, sample.part_size = windows, WINDOWS * window, window
    search_sample(&sample, scratch, GENEROUS_COST)
    character[0] = read_character(&sample)
    weigh_short_repeats(found, sample, scratch, parse.size, level.wide_codes.trials)
    cdef size_t by_rules, by_repeats, margin, cost = character.byte_cost
    if not level.wide_codes.resumes:
        character.byte_cost = max(cost + SHORT_RULES_EXTRA, <size_t>SHORT_RULES_COST)
    elif character.is_in_doubt and level.wide_codes.trials and sample_size >= MOST_SAMPLE:
        # A smaller sample would teach the rules too little for the trial to be fair.
        by_rules = try_cost(&sample, scratch, character[0], LEAST_COST)
        by_repeats = try_cost(&sample, scratch, character[0], cost)
        margin = 0 if cost < 2 * LEAST_COST else LEAST_MARGIN + cost // UNIT
        if 100 * by_rules < (100 - margin) * by_repeats:
            character.byte_cost = LEAST_COST
    scratch.top = mark
    return 0
