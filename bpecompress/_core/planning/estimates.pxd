# Guesses what a sample's bytes would cost in a block, many times faster than coding them.
# Every cost is in BITs, and is for the sample alone.

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.logarithms cimport BIT, bit_length, log2_fixed, n_log2_n
from bpecompress._core.base.scratch cimport Mark, Scratch, take, take_zeroed
from bpecompress._core.filters.fields cimport MAX_FIELD_WIDTH, field_width, load_number
from bpecompress._core.filters.filter cimport Filter
from bpecompress._core.planning.sampling cimport hash_of


cdef enum:
    # A sample's entropy falls short of its source's by 1 / (2 ln 2) bits for each value in it.
    UNSEEN = BIT * 72 // 100
    REPEAT_BITS = 9  # A repeat costs this, and the logarithm of its distance unless that is recent.
    GROWTH_SHARE = 10
    RULE_BITS = 14
    MOST_HASH_BITS = 13


cdef inline uint64_t entropy_cost(
    const uint8_t* data, size_t count, size_t stride, uint32_t* prices
) noexcept nogil:
    """The cost of `count` bytes, each coded alone. `prices` gets the cost of each value."""
    cdef uint32_t tallies[2][256]  # Two, so that a run of one value is not one long chain.
    cdef uint32_t tally, whole = log2_fixed(count)
    cdef uint64_t cost = 0, values = 0
    cdef size_t i
    memset(tallies, 0, sizeof(tallies))
    for i in range(count):
        tallies[i & 1][data[i * stride]] += 1
    for i in range(256):
        tally = tallies[0][i] + tallies[1][i]
        prices[i] = whole - log2_fixed(tally)
        cost += <uint64_t>tally * prices[i]
        values += tally > 0
    # With hardly more bytes than values, the shortfall is larger: noise must still cost 8 bits.
    cost += UNSEEN * (values - 1) + values * values * values * BIT // count // count
    return min(cost, <uint64_t>count * 8 * BIT)


cdef inline uint64_t repeats_saving(
    const uint8_t* data, size_t size, const uint32_t* prices, size_t shortest
) noexcept nogil:
    """What a greedy search for repeats of `shortest` bytes, 8 at most, saves on those prices.

    `size` is at most 2**16.
    """
    cdef uint16_t latest[1 << MOST_HASH_BITS]
    cdef uint32_t bits = min(bit_length(size), <uint32_t>MOST_HASH_BITS), slot
    cdef size_t at = 1, distance, recent = 1, unused_bits = 64 - 8 * shortest
    cdef uint64_t word, replaced, cost, saving = 0
    memset(latest, 0, sizeof(uint16_t) << bits)
    while at + 8 <= size:
        word = load64(data + at) << unused_bits
        slot = hash_of(word >> unused_bits, bits)
        distance, latest[slot] = at - latest[slot], at
        if word == load64(data + at - recent) << unused_bits:
            distance, cost = recent, REPEAT_BITS * BIT
        elif word == load64(data + at - distance) << unused_bits:
            cost = REPEAT_BITS * BIT + log2_fixed(distance)
        else:
            at += 1
            continue
        replaced = 0
        while at < size and data[at] == data[at - distance]:
            replaced += prices[data[at]]
            at += 1
        if replaced > cost:
            saving += replaced - cost
            recent = distance
    return saving


cdef inline uint64_t lane_cost(const uint8_t* data, size_t size, size_t whole_size) noexcept nogil:
    """The cost of bytes that are coded alone or repeat, as a sample of a lane of `whole_size`."""
    cdef uint32_t prices[256]
    cdef uint64_t cost = entropy_cost(data, size, 1, prices)
    cdef size_t shortest = 4 if cost > <uint64_t>size * 4 * BIT else 8
    cdef uint64_t saved = min(cost, repeats_saving(data, size, prices, shortest))
    # Where repeats pay, each doubling of the history takes a further share of what they leave.
    cdef uint64_t doublings = log2_fixed(whole_size) - log2_fixed(size)
    cdef uint64_t growth = saved * doublings // (cost + 1) // GROWTH_SHARE
    return (cost - saved) * BIT // (BIT + growth)


cdef inline int64_t vocabulary_cost(
    Scratch* scratch, const Filter* layout, const uint8_t* records, size_t count, size_t whole_count
) except -1 nogil:
    """The cost if each value of a field is spelled out once in the block, and then has a code.

    The sample has `count` of the block's `whole_count` records. It cannot show most of a large
    vocabulary, but Chao's estimate gives the number of rare values from how many occur once and
    twice.
    """
    cdef Mark mark = scratch.top
    # Rules see across fields, so a short record counts as one value.
    cdef size_t field_count = layout.field_count if layout.record_size > MAX_FIELD_WIDTH else 1
    cdef size_t total = count * field_count, i, field, width
    cdef uint32_t slot, bits = bit_length(total) + 1
    cdef uint64_t* values = <uint64_t*>take(scratch, sizeof(uint64_t) << bits)
    cdef uint32_t* tallies = <uint32_t*>take_zeroed(scratch, sizeof(uint32_t) << bits)
    cdef uint32_t* slots = <uint32_t*>take(scratch, total * sizeof(uint32_t))
    cdef uint64_t value, echoed = 0, distinct = 0, once = 0, twice = 0, cost = 0
    for i in range(count):
        for field in range(field_count):
            width = field_width(layout.fields[field]) if field_count > 1 else layout.record_size
            value = load_number(records, width, False)
            records += width
            if i and value == load_number(records - width - layout.record_size, width, False):
                echoed += 1
                continue
            slot = hash_of(value, bits)
            # One more try is enough for a guess, and bounds the time.
            slot ^= tallies[slot] != 0 and values[slot] != value
            if tallies[slot] == 0:
                values[slot], slots[distinct] = value, slot
                distinct += 1
            if values[slot] == value:
                tallies[slot] += 1
            else:
                once += 1
    cost = n_log2_n(total) - n_log2_n(echoed) - n_log2_n(total - echoed)
    total -= echoed
    cdef uint64_t common = 0
    for i in range(distinct):
        value = tallies[slots[i]]
        once += value == 1
        twice += value == 2
        if value > 1:
            common += 1
            cost += value * log2_fixed(total) - n_log2_n(value)
    scratch.top = mark
    # These three are for the whole block.
    cdef uint64_t rare = min(once * once // (2 * twice + 1) + once, <uint64_t>1 << 30)
    cdef uint64_t rare_uses = once * whole_count // count
    cdef uint64_t spelled = rare * rare_uses // (rare + rare_uses + 1)
    cdef uint64_t spelling = 8 * BIT * layout.record_size // field_count
    cdef uint64_t code = log2_fixed(rare) + log2_fixed(total) - log2_fixed(once)
    cdef uint64_t rest = (
        (spelled + common) * (spelling + RULE_BITS * BIT) + (rare_uses - spelled) * code
    )
    cost += rest // whole_count * count
    return cost + cost // 16
