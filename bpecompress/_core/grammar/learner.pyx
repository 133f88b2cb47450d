"""Learns tens of thousands of rules in a few dozen passes, without ever recounting.

A pass merges a batch of the best pairs and counts only the pairs that this creates. That tells it
what was lost, too: if N = ab, then each new pair xN was an xa, and each Ny was a by.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.bits cimport MASK_BITS, gather_flags
from bpecompress._core.base.hashing cimport batch_slot, home, pair_of
from bpecompress._core.base.hints cimport lowest_bit, prefetch, select
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, blank_table, checkpoint, take, take_zeroed
from bpecompress._core.base.sorting cimport grade, order_by_key
from bpecompress._core.grammar.grammar cimport (
    BREAK, add_rule, adopt_spare, code_cost, count_uses, prune, rule_cost
)
from bpecompress._core.grammar.pair_tables cimport (
    BUCKET, LOOKAHEAD, MOST_COUNTED, Bucket, Census, Counted, Tally, enter, shift_for, slot_count,
    subtract, tally_pairs,
)
from bpecompress._core.grammar.spelling cimport Rule
from bpecompress._core.simd.kernels cimport LOOKUP_RUN, list_pairs, merge_symbols


cdef enum:
    SWEEP = 512  # Slots of the tally that are emptied at a time.
    # The passes may read this many times what they would if no two pairs ever competed.
    WORK_FACTOR = 6


# Uses of a symbol that the batch has claimed so far, as the left and as the right half of a pair.
cdef struct Claims:
    uint32_t as_left
    uint32_t as_right


cdef struct Learner:
    Grammar* grammar
    WideEffort effort
    int64_t work_left  # In symbols and census slots read.
    Tally tally
    uint32_t least_tally_shift
    uint32_t listed[LOOKUP_RUN + LOOKAHEAD]
    Census census
    size_t floor  # Pairs with a lower count are not yet looked at.
    Counted* candidates
    uint16_t* grades
    uint32_t* order
    Claims* claims
    uint32_t* batch  # It is all zero between passes.


cdef int learn(Grammar* grammar, Scratch* scratch, const WideEffort* effort) except -1 nogil:
    """Merge pairs while that pays, then undo the rules that turned out not to."""
    add_rules(grammar, scratch, effort)
    return prune(grammar, scratch)


cdef int add_rules(Grammar* grammar, Scratch* scratch, const WideEffort* effort) except -1 nogil:
    """The merging alone, after which the counts of uses may be a little off."""
    cdef Mark mark = scratch.top
    cdef Learner* learner = new_learner(grammar, scratch, effort)
    while merge_batch(learner):
        checkpoint(scratch, grammar.length)
    scratch.top = mark
    return 0


cdef Learner* new_learner(
    Grammar* grammar, Scratch* scratch, const WideEffort* effort
) except NULL nogil:
    cdef size_t length = grammar.length, count = grammar.symbol_count
    if length > MOST_COUNTED:
        with gil:
            raise OverflowError("the sequence is too long for its pairs to be counted")
    cdef Learner* learner = <Learner*>take(scratch, sizeof(Learner))
    learner.grammar, learner.effort = grammar, effort[0]
    # Among rules, most pairs differ. Among bytes few do, and a pass adds only some.
    cdef size_t slots = length if count > LITERALS else length // 4
    learner.least_tally_shift = shift_for(max(slots, min(length + SWEEP, <size_t>1 << 18)))
    slots = slot_count(learner.least_tally_shift) + SWEEP
    learner.tally.slots = <Counted*>take_zeroed(scratch, slots * sizeof(Counted))
    slots = max(slots // effort.least_count, min(length // 2, <size_t>1 << 16))
    learner.census.shift = shift_for(slots // (2 * BUCKET))
    slots = slot_count(learner.census.shift) * BUCKET
    learner.census.buckets = <Bucket*>take_zeroed(scratch, slots // BUCKET * sizeof(Bucket))
    learner.candidates = <Counted*>take(scratch, slots * sizeof(Counted))
    learner.grades = <uint16_t*>take(scratch, slots * sizeof(uint16_t))
    learner.order = <uint32_t*>take(scratch, slots * sizeof(uint32_t))
    learner.claims = <Claims*>take(scratch, BREAK * sizeof(Claims))
    learner.batch = <uint32_t*>blank_table(scratch)
    learner.floor = max(length // 64, effort.least_count)
    learner.work_left = <int64_t>(length + slots) * WORK_FACTOR * 1000 // effort.step_permille
    count_uses(grammar)
    size_tally(learner, min(2 * length, 4 * min(count, <size_t>4096) ** 2))
    tally_new_pairs(learner, grammar.sequence, length, 0)
    settle_pairs(learner, BREAK)
    return learner


cdef bint merge_batch(Learner* learner) noexcept nogil:
    """Make one pass. Returns whether another is worth making."""
    cdef Grammar* grammar = learner.grammar
    cdef size_t first = grammar.symbol_count, before = grammar.length
    grammar.pass_number += 1
    cdef size_t expected = choose_rules(learner, rank_candidates(learner))
    if expected:
        size_tally(learner, min(3 * expected, 4 * (grammar.symbol_count - first) * first))
        merge(learner, first)
        settle_pairs(learner, first)
        settle_rules(learner, first)
    learner.work_left -= before + slot_count(learner.census.shift)
    return grammar.symbol_count < BREAK and learner.work_left > 0 and (
        learner.floor > learner.effort.least_count
        or (before - grammar.length) * learner.effort.patience > before
    )


# Choosing a batch.

cdef size_t list_frequent(Learner* learner) noexcept nogil:
    cdef Counted* candidates = learner.candidates
    cdef const Bucket* buckets
    cdef size_t group, i, j, found = 0
    cdef int32_t floor = learner.floor
    cdef uint8_t flags[MASK_BITS]
    cdef uint64_t mask
    for group in range(slot_count(learner.census.shift) * BUCKET // MASK_BITS):
        buckets = learner.census.buckets + group * MASK_BITS // BUCKET
        for i in range(<size_t>MASK_BITS // BUCKET):
            for j in range(<size_t>BUCKET):
                flags[BUCKET * i + j] = buckets[i].counts[j] >= floor
        mask = gather_flags(flags)
        while mask:
            i, j, mask = lowest_bit(mask) // BUCKET, lowest_bit(mask) % BUCKET, mask & (mask - 1)
            candidates[found] = Counted(buckets[i].pairs[j], buckets[i].counts[j])
            found += 1
    return found


# Ranking pairs by the bits that they save, and not by their count, makes Silesia 1.5% smaller, and
# prose 4%.
cdef size_t keep_paying(Learner* learner, size_t count, uint64_t* total) noexcept nogil:
    """Grade candidates by the bits that they would save, drop those that would not pay for a
    rule, and add up the counts of the rest."""
    cdef const uint32_t* uses = learner.grammar.uses
    cdef size_t i, left, right, paying = 0, length = learner.grammar.length
    cdef int64_t cost = rule_cost(learner.grammar.symbol_count) + learner.effort.least_saving * BIT
    cdef int64_t saving, bonus = learner.effort.code_bonus * BIT
    cdef Counted pair
    total[0] = 0
    for i in range(count):
        pair = learner.candidates[i]
        left, right = pair.pair & 0xFFFF, pair.pair >> 16
        if left == right:  # In a run, only every second pair can be merged.
            pair.count -= <uint64_t>pair.count * pair.count // (2 * max(uses[left], pair.count))
        saving = pair.count * (
            code_cost(uses[left], length) + code_cost(uses[right], length)
            - code_cost(pair.count, length) + bonus
        )
        if saving > cost:
            learner.candidates[paying], learner.grades[paying] = pair, grade(saving // BIT)
            paying += 1
            total[0] += pair.count
    return paying


cdef size_t rank_candidates(Learner* learner) noexcept nogil:
    """Fill `order`, best first. Returns how many of the candidates this pass considers."""
    cdef uint64_t quota = <uint64_t>learner.grammar.length * learner.effort.step_permille // 1000
    cdef const uint16_t* grades = learner.grades
    cdef uint64_t total
    cdef size_t i, count = keep_paying(learner, list_frequent(learner), &total)
    # The floor is on counts and the order is on savings, so more are listed than are needed.
    while total <= 2 * quota and learner.floor > learner.effort.least_count:
        learner.floor //= 2 if total > quota // 2 else 4
        learner.floor = max(learner.floor, learner.effort.least_count)
        count = keep_paying(learner, list_frequent(learner), &total)
    order_by_key(grades, count, learner.order, reverse=True)
    total = 0
    for i in range(count):
        if total > quota and grades[learner.order[i]] < grades[learner.order[i - 1]]:
            return i
        total += learner.candidates[learner.order[i]].count
    return count


cdef size_t choose_rules(Learner* learner, size_t count) noexcept nogil:
    """Make rules of the best pairs that hardly compete. Returns the sum of their counts."""
    cdef const uint32_t* uses = learner.grammar.uses
    cdef size_t i, left, right, overlap, expected = 0
    cdef Counted pair
    memset(learner.claims, 0, learner.grammar.symbol_count * sizeof(Claims))
    for i in range(count):
        pair = learner.candidates[learner.order[i]]
        left, right = pair.pair & 0xFFFF, pair.pair >> 16
        # In "the", "th" and "he" compete. Estimate the share that better rules will get.
        overlap = (
            <uint64_t>100 * learner.claims[left].as_right // (uses[left] + 1)
            + <uint64_t>100 * learner.claims[right].as_left // (uses[right] + 1)
        )
        if overlap > learner.effort.overlap_percent or learner.batch[batch_slot(pair.pair)]:
            continue
        subtract(&learner.census, pair.pair, learner.grammar.length)
        if add_rule(learner.grammar, Rule(left, right)):
            learner.batch[batch_slot(pair.pair)] = pair_of(left, learner.grammar.symbol_count - 1)
            learner.claims[left].as_left += pair.count
            learner.claims[right].as_right += pair.count
            expected += pair.count
    return expected


# Merging it. Symbols from `first` on are the batch's.


cdef void size_tally(Learner* learner, size_t slots) noexcept nogil:
    learner.tally.shift = max(shift_for(max(slots, <size_t>SWEEP)), learner.least_tally_shift)


cdef void tally_new_pairs(
    Learner* learner, const uint16_t* symbols, size_t count, size_t first
) noexcept nogil:
    cdef size_t run, last = learner.grammar.symbol_count - 1
    while count:
        run = min(count, <size_t>LOOKUP_RUN)
        tally_pairs(
            learner.tally, learner.listed, list_pairs(symbols, run, first, last, learner.listed)
        )
        symbols += run
        count -= run


cdef void merge(Learner* learner, size_t first) noexcept nogil:
    cdef const uint16_t* symbols = learner.grammar.sequence
    cdef uint16_t* out = learner.grammar.spare
    cdef size_t run, made, remaining = learner.grammar.length
    cdef uint32_t swallowed = 0
    (out - 1)[0] = BREAK
    while remaining:
        run = min(remaining, <size_t>LOOKUP_RUN)
        made = merge_symbols(symbols, run, learner.batch, out, &swallowed)
        tally_new_pairs(learner, out - 1, made, first)
        out += made
        symbols += run
        remaining -= run
    adopt_spare(learner.grammar, out - learner.grammar.spare)


cdef void settle_pairs(Learner* learner, size_t first) noexcept nogil:
    """Empty the tally into the census, and count the uses of the new symbols."""
    cdef Counted created[SWEEP]
    cdef Counted lost[SWEEP]
    cdef const Rule* rules = learner.grammar.rules
    cdef uint32_t* uses = learner.grammar.uses
    cdef Census census = learner.census
    cdef size_t sweep, i, count, lost_count
    cdef uint32_t left, right
    for sweep in range(slot_count(learner.tally.shift) // SWEEP + 1):
        count, lost_count = drain(learner.tally.slots + sweep * SWEEP, created), 0
        for i in range(count):
            left, right = created[i].pair & 0xFFFF, created[i].pair >> 16
            uses[right] += select(right >= first, created[i].count, 0)
            if left == BREAK or right == BREAK:
                created[i].count = 0
            elif first != BREAK:
                left = select(left >= first, rules[left].right, left)
                right = select(right >= first, rules[right].left, right)
                lost[lost_count] = Counted(pair_of(left, right), created[i].count)
                prefetch(census.buckets + home(pair_of(left, right), census.shift))
                lost_count += 1
            prefetch(census.buckets + home(created[i].pair, census.shift))
        for i in range(lost_count):
            subtract(&census, lost[i].pair, lost[i].count)
        for i in range(count):
            if created[i].count >= learner.effort.least_count:
                enter(&census, created[i])


cdef void settle_rules(Learner* learner, size_t first) noexcept nogil:
    cdef uint32_t* uses = learner.grammar.uses
    cdef size_t symbol
    cdef Rule rule
    for symbol in range(first, learner.grammar.symbol_count):
        rule = learner.grammar.rules[symbol]
        uses[rule.left] -= min(uses[symbol], uses[rule.left])
        uses[rule.right] -= min(uses[symbol], uses[rule.right])
        learner.batch[batch_slot(pair_of(rule.left, rule.right))] = 0


cdef inline size_t drain(Counted* slots, Counted* out) noexcept nogil:
    """Move the pairs in SWEEP slots to `out`, and return how many there were."""
    cdef size_t word, i, count = 0
    cdef uint8_t flags[SWEEP]
    cdef uint64_t mask
    for i in range(<size_t>SWEEP):
        flags[i] = slots[i].count != 0
    for word in range(<size_t>SWEEP // MASK_BITS):
        mask = gather_flags(flags + MASK_BITS * word)
        while mask:
            out[count] = slots[MASK_BITS * word + lowest_bit(mask)]
            count += 1
            mask &= mask - 1
    memset(slots, 0, SWEEP * sizeof(Counted))
    return count
