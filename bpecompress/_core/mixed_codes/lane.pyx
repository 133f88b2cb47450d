"""Decides how a lane is spelled: which repeats it takes, and which rules serve the rest."""

from libc.stdint cimport uint16_t
from libc.stdlib cimport getenv, atoi

from bpecompress._core.base.limits cimport MAX_SYMBOL_SIZE
from bpecompress._core.base.scratch cimport take
from bpecompress._core.learn.grammar cimport BREAK, adopt_spare, append_run, start_grammar
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.repeats.greedy cimport find_repeats
from bpecompress._core.repeats.repeat cimport LEAST_LENGTH


cdef enum:
    FULL_EFFORT_SIZE = 1 << 20


cdef inline int P(const char* name, int default) noexcept nogil:
    return atoi(getenv(name)) if getenv(name) else default


cdef WideEffort effort_for(const WideEffort* full, size_t size) noexcept nogil:
    """In a short sequence few pairs reach the thresholds, so they are lowered in proportion."""
    cdef WideEffort effort = full[0]
    effort.step_permille = P("SP", effort.step_permille)
    effort.overlap_percent = P("OP", effort.overlap_percent)
    size = min(size, <size_t>FULL_EFFORT_SIZE)
    effort.least_count = max(P("LC", full.least_count) * size // FULL_EFFORT_SIZE, <size_t>2)
    effort.least_saving = P("LS", full.least_saving) * size // FULL_EFFORT_SIZE
    effort.code_bonus = P("CB", full.code_bonus) * size // FULL_EFFORT_SIZE
    effort.split_up_to = full.split_up_to * size // FULL_EFFORT_SIZE
    return effort


cdef size_t size_of_gaps(const Parse* parse) noexcept nogil:
    """With the BREAK after each."""
    cdef size_t i, size = 0
    for i in range(parse.repeat_count):
        size += parse.repeats[i].gap + (parse.repeats[i].gap > 0)
    return size


cdef void spell_gaps_in_literals(Parse* parse) noexcept nogil:
    cdef const uint8_t* at = parse.lane
    cdef uint16_t* out = parse.grammar.spare
    cdef size_t i
    for i in range(parse.repeat_count):
        if parse.repeats[i].gap:
            out = append_run(out, at, parse.repeats[i].gap)
        at += parse.repeats[i].gap + parse.repeats[i].length
    adopt_spare(&parse.grammar, out - parse.grammar.spare)


cdef void count_gaps_in_codes(Parse* parse) noexcept nogil:
    cdef const uint16_t* symbols = parse.grammar.sequence
    cdef size_t i, count
    for i in range(parse.repeat_count):
        if parse.repeats[i].gap:
            count = 1
            while symbols[count] != BREAK:
                count += 1
            parse.repeats[i].gap, symbols = count, symbols + count + 1


cdef bint parse_lane(Parse* parse, Scratch* scratch, const WideEffort* full) except -1 nogil:
    """`lane`, `size` and `part_size` must be set. The rest lives in `scratch`."""
    cdef size_t most_repeats = parse.size // 3 + parse.size // parse.part_size + 1
    parse.repeats = <Repeat*>take(scratch, most_repeats * sizeof(Repeat))
    parse.repeat_count = find_repeats(
        scratch, parse.lane, parse.size, parse.part_size, 32, parse.repeats
    )
    cdef size_t length = size_of_gaps(parse)
    cdef WideEffort effort = effort_for(full, length)
    start_grammar(&parse.grammar, scratch, parse.size, length, MAX_SYMBOL_SIZE)
    spell_gaps_in_literals(parse)
    learn(&parse.grammar, scratch, &effort)
    count_gaps_in_codes(parse)
    return True
