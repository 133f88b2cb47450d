"""Spells a stream in rules and repeats: first the repeats, greedily, and then rules for the gaps.

The slower levels go on by shortest paths, with learning between them. Each path takes its prices
from the parse before. So it is usually smaller, but not always.
"""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy

from bpecompress._core.base.limits cimport LITERALS, MAX_PART_SIZE, MAX_SYMBOL_SIZE
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.coders.mixed_codes.gaps cimport (
    count_gaps_in_codes, gather_gaps, size_of_gaps
)
from bpecompress._core.coders.mixed_codes.path cimport take_shortest_path
from bpecompress._core.grammar.expansion cimport SLOT_TEXT
from bpecompress._core.grammar.grammar cimport (
    Grammar, adopt_spare, append_run, count_uses, prune, start_grammar
)
from bpecompress._core.grammar.learner cimport learn
from bpecompress._core.grammar.longest_match cimport LONGEST_MATCH, Text
from bpecompress._core.grammar.sampled cimport learn_from_sample, spell_text_in_literals
from bpecompress._core.match.candidates cimport list_as_candidates, search_candidates
from bpecompress._core.match.greedy cimport find_repeats, most_repeats
from bpecompress._core.match.repeat cimport Repeat
from bpecompress._core.settings cimport RepeatEffort


cdef enum:
    FULL_EFFORT_SIZE = 1 << 20
    # A stream whose gaps average this many bytes decodes quickly, so it can afford a larger table.
    # Its rules must make their full saving only from a larger size on.
    MOSTLY_RULES_GAP = 48
    MOSTLY_RULES_SIZE = 4 * FULL_EFFORT_SIZE
    MANY_REPEATS_COST = 2 * BIT  # From here on, repeats take most of the long strings.
    BROKEN_RULES_BITS = 6  # A repeat ends a run of rules, which costs about this much.
    SHORT_RULES_COST = 3 * BIT // 2
    # If the sample's rules give this many bytes for a code, their length is what limits them. So
    # few codes are then left that every level can afford to resume learning.
    LONG_CODES = 3 * LONGEST_MATCH // 4
    SHORT_STREAM = 1 << 17
    # Even in a short stream, a rule must occur this often, and save this many bits beyond its cost.
    LEAST_COUNT = 3
    LEAST_SAVING = 8


# A short stream has few repeats to find, and time to look everywhere. A chain of short repeats
# needs the same, since it starts only where one of them is found, and is lost without a second way.
cdef RepeatEffort dense_search = RepeatEffort(
    row_bits=17, ways=2, anchor_bits=0, key_bits=20, extra_bits=0, depth=0
)


cdef WideEffort effort_for(const WideEffort* full, size_t size, size_t repeat_count) noexcept nogil:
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
    effort.code_bonus = full.code_bonus * size // FULL_EFFORT_SIZE
    return effort


cdef int take_repeats(Parser* parser, Scratch* scratch, const Effort* level) except -1 nogil:
    """The stream, its parts and the byte cost must be set. The gaps are then in bytes."""
    cdef Parse* parse = &parser.parse
    cdef RepeatEffort effort = level.repeats[0]
    # Without resuming, rules are short, so repeats serve for all long strings. In a small alphabet,
    # though, even short rules save a bit of the entropy.
    if not level.wide_codes.resumes:
        parser.byte_cost = max(
            parser.byte_cost, min(<int64_t>SHORT_RULES_COST, parser.entropy - BIT)
        )
    if parse.size < SHORT_STREAM or parser.has_chains:
        effort = dense_search
    # A shorter stream has fewer rules, so it leans more on its repeats.
    effort.extra_bits = (
        effort.extra_bits * min(parse.size, <size_t>FULL_EFFORT_SIZE) // FULL_EFFORT_SIZE
    )
    # The charges on a repeat favour rules, so they fade as what rules save falls below a third.
    effort.extra_bits = (effort.extra_bits + BROKEN_RULES_BITS) * min(
        max(3 * (parser.entropy - parser.byte_cost), 0), parser.entropy
    ) // max(parser.entropy, 1)
    parse.repeats = <Repeat*>take(
        scratch, most_repeats(parse.size, parse.part_count) * sizeof(Repeat)
    )
    parse.repeat_count = find_repeats(
        scratch, &effort, parse.data, parse.size, parse.parts, parse.part_count, parser.byte_cost,
        parse.repeats,
    )
    return 0


