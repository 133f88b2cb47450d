"""Learns the short, frequent rules on a sample, and spells all the text in them by longest match.

That is several times as fast as making the learner's passes over all of it.
"""

from libc.stdint cimport uint16_t, uint64_t
from libc.string cimport memmove

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.scratch cimport Mark, blank_table, take
from bpecompress._core.base.stripes cimport stripe_start
from bpecompress._core.learn.grammar cimport BREAK, adopt_spare
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.symbols.spelling cimport Rule


cdef extern from *:
    const uint64_t MIXER "0x9E3779B97F4A7C15ULL"  # It is odd, so all products differ.

# A key's hash has 64 bits. The top SLOT_BITS name its slot, which holds the others. That leaves
# room in the slot for the symbol, and for a bit that tells the keys of 8 bytes from the shorter
# ones.
cdef enum:
    SLOT_BITS = 15
    MOST_MATCHED_SYMBOLS = 1 << SLOT_BITS - 1
    IS_FULL = MOST_MATCHED_SYMBOLS
    CURSORS = 4  # A step waits for the one before it, so this many stretches take turns.
    SHARE = 1 << 13

cdef enum:
    SAMPLE_STRIPE = 512
    # A smaller sample gives too few rules to be worth taking. It must be larger if learning will
    # not resume and add to them.
    LEAST_SAMPLE = 1 << 13
    LEAST_SOLE_SAMPLE = 1 << 16
    # How the sample is learned. It is the same at every level, so that a higher one starts from the
    # same rules: which of several equally good splits of a word wins is a matter of chance.
    SAMPLE_STEP_PERMILLE = 200
    SAMPLE_OVERLAP_PERCENT = 5
    SAMPLE_CODE_BONUS = 2
    LEAST_SAMPLED_COUNT = 4


cdef inline uint64_t hash_of(uint64_t word, size_t size) noexcept nogil:
    """Of the first `size` bytes of `word`. A shorter key holds its size in the unused bytes."""
    return (word if size == LONGEST_MATCH else word << 8 * (LONGEST_MATCH - size) | size) * MIXER


cdef inline uint64_t rest_of(uint64_t hash_, size_t size) noexcept nogil:
    return hash_ << SLOT_BITS | (<uint64_t>IS_FULL if size == LONGEST_MATCH else 0)


cdef inline size_t step(
    const uint64_t* table, const uint8_t* sizes, const Text* text, size_t at, size_t room,
    uint16_t* out,
) noexcept nogil:
    """Write the longest symbol at `at` that has at most `room` bytes, and return its end."""
    cdef uint16_t within[LONGEST_MATCH + 1]
    cdef uint64_t hash_, found, word = load64(text.data + at), best = word & 0xFF
    cdef size_t size
    within[0], within[1] = BREAK, best
    for size in range(2, <size_t>LONGEST_MATCH + 1):
        hash_ = hash_of(word, size)
        found = table[hash_ >> 64 - SLOT_BITS] ^ rest_of(hash_, size)
        best = found if found < MOST_MATCHED_SYMBOLS else best
        within[size] = best
    out[0] = within[room]
    return at + sizes[within[room]]


