"""Fits a shared table's groups, contexts and sets to the tokens of some samples.

All three are found as in k-means. Counting the tokens prices each head in each state, which is a
set and a context. Then each symbol moves to the group, each head to the context, or each sample to
the set, in which its tokens would cost least.
"""

cimport cython
from libc.stdint cimport UINT64_MAX, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.logarithms cimport BIT, log2_fixed
from bpecompress._core.base.scratch cimport Mark, Scratch, Workspace, checkpoint, take_zeroed
from bpecompress._core.coders.table_codes.decoder cimport LOOKUP_BITS
from bpecompress._core.coders.table_codes.encoder cimport Parse, parse_window
from bpecompress._core.coders.table_codes.format cimport (
    MAX_CONTEXTS, MAX_GROUPS, MAX_HEAD_BITS, MAX_HEADS, MAX_SETS, NO_HEAD, REPEAT_HEADS, WINDOW,
    Model, room_for,
)
from bpecompress._core.coders.table_codes.table cimport SharedTable
from bpecompress._core.coders.table_codes.tokens cimport Encoder, Token
from bpecompress._core.settings cimport TableSettings
from bpecompress.records._spelling cimport Records, check_records, raw_size

REPEAT_HEAD_COUNT = REPEAT_HEADS


cdef enum:
    UNIT = 64  # Prices are in this fraction of a bit, and smoothed counts of a token.
    LOG2_E = UNIT * 1443 // 1000
    # A state's counts are topped up by so many tokens, shared out as in the wider population.
    PRIOR = 48
    REACH = 5 * UNIT // 2  # A head that misses the look-up by less than this is brought within it.


cdef inline uint32_t log2_in_units(uint64_t value) noexcept nogil:
    return log2_fixed(value) // (BIT // UNIT)


cdef void smooth(
    uint32_t* weights, const uint32_t* counts, const uint32_t* wider, size_t count
) noexcept nogil:
    """No weight is 0, since other content may hold what the samples do not."""
    cdef uint64_t total = 0
    cdef size_t i
    for i in range(count):
        total += wider[i]
    for i in range(count):
        weights[i] = UNIT * counts[i] + <uint64_t>UNIT * PRIOR * wider[i] // total + 1


cdef inline int aimed_price(uint32_t price) noexcept nogil:
    """A pattern that is too long to be looked up takes as long to decode as two more tokens."""
    return min(price, <uint32_t>LOOKUP_BITS * UNIT) if price < LOOKUP_BITS * UNIT + REACH else price


cdef void find_lengths(uint8_t* lengths, const uint32_t* prices, size_t count) noexcept nogil:
    """Shorten patterns while there is room, first those that are furthest above their price."""
    cdef size_t head, room = room_for(0) - 1 - count
    cdef int excess = MAX_HEAD_BITS * UNIT
    memset(lengths, MAX_HEAD_BITS, count)
    while room and excess > -MAX_HEAD_BITS * UNIT:
        for head in range(count):
            if lengths[head] * UNIT - aimed_price(prices[head]) >= excess and (
                room_for(lengths[head]) <= room
            ):
                room -= room_for(lengths[head])
                lengths[head] -= 1
        excess -= UNIT // 8


cdef inline size_t cheapest(const uint64_t* prices, size_t count) noexcept nogil:
    cdef size_t i, best = 0
    for i in range(count):
        best = i if prices[i] < prices[best] else best
    return best


