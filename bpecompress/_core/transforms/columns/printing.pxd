# Prints numbers in their patterns: by one shuffle where there is a stencil, and else run by run.

from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.cursor cimport load64, store32, store64
from bpecompress._core.base.hints cimport leading_zeros, lowest_bit, rarely, usually
from bpecompress._core.base.scratch cimport round_up
from bpecompress._core.grammar.expansion cimport Span
from bpecompress._core.transforms.columns.format cimport (
    MAX_DIGITS, MAX_PATTERN_SIZE, PLAIN, TRIMMED
)
from bpecompress._core.transforms.columns.patterns cimport (
    MINUS, Numerals, Pattern, Stencil, trimmed_size
)


cdef extern from "avx2_stencils.h" nogil:
    uint32_t nonzero_digits(const uint8_t* digits)
    void fill_stencil(uint8_t* out, const uint8_t* lead, const uint8_t* rest, const uint8_t* digits)

cdef enum:
    CHUNK = 256  # So many numbers are turned into digits before any is printed.
    COPY_SIZE = 16  # Text is copied this many bytes at a time.
    MOST_PRINTED = MAX_PATTERN_SIZE + 1 + MAX_DIGITS + COPY_SIZE  # The most that printing touches.
    EIGHT_DIGITS = 100_000_000
    ALIGNMENT = 4  # Of a printed number. Some CPUs take twice as long over a wide store without it.

cdef extern from *:
    const uint64_t EIGHT_ZEROS "0x3030303030303030ULL"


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
    # With 8 digits, the bytes before them count as zeros, which are then skipped.
    cdef uint32_t nonzero = nonzero_digits(digits) & -(1 << MAX_DIGITS - width)
    cdef Py_ssize_t offset = (
        lowest_bit(nonzero | stencil.first_place) - pattern.texts[0] - is_negative
    )
    # The load leaves the array of marks, so C wants its address taken from the whole struct.
    cdef const uint8_t* marks = <const uint8_t*>stencil + sizeof(stencil.leads)
    fill_stencil(out, stencil.leads[is_negative], marks + offset, digits)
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
        values.spans[i], start = Span(start, size), start + round_up(size, ALIGNMENT)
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
    store64(digits - 8, EIGHT_ZEROS)  # A stencil loads these with the first number of 8 digits.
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
        values.spans[i], out = Span(out - pool, size), out + round_up(size, ALIGNMENT)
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
