"""Learns the short, frequent rules on a sample, and spells all the text in them by longest match.

That is several times as fast as making the learner's passes over all of it.
"""

from libc.stdint cimport uint8_t, uint16_t

from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.sampling cimport slice_start
from bpecompress._core.grammar.grammar cimport BREAK, adopt_spare
from bpecompress._core.grammar.learner cimport add_rules
from bpecompress._core.grammar.longest_match cimport (
    LONGEST_MATCH, SHORT_MATCH, spell_by_longest_match
)


cdef enum:
    SAMPLE_STRIPE = 256
    SPACE = 32
    # The least sample is one byte in SHARE, within these bounds. A smaller one gives too few rules.
    SHARE = 4
    LEAST_SAMPLE = 8 << 10
    AMPLE_SAMPLE = 32 << 10
    # This is the least if learning will not resume. Doubling it makes files of 400 kB about 3%
    # smaller, and a fifth slower to write. Prose gets that, since it has little but its rules.
    SOLE_SAMPLE = 24 << 10
    # How the sample is learned. It is the same at every level that resumes, so that a higher one
    # starts from the same rules: which of several equally good splits of a word wins is a matter of
    # chance.
    SAMPLE_STEP_PERMILLE = 200
    SAMPLE_OVERLAP_PERCENT = 5
    SAMPLE_PATIENCE = 50
    SAMPLE_CODE_BONUS = 2
    LEAST_SAMPLED_COUNT = 4
    LEAST_SOLE_COUNT = 3


cdef inline void copy_literals(
    uint16_t* out, const Text* text, size_t start, size_t size
) noexcept nogil:
    cdef const uint8_t* data = text.data + start
    cdef const uint8_t* breaks = text.breaks + start
    cdef size_t i
    for i in range(size):
        out[i] = data[i] | -<uint16_t>breaks[i]  # A BREAK has all bits set.


cdef void spell_text_in_literals(Grammar* grammar, const Text* text) noexcept nogil:
    """This drops any rules that the grammar has."""
    grammar.symbol_count, grammar.spelled_size = LITERALS, 0
    copy_literals(grammar.spare, text, 0, text.size)
    adopt_spare(grammar, text.size)


cdef void part_words(Grammar* grammar) noexcept nogil:
    """Put a BREAK before each run of spaces, so that a rule has spaces only at its start.

    Left alone, some rules take the space before a word and others the one after it. Then a word has
    two spellings, which costs prose up to 6%. Words are joined when learning resumes.
    """
    cdef const uint16_t* symbols = grammar.sequence
    cdef uint16_t* out = grammar.spare
    cdef size_t i
    for i in range(grammar.length):
        out[0] = BREAK
        out += (symbols[i] == SPACE) & ((symbols + i - 1)[0] != SPACE)
        out[0], out = symbols[i], out + 1
    adopt_spare(grammar, out - grammar.spare)


cdef bint learn_from_sample(
    Grammar* grammar, Scratch* scratch, Text* text, const WideEffort* effort, bint is_like_prose
) except -1 nogil:
    """Returns false, and does nothing, if the effort takes no sample or the text is too short.

    Text `is_like_prose` if few repeats were taken from it, so that it still has whole words.
    """
    cdef size_t size = min(max(text.size // SHARE, <size_t>LEAST_SAMPLE), <size_t>AMPLE_SAMPLE)
    if not effort.resumes:
        size = SOLE_SAMPLE << is_like_prose
    size = max(size, text.size // effort.sampling)
    if 2 * size > text.size:
        return False
    cdef size_t stripe, start, stripes = size // SAMPLE_STRIPE
    cdef size_t max_size = grammar.max_size
    cdef uint16_t* out = grammar.spare
    for stripe in range(stripes):
        start = slice_start(stripe, stripes, SAMPLE_STRIPE, text.size)
        copy_literals(out, text, start, SAMPLE_STRIPE)
        out[SAMPLE_STRIPE - 1] = BREAK
        out += SAMPLE_STRIPE
    adopt_spare(grammar, out - grammar.spare)
    # Keeping the first rules within words makes prose 2 to 3% smaller in the mean, but regular
    # records lose up to 6% by it.
    if is_like_prose and effort.resumes:
        part_words(grammar)
    cdef size_t length = grammar.length
    cdef WideEffort for_sample = effort[0]
    if effort.resumes:
        for_sample.step_permille = SAMPLE_STEP_PERMILLE
        for_sample.overlap_percent = SAMPLE_OVERLAP_PERCENT
        for_sample.patience = SAMPLE_PATIENCE
    for_sample.least_count = LEAST_SAMPLED_COUNT if effort.resumes else LEAST_SOLE_COUNT
    for_sample.least_saving = 0
    for_sample.code_bonus = SAMPLE_CODE_BONUS if effort.code_bonus else 0
    grammar.max_size = <size_t>LONGEST_MATCH if is_like_prose else <size_t>SHORT_MATCH
    add_rules(grammar, scratch, &for_sample)  # Spelling the text shows which go unused.
    if 16 * grammar.length > 15 * length:  # So few rules are not worth a search.
        spell_text_in_literals(grammar, text)
    else:
        spell_by_longest_match(grammar, scratch, text)
    grammar.max_size = max_size
    return True
