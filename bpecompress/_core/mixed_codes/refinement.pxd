# How the slower levels go on from a greedy parse: by shortest paths, with learning between them.
#
# Each parse takes its prices from the one before. So it is usually smaller, but not always, and the
# encoder keeps the smallest.

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.learn.grammar cimport prune
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.mixed_codes.character cimport LEAST_COST, Character
from bpecompress._core.mixed_codes.gaps cimport count_gaps_in_codes
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.mixed_codes.path cimport take_shortest_path
from bpecompress._core.repeats.candidates cimport Candidate, list_as_candidates, search_candidates
from bpecompress._core.settings cimport WideEffort


cdef struct Refinement:
    WideEffort effort
    const Candidate* candidates
    size_t parses_done


cdef inline int plan_refinement(
    Refinement* refinement, const Parse* parse, Scratch* scratch, size_t depth,
    const Character* character,
) except -1 nogil:
    """`effort` must be set, and the gaps must be in bytes."""
    # Where nothing recurs, learning again would only pair up more of the noise. Among counters, it
    # would break up the chains of repeats.
    if character.has_few_repeats or character.is_counting:
        refinement.effort.parses = 1
    refinement.candidates = list_as_candidates(
        scratch, parse.repeats, parse.repeat_count, parse.part_size
    )
    # Where rules do nearly everything, a full search would triple the time for a percent or two.
    if depth and character.byte_cost > LEAST_COST and not character.has_few_repeats:
        refinement.candidates = search_candidates(
            scratch, parse.lane, parse.size, parse.part_size, depth, refinement.candidates,
            parse.repeat_count,
        )
    return 0


cdef inline bint refine(Parse* parse, Scratch* scratch, Refinement* refinement) except -1 nogil:
    """Make the next parse, if the level has another. The gaps are in codes, and stay so."""
    if refinement.parses_done == refinement.effort.parses:
        return False
    if refinement.parses_done:
        learn(&parse.grammar, scratch, &refinement.effort)
        count_gaps_in_codes(parse)
    take_shortest_path(parse, scratch, refinement.candidates)
    prune(&parse.grammar, scratch)
    count_gaps_in_codes(parse)
    refinement.parses_done += 1
    return True
