# Restores one column's values for a batch of rows. Each step is a loop of its own, so that its
# branches go the same way throughout, and compilers make vectors of the plain ones.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport assert_at_compile_time, if_below_64
from bpecompress._core.grammar.expansion cimport Span
from bpecompress._core.transforms.columns.format cimport (
    AS_BASE, AS_GUESSED, EXACT, FIRST_WORD, KEY_NUMBER, KEY_WORD, MAX_BATCH_STEPS, NEW_WORD,
    NO_PARTNER, NO_TOKENS, PLAIN, WIDE_TOKENS, slot_for, wrapped,
)
from bpecompress._core.transforms.columns.patterns cimport Pattern
from bpecompress._core.transforms.columns.table cimport (
    Column, Sequence, Table, add_template, add_word
)
from bpecompress._core.transforms.numbers.fields cimport unzigzag


# The low bits of wide tokens. The position may pass the last byte, and then reads that again.
cdef struct LowBits:
    const uint8_t* data
    size_t size
    size_t position
    # Both are by token.
    const uint64_t* least_integers
    const uint8_t* counts


# The arrays are by place. A column's places lie side by side, after one that holds the last value
# that it had before the batch.
cdef struct Batch:
    uint64_t* words
    uint64_t* numbers
    Span* spans
    uint32_t* partners  # The place that guesses its word, and in the high half its number.
    uint64_t* integers  # Of the present column alone.
    LowBits bits


cdef inline const uint8_t* take_tokens(const Sequence* sequence, size_t count) noexcept nogil:
    """Returns NULL unless the stream has so many left."""
    cdef const uint8_t* tokens = sequence.tokens.next
    if count > <size_t>(sequence.tokens.end - tokens):
        return NULL
    sequence.tokens.next += count
    return tokens


