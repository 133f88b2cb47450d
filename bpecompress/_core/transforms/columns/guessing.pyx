"""Gives each column the form, and the guesses, that make it cheapest.

Guesses are ranked on a sample, and the best one must then prove itself on the whole column.
"""

from libc.stdint cimport INT64_MAX, uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.hints cimport select
from bpecompress._core.base.logarithms cimport BIT, bit_length
from bpecompress._core.base.sampling cimport slice_start
from bpecompress._core.base.scratch cimport Mark, checkpoint, take, take_zeroed
from bpecompress._core.cost.estimator cimport price_alone
from bpecompress._core.entropy.histogram cimport Histogram, count_values
from bpecompress._core.transforms.columns.column cimport (
    IS_NEW, Guess, latest_value, word_number, words_of
)
from bpecompress._core.transforms.columns.format cimport (
    AS_BASE, AS_GUESSED, FIRST_WORD, KEY_NUMBER, KEY_WORD, MAX_MEMORY_BITS, MAX_PATTERNS, NEW_WORD,
    NO_PARTNER, PLAIN, low_bit_count, most_entries, slot_for, wide_token, wrapped,
)
from bpecompress._core.transforms.numbers.fields cimport zigzag


cdef enum:
    SLICES = 4
    LEAST_SAMPLE = 64
    MOST_PARTNERS = 64
    TOKEN_COST = 6 * BIT  # A token takes about this much in a table of frequencies.
    # Numbers and partners take time to decode, so they must save so much for the column, and so
    # much for each value. A partner's is for each percent that the level asks columns to save.
    FIXED_COST = 24 * BIT
    NUMBER_COST = BIT // 4
    PARTNER_COST = BIT // 160


# Some of a column's values, side by side with what other columns had at the time.
cdef struct Sample:
    size_t count
    uint32_t* indices  # In the column.
    uint32_t* uses
    int64_t* numbers
    uint64_t* others
    uint64_t* memory
    int64_t* differences
    int64_t partner_cost  # For each value.


cdef struct Chooser:
    Column* columns
    const Value* values
    const ColumnEffort* effort
    Sample sample
    size_t slots_left
    size_t patterns_left
    uint8_t* is_partner  # By column. It is all zeros between uses.


cdef inline int64_t price_as_numbers(const Column* column, int64_t numbers_price) noexcept nogil:
    return (
        column.patterns_price + column.pattern_guess.price + numbers_price
        + <int64_t>column.number_count * NUMBER_COST + FIXED_COST
    )


cdef int64_t price_of(const Column* column) noexcept nogil:
    if column.has_numbers:
        return price_as_numbers(column, column.number_guess.price)
    return column.text_price + column.word_guess.price


cdef void take_sample(
    Sample* sample, const Column* column, const Words* words, size_t size, bint of_numbers
) noexcept nogil:
    """A sample of numbers leaves out the values that have none."""
    cdef size_t i, at, start, count = 0, slices = 1 if size >= column.count else <size_t>SLICES
    size = min(size, column.count) // slices
    for i in range(slices):
        start = slice_start(i, slices, size, column.count)
        for at in range(start, start + size):
            sample.indices[count], sample.uses[count] = at, words.uses[at]
            if of_numbers:
                sample.numbers[count] = column.numbers[at]
            count += not of_numbers or words.known[word_number(words.uses[at])].text[0] != PLAIN
    sample.count = count


cdef void look_across(
    Sample* sample, const Column* column, const Column* partner, bint at_word
) noexcept nogil:
    cdef Column other = partner[0]  # A copy can stay in registers.
    cdef size_t i, before = 0
    for i in range(sample.count):
        sample.others[i] = latest_value(&other, at_word, column.places[sample.indices[i]], &before)


cdef inline size_t count_integer(Histogram* tokens, uint64_t integer) noexcept nogil:
    """Returns how many low bits it takes."""
    cdef uint32_t low_count = low_bit_count(integer)
    tokens.counts[wide_token(integer, low_count)] += 1
    return low_count


cdef int64_t price_integers(
    const Histogram* tokens, size_t low_bits, const Sample* sample, size_t whole_count,
    const Guess* guess,
) noexcept nogil:
    """The price of the whole column's, going by the sample's."""
    cdef int64_t price = price_alone(tokens, sample.count) + <int64_t>low_bits * BIT
    price = price * 16 // sample.count * whole_count // 16 + count_values(tokens) * TOKEN_COST
    if guess.role:
        price += <int64_t>whole_count * sample.partner_cost + FIXED_COST
    return price


