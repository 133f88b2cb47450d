"""Gage's algorithm on one segment: count pairs, give the most frequent a byte value, repeat.

Three things make it fast and general. Pairs are counted on a sample. One pass merges a batch of
pairs. And when no value is unused, a rule takes a rare one, whose few uses go behind the escape.
Counts only steer the choices: the passes see every code, so a misleading sample costs size alone.
"""

from libc.string cimport memcpy, memset

from bpecompress._core.base.cursor cimport load16
from bpecompress._core.base.logarithms cimport float_bits
from bpecompress._core.simd.kernels cimport KERNEL_SLACK, ByteSet, add_to_set, evict, merge_pairs
from bpecompress._core.symbols.spelling cimport MAX_DEPTH, MAX_SYMBOL_SIZE, spelled_budget


cdef enum:
    STRIPE = 64  # Neighbouring pairs that a sample takes together.
    MAX_SAMPLE = 65535 // STRIPE * STRIPE  # Keeps every count within 16 bits.
    # A pass that saves less than one code in this many is the last.
    LEAST_SAVING = 1024
    # The 1994 decoder's stack has 30 bytes, and a symbol needs at most its depth plus one.
    CLASSIC_MAX_DEPTH = 29


cdef void sort_by_key(const uint32_t* items, size_t count, uint32_t* out) noexcept nogil:
    """Sort by the top byte, smallest first, keeping the order of equals."""
    cdef uint32_t starts[256]
    cdef uint32_t key_count, total = 0
    cdef size_t i
    memset(starts, 0, sizeof(starts))
    for i in range(count):
        starts[items[i] >> 24] += 1
    for i in range(256):
        key_count = starts[i]
        starts[i] = total
        total += key_count
    for i in range(count):
        out[starts[items[i] >> 24]] = items[i]
        starts[items[i] >> 24] += 1


cdef inline uint32_t count_key(uint32_t count) noexcept nogil:
    """A byte that grows with a 16-bit count: exact up to 31, then within one part in 16."""
    return count if count < 32 else (float_bits(count) >> 19) - ((127 + 3) << 4)


