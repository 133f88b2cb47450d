"""Reads a column's words as numbers in patterns. Every spelling comes back: 007, -0, 1.50, 1e5.

The fewer patterns a column needs, the less they cost. So the column first gets a style that most of
its words fit. A word that does not fit gets a pattern of its own.
"""

from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.cursor cimport write_bytes
from bpecompress._core.base.hashing cimport hash_of
from bpecompress._core.base.logarithms cimport BIT, n_log2_n
from bpecompress._core.base.scratch cimport take
from bpecompress._core.transforms.columns.column cimport IS_NEW, word_number
from bpecompress._core.transforms.columns.dictionary cimport (
    Dictionary, Word, hash_text, number_of, open_dictionary
)
from bpecompress._core.transforms.columns.format cimport (
    MAX_DIGITS, MAX_PATTERN_SIZE, NUMERAL, PLACE, PLAIN, TRIMMED, TRIMMED_TO_ONE
)


cdef enum:
    STYLE_SAMPLE = 512  # So many words decide the style.
    TAIL_HASH_BITS = 11
    DIGIT_COST = BIT * 332 // 100
    NEW_PATTERN_COST = 12 * BIT  # Besides its digits.
    MOST_PATTERNS = 1 << 13
    LONGEST_NUMERAL = MAX_PATTERN_SIZE - MAX_DIGITS - 2  # Its pattern may gain places and a point.
    SCALE_SAMPLE = 24  # The scale is the greatest divisor that so many numbers have in common.
    MOST_OFF_SCALE = 32  # At most one word in this many may then be no multiple of it.


# Where a word's digits lie.
cdef struct Shape:
    size_t start  # Of the first digit.
    size_t first_end  # Of the first run of digits.
    size_t end  # Of the last digit.
    size_t digit_count
    bint is_decimal  # It has one run, or two with a point or a comma between them.


cdef struct Style:
    size_t width  # The first run is padded with zeros to this many digits.
    # So many digits after the point count in a decimal's number. More are text in its pattern.
    size_t decimals
    uint8_t kind  # That of the patterns of decimals.
    uint8_t point


cdef inline Shape shape_of(const Word* word) noexcept nogil:
    """It has no digits if the word cannot be a numeral."""
    cdef Shape shape = Shape(0, 0, 0, 0, False)
    cdef size_t at, runs = 0
    for at in range(<size_t>word.size if word.size <= LONGEST_NUMERAL else <size_t>0):
        if is_digit(word.text[at]):
            shape.start = shape.start if runs else at
            runs += runs == 0 or shape.end != at
            shape.first_end = at + 1 if runs == 1 else shape.first_end
            shape.end, shape.digit_count = at + 1, shape.digit_count + 1
        elif word.text[at] == PLACE:
            return Shape(0, 0, 0, 0, False)
    shape.is_decimal = runs == 1 or shape.end - shape.start == shape.digit_count + 1 and (
        word.text[shape.first_end] == b"." or word.text[shape.first_end] == b","
    )
    return shape


cdef inline size_t decimals_of(const Shape* shape) noexcept nogil:
    return shape.digit_count - (shape.first_end - shape.start)


cdef int64_t price_decimals(
    const Word* words, const Shape* shapes, size_t count, size_t decimals
) noexcept nogil:
    """Counted digits are taken for noise. The tails after them often recur, as in 0.30000001."""
    cdef uint16_t tails[1 << TAIL_HASH_BITS]
    cdef size_t i, counted, tail, slot
    cdef int64_t price = n_log2_n(count)
    memset(tails, 0, sizeof(tails))
    for i in range(count):
        counted = min(decimals, MAX_DIGITS - (shapes[i].first_end - shapes[i].start))
        tail = decimals_of(shapes + i) - min(decimals_of(shapes + i), counted)
        slot = hash_of(hash_text(words[i].text + shapes[i].end - tail, tail), TAIL_HASH_BITS)
        price += counted * DIGIT_COST + n_log2_n(tails[slot]) - n_log2_n(tails[slot] + 1)
        price += 0 if tails[slot] else NEW_PATTERN_COST + tail * DIGIT_COST
        tails[slot] += 1
    return price


