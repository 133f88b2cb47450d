"""Learns tens of thousands of rules in a few dozen passes, without ever recounting.

A pass merges a batch of the best pairs and counts only the pairs that this creates. That tells it
what was lost, too: if N = ab, then each new pair xN was an xa, and each Ny was a by.
"""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.hints cimport lowest_bit, prefetch
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.sorting cimport grade, order_by_grade
from bpecompress._core.learn.grammar cimport BREAK, Grammar, code_cost, rule_cost
from bpecompress._core.learn.pair_tables cimport (
    BUCKET, LOOKAHEAD, Bucket, Census, Counted, Tally, batch_slot, enter, home, pair_of, shift_for,
    slot_count, subtract, tally_pairs,
)
from bpecompress._core.simd.kernels cimport LOOKUP_RUN, list_pairs, merge_symbols
from bpecompress._core.symbols.spelling cimport LITERALS, Rule


cdef enum:
    SWEEP = 512  # Slots of the tally that are emptied at a time.
    LEAST_PROGRESS = 1000  # Once all pairs are in play, a pass must merge one symbol in this many.
    # The passes may read this many times what they would if no two pairs ever competed.
    WORK_FACTOR = 6


# `settings.WideEffort` says what each of these does.
cdef struct Effort:
    size_t step_permille
    size_t overlap_percent
    size_t least_count
    int64_t least_saving
    int64_t code_bonus


# Uses of a symbol that the batch has claimed so far, as the left and as the right half of a pair.
cdef struct Claims:
    uint32_t as_left
    uint32_t as_right


