"""Decides how a lane is spelled: which repeats it takes, and which rules serve the rest."""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy

from bpecompress._core.base.limits cimport LITERALS, MAX_SYMBOL_SIZE
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.learn.grammar cimport count_uses, rule_cost, start_grammar
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.learn.longest_match cimport Text
from bpecompress._core.learn.sampling cimport learn_from_sample, spell_text_in_literals
from bpecompress._core.mixed_codes.character cimport (
    LEAST_COST, MOST_COST, Character, read_character, total_entropy
)
from bpecompress._core.mixed_codes.gaps cimport count_gaps_in_codes, gather_gaps, size_of_gaps
from bpecompress._core.mixed_codes.noise cimport set_noise_aside
from bpecompress._core.mixed_codes.refinement cimport plan_refinement
from bpecompress._core.repeats.greedy cimport UNIT, find_repeats
from bpecompress._core.repeats.repeat cimport LEAST_LENGTH, Repeat, turn_into_reaches
from bpecompress._core.repeats.shape_writer cimport WrittenShapes, write_shapes
from bpecompress._core.settings cimport RepeatEffort, WideEffort
from bpecompress._core.symbols.expansion cimport SLOT_TEXT
from bpecompress._core.wide_codes.table_writer cimport WrittenTable, write_table


cdef enum:
    FULL_EFFORT_SIZE = 1 << 20
    SHORT_LANE = 1 << 17
    # Even in a short lane, a rule must occur this often, and save this many bits beyond its cost.
    LEAST_COUNT = 3
    LEAST_SAVING = 8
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
    # At the cost of a stored byte, even repeats of a few bytes are taken. They pay where their
    # shapes are nearly all alike, as in a count or a table of short fields.
    EAGER_COST = 8 * UNIT
    DIGITS_ENTROPY = 4 * UNIT  # Up to this, every level looks for that case, since it is common.
    TRIAL_PERCENT = 96
    TABLE_BITS_A_BYTE = 5  # In a trial a table counts for less, since the whole lane will share it.


# A sample is studied in the same quick way at every level, so that they all draw the same
# conclusion.
cdef RepeatEffort study_repeats = RepeatEffort(
    row_bits=14, ways=2, anchor_bits=1, key_bits=20, speed_bits=0, depth=0
)
# A short lane has few repeats to find, and time to look everywhere.
cdef RepeatEffort short_repeats = RepeatEffort(
    row_bits=17, ways=2, anchor_bits=0, key_bits=20, speed_bits=0, depth=0
)
cdef WideEffort study_rules = WideEffort(
    step_permille=400, overlap_percent=25, least_count=LEAST_COUNT, least_saving=LEAST_SAVING,
    code_bonus=0, patience=50, parses=0, sampling=32, resumes=True, trials=False,
)