cdef inline void find_integers(
    Batch* batch, const uint8_t* tokens, size_t count, uint32_t form
) noexcept nogil:
    cdef uint64_t* integers = batch.integers
    cdef LowBits bits = batch.bits
    cdef uint64_t low
    cdef uint8_t token, all_tokens = 0
    cdef size_t i
    for i in range(count if form == WIDE_TOKENS else 0):
        all_tokens |= tokens[i]
    if all_tokens < EXACT:
        for i in range(count):
            integers[i] = tokens[i]
        return
    for i in range(count):
        low = load64(bits.data + min(bits.position // 8, bits.size)) >> bits.position % 8
        token = tokens[i]
        integers[i] = bits.least_integers[token] + (low & (<uint64_t>1 << bits.counts[token]) - 1)
        bits.position += bits.counts[token]
    batch.bits.position = bits.position


cdef inline size_t count_token(const uint8_t* tokens, size_t count, uint8_t token) noexcept nogil:
    cdef uint16_t found = 0  # It is narrow, so that a vector holds many.
    cdef size_t i
    assert_at_compile_time(MAX_BATCH_STEPS < 1 << 16)
    for i in range(count):
        found += tokens[i] == token
    return found


cdef inline void fill(uint64_t* words, size_t count, uint64_t word) noexcept nogil:
    cdef size_t i
    for i in range(count):
        words[i] = word


cdef inline const char* add_words(Table* table, Column* column, size_t count) noexcept nogil:
    cdef const char* fault = NULL
    while count and not fault:
        fault = add_template(table) if column == table.columns else add_word(table, column)
        count -= 1
    return fault


cdef inline void guess_words(
    const Batch* batch, const Column* column, size_t first, size_t count, bint has_key
) noexcept nogil:
    """The integers name no new words, and only known ones."""
    cdef const uint64_t* keys = batch.words if column.words.role == KEY_WORD else batch.numbers
    cdef const uint64_t* integers = batch.integers
    cdef const uint32_t* partners = batch.partners + first
    cdef uint64_t* words = batch.words + first
    cdef uint32_t* memory = <uint32_t*>column.words.memory
    cdef uint32_t memory_bits = column.words.memory_bits
    cdef uint64_t word = column.words.last
    cdef size_t i, slot = 0
    for i in range(count):
        if has_key:
            slot = slot_for(keys[<uint16_t>partners[i]], memory_bits)
            word = memory[slot]
        word = if_below_64(integers[i], NEW_WORD, word, integers[i] - FIRST_WORD)
        if has_key:
            memory[slot] = word
        words[i] = word


cdef inline const char* read_words(
    Batch* batch, Table* table, Column* column, size_t first, size_t count
) noexcept nogil:
    """For a column whose words have tokens."""
    cdef const uint8_t* tokens = take_tokens(&column.words, count)
    if tokens == NULL:
        return "a column has too few tokens"
    cdef uint64_t* integers = batch.integers
    cdef uint64_t* words = batch.words + first
    cdef uint64_t beyond = 0, next_new = FIRST_WORD + column.known_count
    cdef size_t i, new_count = count_token(tokens, count, NEW_WORD)
    cdef size_t guessed_count = count_token(tokens, count, AS_GUESSED)
    cdef const char* fault = add_words(table, column, new_count)
    if fault:
        return fault
    find_integers(batch, tokens, count, column.words.form)
    for i in range(count if new_count else 0):
        integers[i] = if_below_64(tokens[i] ^ NEW_WORD, 1, next_new, integers[i])
        next_new += tokens[i] == NEW_WORD
    # A slot holds 0 or a word that has passed this test, so a guess needs none of its own.
    cdef uint64_t most = FIRST_WORD + column.known_count - 1
    for i in range(count):  # The top bit is set if any integer is over `most`.
        beyond |= most - integers[i]
    if beyond >> 63 or column.known_count == 0:
        return "a column names a word that it does not have"
    if column.words.role:
        guess_words(batch, column, first, count, True)
    elif guessed_count == count:
        fill(words, count, column.words.last)
    elif guessed_count:
        guess_words(batch, column, first, count, False)
    else:
        for i in range(count):
            words[i] = integers[i] - FIRST_WORD
    column.words.last = words[count - 1]
    return NULL


cdef inline const char* take_words(
    Batch* batch, Table* table, Column* column, size_t first, size_t count
) noexcept nogil:
    """Values that need no printing also get their spans. Returns what is wrong, or NULL."""
    cdef const char* fault
    if column.words.form == NO_TOKENS:
        fault = add_words(table, column, column.known_count == 0)
        fill(batch.words + first, count, 0)
    else:
        fault = read_words(batch, table, column, first, count)
    if fault or column.numerals.patterns:
        return fault
    cdef const uint64_t* words = batch.words + first
    cdef const Span* known = column.known
    cdef Span* spans = batch.spans + first
    cdef size_t i
    for i in range(count):
        spans[i] = known[words[i]]
    return NULL


cdef inline void guess_numbers(
    const Batch* batch, const Column* column, size_t first, size_t count, uint32_t role,
    bint has_plain,
) noexcept nogil:
    """The integers are differences by now. A plain pattern repeats the number before."""
    cdef const uint64_t* others = batch.words if column.numbers.role == KEY_WORD else batch.numbers
    cdef const uint64_t* difference = batch.integers
    cdef const uint32_t* partners = batch.partners + first
    cdef const uint64_t* words = batch.words + first
    cdef const Pattern* patterns = column.numerals.patterns
    cdef uint64_t* numbers = batch.numbers + first
    cdef uint64_t* memory = <uint64_t*>column.numbers.memory
    cdef uint32_t memory_bits = column.numbers.memory_bits
    cdef uint64_t number = column.numbers.last, rise = memory[0], mask = column.memory_mask
    cdef size_t i, slot = 0
    for i in range(count):
        if not (has_plain and patterns[words[i]].kind == PLAIN):
            if role == KEY_NUMBER:
                slot = slot_for(others[partners[i] >> 16], memory_bits)
                rise = memory[slot]
            rise, difference = (rise & mask) + difference[0], difference + 1
            if role == KEY_NUMBER:
                memory[slot] = rise
            number = wrapped(rise + others[partners[i] >> 16] if role == AS_BASE else rise)
        numbers[i] = number
    memory[slot] = rise


cdef inline const char* take_numbers(
    Batch* batch, Column* column, size_t first, size_t count
) noexcept nogil:
    """The words must be there. Returns what is wrong, or NULL."""
    cdef size_t i, numerals = count
    for i in range(count if column.numerals.has_plain else 0):
        numerals -= column.numerals.patterns[batch.words[first + i]].kind == PLAIN
    cdef const uint8_t* tokens = take_tokens(&column.numbers, numerals)
    if tokens == NULL:
        return "a column has too few tokens"
    find_integers(batch, tokens, numerals, column.numbers.form)
    cdef uint64_t* integers = batch.integers
    cdef uint64_t bias = column.bias
    for i in range(numerals):
        integers[i] = bias + unzigzag(integers[i])
    # Each call becomes a loop of its own, with no test of the role in it.
    if column.numbers.role == AS_BASE:
        guess_numbers(batch, column, first, count, AS_BASE, numerals < count)
    elif column.numbers.role:
        guess_numbers(batch, column, first, count, KEY_NUMBER, numerals < count)
    else:
        guess_numbers(batch, column, first, count, NO_PARTNER, numerals < count)
    column.numbers.last = batch.numbers[first + count - 1]
    return NULL
