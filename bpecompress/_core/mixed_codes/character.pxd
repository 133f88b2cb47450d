# What a sample of a lane says about how to spell it.
#
# Rules win where strings recur evenly, as in prose, and repeats win where they recur in bursts, as
# in programs. One number says which it is: what a byte of a repeat would have cost in rules.

from libc.stdint cimport int64_t, uint8_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport BIT, n_log2_n
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.repeats.greedy cimport UNIT
from bpecompress._core.repeats.repeat cimport RECENT, Repeat


# Costs of a byte, in UNITs.
cdef enum:
    LEAST_COST = 8  # Repeats of about 60 bytes are taken even then.
    LEAST_USEFUL_COST = 12  # Below it, the further repeats do not make up for shorter rules.
    MOST_COST = 64  # Bursts alone put it no higher.
    # At the cost of a stored byte, even repeats of a few bytes are taken. They pay where their
    # shapes are nearly all alike, as in a count or a table of short fields.
    EAGER_COST = 128
    # A burst shows as repeats from within NEAR bytes, or from a recent distance. If all were of the
    # first kind, the cost would be NEAR_WEIGHT for each bit of a byte's entropy, and if all were of
    # the second, RECENT_WEIGHT. The weights are a fit to the best costs of forty varied files.
    NEAR = 256
    NEAR_WEIGHT = 14
    RECENT_WEIGHT = 112
    BY_CHANCE = 4  # Even prose has enough of them to come to this.
    DIGITS_ENTROPY = 4 * UNIT  # Up to this, chance decides which repeats pay.

# In dense data, such as fonts and bytecode, rules save little, so a byte costs more. The signs are
# that much is unmatched, and that the entropy is high or many repeats are short. The weights are a
# fit to some 500 files.
cdef enum:
    DENSE_ENTROPY = 11 * UNIT // 2
    ENTROPY_WEIGHT = 40
    SHORT = 8
    USUAL_SHORT_SHARE = 5  # Even in prose, up to one repeat in this many is short.
    SHORT_WEIGHT = 60
    MOST_DENSE_COST = 104


cdef struct Character:
    size_t byte_cost
    size_t entropy  # Of the bytes that no repeat covers, in UNITs.
    bint has_few_repeats
    bint is_counting  # Nearly all repeats are from a recent distance, as in a list of numbers.
    bint is_in_doubt  # Whether the least cost might do better than `byte_cost`.


cdef inline int64_t total_entropy(const uint32_t* counts, size_t kinds) noexcept nogil:
    """The BITs that these things take if each is coded by its frequency."""
    cdef size_t i, total = 0
    cdef int64_t bits = 0
    for i in range(kinds):
        total, bits = total + counts[i], bits - n_log2_n(counts[i])
    return max(bits + <int64_t>n_log2_n(total), 0)


cdef inline void allow_for_density(
    Character* character, const Parse* sample, size_t unmatched, size_t total
) noexcept nogil:
    """The cost at most doubles, since a small vocabulary has short repeats too, and wants rules."""
    cdef size_t i, short_count = 0, entropy = character.entropy
    for i in range(sample.repeat_count):
        short_count += 0 < sample.repeats[i].length < SHORT
    short_count -= min(short_count, total // USUAL_SHORT_SHARE)
    cdef size_t added = SHORT_WEIGHT * entropy * short_count // (total + 1)
    added += ENTROPY_WEIGHT * (entropy - min(entropy, <size_t>DENSE_ENTROPY))
    added = min(added * unmatched // sample.size // UNIT, character.byte_cost)
    character.byte_cost = min(character.byte_cost + added, <size_t>MOST_DENSE_COST)


cdef inline Character read_character(const Parse* sample) noexcept nogil:
    """`sample` has the repeats that a generous search finds."""
    cdef uint32_t counts[256]
    cdef size_t i, j, most, recent = 0, near = 0, total = 0, unmatched = 0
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
    cdef Character character
    character.entropy = total_entropy(counts, 256) * UNIT // BIT // (unmatched + 1)
    character.has_few_repeats = 16 * unmatched > 15 * sample.size
    cdef size_t cost = NEAR_WEIGHT * near * character.entropy // UNIT + RECENT_WEIGHT * recent
    # With so few repeats there is little to go by, but rules will not do much either.
    cost = character.entropy // 2 if character.has_few_repeats else cost // (total + 1)
    cost = cost - BY_CHANCE if cost >= LEAST_USEFUL_COST + BY_CHANCE else <size_t>LEAST_COST
    character.byte_cost = min(cost, <size_t>MOST_COST)
    character.is_counting = 8 * recent >= 7 * total
    if not character.is_counting:  # Rules then save about a third of the entropy.
        most = max(2 * character.entropy // 3, <size_t>LEAST_COST)
        character.byte_cost = min(character.byte_cost, most)
    if cost > LEAST_COST and not character.has_few_repeats and character.entropy > DIGITS_ENTROPY:
        allow_for_density(&character, sample, unmatched, total)
    # It is near enough for that, or the bursts may be the fields of regular records.
    character.is_in_doubt = cost > LEAST_COST and not character.has_few_repeats and (
        cost < 2 * LEAST_COST or 8 * recent > total
    )
    return character