cdef class ByteLearner:
    """Learns segments of up to `capacity` bytes, one after another.

    A `classic` learner keeps to the 1994 format: no escape, and one meaning for each value.
    """

    def __cinit__(self, Effort effort, size_t capacity, bint classic=False):
        self.effort = effort
        self.effort.sample_size = min(effort.sample_size, <size_t>MAX_SAMPLE)
        self.classic, self.rule_size = classic, 2 if classic else sizeof(ByteRule)
        self.arena = Arena()
        self.codes = <uint8_t*>self.arena.take(capacity + KERNEL_SLACK)
        self.escaped = <uint8_t*>self.arena.take(capacity + KERNEL_SLACK)
        self.spare = <uint8_t*>self.arena.take(capacity + KERNEL_SLACK)
        self.pair_codes = <uint8_t*>self.arena.take_zeroed(1 << 16)
        self.pair_counts = <uint16_t*>self.arena.take_zeroed(sizeof(uint16_t) << 16)
        cdef size_t most_candidates = min(capacity, self.effort.sample_size) // 2 + 1
        self.candidates = <uint32_t*>self.arena.take(most_candidates * sizeof(uint32_t))
        self.ranked = <uint32_t*>self.arena.take(2 * most_candidates * sizeof(uint32_t))

    cdef const Segment* learn(self, const uint8_t* raw, size_t size) noexcept nogil:
        """The result is valid until the next call."""
        cdef Segment* segment = &self.segment
        cdef size_t first_rule, before, work = 0
        self.start(raw, size)
        while segment.code_count > 1 and work * 100 < size * self.effort.work_percent:
            first_rule, before = segment.rule_count, segment.code_count
            if self.choose_rules(self.count_pairs()) == 0:
                break
            if not self.classic:
                self.free_codes(first_rule)
            self.apply_rules(first_rule)
            work += before
            if (before - segment.code_count) * LEAST_SAVING < before:
                break
        segment.rules, segment.escaped, segment.codes = self.rules, self.escaped, self.codes
        return segment

    cdef void start(self, const uint8_t* raw, size_t size) noexcept nogil:
        cdef size_t i
        memcpy(self.codes, raw, size)
        self.segment.raw_size = self.segment.code_count = size
        self.segment.rule_count = self.segment.escaped_count = self.spelled_size = 0
        for i in range(256):
            self.values[i] = Value(size=1, depth=0, reserved=False)
        if self.classic:
            for i in range(size):
                self.values[self.codes[i]].reserved = True
            self.segment.escape = self.codes[0]  # Serves only as a value that no rule takes.

    cdef size_t count_pairs(self) noexcept nogil:
        """Count values and pairs on a sample, and list the pairs that might pay for a rule.

        Each candidate is `count << 16 | pair`. Returns how many there are.
        """
        cdef uint16_t* pair_counts = self.pair_counts
        cdef uint32_t* value_counts = self.value_counts
        cdef uint32_t* candidates = self.candidates
        cdef size_t pairs = self.segment.code_count - 1
        cdef size_t stripes = 1, width = pairs, step = 0
        if pairs > self.effort.sample_size:
            stripes, width = self.effort.sample_size // STRIPE, STRIPE
            step = pairs // stripes
            if step > STRIPE:
                step = (step - 1) | 1  # Odd, so as not to fall in step with fixed-size records.
        self.sampled = stripes * width

        cdef uint16_t count, enough = 2 + (self.rule_size - 1) * self.sampled // pairs
        cdef size_t stripe, i, pair, found = 0
        cdef const uint8_t* codes
        memset(value_counts, 0, sizeof(self.value_counts))
        for stripe in range(stripes):
            codes = self.codes + stripe * step
            for i in range(width):
                pair = load16(codes + i)
                count = pair_counts[pair] + 1
                value_counts[pair & 0xFF] += 1
                pair_counts[pair] = count
                candidates[found] = pair
                found += count == enough
        for i in range(found):
            candidates[i] |= <uint32_t>pair_counts[candidates[i]] << 16
        for stripe in range(stripes):
            codes = self.codes + stripe * step
            for i in range(width):
                pair_counts[load16(codes + i)] = 0
        return found

    cdef size_t rank_free_values(self, uint8_t* free) noexcept nogil:
        """List the values that a rule may take, rarest first, and return how many there are."""
        cdef uint32_t keyed[256]
        cdef uint32_t ranked[256]
        cdef size_t i, count = 0
        for i in reversed(range(256)):  # High values are free in runs, which suits the 1994 table.
            keyed[count] = count_key(self.value_counts[i]) << 24 | i
            count += not self.values[i].reserved
        sort_by_key(keyed, count, ranked)
        for i in range(count):
            free[i] = ranked[i] & 0xFF
        return count

    cdef size_t choose_rules(self, size_t candidate_count) noexcept nogil:
        """Add a batch of rules, the most frequent pair with the rarest value. Returns its size."""
        cdef uint8_t free[256]
        cdef size_t free_count = self.rank_free_values(free), next_free = 0
        cdef size_t first_rule = self.segment.rule_count
        cdef const uint32_t* value_counts = self.value_counts
        # Sampled uses of each value that the batch has claimed so far, as a left or a right half.
        cdef uint32_t as_left[256]
        cdef uint32_t as_right[256]
        cdef bint taken[256]
        memset(as_left, 0, sizeof(as_left))
        memset(as_right, 0, sizeof(as_right))
        memset(taken, 0, sizeof(taken))
        if not self.classic:
            if first_rule == 0:
                self.segment.escape = free[0]
                self.values[free[0]].reserved = True
                next_free = 1
            taken[self.segment.escape] = True

        cdef size_t i
        for i in range(candidate_count):
            self.ranked[i] = (255 - count_key(self.candidates[i] >> 16)) << 24 | i
        cdef uint32_t* order = self.ranked + candidate_count
        sort_by_key(self.ranked, candidate_count, order)

        cdef size_t count, overlap, gain, considered = 0, least_share = 0
        cdef uint32_t candidate
        cdef uint8_t left, right, code
        for i in range(candidate_count):
            candidate = self.candidates[order[i] & 0xFFFFFF]
            left, right, count = candidate & 0xFF, candidate >> 8 & 0xFF, candidate >> 16
            if taken[left] or taken[right]:
                continue
            considered += 1
            if considered > self.effort.batch_size or 100 * count < least_share:
                break
            # In "the", "th" and "he" compete. Estimate the share that earlier rules will get.
            overlap = (
                100 * as_right[left] // value_counts[left]
                + 100 * as_left[right] // (value_counts[right] + 1)
            )
            if overlap > self.effort.overlap_percent:
                continue
            while next_free < free_count and (
                as_left[free[next_free]] or as_right[free[next_free]]
                or free[next_free] == left or free[next_free] == right
            ):
                next_free += 1
            if next_free == free_count:
                break
            code = free[next_free]
            gain = count * (100 - overlap) // 100
            if left == right and count * 2 > value_counts[left]:
                gain = gain * 2 // 3  # Mostly runs, where only every second pair can be merged.
            if not self.pays(gain, value_counts[code]):
                continue
            if self.add_rule(ByteRule(code, left, right)):
                least_share = least_share or count * self.effort.least_percent
                as_left[left] += count
                as_right[right] += count
                taken[code] = True
                next_free += 1
        return self.segment.rule_count - first_rule

    cdef inline bint pays(self, size_t merged, size_t escaped) noexcept nogil:
        """Whether a rule is worth its bytes, given both counts on the sample."""
        cdef size_t pairs = self.segment.code_count - 1
        if self.sampled < pairs:
            # The top pair and the rarest value of a sample both look better than they are.
            escaped += 1 + escaped // 4
        return merged > escaped and (merged - escaped) * pairs > self.rule_size * self.sampled

    cdef bint add_rule(self, ByteRule rule) noexcept nogil:
        """Add a rule unless that would break a limit of the format."""
        cdef Value left = self.values[rule.left], right = self.values[rule.right]
        cdef Value joined = Value(
            size=left.size + right.size, depth=1 + max(left.depth, right.depth),
            reserved=self.classic,
        )
        if (
            self.segment.rule_count == MAX_BYTE_RULES
            or joined.size > MAX_SYMBOL_SIZE
            or joined.depth > (<uint32_t>CLASSIC_MAX_DEPTH if self.classic else <uint32_t>MAX_DEPTH)
            or self.spelled_size + joined.size > spelled_budget(self.segment.raw_size)
        ):
            return False
        self.values[rule.code] = joined
        self.spelled_size += joined.size
        self.rules[self.segment.rule_count] = rule
        self.segment.rule_count += 1
        return True

    cdef void free_codes(self, size_t first_rule) noexcept nogil:
        """Put every use of the values that the new rules take behind the escape."""
        cdef uint8_t escape = self.segment.escape
        cdef ByteSet freed
        cdef size_t i
        memset(&freed, 0, sizeof(freed))
        add_to_set(&freed, escape)
        for i in range(first_rule, self.segment.rule_count):
            add_to_set(&freed, self.rules[i].code)
        cdef uint8_t* moved = self.spare
        cdef size_t count = evict(self.codes, self.segment.code_count, &freed, escape, moved)

        # Escapes from earlier passes were moved too, and mark where their bytes belong.
        cdef const uint8_t* earlier = self.escaped
        cdef uint8_t value
        cdef bint is_earlier
        for i in range(count):
            value = moved[i]
            # A value keeps one displaced symbol. Once that is in use, no rule may push it out.
            self.values[value].reserved = True
            is_earlier = (value == escape) & (first_rule > 0)
            moved[i] = value ^ ((value ^ earlier[0]) & -is_earlier)
            earlier += is_earlier
        self.escaped, self.spare = moved, self.escaped
        self.segment.escaped_count = count

    cdef void apply_rules(self, size_t first_rule) noexcept nogil:
        cdef uint8_t key = self.segment.escape  # Never a rule's code, so no entry becomes 0.
        cdef size_t i
        for i in range(first_rule, self.segment.rule_count):
            self.pair_codes[load16(&self.rules[i].left)] = self.rules[i].code ^ key
        self.segment.code_count = merge_pairs(
            self.codes, self.segment.code_count, self.pair_codes, key, self.spare
        )
        self.codes, self.spare = self.spare, self.codes
        for i in range(first_rule, self.segment.rule_count):
            self.pair_codes[load16(&self.rules[i].left)] = 0
