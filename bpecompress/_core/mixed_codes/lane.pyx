"""Decides how a lane is spelled: which repeats it takes, and which rules serve the rest.

Rules win where strings recur evenly, as in prose, and repeats win where they recur in bursts, as in
programs. One number says which it is: what a byte of a repeat would have cost in rules.
"""

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memcpy, memset
from libc.stdio cimport printf, fflush, stdout

from bpecompress._core.base.limits cimport MAX_SYMBOL_SIZE
from bpecompress._core.base.logarithms cimport BIT, n_log2_n
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.base.tuning cimport P
from bpecompress._core.learn.grammar cimport prune, start_grammar
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.learn.sampling cimport Text, learn_from_sample, spell_text_in_literals
from bpecompress._core.mixed_codes.gaps cimport count_gaps_in_codes, gather_gaps
from bpecompress._core.mixed_codes.path cimport take_shortest_path
from bpecompress._core.repeats.candidates cimport Candidate, list_as_candidates, search_candidates
from bpecompress._core.repeats.greedy cimport UNIT, find_repeats
from bpecompress._core.repeats.repeat cimport LEAST_LENGTH, RECENT, Repeat
from bpecompress._core.repeats.shape_writer cimport WrittenShapes, write_shapes
from bpecompress._core.settings cimport WideEffort
from bpecompress._core.wide_codes.table_writer cimport WrittenTable, write_table


cdef enum:
    FULL_EFFORT_SIZE = 1 << 20
    WINDOWS = 4  # A lane's sample is this many stretches.
    LEAST_SAMPLED = 1 << 15
    NEAR = 256
    # Costs of a byte, in UNITs.
    LEAST_COST = 6
    PROBING_COST = 56
    MOST_COST = 64
    NOISE_COST = 8 * UNIT


# What a sample says about a lane.
cdef struct Character:
    size_t byte_cost
    size_t entropy  # Of the bytes that no repeat covers, in UNITs.
    bint is_in_doubt


