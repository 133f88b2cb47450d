# Prints a number in a pattern, such as `0.00` or `00:00:00`.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.cursor cimport load64, store32
from bpecompress._core.base.hints cimport leading_zeros, lowest_bit, rarely, usually
from bpecompress._core.grammar.expansion cimport Span
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu
from bpecompress._core.transforms.columns.format cimport (
    MAX_DIGITS, MAX_PATTERN_SIZE, NUMERAL, PATTERN_KINDS_END, PLACE, PLAIN, TRIMMED, TRIMMED_TO_ONE
)


cdef extern from "avx2_stencils.h" nogil:
    uint32_t nonzero_digits(const uint8_t* digits)
    void fill_stencil(uint8_t* out, const uint8_t* lead, const uint8_t* marks, const uint8_t* digits)

cdef enum:
    CHUNK = 256  # So many numbers are turned into digits before any is printed.
    COPY_SIZE = 16  # Text is copied this many bytes at a time.
    MOST_PRINTED = MAX_PATTERN_SIZE + 1 + MAX_DIGITS + COPY_SIZE  # The most that printing touches.
    EIGHT_DIGITS = 100_000_000
    ALIGNMENT = 4  # Of a printed number. Some CPUs take twice as long over a wide store without it.
    MINUS = 45
    LEAD_SIZE = 16
    STENCIL_SIZE = 32
    IS_TEXT = 0x80

cdef extern from *:
    const uint64_t EIGHT_ZEROS "0x3030303030303030ULL"


# A pattern as marks, each of which is a digit's index, or else ASCII text with IS_TEXT.
cdef struct Stencil:
    uint8_t leads[2][LEAD_SIZE]  # The text before the first run, without and with a minus. Then 0.
    # The rest, with the first run grown until there are MAX_DIGITS places. They are read from an
    # offset at which the lead covers the leading zeros, and that may lie in the fields around them.
    uint8_t marks[STENCIL_SIZE]
    uint8_t sizes[MAX_DIGITS]  # What trimming leaves, by the number of zeros that end the digits.
    uint32_t first_place  # A bit for the first digit that is printed even if it is a leading zero.


# Text and runs of places take turns, with text first and last.
cdef struct Pattern:
    Stencil stencil
    uint8_t has_stencil
    uint8_t kind
    uint8_t is_simple  # It has one run, and ends with it.
    uint8_t place_count
    uint8_t run_count
    uint8_t trimmable  # So many places at the end are left out if they are zeros.
    uint8_t runs[MAX_DIGITS]
    uint8_t texts[MAX_DIGITS + 1]


# How a column's numbers are printed.
cdef struct Numerals:
    Pattern* patterns  # By word. It is NULL if the column has no numbers.
    uint64_t scale
    uint64_t most  # A larger number would have too many digits once it is scaled.
    # These two describe the patterns so far.
    size_t most_places
    bint has_plain


# Numbers are printed in the pool, after its streams. A chunk may run past `end`.
cdef struct Printer:
    const uint8_t* pool
    uint8_t* out
    const uint8_t* end


# Some values of a column. Printing gives them their spans.
cdef struct Values:
    const uint64_t* words
    const uint64_t* numbers
    Span* spans
    size_t count


cdef inline bint are_all_equal(const uint64_t* words, size_t count) noexcept nogil:
    cdef uint64_t differences = 0
    cdef size_t i
    for i in range(count):
        differences |= words[i] ^ words[0]
    return differences == 0


cdef inline size_t trimmed_size(const Pattern* pattern, size_t zeros) noexcept nogil:
    """How many bytes are dropped if the digits end in so many zeros."""
    cdef size_t trimmable = pattern.trimmable
    return min(zeros, trimmable) + (zeros >= trimmable and pattern.kind == TRIMMED)


cdef inline bint make_stencil(Pattern* pattern, const uint8_t* text, size_t size) noexcept nogil:
    """Returns false if the pattern, or the CPU, allows none."""
    cdef Stencil* stencil = &pattern.stencil
    cdef size_t i, lead = pattern.texts[0], spare = MAX_DIGITS - pattern.place_count, digit = 0
    cdef size_t mark_count = spare + size - lead
    if not (has_vectors() and is_newer_cpu()) or lead >= LEAD_SIZE or spare + size >= STENCIL_SIZE:
        return False
    if pattern.kind >= TRIMMED and pattern.texts[pattern.run_count]:
        return False
    for i in range(size):
        if text[i] & IS_TEXT:
            return False
    memset(stencil, 0, sizeof(Stencil))
    for i in range(lead):
        stencil.leads[0][i] = stencil.leads[1][i] = text[i] | IS_TEXT
    stencil.leads[1][lead] = MINUS | IS_TEXT
    for i in range(mark_count):
        if i < spare or text[lead + i - spare] == PLACE:
            stencil.marks[i], digit = digit, digit + 1
        else:
            stencil.marks[i] = text[lead + i - spare] | IS_TEXT
    for i in range(<size_t>MAX_DIGITS):
        stencil.sizes[i] = mark_count - trimmed_size(pattern, i)
    stencil.first_place = 1 << spare
    return True


