"""Says what a byte of a repeat would have cost in rules, which decides what repeats are taken.

Rules win where strings recur evenly, as in prose, and repeats win where they recur in bursts, as in
programs. A sample cannot measure this cost, since rules get better with the size of the stream:
encoding one in several ways chose no better than this model does, and took far longer.
"""

from libc.stdint cimport uint32_t
from libc.stdlib cimport llabs
from libc.string cimport memcpy, memset

from bpecompress._core.base.cursor cimport load32
from bpecompress._core.base.hashing cimport hash_of
from bpecompress._core.base.logarithms cimport BIT, bit_length
from bpecompress._core.base.sampling cimport slice_start
from bpecompress._core.base.scratch cimport Mark, take, take_zeroed
from bpecompress._core.coders.mixed_codes.parsing cimport MOST_BYTE_COST, RULES_BYTE_COST
from bpecompress._core.cost.estimator cimport suits_rules
from bpecompress._core.entropy.histogram cimport Histogram, add_counts, count_bytes
from bpecompress._core.match.greedy cimport find_repeats, most_repeats
from bpecompress._core.match.repeat cimport (
    RECENT, Range, Recent, Repeat, first_recent, state_repeat
)
from bpecompress._core.settings cimport RepeatEffort


cdef enum:
    # A sample is one byte in SAMPLED_SHARE, within these bounds.
    SAMPLED_SHARE = 16
    LEAST_SAMPLE = 8 << 10
    MOST_SAMPLE = 48 << 10
    SLICES = 4
    CANDIDATES = 2 * SLICES  # The slices are chosen from this many.
    CLOSE = 256
    LEAST_SAMPLED = SLICES * LEAST_SAMPLE
    LEAST_BYTE_COST = BIT // 8
    CHAINED = 80  # Repeats form chains if this percentage of them are from a recent distance.

# These are percentages, which scripts/fit_byte_cost.py prints.
cdef enum:
    # Rules do nearly all the work in a stream that is within all four.
    LEAST_EVENNESS = 85
    LEAST_SEEN_FAR = 25
    MOST_RECENT = 20
    MOST_UNLIKE = 20
    # Otherwise a byte costs a share of its entropy: a base, and a weight for each feature.
    BASE = 45
    SEEN_FAR_WEIGHT = -60
    RECENT_WEIGHT = 90
    CLOSE_WEIGHT = 50
    UNMATCHED_WEIGHT = 30
    LEAST_SHARE = 65


# The sample is searched in the same way at every level, so that all start from the same figures.
cdef RepeatEffort sample_search = RepeatEffort(
    row_bits=14, ways=2, anchor_bits=1, key_bits=20, extra_bits=6, depth=0
)


cdef int64_t gather_typical_slices(
    uint8_t* sample, const uint8_t* data, size_t size, size_t slice_size
) noexcept nogil:
    """Of each two candidates, take the one whose counts of bytes are closer to those of them all.

    One cost serves the whole stream, so it should suit most of it. A single slice from a table
    would make even prose look as if its strings came in bursts. Returns the share of their bytes
    by which all the candidates differ from their mean.
    """
    cdef const uint8_t* slices[CANDIDATES]
    cdef Histogram histograms[CANDIDATES]
    cdef Histogram total
    cdef int64_t distances[CANDIDATES]
    cdef int64_t count, unlike = 0
    cdef size_t i, value, chosen
    memset(&total, 0, sizeof(total))
    for i in range(<size_t>CANDIDATES):
        slices[i] = data + slice_start(i, CANDIDATES, slice_size, size)
        count_bytes(histograms + i, slices[i], slice_size)
        add_counts(&total, histograms + i)
    for i in range(<size_t>CANDIDATES):
        distances[i] = 0
        for value in range(256):
            count = histograms[i].counts[value]
            distances[i] += llabs(count * CANDIDATES - total.counts[value])
        unlike += distances[i]
    for i in range(<size_t>SLICES):
        chosen = 2 * i + (distances[2 * i + 1] < distances[2 * i])
        memcpy(sample + i * slice_size, slices[chosen], slice_size)
    return unlike * BIT // (2 * CANDIDATES * CANDIDATES * slice_size)