cdef void price_words(Sample* sample, size_t whole_count, Guess* guess) noexcept nogil:
    """With a key, the sample's `others` must be that column's."""
    cdef Histogram tokens
    cdef uint64_t* slot
    cdef uint64_t word, integer
    cdef size_t i, low_bits = 0
    memset(&tokens, 0, sizeof(tokens))
    memset(sample.memory, 0, sizeof(uint64_t) << guess.memory_bits)
    for i in range(sample.count):
        slot, word = sample.memory + slot_for(sample.others[i], guess.memory_bits), sample.uses[i]
        integer = select(guess.uses_memory & (slot[0] == word), AS_GUESSED, FIRST_WORD + word)
        low_bits += count_integer(&tokens, select(word >= IS_NEW, NEW_WORD, integer))
        slot[0] = word_number(word)
    guess.price = price_integers(&tokens, low_bits, sample, whole_count, guess)


cdef int64_t middle_of(const int64_t* numbers, size_t count) noexcept nogil:
    """The median of a few of them."""
    cdef int64_t picks[9]
    cdef int64_t pick
    cdef size_t i, j
    for i in range(9):
        pick = numbers[(2 * i + 1) * count // 18]
        for j in range(i):
            picks[j], pick = min(picks[j], pick), max(picks[j], pick)
        picks[i] = pick
    return picks[4]


cdef void price_numbers(Sample* sample, size_t whole_count, Guess* guess) noexcept nogil:
    """This also sets the bias. With a key or a base, the sample's `others` must be its values."""
    cdef Histogram tokens
    cdef uint64_t* slot
    cdef uint64_t rise, base_mask = -<uint64_t>(guess.role == AS_BASE)
    cdef uint64_t mask = -<uint64_t>guess.uses_memory
    cdef size_t i, low_bits = 0
    guess.price = INT64_MAX // 4
    if sample.count == 0:
        return
    memset(&tokens, 0, sizeof(tokens))
    memset(sample.memory, 0, sizeof(uint64_t) << guess.memory_bits)
    for i in range(sample.count):
        slot = sample.memory + slot_for(sample.others[i], guess.memory_bits)
        rise = sample.numbers[i] - (sample.others[i] & base_mask)
        sample.differences[i], slot[0] = wrapped(rise - (slot[0] & mask)), rise
    guess.bias = middle_of(sample.differences, sample.count)
    for i in range(sample.count):
        low_bits += count_integer(&tokens, zigzag(wrapped(sample.differences[i] - guess.bias), 8))
    guess.price = price_integers(&tokens, low_bits, sample, whole_count, guess)


cdef inline void consider(
    Guess* best, Guess guess, Sample* sample, const Column* column, bint of_numbers
) noexcept nogil:
    if of_numbers:
        price_numbers(sample, column.number_count, &guess)
    else:
        price_words(sample, column.count, &guess)
    if guess.price < best.price:
        best[0] = guess


cdef inline Guess no_guess(bint uses_memory) noexcept nogil:
    return Guess(uses_memory, 0, NO_PARTNER, 0, 0, INT64_MAX // 4)


cdef Guess guess_alone(
    Sample* sample, const Column* column, const Words* words, size_t size, bint of_numbers
) noexcept nogil:
    """The better of no guess at all, and the value before."""
    cdef Guess best = no_guess(False)
    take_sample(sample, column, words, size, of_numbers)
    if sample.count == 0:  # All the column's numbers lie between the slices.
        take_sample(sample, column, words, column.count, of_numbers)
    consider(&best, no_guess(False), sample, column, of_numbers)
    consider(&best, no_guess(True), sample, column, of_numbers)
    return best


cdef size_t list_partners(Chooser* chooser, size_t number, uint32_t* partners) noexcept nogil:
    """The column itself, and the earlier ones that come just before two of its values."""
    cdef const Column* column = chooser.columns + number
    cdef size_t third, place, other, i, count = 1
    cdef size_t most = min(chooser.effort.partners, <size_t>MOST_PARTNERS, column.count // 8)
    partners[0], chooser.is_partner[number] = number, True
    for third in range(1, 3):
        place = column.places[column.count * third // 3]
        for i in range(min(place, 2 * most)):
            other = chooser.values[place - 1 - i].column
            if count < most * (third + 2) // 4 and other < number and not chooser.is_partner[other]:
                chooser.is_partner[other] = chooser.columns[other].words.count > 1
                partners[count], count = other, count + chooser.is_partner[other]
    for i in range(count):
        chooser.is_partner[partners[i]] = False
    return count


cdef inline uint32_t memory_bits_for(const Column* key, bint at_word, size_t count) noexcept nogil:
    """Enough slots for the key's values, of which `count` look-ups can meet no more than that."""
    cdef size_t values = words_of(key).count if at_word else key.words.count
    return min(bit_length(2 * min(values, count)), <uint32_t>MAX_MEMORY_BITS)


cdef void guess_from_partners(
    Chooser* chooser, size_t number, const Words* words, Guess* chosen, bint of_numbers
) noexcept nogil:
    """Replace the chosen guess if one from another column is cheaper."""
    cdef Column* column = chooser.columns + number
    cdef const Column* other
    cdef Sample* sample = &chooser.sample
    cdef uint32_t partners[MOST_PARTNERS]
    cdef size_t i, partner
    cdef bint at_word, of_patterns = words == &column.patterns and not of_numbers
    cdef Guess guess, best = no_guess(False)
    if not chooser.effort.partners or (
        chosen.price < <int64_t>column.count * sample.partner_cost + 4 * FIXED_COST
    ):
        return
    column.has_numbers = words == &column.patterns  # It may be its own partner, in this form.
    cdef size_t size = max(column.count // chooser.effort.sampling, <size_t>LEAST_SAMPLE)
    take_sample(sample, column, words, min(size, chooser.effort.most_sampled), of_numbers)
    for i in range(list_partners(chooser, number, partners)):
        partner, other = partners[i], chooser.columns + partners[i]
        at_word = of_patterns or not other.has_numbers
        look_across(sample, column, other, at_word)
        if 2 * other.words.count <= other.count or of_patterns:  # A key must recur.
            guess = no_guess(True)
            guess.partner, guess.role = partner, KEY_WORD if at_word else KEY_NUMBER
            guess.memory_bits = memory_bits_for(other, at_word, sample.count)
            consider(&best, guess, sample, column, of_numbers)
        if of_numbers and other.has_numbers and partner != number:
            guess = no_guess(False)
            guess.partner, guess.role = partner, AS_BASE
            consider(&best, guess, sample, column, True)
            guess.uses_memory = True
            consider(&best, guess, sample, column, True)
    # A memory is far better on the whole column than on a sample, so it may seem a little worse.
    if best.role == NO_PARTNER or best.price > chosen.price + chosen.price // 4:
        return
    other, at_word = chooser.columns + best.partner, best.role == KEY_WORD
    best.memory_bits = 0 if best.role == AS_BASE else memory_bits_for(other, at_word, column.count)
    if <size_t>1 << best.memory_bits <= chooser.slots_left:
        take_sample(sample, column, words, column.count, of_numbers)
        look_across(sample, column, other, at_word)
        consider(chosen, best, sample, column, of_numbers)
        chooser.slots_left -= <size_t>1 << chosen.memory_bits


cdef void settle_form(Chooser* chooser, Column* column) noexcept nogil:
    column.has_numbers = (
        column.numbers != NULL and column.patterns.count <= chooser.patterns_left
        and price_as_numbers(column, column.number_guess.price)
        < column.text_price + column.word_guess.price
    )


cdef void improve(Chooser* chooser, size_t number) noexcept nogil:
    """Look for partners in each form that could still win. Earlier columns are final by now."""
    cdef Column* column = chooser.columns + number
    settle_form(chooser, column)
    if column.text_price < price_of(column):
        guess_from_partners(chooser, number, &column.words, &column.word_guess, False)
        settle_form(chooser, column)
    if column.numbers and price_as_numbers(column, 0) < price_of(column):
        guess_from_partners(chooser, number, &column.patterns, &column.number_guess, True)
        settle_form(chooser, column)
    if column.has_numbers:
        guess_from_partners(chooser, number, &column.patterns, &column.pattern_guess, False)
        chooser.patterns_left -= column.patterns.count


cdef int choose_forms(
    Column* columns, size_t count, Scratch* scratch, const Value* values, size_t raw_size,
    const ColumnEffort* effort,
) except -1 nogil:
    """The prices of their texts must be set."""
    cdef Mark mark = scratch.top
    cdef Chooser chooser
    cdef Sample* sample = &chooser.sample
    cdef Column* column
    cdef size_t i, most = 0
    for i in range(count):
        most = max(most, columns[i].count)
    chooser.columns, chooser.values, chooser.effort = columns, values, effort
    # Every sequence has at least one slot.
    chooser.slots_left = most_entries(raw_size) - min(most_entries(raw_size), 2 * count)
    chooser.patterns_left, chooser.is_partner = MAX_PATTERNS, <uint8_t*>take_zeroed(scratch, count)
    sample.partner_cost = effort.least_saving_percent * PARTNER_COST
    sample.indices = <uint32_t*>take(scratch, most * sizeof(uint32_t))
    sample.uses = <uint32_t*>take(scratch, most * sizeof(uint32_t))
    sample.numbers = <int64_t*>take(scratch, most * sizeof(int64_t))
    sample.differences = <int64_t*>take(scratch, most * sizeof(int64_t))
    sample.others = <uint64_t*>take_zeroed(scratch, most * sizeof(uint64_t))
    sample.memory = <uint64_t*>take(scratch, sizeof(uint64_t) << MAX_MEMORY_BITS)
    for i in range(count):
        column = columns + i
        if column.words.count > 1:
            column.word_guess = guess_alone(
                sample, column, &column.words, effort.most_sampled, False
            )
        if column.patterns.count > 1:
            column.pattern_guess = guess_alone(
                sample, column, &column.patterns, effort.most_sampled, False
            )
        if column.numbers:
            column.number_guess = guess_alone(
                sample, column, &column.patterns, effort.most_sampled, True
            )
        improve(&chooser, i)
        checkpoint(scratch, column.count * effort.partners)
    scratch.top = mark
    return 0