cdef inline bint read_pattern(Pattern* pattern, const uint8_t* word, size_t size) noexcept nogil:
    """Returns whether the word is a valid pattern."""
    cdef size_t i, runs = 0, places = 0
    if size == 0 or not PLAIN <= word[0] < PATTERN_KINDS_END:
        return False
    pattern.kind, pattern.texts[0], pattern.place_count, pattern.has_stencil = word[0], 0, 0, False
    if pattern.kind == PLAIN or size > MAX_PATTERN_SIZE:
        return pattern.kind == PLAIN
    for i in range(1, size):
        if word[i] != PLACE:
            pattern.texts[runs] += 1
            continue
        if places == MAX_DIGITS:
            return False
        if word[i - 1] != PLACE:
            pattern.runs[runs], pattern.texts[runs + 1], runs = 0, 0, runs + 1
        pattern.runs[runs - 1] += 1
        places += 1
    pattern.place_count, pattern.run_count, pattern.trimmable = places, runs, 0
    pattern.is_simple = runs == 1 and pattern.texts[1] == 0
    if runs < (1 if pattern.kind == NUMERAL else 2):
        return False
    if pattern.kind >= TRIMMED:
        pattern.trimmable = pattern.runs[runs - 1] - (pattern.kind == TRIMMED_TO_ONE)
    pattern.has_stencil = make_stencil(pattern, word + 1, size - 1)
    return True


cdef inline uint32_t four_digits(uint32_t number) noexcept nogil:
    """A byte for each digit, the first lowest. A product splits both halves of a word at once."""
    cdef uint32_t high = number * 5243 >> 19
    cdef uint32_t pairs = high | number - 100 * high << 16
    high = pairs * 103 >> 10 & 0x000F000FU
    return high | pairs - 10 * high << 8