cdef WideEffort effort_for(const WideEffort* full, size_t size, size_t entropy) noexcept nogil:
    """In a short sequence few pairs reach the thresholds, so they are lowered in proportion."""
    cdef WideEffort effort = full[0]
    effort.step_permille = P("SP", effort.step_permille)
    effort.overlap_percent = P("OP", effort.overlap_percent)
    size = min(size, <size_t>FULL_EFFORT_SIZE)
    effort.least_count = max(P("LC", full.least_count) * size // FULL_EFFORT_SIZE, <size_t>P("LLC", 3))
    effort.least_saving = P("LS", full.least_saving) * size // FULL_EFFORT_SIZE + P("LLS", 8)
    effort.code_bonus = P("CB", full.code_bonus) * size // FULL_EFFORT_SIZE
    if entropy > 7 * UNIT:  # The bonus alone would pay for every pair of bytes.
        effort.code_bonus = 0
    effort.sampling, effort.resumes = P("SAM", full.sampling), P("RES", full.resumes)
    return effort


cdef int take_repeats(
    Parse* parse, Scratch* scratch, const Effort* level, size_t byte_cost
) except -1 nogil:
    cdef size_t part_count = parse.size // parse.part_size + 1
    parse.repeats = <Repeat*>take(scratch, (parse.size // LEAST_LENGTH + part_count) * sizeof(Repeat))
    parse.repeat_count = find_repeats(
        scratch, level.repeats, parse.lane, parse.size, parse.part_size, byte_cost, parse.repeats
    )
    return 0


cdef int learn_gaps(
    Parse* parse, Scratch* scratch, const WideEffort* full, size_t entropy, WideEffort* effort
) except -1 nogil:
    """Give the gaps rules, and count them in codes. `effort` is set to what suits their size."""
    cdef size_t most_length = parse.size + parse.size // parse.part_size + 1
    start_grammar(&parse.grammar, scratch, parse.size, most_length, MAX_SYMBOL_SIZE)
    cdef Mark mark = scratch.top
    cdef Text text
    gather_gaps(&text, scratch, parse)
    effort[0] = effort_for(full, text.size, entropy)
    cdef bint is_sampled = learn_from_sample(&parse.grammar, scratch, &text, effort)
    if not is_sampled:
        spell_text_in_literals(&parse.grammar, &text)
    scratch.top = mark
    # If the frequent rules hardly shorten it, there are no rare ones either.
    if not is_sampled or effort.resumes and 32 * parse.grammar.length < 31 * text.size:
        learn(&parse.grammar, scratch, effort)
    else:
        prune(&parse.grammar, scratch)
    count_gaps_in_codes(parse)
    return 0


cdef Character read_character(const Parse* sample) noexcept nogil:
    """From the repeats that a generous search finds. The weights were fitted to 40 kinds of file."""
    cdef uint32_t counts[256]
    cdef size_t i, j, recent = 0, near = 0, total = 0, unmatched = 0
    cdef const uint8_t* at = sample.lane
    cdef Repeat repeat
    memset(counts, 0, sizeof(counts))
    for i in range(sample.repeat_count):
        repeat = sample.repeats[i]
        for j in range(repeat.gap):
            counts[at[j]] += 1
        at, unmatched = at + repeat.gap + repeat.length, unmatched + repeat.gap
        if repeat.length:
            total, recent = total + 1, recent + (repeat.reach < RECENT)
            near += RECENT <= repeat.reach < NEAR
    cdef int64_t bits = n_log2_n(unmatched)
    for i in range(256):
        bits -= n_log2_n(counts[i])
    cdef Character character
    character.entropy = max(bits, 0) * UNIT // BIT // (unmatched + 1)
    cdef size_t cost = (P("WN", 13) * near * character.entropy // UNIT + P("WR", 70) * recent) // (total + 1)
    character.byte_cost = min(max(cost, <size_t>LEAST_COST), <size_t>MOST_COST)
    character.is_in_doubt = 6 * recent > total
    if 16 * unmatched > 15 * sample.size:  # There is too little to go by, and rules will do little too.
        character.byte_cost, character.is_in_doubt = max(character.entropy // 2, <size_t>LEAST_COST), False
    if P("DBG", 0):
        printf("[n %d r %d H %d c %d]", <int>(100 * near // (total + 1)), <int>(100 * recent // (total + 1)), <int>character.entropy, <int>character.byte_cost)
    return character


cdef Py_ssize_t try_cost(
    Parse* sample, Scratch* scratch, const Effort* level, size_t byte_cost
) except -1 nogil:
    """The bits that the sample takes. The whole lane shares the tables, so they count less."""
    cdef Mark mark = scratch.top
    cdef WideEffort effort
    cdef WrittenTable table
    cdef WrittenShapes shapes
    take_repeats(sample, scratch, level, byte_cost)
    learn_gaps(sample, scratch, level.wide_codes, 0, &effort)
    write_table(&table, scratch, &sample.grammar, 0)
    write_shapes(&shapes, scratch, sample.repeats, sample.repeat_count)
    scratch.top = mark
    return table.code_bits + shapes.repeat_bits + P("TW", 5) * (table.size + shapes.size)


cdef int study(Character* character, const Parse* parse, Scratch* scratch, const Effort* level) except -1 nogil:
    if parse.size < LEAST_SAMPLED:  # Rules need more data than this to do well.
        character[0] = Character(P("SBC", 56), 0, False)
        return 0
    cdef Mark mark = scratch.top
    cdef size_t i, window = min(parse.size // P("FRAC", 3), <size_t>P("WIN", 65536)) // WINDOWS
    cdef uint8_t* windows = <uint8_t*>take(scratch, WINDOWS * window)
    cdef Parse sample
    for i in range(<size_t>WINDOWS):
        memcpy(windows + i * window, parse.lane + (parse.size - window) * (2 * i + 1) // (2 * WINDOWS), window)
    sample.lane, sample.size, sample.part_size = windows, WINDOWS * window, window
    take_repeats(&sample, scratch, level, PROBING_COST)
    character[0] = read_character(&sample)
    cdef size_t low = P("LOW", 8)
    cdef Py_ssize_t a, b
    if level.repeats.makes_trials and character.is_in_doubt and character.byte_cost > low:
        a, b = try_cost(&sample, scratch, level, low), try_cost(&sample, scratch, level, character.byte_cost)
        if P("DBG", 0):
            printf("{%d}", <int>(100 * a // b))
        if a * 1000 < b * <Py_ssize_t>(P("MARGIN", 1010) - character.byte_cost):
            character.byte_cost = low
    fflush(stdout)
    scratch.top = mark
    return 0


cdef bint parse_lane(Parse* parse, Scratch* scratch, const Effort* level) except -1 nogil:
    """`lane`, `size` and `part_size` must be set. The rest lives in `scratch`.

    Returns false if the lane is noise, and should be stored.
    """
    cdef Character character
    cdef WideEffort effort
    cdef const Candidate* candidates = NULL
    cdef size_t number, parses = P("NP", level.wide_codes.parses), depth = P("DEPTH", level.repeats.depth)
    study(&character, parse, scratch, level)
    take_repeats(parse, scratch, level, P("BC", character.byte_cost))
    if parses and depth:
        candidates = search_candidates(scratch, parse.lane, parse.size, parse.part_size, depth)
    elif parses:
        candidates = list_as_candidates(scratch, parse.repeats, parse.repeat_count)
    learn_gaps(parse, scratch, level.wide_codes, character.entropy, &effort)
    for number in range(parses):
        take_shortest_path(parse, scratch, candidates)
        if number + 1 < parses:
            learn(&parse.grammar, scratch, &effort)
        else:
            prune(&parse.grammar, scratch)
        count_gaps_in_codes(parse)
    return True