cdef size_t spell(
    const uint64_t* table, const uint8_t* sizes, Text text, uint16_t* out
) noexcept nogil:
    """Each cursor writes to its own share of `out`. Returns the length once those are joined."""
    cdef size_t places[CURSORS]
    cdef size_t ends[CURSORS]
    cdef size_t i, _, at, done, safe, length = 0, start = 0, chunk, share
    while start < text.size:
        # The cursors advance at different speeds, and what one has left goes alone. Short shares
        # keep that small.
        chunk = min(text.size - start, <size_t>CURSORS * SHARE)
        share, done = chunk // CURSORS, 0
        for i in range(<size_t>CURSORS):
            places[i], ends[i] = start + i * share, start + (i + 1) * share
        start = ends[CURSORS - 1] = start + chunk
        while True:
            safe = share
            for i in range(<size_t>CURSORS):
                safe = min(safe, (ends[i] - places[i]) // LONGEST_MATCH)
            if safe == 0:
                break
            for _ in range(safe):
                for i in range(<size_t>CURSORS):
                    at = places[i]
                    places[i] = step(
                        table, sizes, &text, at, text.room[at], out + length + i * share + done
                    )
                done += 1
        chunk = length
        for i in range(<size_t>CURSORS):
            memmove(out + length, out + chunk + i * share, done * sizeof(uint16_t))
            length, at = length + done, places[i]
            while at < ends[i]:
                at = step(table, sizes, &text, at, min(text.room[at], ends[i] - at), out + length)
                length += 1
    return length


cdef int spell_by_longest_match(
    Grammar* grammar, Scratch* scratch, const Text* text
) except -1 nogil:
    """No symbol may be longer than LONGEST_MATCH. The uses are those of a sample."""
    cdef Mark mark = scratch.top
    cdef size_t symbol, slot, holder
    cdef size_t count = min(grammar.symbol_count, <size_t>MOST_MATCHED_SYMBOLS)
    cdef uint64_t* table = <uint64_t*>blank_table(scratch)
    cdef uint64_t* words = <uint64_t*>take(scratch, count * sizeof(uint64_t))
    cdef uint16_t* slots = <uint16_t*>take(scratch, count * sizeof(uint16_t))
    cdef uint8_t* sizes = <uint8_t*>take(scratch, BREAK + 1)
    cdef uint64_t hash_
    cdef Rule rule
    sizes[BREAK] = 1
    for symbol in range(<size_t>LITERALS):
        words[symbol], sizes[symbol] = symbol, 1
    for symbol in range(<size_t>LITERALS, count):
        rule, sizes[symbol] = grammar.rules[symbol], grammar.sizes[symbol]
        words[symbol] = words[rule.left] | words[rule.right] << 8 * sizes[rule.left]
        hash_ = hash_of(words[symbol], sizes[symbol])
        slot = slots[symbol] = hash_ >> 64 - SLOT_BITS
        # Of two symbols with one slot, the more used one is kept.
        holder = table[slot] % MOST_MATCHED_SYMBOLS
        if holder == 0 or grammar.uses[symbol] > grammar.uses[holder]:
            table[slot] = rest_of(hash_, sizes[symbol]) | symbol

    adopt_spare(grammar, spell(table, sizes, text[0], grammar.spare))
    for symbol in range(<size_t>LITERALS, count):
        table[slots[symbol]] = 0
    scratch.top = mark
    return 0


cdef inline void copy_literals(
    uint16_t* out, const Text* text, size_t start, size_t size
) noexcept nogil:
    cdef const uint8_t* data = text.data + start
    cdef const uint8_t* room = text.room + start
    cdef size_t i
    for i in range(size):
        out[i] = data[i] | -<uint16_t>(room[i] == 0)  # A BREAK has all bits set.


cdef void spell_text_in_literals(Grammar* grammar, const Text* text) noexcept nogil:
    copy_literals(grammar.spare, text, 0, text.size)
    adopt_spare(grammar, text.size)


cdef bint learn_from_sample(
    Grammar* grammar, Scratch* scratch, const Text* text, const WideEffort* effort
) except -1 nogil:
    """Returns false, and does nothing, if the effort takes no sample or the text is too short."""
    cdef size_t least = <size_t>LEAST_SAMPLE if effort.resumes else <size_t>LEAST_SOLE_SAMPLE
    cdef size_t sampling = min(effort.sampling, text.size // least)
    if sampling < 2:
        return False
    cdef size_t stripe, stripes = text.size // (sampling * SAMPLE_STRIPE)
    cdef size_t max_size = grammar.max_size
    cdef uint16_t* out = grammar.spare
    for stripe in range(stripes):
        copy_literals(
            out, text, stripe_start(stripe, sampling * SAMPLE_STRIPE, SAMPLE_STRIPE), SAMPLE_STRIPE
        )
        out[SAMPLE_STRIPE - 1] = BREAK
        out += SAMPLE_STRIPE
    adopt_spare(grammar, out - grammar.spare)
    cdef WideEffort for_sample = effort[0]
    for_sample.step_permille = SAMPLE_STEP_PERMILLE
    for_sample.overlap_percent = SAMPLE_OVERLAP_PERCENT
    for_sample.least_count, for_sample.least_saving = LEAST_SAMPLED_COUNT, 0
    for_sample.code_bonus = SAMPLE_CODE_BONUS if effort.code_bonus else 0
    grammar.max_size = LONGEST_MATCH
    learn(grammar, scratch, &for_sample)
    grammar.max_size = max_size
    if 16 * grammar.length > 15 * stripes * SAMPLE_STRIPE:  # So few rules are not worth a search.
        grammar.symbol_count, grammar.spelled_size = LITERALS, 0
        spell_text_in_literals(grammar, text)
    else:
        spell_by_longest_match(grammar, scratch, text)
    return True