@cython.final
cdef class Fit:
    """The samples are `data[offsets[i]:offsets[i + 1]]`, and have under 2**24 tokens.

    A token is kept as an item: a repeat's head, or REPEAT_HEADS plus a symbol.
    """

    cdef Workspace workspace
    cdef View source
    cdef bytes offsets
    cdef Records samples
    cdef uint32_t* items
    cdef uint32_t* ends  # This and the next are by sample.
    cdef uint8_t* sets
    cdef uint32_t* uses  # This and the next are by item.
    cdef uint16_t* heads
    cdef uint8_t contexts[MAX_HEADS]
    cdef uint32_t* prices  # By state, then head.
    cdef size_t item_count, head_count, context_count, set_count

    def __cinit__(self, data, bytes offsets not None, size_t symbol_count):
        self.workspace, self.source, self.offsets = Workspace(), View(data), offsets
        self.samples = check_records(self.source, offsets)
        self.item_count = REPEAT_HEADS + symbol_count
        self.items = <uint32_t*>self.take(raw_size(&self.samples) * sizeof(uint32_t))
        self.ends = <uint32_t*>self.take((self.samples.count + 1) * sizeof(uint32_t))
        self.sets = <uint8_t*>self.take(self.samples.count)
        self.uses = <uint32_t*>self.take(self.item_count * sizeof(uint32_t))
        self.heads = <uint16_t*>self.take(self.item_count * sizeof(uint16_t))

    cdef void* take(self, size_t size) except NULL nogil:
        return take_zeroed(&self.workspace.scratch, size)

    def parse(self, SharedTable table not None, list efforts not None):
        """Spell the samples, with each effort in turn. Returns the uses of each symbol."""
        cdef Scratch* scratch = &self.workspace.scratch
        cdef Mark start = scratch.top
        cdef const Encoder* encoder = table.encoder()
        cdef const uint32_t* item_of = self.items_by_rank(table.model)
        cdef Mark mark = scratch.top
        cdef TableSettings settings
        cdef Parse parse
        cdef Token token
        cdef size_t sample, at, end, item, count = 0
        memset(self.uses, 0, self.item_count * sizeof(uint32_t))
        for sample in range(self.samples.count):
            settings, end = efforts[sample % len(efforts)], self.samples.offsets[sample + 1]
            for at in range(self.samples.offsets[sample], end, WINDOW):
                parse_window(
                    &parse, scratch, encoder, &settings.effort, self.samples.data + at,
                    min(end - at, <size_t>WINDOW), 0,
                )
                for token in parse.tokens[:parse.count]:
                    item = token.head
                    if item >= REPEAT_HEADS:
                        item = item_of[table.model.heads[item].base + token.extra]
                    self.items[count], count = item, count + 1
                    self.uses[item] += 1
                scratch.top = mark
                checkpoint(scratch, parse.count)
            self.ends[sample + 1] = count
        scratch.top = start
        return [uses for uses in self.uses[REPEAT_HEADS:self.item_count]]

    cdef uint32_t* items_by_rank(self, const Model* model) except NULL:
        cdef uint32_t* items = <uint32_t*>self.take(model.rank_count * sizeof(uint32_t))
        cdef size_t symbol, head
        for symbol in range(model.symbol_count):
            head = model.symbol_heads[symbol]
            if head != NO_HEAD:
                items[model.heads[head].base + model.offsets[symbol]] = REPEAT_HEADS + symbol
        return items

    def start(self, list groups, size_t group_count, size_t context_count, list sets):
        """`groups` is by symbol and counts from 1, with 0 for none. `sets` is by sample."""
        cdef size_t i
        self.head_count, self.context_count = REPEAT_HEADS + group_count, context_count
        self.set_count = max(sets, default=0) + 1
        if group_count > MAX_GROUPS or context_count > MAX_CONTEXTS or self.set_count > MAX_SETS:
            raise ValueError("a table cannot have so many groups, contexts or sets")
        self.prices = <uint32_t*>self.take(self.state_count() * self.head_count * sizeof(uint32_t))
        for i in range(<size_t>REPEAT_HEADS):
            self.heads[i] = i
        for i, group in enumerate(groups):
            self.heads[REPEAT_HEADS + i] = REPEAT_HEADS + group - 1 if group else NO_HEAD
        for i in range(REPEAT_HEADS, self.head_count):
            self.contexts[i] = i % context_count
        for i, set_ in enumerate(sets):
            self.sets[i] = set_

    cdef inline size_t state_count(self) noexcept nogil:
        return self.set_count * self.context_count

    cdef uint32_t* count_by_state(self, bint by_item) except NULL nogil:
        """The tokens of each state by head, or else those of each item by state."""
        cdef size_t sample, i, item, first, state, states = self.state_count()
        cdef uint32_t* counts = <uint32_t*>self.take(
            states * (self.item_count if by_item else self.head_count) * sizeof(uint32_t)
        )
        for sample in range(self.samples.count):
            state = first = self.sets[sample] * self.context_count
            for i in range(self.ends[sample], self.ends[sample + 1]):
                item = self.items[i]
                counts[
                    item * states + state if by_item else state * self.head_count + self.heads[item]
                ] += 1
                state = first + self.contexts[self.heads[item]]
        checkpoint(&self.workspace.scratch, self.ends[self.samples.count])
        return counts

    cdef int price_heads(self) except -1 nogil:
        """A state's counts lean on those of its context, and those on the counts of all."""
        cdef Mark mark = self.workspace.scratch.top
        cdef size_t context, set_, head, first, total, count = self.head_count
        cdef const uint32_t* counts = self.count_by_state(by_item=False)
        cdef uint32_t overall[MAX_HEADS]
        cdef uint32_t in_context[MAX_HEADS]
        cdef uint32_t weights[MAX_HEADS]
        for head in range(count):
            overall[head] = 1
        for head in range(self.state_count() * count):
            overall[head % count] += counts[head]
        for context in range(self.context_count):
            memset(in_context, 0, sizeof(in_context))
            for set_ in range(self.set_count):
                for head in range(count):
                    in_context[head] += counts[(set_ * self.context_count + context) * count + head]
            smooth(in_context, in_context, overall, count)
            for set_ in range(self.set_count):
                first, total = (set_ * self.context_count + context) * count, 0
                smooth(weights, counts + first, in_context, count)
                for head in range(count):
                    total += weights[head]
                for head in range(count):
                    self.prices[first + head] = min(
                        log2_in_units(total) - log2_in_units(weights[head]),
                        <uint32_t>MAX_HEAD_BITS * UNIT,
                    )
        self.workspace.scratch.top = mark
        return 0

    def choose_sets(self):
        cdef uint64_t prices[MAX_SETS]
        cdef size_t sample, set_, i, head, context
        cdef const uint32_t* first
        cdef size_t set_size = self.context_count * self.head_count
        with nogil:
            self.price_heads()
            for sample in range(self.samples.count):
                memset(prices, 0, sizeof(prices))
                context = 0
                for i in range(self.ends[sample], self.ends[sample + 1]):
                    head = self.heads[self.items[i]]
                    first = self.prices + context * self.head_count + head
                    for set_ in range(self.set_count):
                        prices[set_] += first[set_ * set_size]
                    context = self.contexts[head]
                self.sets[sample] = cheapest(prices, self.set_count)

    cdef uint64_t* price_followers(self) except NULL nogil:
        """What the tokens after each item would cost, if it led to each context."""
        cdef size_t sample, i, context, count = self.context_count
        cdef uint64_t* followers = <uint64_t*>self.take(self.item_count * count * sizeof(uint64_t))
        cdef const uint32_t* prices
        cdef uint64_t* sums
        for sample in range(self.samples.count):
            for i in range(self.ends[sample] + 1, self.ends[sample + 1]):
                prices = self.prices + self.sets[sample] * count * self.head_count
                prices += self.heads[self.items[i]]
                sums = followers + self.items[i - 1] * count
                for context in range(count):
                    sums[context] += prices[context * self.head_count]
        return followers

    def choose_contexts(self):
        cdef Mark mark = self.workspace.scratch.top
        cdef size_t item, head, context, count = self.context_count
        cdef uint64_t* prices = <uint64_t*>self.take(self.head_count * count * sizeof(uint64_t))
        cdef const uint64_t* followers
        with nogil:
            self.price_heads()
            followers = self.price_followers()
            for item in range(self.item_count):
                for context in range(count):
                    prices[self.heads[item] * count + context] += followers[item * count + context]
            for head in range(self.head_count):
                self.contexts[head] = cheapest(prices + head * count, count)
        self.workspace.scratch.top = mark

    def choose_groups(self, list symbols, list capacities=None):
        """Move these symbols, in this order. Returns the members and the uses of each group.

        With no `capacities`, a symbol also pays for making the codes of a group's others longer.
        """
        cdef Mark mark = self.workspace.scratch.top
        cdef size_t group, item, state, context, count = self.head_count - REPEAT_HEADS
        cdef size_t states = self.state_count()
        cdef uint32_t[MAX_GROUPS] members, uses, widths, crowding, room
        cdef uint64_t prices[MAX_GROUPS]
        cdef const uint32_t* row
        cdef uint32_t tally
        self.price_heads()
        cdef const uint32_t* counts = self.count_by_state(by_item=True)
        cdef const uint64_t* followers = self.price_followers()
        self.count_members(members, uses)
        for group in range(count):
            room[group] = capacities[group] if capacities else len(symbols)
            widths[group] = log2_in_units(room[group] if capacities else members[group])
            crowding[group] = 0 if capacities else LOG2_E * uses[group] // max(members[group], 1)
        for symbol in symbols:
            item = REPEAT_HEADS + symbol
            for group in range(count):
                context = self.contexts[REPEAT_HEADS + group]
                prices[group] = followers[item * self.context_count + context]
                prices[group] += <uint64_t>self.uses[item] * widths[group] + crowding[group]
            for state in range(states):
                tally = counts[item * states + state]
                row = self.prices + state * self.head_count + REPEAT_HEADS
                for group in range(count if tally else 0):
                    prices[group] += <uint64_t>tally * row[group]
            for group in range(count):
                prices[group] = prices[group] if room[group] else UINT64_MAX
            group = cheapest(prices, count)
            self.heads[item], room[group] = REPEAT_HEADS + group, room[group] - 1
        self.workspace.scratch.top = mark
        self.count_members(members, uses)
        return [(members[group], uses[group]) for group in range(count)]

    cdef void count_members(self, uint32_t* members, uint32_t* uses) noexcept:
        cdef size_t item
        memset(members, 0, MAX_GROUPS * sizeof(uint32_t))
        memset(uses, 0, MAX_GROUPS * sizeof(uint32_t))
        for item in range(REPEAT_HEADS, self.item_count):
            if self.heads[item] != NO_HEAD:
                members[self.heads[item] - REPEAT_HEADS] += 1
                uses[self.heads[item] - REPEAT_HEADS] += self.uses[item]

    def result(self):
        """The patterns' lengths, each symbol's group, each head's context, and the contexts."""
        cdef Mark mark = self.workspace.scratch.top
        cdef size_t state, head, count = self.head_count
        cdef uint8_t* lengths = <uint8_t*>self.take(self.state_count() * count)
        self.price_heads()
        for state in range(self.state_count()):
            find_lengths(lengths + state * count, self.prices + state * count, count)
        groups = [
            head and head + 1 - REPEAT_HEADS for head in self.heads[REPEAT_HEADS:self.item_count]
        ]
        stated = lengths[:self.state_count() * count]
        self.workspace.scratch.top = mark
        return stated, groups, self.contexts[:count], self.context_count
