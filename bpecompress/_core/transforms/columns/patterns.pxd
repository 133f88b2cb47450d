# Checks a pattern, such as `0.00` or `00:00:00`, and prepares it for printing.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu
from bpecompress._core.transforms.columns.format cimport (
    MAX_DIGITS, MAX_PATTERN_SIZE, NUMERAL, PATTERN_KINDS_END, PLACE, PLAIN, TRIMMED, TRIMMED_TO_ONE
)


cdef enum:
    MINUS = 45
    LEAD_SIZE = 16
    STENCIL_SIZE = 32
    IS_TEXT = 0x80


# A short pattern in the form that a vector can fill. Each byte is a mark: the index of one of the
# MAX_DIGITS digits, or else ASCII text with IS_TEXT.
cdef struct Stencil:
    # The text before the first run, without and with a minus, and then zeros.
    uint8_t leads[2][LEAD_SIZE]
    # The rest, with the first run grown to take every digit. It is loaded from the offset that puts
    # the first printed digit just after the lead, so a load reaches into the fields on both sides.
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