cdef int count_recurrences(
    Features* features, Scratch* scratch, const uint8_t* sample, size_t slice_size
) except -1 nogil:
    """The second half of each slice is looked up in its own first half, and in the others'."""
    cdef uint32_t bits = bit_length(slice_size) + 3
    cdef uint8_t* slices_with = <uint8_t*>take_zeroed(scratch, 1 << bits)  # A bit for each.
    cdef size_t i, at, found, half = slice_size // 2 - 2, near = 0, anywhere = 0
    for i in range(<size_t>SLICES):
        for at in range(i * slice_size, i * slice_size + half):
            slices_with[hash_of(load32(sample + at), bits)] |= 1 << i
    for i in range(<size_t>SLICES):
        for at in range(i * slice_size + half, i * slice_size + 2 * half):
            found = slices_with[hash_of(load32(sample + at), bits)]
            near += found >> i & 1
            anywhere += (found & 1) + (found >> 1 & 1) + (found >> 2 & 1) + (found >> 3)
    features.seen_near = <int64_t>near * BIT // (SLICES * half)
    features.seen_far = <int64_t>(anywhere - near) * BIT // (SLICES * half * (SLICES - 1))
    return 0


cdef int count_repeats(
    Features* features, Scratch* scratch, const uint8_t* sample, size_t size
) except -1 nogil:
    cdef Range whole = Range(0, size)
    cdef Repeat* repeats = <Repeat*>take(scratch, most_repeats(size, 1) * sizeof(Repeat))
    cdef size_t i, reach, count = find_repeats(
        scratch, &sample_search, sample, size, &whole, 1, MOST_BYTE_COST, repeats
    )
    cdef int64_t recent_count = 0, close_count = 0, unmatched = repeats[count - 1].gap
    cdef Recent recent = first_recent()
    for i in range(count - 1):
        reach = state_repeat(&recent, repeats[i]).reach
        recent_count += reach < RECENT
        close_count += RECENT <= reach < CLOSE
        unmatched += repeats[i].gap
    features.recent, features.close = recent_count * BIT // count, close_count * BIT // count
    features.unmatched = unmatched * BIT // size
    return 0


cdef bint measure_features(
    Features* features, Scratch* scratch, const uint8_t* data, size_t size, int64_t entropy
) except -1 nogil:
    """Returns false for a stream in which rules have little to learn, whatever its features."""
    if size < LEAST_SAMPLED or not suits_rules(scratch, data, size, entropy):
        return False
    cdef Mark mark = scratch.top
    cdef size_t slice_size = min(
        max(size // SAMPLED_SHARE, <size_t>LEAST_SAMPLE), <size_t>MOST_SAMPLE
    ) // SLICES
    cdef uint8_t* sample = <uint8_t*>take(scratch, SLICES * slice_size)
    features.unlike = gather_typical_slices(sample, data, size, slice_size)
    count_recurrences(features, scratch, sample, slice_size)
    count_repeats(features, scratch, sample, SLICES * slice_size)
    scratch.top = mark
    return True


cdef int64_t cost_at_share(int64_t entropy, int64_t share) noexcept nogil:
    return min(max(entropy * share // BIT, <int64_t>LEAST_BYTE_COST), <int64_t>MOST_BYTE_COST)


cdef int propose_byte_costs(
    ByteCosts* costs, Scratch* scratch, const uint8_t* data, size_t size
) except -1 nogil:
    """`costs.entropy` must be set."""
    cdef Features found
    costs.has_chains = False
    if not measure_features(&found, scratch, data, size, costs.entropy):
        costs.proposed[0], costs.count = cost_at_share(costs.entropy, BIT), 1
        return 0
    cdef int64_t share = max(LEAST_SHARE * BIT, (
        BASE * BIT + SEEN_FAR_WEIGHT * found.seen_far + RECENT_WEIGHT * found.recent
        + CLOSE_WEIGHT * found.close + UNMATCHED_WEIGHT * found.unmatched
    )) // 100
    cdef bint may_favour_rules = (
        100 * found.seen_far > LEAST_SEEN_FAR * BIT and 100 * found.recent < MOST_RECENT * BIT
        and 100 * found.unlike < MOST_UNLIKE * BIT
    )
    cdef int64_t evenness = 100 * found.seen_far // (found.seen_near + 1) if may_favour_rules else 0
    costs.proposed[0], costs.count = cost_at_share(costs.entropy, share), 1
    costs.has_chains = share > BIT and 100 * found.recent > CHAINED * BIT
    if evenness > LEAST_EVENNESS:
        costs.proposed[0] = RULES_BYTE_COST
    elif 2 * evenness > LEAST_EVENNESS:
        costs.proposed[1], costs.count = RULES_BYTE_COST, 2
    elif share > BIT:  # Whether a chain of short repeats gets started is down to chance.
        costs.proposed[1], costs.count = cost_at_share(costs.entropy, share + share // 3), 2
    return 0
