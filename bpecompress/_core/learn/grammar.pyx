"""What the wide-code encoder works on: rules, and the sequence of symbols that spells the data."""

from struct import pack

from libc.string cimport memcpy, memset

from bpecompress._core.symbols.expansion cimport SLOT_TEXT
from bpecompress._core.symbols.spelling cimport LITERALS, MAX_DEPTH, MAX_SYMBOL_SIZE, spelled_budget


cdef enum:
    # Tighter than the format's limit, since the matcher takes up to 64 bytes for each.
    MOST_SPELLED = 1 << 22

# What pruning does with a symbol.
cdef enum:
    DROPPED
    NEEDED  # Only as a half of other rules.
    KEPT


cdef class Grammar:
    """Starts with no rules, and the bytes of `raw` as its sequence.

    `offsets`, which are int64, mark records in `raw`. Each is then followed by a BREAK.
    """

    def __cinit__(self, raw, offsets=None, size_t max_size=MAX_SYMBOL_SIZE):
        self.source, self.arena, self.has_breaks = View(raw), Arena(), offsets is not None
        self.held = bytes(offsets) if self.has_breaks else pack("2q", 0, self.source.size)
        self.offsets, self.record_count = <int64_t*><char*>self.held, len(self.held) // 8 - 1
        cdef size_t i, record, length = 0
        cdef int64_t least = 0
        for record in range(self.record_count + 1):
            if not least <= self.offsets[record] <= <int64_t>self.source.size:
                raise ValueError("the offsets of the records are out of order")
            least = self.offsets[record]
        cdef size_t room = (
            1 + self.raw_size() + self.record_count + SEQUENCE_SLACK
        ) * sizeof(uint16_t)
        self.passes = <uint16_t*>self.arena.take((BREAK + 1) * sizeof(uint16_t))
        self.rules = <Rule*>self.arena.take((BREAK + 1) * sizeof(Rule))
        self.uses = <uint32_t*>self.arena.take((BREAK + 1) * sizeof(uint32_t))
        self.sizes = <uint16_t*>self.arena.take((BREAK + 1) * sizeof(uint16_t))
        self.depths = <uint8_t*>self.arena.take(BREAK + 1)
        self.sequence = <uint16_t*>self.arena.take(room) + 1
        self.spare = <uint16_t*>self.arena.take(room) + 1
        self.max_size = max_size
        self.spelled_limit = min(spelled_budget(self.raw_size()), <size_t>MOST_SPELLED)
        self.symbol_count = LITERALS
        cdef const uint8_t* data
        cdef uint16_t* symbols = self.spare
        cdef size_t size
        with nogil:
            for i in range(<size_t>LITERALS):
                self.sizes[i], self.depths[i] = 1, 0
            for record in range(self.record_count):
                data = self.source.data + self.offsets[record]
                size = self.offsets[record + 1] - self.offsets[record]
                for i in range(size):
                    symbols[length + i] = data[i]
                symbols[length + size] = BREAK
                length += size + self.has_breaks
            self.adopt_spare(length)
            self.count_uses()

    cdef bint add_rule(self, Rule rule) noexcept nogil:
        """Add a rule, as yet unused, unless that would break a limit."""
        cdef size_t symbol = self.symbol_count
        cdef size_t size = self.sizes[rule.left] + self.sizes[rule.right]
        cdef size_t depth = 1 + max(self.depths[rule.left], self.depths[rule.right])
        if (
            symbol == BREAK or size > self.max_size or depth > MAX_DEPTH
            or self.spelled_size + size > self.spelled_limit
        ):
            return False
        self.rules[symbol], self.uses[symbol], self.passes[symbol] = rule, 0, self.pass_number
        self.sizes[symbol], self.depths[symbol] = size, depth
        self.spelled_size += size
        self.symbol_count += 1
        return True

    cdef void adopt_spare(self, size_t length) noexcept nogil:
        self.sequence, self.spare = self.spare, self.sequence
        (self.sequence - 1)[0] = self.sequence[length] = BREAK
        self.length = length

    cdef void count_uses(self) noexcept nogil:
        cdef uint32_t* uses = self.uses
        cdef size_t i
        memset(uses, 0, self.symbol_count * sizeof(uint32_t))
        uses[BREAK] = 0
        for i in range(self.length):
            uses[self.sequence[i]] += 1

    def prune(self, size_t split_up_to=0):
        """Undo the rules that cost more than they save, and that no other rule needs.

        Symbols too long for a slot, but of at most `split_up_to` bytes, leave the sequence too.
        """
        cdef Arena arena = Arena()
        cdef uint8_t* fates = <uint8_t*>arena.take_zeroed(BREAK + 1)
        cdef uint16_t* number = <uint16_t*>arena.take((BREAK + 1) * sizeof(uint16_t))
        cdef size_t count = self.symbol_count
        cdef size_t symbol, i
        cdef uint16_t* out = self.spare
        cdef Rule* rules = <Rule*>arena.take(count * sizeof(Rule))
        cdef uint32_t uses
        with nogil:
            self.count_uses()
            decide_fates(self, split_up_to, fates)
            memcpy(rules, self.rules, count * sizeof(Rule))
            self.symbol_count, self.spelled_size = LITERALS, 0
            number[BREAK] = BREAK
            for symbol in range(count):
                number[symbol] = symbol if symbol < LITERALS else self.symbol_count
                if symbol >= LITERALS and fates[symbol] != DROPPED:
                    uses, self.pass_number = self.uses[symbol], self.passes[symbol]
                    self.add_rule(Rule(number[rules[symbol].left], number[rules[symbol].right]))
                    self.uses[number[symbol]] = uses
            for i in range(self.length):
                out = append_kept(out, self.sequence[i], rules, fates, number)
            self.adopt_spare(out - self.spare)


cdef void decide_fates(Grammar grammar, size_t split_up_to, uint8_t* fates) noexcept nogil:
    """Also hands the uses of each symbol that leaves the sequence to its halves."""
    cdef uint32_t* uses = grammar.uses
    cdef size_t symbol, length = grammar.length
    cdef int64_t saving, cost = rule_cost(grammar.symbol_count)
    cdef Rule rule
    memset(fates, KEPT, LITERALS)
    fates[BREAK] = KEPT
    for symbol in reversed(range(<size_t>LITERALS, grammar.symbol_count)):
        rule = grammar.rules[symbol]
        saving = (
            code_cost(uses[rule.left] + uses[symbol], length)
            + code_cost(uses[rule.right] + uses[symbol], length)
            - code_cost(uses[symbol], length)
        )
        if not SLOT_TEXT < grammar.sizes[symbol] <= split_up_to and (
            fates[symbol] == NEEDED or uses[symbol] * max(saving, BIT) > cost
        ):
            fates[symbol] = KEPT
        else:
            uses[rule.left] += uses[symbol]
            uses[rule.right] += uses[symbol]
            uses[symbol] = 0
        if fates[symbol] != DROPPED:
            fates[rule.left] = max(fates[rule.left], <uint8_t>NEEDED)
            fates[rule.right] = max(fates[rule.right], <uint8_t>NEEDED)


cdef inline uint16_t* append_kept(
    uint16_t* out, uint16_t symbol, const Rule* rules, const uint8_t* fates, const uint16_t* number
) noexcept nogil:
    while fates[symbol] != KEPT:
        out = append_kept(out, rules[symbol].left, rules, fates, number)
        symbol = rules[symbol].right
    out[0] = number[symbol]
    return out + 1