@cython.final
cdef class WideLearner:
    """Adds rules to a grammar, a batch for each call of `merge_batch`."""

    cdef Grammar grammar
    cdef Effort effort
    cdef Arena arena
    cdef int64_t work_left  # In symbols and census slots read.
    cdef Tally tally
    cdef uint32_t least_tally_shift
    cdef uint32_t listed[LOOKUP_RUN + LOOKAHEAD]
    cdef Census census
    cdef size_t floor  # Pairs with a lower count are not yet looked at.
    cdef Counted* candidates
    cdef uint16_t* grades
    cdef uint32_t* order
    cdef Claims* claims
    cdef uint32_t* batch

    def __cinit__(self, Grammar grammar not None, effort):
        cdef Arena arena = Arena()
        cdef size_t length = grammar.length, count = grammar.symbol_count
        self.grammar, self.effort, self.arena = grammar, effort._asdict(), arena
        # Among rules, most pairs differ. Among bytes few do, and a pass adds only some.
        cdef size_t slots = length if count > LITERALS else length // 4
        self.least_tally_shift = shift_for(max(slots, min(4 * length + SWEEP, <size_t>1 << 18)))
        slots = slot_count(self.least_tally_shift) + SWEEP
        self.tally.slots = <Counted*>arena.take_table(slots * sizeof(Counted))
        slots = max(slots // self.effort.least_count, min(length // 2, <size_t>1 << 16))
        self.census.shift = shift_for(slots // (2 * BUCKET))
        self.census.buckets = <Bucket*>arena.take_table(
            slot_count(self.census.shift) * sizeof(Bucket)
        )
        slots = slot_count(self.census.shift) * BUCKET
        self.candidates = <Counted*>arena.take(slots * sizeof(Counted))
        self.grades = <uint16_t*>arena.take(slots * sizeof(uint16_t))
        self.order = <uint32_t*>arena.take(slots * sizeof(uint32_t))
        self.claims = <Claims*>arena.take(BREAK * sizeof(Claims))
        self.batch = <uint32_t*>arena.take_table(sizeof(uint32_t) << 16)
        self.floor = max(length // 64, self.effort.least_count)
        self.work_left = <int64_t>(length + slots) * WORK_FACTOR * 1000 // self.effort.step_permille
        with nogil:
            self.size_tally(min(2 * length, 4 * min(count, <size_t>4096) ** 2))
            self.tally_new_pairs(grammar.sequence, length, 0)
            self.settle_pairs(BREAK)

    def merge_batch(self):
        """Make one pass. Returns whether another is worth making."""
        cdef Grammar grammar = self.grammar
        cdef size_t first = grammar.symbol_count, before = grammar.length, expected
        grammar.pass_number += 1
        with nogil:
            expected = self.choose_rules(self.rank_candidates())
            if expected:
                self.size_tally(min(3 * expected, 4 * (grammar.symbol_count - first) * first))
                self.merge(first)
                self.settle_pairs(first)
                self.settle_rules(first)
        self.work_left -= before + slot_count(self.census.shift)
        return grammar.symbol_count < BREAK and self.work_left > 0 and (
            self.floor > self.effort.least_count
            or (before - grammar.length) * LEAST_PROGRESS > before
        )

    # Choosing a batch.

    cdef size_t list_frequent(self) noexcept nogil:
        cdef Counted* candidates = self.candidates
        cdef const Bucket* bucket
        cdef size_t i, j, found = 0
        cdef int32_t floor = self.floor
        cdef uint64_t mask
        for i in range(slot_count(self.census.shift)):
            bucket = &self.census.buckets[i]
            mask = 0
            for j in range(<size_t>BUCKET):
                mask |= <uint64_t>(bucket.counts[j] >= floor) << j
            while mask:
                j = lowest_bit(mask)
                mask &= mask - 1
                candidates[found] = Counted(bucket.pairs[j], bucket.counts[j])
                found += 1
        return found

    cdef size_t keep_paying(self, size_t count, uint64_t* total) noexcept nogil:
        """Grade candidates by the bits that they would save, drop those that would not pay for a
        rule, and add up the counts of the rest."""
        cdef const uint32_t* uses = self.grammar.uses
        cdef size_t i, left, right, paying = 0, length = self.grammar.length
        cdef int64_t cost = rule_cost(self.grammar.symbol_count) + self.effort.least_saving * BIT
        cdef int64_t saving
        cdef Counted pair
        total[0] = 0
        for i in range(count):
            pair = self.candidates[i]
            left, right = pair.pair & 0xFFFF, pair.pair >> 16
            if left == right:  # In a run, only every second pair can be merged.
                pair.count -= <uint64_t>pair.count * pair.count // (2 * max(uses[left], pair.count))
            saving = pair.count * (
                code_cost(uses[left], length) + code_cost(uses[right], length)
                - code_cost(pair.count, length) + self.effort.code_bonus * BIT
            )
            if saving > cost:
                self.candidates[paying], self.grades[paying] = pair, grade(saving // BIT)
                paying += 1
                total[0] += pair.count
        return paying

    cdef size_t rank_candidates(self) noexcept nogil:
        """Fill `order`, best first. Returns how many of the candidates this pass considers."""
        cdef uint64_t quota = <uint64_t>self.grammar.length * self.effort.step_permille // 1000
        cdef uint64_t total
        cdef size_t i, count = self.keep_paying(self.list_frequent(), &total)
        # The floor is on counts and the order is on savings, so more are listed than are needed.
        while total <= 2 * quota and self.floor > self.effort.least_count:
            self.floor //= 2 if total > quota // 2 else 4
            self.floor = max(self.floor, self.effort.least_count)
            count = self.keep_paying(self.list_frequent(), &total)
        order_by_grade(self.grades, count, self.order)
        total = 0
        for i in range(count):
            if total > quota and self.grades[self.order[i]] < self.grades[self.order[i - 1]]:
                return i
            total += self.candidates[self.order[i]].count
        return count

    cdef size_t choose_rules(self, size_t count) noexcept nogil:
        """Make rules of the best pairs that hardly compete. Returns the sum of their counts."""
        cdef const uint32_t* uses = self.grammar.uses
        cdef size_t i, left, right, overlap, expected = 0
        cdef Counted pair
        memset(self.claims, 0, self.grammar.symbol_count * sizeof(Claims))
        for i in range(count):
            pair = self.candidates[self.order[i]]
            left, right = pair.pair & 0xFFFF, pair.pair >> 16
            # In "the", "th" and "he" compete. Estimate the share that better rules will get.
            overlap = (
                <uint64_t>100 * self.claims[left].as_right // (uses[left] + 1)
                + <uint64_t>100 * self.claims[right].as_left // (uses[right] + 1)
            )
            if overlap > self.effort.overlap_percent or self.batch[batch_slot(pair.pair)]:
                continue
            subtract(&self.census, pair.pair, self.grammar.length)
            if self.grammar.add_rule(Rule(left, right)):
                self.batch[batch_slot(pair.pair)] = pair_of(left, self.grammar.symbol_count - 1)
                self.claims[left].as_left += pair.count
                self.claims[right].as_right += pair.count
                expected += pair.count
        return expected

    # Merging it. Symbols from `first` on are the batch's.

    cdef void size_tally(self, size_t slots) noexcept nogil:
        self.tally.shift = max(shift_for(max(slots, <size_t>SWEEP)), self.least_tally_shift)

    cdef void tally_new_pairs(
        self, const uint16_t* symbols, size_t count, size_t first
    ) noexcept nogil:
        cdef size_t run, last = self.grammar.symbol_count - 1
        while count:
            run = min(count, <size_t>LOOKUP_RUN)
            tally_pairs(self.tally, self.listed, list_pairs(symbols, run, first, last, self.listed))
            symbols += run
            count -= run

    cdef void merge(self, size_t first) noexcept nogil:
        cdef const uint16_t* symbols = self.grammar.sequence
        cdef uint16_t* out = self.grammar.spare
        cdef size_t run, made, remaining = self.grammar.length
        cdef uint32_t swallowed = 0
        (out - 1)[0] = BREAK
        while remaining:
            run = min(remaining, <size_t>LOOKUP_RUN)
            made = merge_symbols(symbols, run, self.batch, out, &swallowed)
            self.tally_new_pairs(out - 1, made, first)
            out += made
            symbols += run
            remaining -= run
        self.grammar.adopt_spare(out - self.grammar.spare)

    cdef void settle_pairs(self, size_t first) noexcept nogil:
        """Empty the tally into the census, and count the uses of the new symbols."""
        cdef Counted created[SWEEP]
        cdef Counted lost[SWEEP]
        cdef const Rule* rules = self.grammar.rules
        cdef uint32_t* uses = self.grammar.uses
        cdef Census census = self.census
        cdef size_t sweep, i, count, lost_count
        cdef uint32_t left, right
        for sweep in range(slot_count(self.tally.shift) // SWEEP + 1):
            count, lost_count = drain(self.tally.slots + sweep * SWEEP, created), 0
            for i in range(count):
                left, right = created[i].pair & 0xFFFF, created[i].pair >> 16
                uses[right] += created[i].count & -(right >= first)
                if left == BREAK or right == BREAK:
                    created[i].count = 0
                elif first != BREAK:
                    left ^= (left ^ rules[left].right) & -(left >= first)
                    right ^= (right ^ rules[right].left) & -(right >= first)
                    lost[lost_count] = Counted(pair_of(left, right), created[i].count)
                    prefetch(census.buckets + home(pair_of(left, right), census.shift))
                    lost_count += 1
                prefetch(census.buckets + home(created[i].pair, census.shift))
            for i in range(lost_count):
                subtract(&census, lost[i].pair, lost[i].count)
            for i in range(count):
                if created[i].count >= self.effort.least_count:
                    enter(&census, created[i])

    cdef void settle_rules(self, size_t first) noexcept nogil:
        cdef uint32_t* uses = self.grammar.uses
        cdef size_t symbol
        cdef Rule rule
        for symbol in range(first, self.grammar.symbol_count):
            rule = self.grammar.rules[symbol]
            uses[rule.left] -= min(uses[symbol], uses[rule.left])
            uses[rule.right] -= min(uses[symbol], uses[rule.right])
            self.batch[batch_slot(pair_of(rule.left, rule.right))] = 0


cdef inline size_t drain(Counted* slots, Counted* out) noexcept nogil:
    """Move the pairs in SWEEP slots to `out`, and return how many there were."""
    cdef size_t word, i, count = 0
    cdef uint64_t mask
    for word in range(<size_t>SWEEP // 16):
        mask = 0
        for i in range(16):
            mask |= <uint64_t>(slots[16 * word + i].count != 0) << i
        while mask:
            out[count] = slots[16 * word + lowest_bit(mask)]
            count += 1
            mask &= mask - 1
    memset(slots, 0, SWEEP * sizeof(Counted))
    return count