cdef WideEffort effort_for(
    const WideEffort* full, size_t size, size_t lane_size, size_t entropy
) noexcept nogil:
    """In a short sequence few pairs reach the thresholds, so they are lowered in proportion."""
    cdef WideEffort effort = full[0]
    # A lane with hardly any repeats decodes quickly, so it can afford a larger table.
    cdef size_t full_size = FULL_EFFORT_SIZE * (4 if 4 * size > 3 * lane_size else 1)
    effort.least_saving = full.least_saving * min(size, full_size) // full_size
    effort.least_saving = max(effort.least_saving, <size_t>LEAST_SAVING)
    size = min(size, <size_t>FULL_EFFORT_SIZE)
    if size < FULL_EFFORT_SIZE:
        effort.least_count = max(full.least_count * size // FULL_EFFORT_SIZE, <size_t>LEAST_COUNT)
    # Among bytes that are nearly random, the bonus alone would pay for every pair.
    effort.code_bonus = 0 if entropy > 7 * UNIT else full.code_bonus * size // FULL_EFFORT_SIZE
    return effort


cdef RepeatEffort search_for(const RepeatEffort* full, size_t size, size_t entropy) noexcept nogil:
    cdef RepeatEffort effort = short_repeats if size < SHORT_LANE else full[0]
    # Among digits and the like, repeats that save little each add up to much of the gain.
    effort.speed_bits *= min(entropy - min(entropy, <size_t>4 * UNIT), <size_t>2 * UNIT)
    effort.speed_bits //= 2 * UNIT
    # A shorter lane has fewer rules, so it leans more on its repeats.
    effort.speed_bits = effort.speed_bits * min(size, <size_t>FULL_EFFORT_SIZE) // FULL_EFFORT_SIZE
    return effort


cdef int take_repeats(
    Parse* parse, Scratch* scratch, const RepeatEffort* effort, size_t byte_cost, bint are_rare
) except -1 nogil:
    cdef size_t most = parse.size // LEAST_LENGTH + parse.size // parse.part_size + 1
    parse.repeats = <Repeat*>take(scratch, most * sizeof(Repeat))
    parse.repeat_count = find_repeats(
        scratch, effort, parse.lane, parse.size, parse.part_size, byte_cost, are_rare,
        parse.repeats,
    )
    return 0


cdef int learn_gaps(
    Parse* parse, Scratch* scratch, const WideEffort* full, const Character* character
) except -1 nogil:
    """Give the gaps rules. They stay counted in bytes."""
    # A symbol that fits a slot decodes faster, and repeats serve for the longer strings. But where
    # few repeats are taken, long symbols must.
    cdef bint keeps_to_slots = not full.parses and character.byte_cost > LEAST_COST
    start_grammar(
        &parse.grammar, scratch, parse.size, parse.size + parse.size // parse.part_size + 1,
        <size_t>SLOT_TEXT if keeps_to_slots else <size_t>MAX_SYMBOL_SIZE,
    )
    cdef Mark mark = scratch.top
    cdef Text text
    gather_gaps(&text, scratch, parse)
    cdef WideEffort effort = effort_for(full, text.size, parse.size, character.entropy)
    cdef bint is_sampled = learn_from_sample(&parse.grammar, scratch, &text, &effort)
    if not is_sampled:
        spell_text_in_literals(&parse.grammar, &text)
    scratch.top = mark
    # If the sample gave no rules, there are no rare ones either.
    if not is_sampled or effort.resumes and parse.grammar.symbol_count > LITERALS:
        return learn(&parse.grammar, scratch, &effort)
    count_uses(&parse.grammar)
    return 0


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


cdef Py_ssize_t guess_bits(const Parse* sample, Scratch* scratch, size_t entropy) except -1 nogil:
    """What the sample would take with its present repeats, if rules saved half of the entropy."""
    cdef Mark mark = scratch.top
    cdef WrittenShapes shapes
    write_shapes(&shapes, scratch, sample.repeats, sample.repeat_count)
    scratch.top = mark
    cdef size_t i, unmatched = 0
    for i in range(sample.repeat_count):
        unmatched += sample.repeats[i].gap
    return shapes.repeat_bits + TABLE_BITS_A_BYTE * shapes.size + unmatched * entropy // (2 * UNIT)


cdef bint short_repeats_pay(Parse sample, Scratch* scratch, size_t entropy) except -1 nogil:
    """`sample` has the repeats that a generous search finds."""
    cdef size_t without = guess_bits(&sample, scratch, entropy)
    search_sample(&sample, scratch, EAGER_COST)
    return 100 * <size_t>guess_bits(&sample, scratch, entropy) < TRIAL_PERCENT * without


cdef int study(
    Character* character, const Parse* parse, Scratch* scratch, const Effort* level
) except -1 nogil:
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
    cdef size_t by_rules, by_repeats, cost = character.byte_cost
    if (level.wide_codes.trials or character.entropy <= DIGITS_ENTROPY) and short_repeats_pay(
        sample, scratch, character.entropy
    ):
        character.byte_cost, character.has_few_repeats = EAGER_COST, False
    elif not level.wide_codes.resumes:
        character.byte_cost = max(cost + SHORT_RULES_EXTRA, <size_t>SHORT_RULES_COST)
    elif character.is_in_doubt and level.wide_codes.trials and sample_size >= MOST_SAMPLE:
        # A smaller sample would teach the rules too little for the trial to be fair.
        by_rules = try_cost(&sample, scratch, character[0], LEAST_COST)
        by_repeats = try_cost(&sample, scratch, character[0], cost)
        # A sample lacks the far repeats, so where those count, rules must win by a margin.
        if 100 * by_rules < (100 if cost < 2 * LEAST_COST else <size_t>TRIAL_PERCENT) * by_repeats:
            character.byte_cost = LEAST_COST
    scratch.top = mark
    return 0


cdef bint rules_disappoint(
    const Parse* parse, Scratch* scratch, const RepeatEffort* search, Character* character
) except -1 nogil:
    """Whether rules did so much worse than the sample promised that more repeats should be taken.

    That happens where strings recur too seldom to show in a sample. It then corrects `character`.
    """
    cdef size_t size = size_of_gaps(parse), count = parse.grammar.symbol_count
    cdef int64_t table = (count - LITERALS) * rule_cost(count)
    cdef int64_t bits = total_entropy(parse.grammar.uses, count) + table
    cdef size_t cost = min(<size_t>(bits * UNIT // BIT) // (size + 1), <size_t>MOST_COST)
    # The sign is a byte that costs far more than was assumed, or a table that is much of the whole.
    if cost < 2 * character.byte_cost or cost < 6 * character.byte_cost and 3 * table < bits:
        return False
    cdef Mark mark = scratch.top
    cdef Parse other = parse[0]
    take_repeats(&other, scratch, search, cost, False)
    cdef bint gains = 4 * size_of_gaps(&other) < 3 * size
    scratch.top = mark
    if gains:
        character.byte_cost = cost
    return gains


cdef bint parse_lane(
    Parse* parse, Scratch* scratch, const Effort* level, Refinement* refinement
) except -1 nogil:
    """`lane`, `size` and `part_size` must be set. The rest lives in `scratch`.

    Returns false if the whole lane is noise, and should be stored.
    """
    cdef Character character
    cdef Mark mark = scratch.top
    cdef size_t is_retry
    study(&character, parse, scratch, level)
    cdef RepeatEffort search = search_for(level.repeats, parse.size, character.entropy)
    for is_retry in range(2):
        scratch.top = mark
        take_repeats(parse, scratch, &search, character.byte_cost, character.has_few_repeats)
        if character.has_few_repeats and 8 * size_of_gaps(parse) < 7 * parse.size:
            character.has_few_repeats, scratch.top = False, mark  # The sample missed them.
            take_repeats(parse, scratch, &search, character.byte_cost, False)
        if not set_noise_aside(parse):
            return False
        learn_gaps(parse, scratch, level.wide_codes, &character)
        if is_retry or not rules_disappoint(parse, scratch, &search, &character):
            break
    turn_into_reaches(parse.repeats, parse.repeat_count)
    refinement.parses_done = refinement.effort.parses = 0
    if level.wide_codes.parses:
        refinement.effort = effort_for(
            level.wide_codes, size_of_gaps(parse), parse.size, character.entropy
        )
        plan_refinement(refinement, parse, scratch, level.repeats.depth, &character)
    count_gaps_in_codes(parse)
    return True
