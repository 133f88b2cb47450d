# Tells where a lane has nothing to learn. Parts that nothing will shrink, such as the compressed
# members of a tar, are stored, so they neither cost time nor distort the table. Noise in a smaller
# alphabet, such as base64, is spelled in literals.

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memmove, memset

from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, Scratch, take
from bpecompress._core.base.stripes cimport stripe_start
from bpecompress._core.learn.grammar cimport Grammar, count_nested_uses, count_uses, rule_cost
from bpecompress._core.mixed_codes.character cimport total_entropy
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.repeats.repeat cimport Repeat
from bpecompress._core.settings cimport STRIPE
from bpecompress._core.wide_codes.table_writer cimport Code, assign_classes


cdef enum:
    PROBED = 4096  # So much of a part is counted. A shorter one is never taken for noise.
    # So many random bytes seem to have an entropy of 7.96 bits, give or take 0.01.
    NOISE_ENTROPY = 79 * BIT // 10
    LEAST_COVERED_SHARE = 128  # Repeats must cover one byte in this many to save a part.


cdef inline bint is_noise(const uint8_t* part, size_t size, size_t covered) noexcept nogil:
    if size < PROBED or covered * LEAST_COVERED_SHARE >= size:
        return False
    cdef uint32_t counts[256]
    cdef size_t i, j, start, stripes = PROBED // STRIPE
    memset(counts, 0, sizeof(counts))
    for i in range(stripes):
        start = stripe_start(i, size // stripes, STRIPE)
        for j in range(<size_t>STRIPE):
            counts[part[start + j]] += 1
    return total_entropy(counts, 256) > <int64_t>NOISE_ENTROPY * PROBED


cdef inline bint set_noise_aside(Parse* parse) noexcept nogil:
    """The gaps must be in bytes, and the reaches distances. Returns whether any part is left."""
    cdef Repeat* repeats = parse.repeats
    cdef size_t last, covered, first = 0, count = 0, start = 0
    cdef bint is_any_left = False
    while start < parse.size:
        last, covered = first, 0
        while repeats[last].length:
            last, covered = last + 1, covered + repeats[last].length
        if is_noise(parse.lane + start, min(parse.size - start, parse.part_size), covered):
            repeats[count] = Repeat(0, 0, True)
            count += 1
        else:
            memmove(repeats + count, repeats + first, (last + 1 - first) * sizeof(Repeat))
            count, is_any_left = count + last + 1 - first, True
        first, start = last + 1, start + parse.part_size
    parse.repeat_count = count
    return is_any_left


cdef inline bint rules_lose_to_literals(Grammar* grammar, Scratch* scratch) except -1 nogil:
    """Pairs that are frequent by chance seem to pay, but they give a string many spellings.

    So this compares the bits that the codes really take.
    """
    if grammar.symbol_count == LITERALS:
        return False
    count_uses(grammar)
    cdef Mark mark = scratch.top
    cdef size_t symbol, count = grammar.symbol_count
    cdef Code* codes = <Code*>take(scratch, count * sizeof(Code))
    cdef int64_t in_rules = assign_classes(codes, scratch, grammar.uses, count, 0)
    cdef uint32_t* uses = count_nested_uses(grammar, scratch)
    for symbol in range(<size_t>LITERALS):
        uses[symbol] += grammar.uses[symbol]
    cdef int64_t in_literals = assign_classes(codes, scratch, uses, LITERALS, 0)
    scratch.top = mark
    return <int64_t>(count - LITERALS) * rule_cost(count) >= (in_literals - in_rules) * BIT