cdef inline uint8_t* put_text(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    cdef size_t done = COPY_SIZE
    memcpy(out, text, COPY_SIZE)
    while rarely(done < size):
        memcpy(out + done, text + done, COPY_SIZE)
        done += COPY_SIZE
    return out + size


cdef inline uint8_t* print_number(
    uint8_t* out, const Pattern* pattern, const uint8_t* text, const uint8_t* digits, size_t width,
    bint is_negative,
) noexcept nogil:
    """There are `width` digits, 8 or 16. They and `text` need COPY_SIZE bytes after them."""
    cdef uint64_t high = load64(digits) ^ EIGHT_ZEROS
    cdef uint64_t low = load64(digits + width - 8) ^ EIGHT_ZEROS
    cdef size_t i, size, zeros = lowest_bit(low | <uint64_t>1 << 63) // 8 + width - 8
    cdef size_t spare = width - pattern.place_count
    zeros = min(lowest_bit(high) // 8 if width > 8 and high else zeros, spare)
    out = put_text(out, text, pattern.texts[0])
    out[0] = MINUS
    size = pattern.runs[0] + spare - zeros
    memcpy(out + is_negative, digits + zeros, width)
    out += is_negative + size
    if pattern.is_simple:
        return out
    digits, text = digits + zeros + size, text + pattern.texts[0] + pattern.runs[0]
    for i in range(1, pattern.run_count):
        out, size = put_text(out, text, pattern.texts[i]), pattern.runs[i]
        memcpy(out, digits, width)
        out, digits, text = out + size, digits + size, text + pattern.texts[i] + size
    if pattern.kind >= TRIMMED:
        zeros = leading_zeros(low) // 8 if low else 8 + leading_zeros(high | 1) // 8
        out -= trimmed_size(pattern, zeros)
    return put_text(out, text, pattern.texts[pattern.run_count])


cdef inline size_t print_by_stencil(
    uint8_t* out, const Pattern* pattern, const uint8_t* digits, size_t width, size_t is_negative
) noexcept nogil:
    """Returns the size. The MAX_DIGITS bytes that end with the `width` digits must be readable."""
    cdef const Stencil* stencil = &pattern.stencil
    digits -= MAX_DIGITS - width
    cdef uint32_t nonzero = nonzero_digits(digits) & -(1 << MAX_DIGITS - width)
    cdef Py_ssize_t offset = (
        lowest_bit(nonzero | stencil.first_place) - pattern.texts[0] - is_negative
    )
    fill_stencil(out, stencil.leads[is_negative], stencil.marks + offset, digits)
    return stencil.sizes[lowest_bit(nonzero >> MAX_DIGITS | 1 << MAX_DIGITS - 1)] - offset


cdef inline void write_digits(
    uint8_t* digits, const uint64_t* magnitudes, size_t count, size_t width
) noexcept nogil:
    """Each gets `width`, which is 8 or 16. Compilers make vectors of these loops."""
    cdef uint32_t eights[2 * CHUNK]
    cdef size_t i
    for i in range(count):
        if width == 8:
            eights[i] = magnitudes[i]
        else:
            eights[2 * i] = magnitudes[i] // EIGHT_DIGITS
            eights[2 * i + 1] = magnitudes[i] % EIGHT_DIGITS
    for i in range(count * width // 8):
        store32(digits + 8 * i, four_digits(eights[i] // 10000) | <uint32_t>EIGHT_ZEROS)
        store32(digits + 8 * i + 4, four_digits(eights[i] % 10000) | <uint32_t>EIGHT_ZEROS)


cdef inline void print_in_one_stencil(
    Printer* printer, Pattern pattern, Values values, const uint8_t* digits, size_t width
) noexcept nogil:
    """The pattern is a copy, so that its fields can stay in registers."""
    cdef size_t i, start = printer.out - printer.pool, size
    cdef uint8_t* pool = <uint8_t*>printer.pool
    for i in range(values.count):
        size = print_by_stencil(
            pool + start, &pattern, digits + width * i, width, values.numbers[i] >> 63
        )
        values.spans[i], start = Span(start, size), start + (size + ALIGNMENT - 1 & -ALIGNMENT)
    printer.out = pool + start


cdef inline void print_chunk(
    Printer* printer, const Pattern* patterns, const Span* texts, Values values,
    const uint64_t* magnitudes, size_t width,
) noexcept nogil:
    cdef uint8_t padded[COPY_SIZE + MAX_DIGITS * CHUNK + COPY_SIZE]
    cdef uint8_t* digits = padded + COPY_SIZE
    cdef const uint8_t* pool = printer.pool
    cdef uint8_t* out = printer.out
    cdef const Pattern* pattern = patterns + values.words[0]
    cdef size_t i, size, is_negative
    write_digits(digits, magnitudes, values.count, width)
    if pattern.has_stencil and are_all_equal(values.words, values.count):
        print_in_one_stencil(printer, pattern[0], values, digits, width)
        return
    for i in range(values.count):
        pattern, is_negative = patterns + values.words[i], values.numbers[i] >> 63
        if usually(pattern.has_stencil):
            size = print_by_stencil(out, pattern, digits + width * i, width, is_negative)
        elif pattern.kind != PLAIN:
            size = print_number(
                out, pattern, pool + texts[values.words[i]].start, digits + width * i, width,
                is_negative,
            ) - out
        else:
            values.spans[i] = texts[values.words[i]]
            continue
        values.spans[i], out = Span(out - pool, size), out + (size + ALIGNMENT - 1 & -ALIGNMENT)
    printer.out = out


cdef inline const char* print_column(
    Printer* printer, const Numerals* numerals, const Span* texts, Values values
) noexcept nogil:
    """`texts` has those of the patterns. Returns what is wrong, or NULL."""
    cdef uint64_t magnitudes[CHUNK]
    cdef int64_t number, largest
    cdef Values chunk
    cdef size_t i, done = 0
    while done < values.count:
        chunk = Values(
            values.words + done, values.numbers + done, values.spans + done,
            min(values.count - done, <size_t>CHUNK),
        )
        largest = 0
        for i in range(chunk.count):
            number = chunk.numbers[i]
            magnitudes[i] = number = max(number, -number)
            largest = max(largest, number)
        if <uint64_t>largest > numerals.most:
            return "a column's number has over 16 digits"
        for i in range(chunk.count if numerals.scale > 1 else 0):
            magnitudes[i] *= numerals.scale
        if largest * numerals.scale < EIGHT_DIGITS and numerals.most_places <= 8:
            print_chunk(printer, numerals.patterns, texts, chunk, magnitudes, 8)
        else:
            print_chunk(printer, numerals.patterns, texts, chunk, magnitudes, MAX_DIGITS)
        if printer.out > printer.end:
            return "a piece's numbers are longer than the piece"
        done += chunk.count
    return NULL