cdef int list_candidates(Parser* parser, Scratch* scratch, const Effort* level) except -1 nogil:
    """For the levels that take shortest paths. The gaps must be in bytes."""
    cdef Parse* parse = &parser.parse
    if not (level.wide_codes.parses and parse.part_count):
        return 0
    parser.candidates = list_as_candidates(scratch, parse.repeats, parse.repeat_count, parse.parts)
    # Where rules do nearly everything, a search would triple the time for a percent or two.
    # In chains, its longer repeats would lure the path away from the distance that lasts.
    if level.repeats.depth and parser.byte_cost > RULES_BYTE_COST and not parser.has_chains:
        parser.candidates = search_candidates(
            scratch, parse.data, parse.size, parse.parts, parse.part_count, level.repeats.depth,
            parser.candidates, parse.repeat_count,
        )
    return 0


cdef int learn_rules(Parser* parser, Scratch* scratch, const Effort* level) except -1 nogil:
    """Spell the gaps in rules. They are then counted in codes."""
    cdef Parse* parse = &parser.parse
    cdef Grammar* grammar = &parse.grammar
    cdef WideEffort* effort = &parser.effort
    effort[0] = effort_for(level.wide_codes, size_of_gaps(parse), parse.repeat_count)
    # A symbol that fits a slot decodes faster, and repeats serve for the longer strings. But where
    # few repeats are taken, long symbols must.
    cdef bint is_like_prose = parser.byte_cost < MANY_REPEATS_COST
    cdef bint keeps_to_slots = not effort.parses and parser.byte_cost > RULES_BYTE_COST
    start_grammar(
        grammar, scratch, <size_t>MAX_PART_SIZE if parse.renews else parse.size,
        parse.size + parse.part_count,
        <size_t>SLOT_TEXT if keeps_to_slots else <size_t>MAX_SYMBOL_SIZE,
    )
    cdef Mark mark = scratch.top
    cdef Text text
    gather_gaps(&text, scratch, parse)
    cdef bint is_sampled = learn_from_sample(grammar, scratch, &text, effort, is_like_prose)
    if not is_sampled:
        spell_text_in_literals(grammar, &text)
    scratch.top = mark
    cdef bint resumes = effort.resumes or LONG_CODES * grammar.length < text.size
    # If the sample gave no rules, there are no rare ones either.
    if not is_sampled or resumes and grammar.symbol_count > LITERALS:
        learn(grammar, scratch, effort)
    else:
        count_uses(grammar)
    parser.paths_taken = 0
    count_gaps_in_codes(parse)
    return 0


cdef int take_literals(Parse* parse, Scratch* scratch, const Histogram* uses) except -1 nogil:
    """Make a whole parse that has no rules and no repeats. `uses` counts the bytes of its parts."""
    cdef Grammar* grammar = &parse.grammar
    start_grammar(grammar, scratch, parse.size, parse.size + parse.part_count, 1)
    cdef uint16_t* out = grammar.spare
    cdef size_t i
    for i in range(parse.part_count):
        parse.repeats[i] = Repeat(parse.parts[i].end - parse.parts[i].start, 0, 0)
        out = append_run(out, parse.data + parse.parts[i].start, parse.repeats[i].gap)
    parse.repeat_count = parse.part_count
    adopt_spare(grammar, out - grammar.spare)
    memcpy(grammar.uses, uses.counts, sizeof(uses.counts))
    return 0


cdef bint refine(Parser* parser, Scratch* scratch) except -1 nogil:
    """Make the next parse, if the level has another."""
    cdef Parse* parse = &parser.parse
    if parser.paths_taken == parser.effort.parses:
        return False
    if parser.paths_taken:
        learn(&parse.grammar, scratch, &parser.effort)
        count_gaps_in_codes(parse)
    take_shortest_path(parse, scratch, parser.candidates)
    prune(&parse.grammar, scratch)
    count_gaps_in_codes(parse)
    parser.paths_taken += 1
    return True
