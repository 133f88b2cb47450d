"""Spells a lane greedily: first the repeats that its character favours, then rules for the rest."""

from libc.stdint cimport int64_t

from bpecompress._core.base.limits cimport LITERALS, MAX_SYMBOL_SIZE
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.learn.grammar cimport Grammar, count_uses, rule_cost, start_grammar
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.learn.longest_match cimport Text
from bpecompress._core.learn.sampling cimport learn_from_sample, spell_text_in_literals
from bpecompress._core.mixed_codes.character cimport (
    DIGITS_ENTROPY, LEAST_COST, MOST_COST, total_entropy
)
from bpecompress._core.mixed_codes.gaps cimport count_gaps_in_codes, gather_gaps, size_of_gaps
from bpecompress._core.mixed_codes.noise cimport rules_lose_to_literals, set_noise_aside
from bpecompress._core.mixed_codes.refinement cimport plan_refinement
from bpecompress._core.repeats.greedy cimport UNIT, find_repeats
from bpecompress._core.repeats.hits cimport MOST_WAYS
from bpecompress._core.repeats.repeat cimport LEAST_LENGTH, Repeat, turn_into_reaches
from bpecompress._core.symbols.expansion cimport SLOT_TEXT


cdef enum:
    FULL_EFFORT_SIZE = 1 << 20
    # A lane whose gaps average this many bytes decodes quickly, so it can afford a larger table.
    # Its rules must make their full saving only from a larger size on.
    MOSTLY_RULES_GAP = 48
    MOSTLY_RULES_SIZE = 4 * FULL_EFFORT_SIZE
    MANY_REPEATS_COST = 2 * UNIT  # From here on, repeats take most of the long strings.
    SHORT_LANE = 1 << 17
    # Even in a short lane, a rule must occur this often, and save this many bits beyond its cost.
    LEAST_COUNT = 3
    LEAST_SAVING = 8
    # Among fewer values than hexadecimal has, rules pay even in noise, since several share a class.
    LEAST_NOISE_ENTROPY = 15 * UNIT // 4


# A short lane has few repeats to find, and time to look everywhere.
cdef RepeatEffort short_repeats = RepeatEffort(
    row_bits=17, ways=2, anchor_bits=0, key_bits=20, speed_bits=0, depth=0
)


cdef WideEffort effort_for(
    const WideEffort* full, size_t size, size_t repeat_count, size_t entropy
) noexcept nogil:
    """In `size` bytes of gaps few pairs may reach the thresholds, so they fall in proportion."""
    cdef WideEffort effort = full[0]
    cdef size_t full_size = FULL_EFFORT_SIZE
    if size > MOSTLY_RULES_GAP * repeat_count:
        full_size = MOSTLY_RULES_SIZE
    effort.least_saving = full.least_saving * min(size, full_size) // full_size
    effort.least_saving = max(effort.least_saving, <size_t>LEAST_SAVING)
    size = min(size, <size_t>FULL_EFFORT_SIZE)
    if size < FULL_EFFORT_SIZE:
        effort.least_count = max(full.least_count * size // FULL_EFFORT_SIZE, <size_t>LEAST_COUNT)
    # Among bytes that are nearly random, the bonus alone would pay for every pair.
    effort.code_bonus = 0 if entropy > 7 * UNIT else full.code_bonus * size // FULL_EFFORT_SIZE
    return effort


cdef RepeatEffort search_for(const Effort* level, size_t size, size_t entropy) noexcept nogil:
    cdef RepeatEffort effort = short_repeats if size < SHORT_LANE else level.repeats[0]
    # Among digits and the like, much of the gain is from repeats that save little each, and most of
    # those are at recent distances.
    if entropy <= DIGITS_ENTROPY and level.wide_codes.resumes:
        effort.ways = MOST_WAYS
    effort.speed_bits *= min(entropy - min(entropy, <size_t>DIGITS_ENTROPY), <size_t>2 * UNIT)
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
    cdef Grammar* grammar = &parse.grammar
    start_grammar(
        grammar, scratch, parse.size, parse.size + parse.size // parse.part_size + 1,
        <size_t>SLOT_TEXT if keeps_to_slots else <size_t>MAX_SYMBOL_SIZE,
    )
    cdef Mark mark = scratch.top
    cdef Text text
    gather_gaps(&text, scratch, parse)
    cdef WideEffort effort = effort_for(full, text.size, parse.repeat_count, character.entropy)
    cdef bint is_like_prose = character.byte_cost < MANY_REPEATS_COST
    cdef bint is_sampled = learn_from_sample(grammar, scratch, &text, &effort, is_like_prose)
    cdef bint may_be_noise = character.has_few_repeats and character.entropy >= LEAST_NOISE_ENTROPY
    if not is_sampled or may_be_noise and rules_lose_to_literals(grammar, scratch):
        spell_text_in_literals(grammar, &text)
    scratch.top = mark
    # If the sample gave no rules, there are no rare ones either.
    if not is_sampled or effort.resumes and grammar.symbol_count > LITERALS:
        return learn(grammar, scratch, &effort)
    count_uses(grammar)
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
    Parse* parse, Scratch* scratch, const Effort* level, Character character, Refinement* refinement
) except -1 nogil:
    """`lane`, `size` and `part_size` must be set. The rest lives in `scratch`.

    Returns false if the whole lane is noise, and should be stored.
    """
    cdef Mark mark = scratch.top
    cdef size_t is_retry
    cdef RepeatEffort search = search_for(level, parse.size, character.entropy)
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
            level.wide_codes, size_of_gaps(parse), parse.repeat_count, character.entropy
        )
        plan_refinement(refinement, parse, scratch, level.repeats.depth, &character)
    count_gaps_in_codes(parse)
    return True