cdef Style choose_style(const Word* known, size_t known_count) noexcept nogil:
    cdef Word words[STYLE_SAMPLE]
    cdef Shape shapes[STYLE_SAMPLE]
    cdef uint32_t padded[MAX_DIGITS + 1]
    cdef Style style = Style(1, 0, NUMERAL, b".")
    cdef size_t i, size, count = 0, longest = 0, sampled = min(known_count, <size_t>STYLE_SAMPLE)
    cdef Py_ssize_t votes_to_trim = 0, votes_to_keep = 0
    cdef int64_t price, lowest = 0
    memset(padded, 0, sizeof(padded))
    for i in range(sampled):
        words[count] = known[i * known_count // sampled]
        shapes[count] = shape_of(words + count)
        size = shapes[count].first_end - shapes[count].start
        if 1 < size <= MAX_DIGITS and words[count].text[shapes[count].start] == b"0":
            padded[size] += 1
            style.width = size if padded[size] > max(padded[style.width], 1) else style.width
        if shapes[count].is_decimal and size <= MAX_DIGITS:
            if decimals_of(shapes + count) > longest:
                longest = decimals_of(shapes + count)
                style.point = words[count].text[shapes[count].first_end]
            count += 1
    for i in range(min(longest, <size_t>MAX_DIGITS - 1), 0, -1):
        price = price_decimals(words, shapes, count, i)
        if style.decimals == 0 or price < lowest:
            style.decimals, lowest = i, price
    if style.decimals and price_decimals(words, shapes, count, 0) < lowest - lowest // 2:
        style.decimals = 0
    for i in range(count):
        size = decimals_of(shapes + i)
        votes_to_trim += size < style.decimals
        if size and words[i].text[shapes[i].end - 1] == b"0":
            votes_to_trim -= 1 < size <= style.decimals
            votes_to_keep += size == 1
        votes_to_keep -= size == 0
    if votes_to_trim > 0:
        style.kind = TRIMMED_TO_ONE if votes_to_keep > 0 else TRIMMED
    return style


cdef inline bint fits_trimming(const Word* word, const Shape* shape, Style style) noexcept nogil:
    cdef size_t decimals = decimals_of(shape)
    cdef size_t keeps_one = style.kind == TRIMMED_TO_ONE
    if style.kind == NUMERAL or not shape.is_decimal or not keeps_one <= decimals <= style.decimals:
        return False
    return shape.first_end - shape.start + style.decimals <= MAX_DIGITS and (
        decimals == keeps_one or word.text[shape.end - 1] != b"0"
    )


cdef inline uint8_t* write_plain(uint8_t* out, const Word* word) noexcept nogil:
    out[0] = PLAIN
    return write_bytes(out + 1, word.text, word.size)


cdef uint8_t* write_pattern(
    uint8_t* out, const Word* word, Style style, int64_t* number
) noexcept nogil:
    """Returns its end. `number` gets what the pattern prints as the word, unless it is plain."""
    cdef Shape shape = shape_of(word)
    cdef const uint8_t* text = word.text
    if shape.digit_count == 0:
        return write_plain(out, word)
    cdef size_t _, at, start = shape.start, end = shape.end, first = shape.first_end - shape.start
    cdef bint is_trimmed = fits_trimming(word, &shape, style)
    cdef size_t excess = shape.digit_count - min(shape.digit_count, <size_t>MAX_DIGITS)
    if shape.is_decimal and first <= MAX_DIGITS and decimals_of(&shape):
        end -= max(excess, decimals_of(&shape) - min(decimals_of(&shape), style.decimals))
        excess = 0
    while excess or not is_digit(text[start]):  # Of too many digits, the first change least.
        excess, start = excess - is_digit(text[start]), start + 1
    cdef uint64_t magnitude = 0
    for at in range(start, end):
        magnitude = 10 * magnitude + (text[at] - 48) if is_digit(text[at]) else magnitude
    cdef bint is_negative = magnitude and start and text[start - 1] == b"-"
    out[0] = style.kind if is_trimmed else <uint8_t>NUMERAL
    out = write_bytes(out + 1, text, start - is_negative)
    # The first run grows as its number needs, so its places beyond the width can go.
    if start == shape.start and text[start] != b"0" and first > style.width:
        start += first - style.width
    for at in range(start, end):
        out[at - start] = <uint8_t>PLACE if is_digit(text[at]) else text[at]
    out += end - start
    if is_trimmed:
        out[0] = style.point
        out += decimals_of(&shape) == 0
        for _ in range(decimals_of(&shape), style.decimals):
            out[0], out, magnitude = PLACE, out + 1, 10 * magnitude
    number[0] = -<int64_t>magnitude if is_negative else <int64_t>magnitude
    return write_bytes(out, text + end, word.size - end)


cdef inline uint64_t common_divisor(uint64_t a, uint64_t b) noexcept nogil:
    while b:
        a, b = b, a % b
    return a


cdef uint64_t sample_magnitude(
    const Word* known, size_t count, Style style, size_t index, size_t sampled
) noexcept nogil:
    """That of one of `sampled` words, or 0 if it has no number."""
    cdef uint8_t pattern[MAX_PATTERN_SIZE]
    cdef const Word* word = known + (2 * index + 1) * count // (2 * sampled)
    cdef int64_t number = 0
    if word.size <= LONGEST_NUMERAL:
        write_pattern(pattern, word, style, &number)
    return max(number, -number)


cdef uint64_t find_scale(const Word* known, size_t count, Style style) noexcept nogil:
    """A divisor of nearly all the numbers, such as the zeros at the end of a time of day."""
    cdef size_t i, off_scale = 0, sampled = min(count, <size_t>SCALE_SAMPLE)
    cdef uint64_t scale = 0
    for i in range(sampled):
        scale = common_divisor(sample_magnitude(known, count, style, i, sampled), scale)
    if scale <= 1:
        return 1
    sampled = min(count, <size_t>STYLE_SAMPLE)
    for i in range(sampled):
        off_scale += sample_magnitude(known, count, style, i, sampled) % scale != 0
    return scale if off_scale * MOST_OFF_SCALE <= sampled else 1


cdef int read_numerals(Column* column, Scratch* scratch) except -1 nogil:
    """Give the column its patterns and numbers, unless it has too many patterns or no numbers."""
    cdef const Word* known = column.words.known
    cdef size_t i, before, count = column.words.count
    cdef size_t most = min(count, <size_t>MOST_PATTERNS, count // 2 + 8)
    cdef Style style = choose_style(known, count)
    cdef int64_t scale = find_scale(known, count, style)
    cdef int64_t* number_of_word = <int64_t*>take(scratch, count * sizeof(int64_t))
    cdef uint32_t* pattern_of_word = <uint32_t*>take(scratch, count * sizeof(uint32_t))
    cdef uint8_t* text = <uint8_t*>take(
        scratch, column.words.text_size + (most + 1) * (MAX_DIGITS + 1)
    )
    cdef uint8_t* end
    cdef Dictionary patterns
    open_dictionary(&patterns, scratch, <Word*>take(scratch, (most + 1) * sizeof(Word)), most + 1)
    for i in range(count):
        end, before = write_pattern(text, known + i, style, number_of_word + i), patterns.count
        if text[0] != PLAIN and scale > 1:
            end = write_plain(text, known + i) if number_of_word[i] % scale else end
            number_of_word[i] //= scale
        column.number_count += known[i].uses if text[0] != PLAIN else 0
        pattern_of_word[i] = number_of(&patterns, text, end - text, 0)
        if patterns.count > most:
            return 0
        if patterns.count > before:
            column.patterns.text_size += end - text + 1
            text = end
    if column.number_count == 0:
        return 0
    column.patterns.known, column.patterns.count = patterns.words, patterns.count
    column.scale = scale
    column.patterns.uses = <uint32_t*>take(scratch, column.count * sizeof(uint32_t))
    column.numbers = <int64_t*>take(scratch, column.count * sizeof(int64_t))
    cdef size_t word, pattern, seen = 0
    cdef int64_t number = 0
    for i in range(column.count):
        word = word_number(column.words.uses[i])
        pattern = pattern_of_word[word]
        column.patterns.uses[i] = pattern + IS_NEW * (pattern == seen)
        seen += pattern == seen
        number = number if patterns.words[pattern].text[0] == PLAIN else number_of_word[word]
        column.numbers[i] = number
    return 0
