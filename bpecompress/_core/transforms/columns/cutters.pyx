"""Cuts values out of text. Any cut gives the text back, so a wrong one costs only size."""

from libc.stdint cimport uint16_t

from bpecompress._core.base.hints cimport GOLDEN
from bpecompress._core.transforms.columns.dictionary cimport hash_text
from bpecompress._core.transforms.columns.numerals cimport is_digit
from bpecompress._core.transforms.columns.rows cimport (
    BY_TEMPLATE, MOST_ROW_SIZE, MOST_ROW_VALUES, add_value, end_row, has_room, values_in_row
)


cdef enum:
    LEAST_DIGITS_SHARE = 16  # In a log, one byte in this many is a digit.
    LEAST_FIELDS = 16  # A window that holds no whole line must have this many separators.
    LINE_FEED = 10
    CARRIAGE_RETURN = 13
    MOST_DEPTH = 64
    # Later items of an array share a column, and a row of JSON ends after this many values.
    MOST_POSITIONS = 64

# What a byte can be, as bits.
cdef enum:
    DIGIT = 1
    LETTER = 2
    JOINER = 4  # It may lie inside a date, an address or a number.
    BLANK = 8
    OPENER = 16
    CLOSER = 32
    MARK = 64  # Commas and colons.
    QUOTE = 128

cdef const char* SEPARATORS = b"\t;|,"
cdef uint8_t roles[256]

for role, members in {
    DIGIT: b"0123456789",
    LETTER: bytes([*range(65, 91), *range(97, 123), *range(128, 256)]) + b"_",
    JOINER: b".:-/+",
    BLANK: b" \t\r\n",
    OPENER: b"[{(",
    CLOSER: b"]})",
    MARK: b",:;",
    QUOTE: b"\"'",
}.items():
    for member in members:
        roles[member] |= role


cdef inline uint32_t key_of(uint32_t context, uint32_t part) noexcept nogil:
    """The lowest bits keep it from being a reserved key."""
    cdef uint32_t mixed = (context + part) * GOLDEN
    return (mixed ^ mixed >> 15) * GOLDEN | 2


cdef uint8_t line_end_of(const uint8_t* text, size_t size) noexcept nogil:
    """No value may hold a line feed, so only text that has none is cut at its carriage returns."""
    return LINE_FEED if memchr(text, b"\n", size) else CARRIAGE_RETURN


cdef inline size_t after_quoted(const uint8_t* raw, size_t at, size_t end) noexcept nogil:
    """The end of the string whose quote is at `at`, or 0 if it does not end in its line."""
    cdef uint8_t quote = raw[at]
    at += 1
    while at < end and raw[at] != b"\n":
        if raw[at] == quote:
            return at + 1
        at += 1 + (raw[at] == b"\\" and at + 1 < end and raw[at + 1] != b"\n")
    return 0


# Separated values.

cdef inline size_t end_of_field(
    const uint8_t* raw, size_t at, size_t end, uint8_t separator
) noexcept nogil:
    """Quotes count only in a field that starts with one, as in RFC 4180."""
    cdef size_t start = at
    while at < end and raw[at] == b'"':  # A doubled quote closes the string and opens it again.
        at = find_byte(raw, at + 1, end, b'"') + 1
        if at > end:
            at = start
            break
    while at < end and raw[at] != separator:
        at += 1
    return at


cdef void cut_fields(Rows* rows, size_t end, uint8_t separator) noexcept nogil:
    """Lines with another number of fields get other columns, and leave the regular ones alone."""
    cdef size_t i, field_end, at = rows.done
    while at <= end and values_in_row(rows) < MOST_ROW_VALUES:
        field_end = end_of_field(rows.raw, at, end, separator)
        add_value(rows, at - (at > rows.done), field_end, 0)  # With its separator, it is one copy.
        at = field_end + 1
    for i in range(values_in_row(rows)):
        rows.values[rows.row_start + 1 + i].column = 2 + values_in_row(rows) * MOST_ROW_VALUES + i


# Logs.

cdef inline size_t after_word(
    const uint8_t* raw, size_t at, size_t end, uint8_t* seen
) noexcept nogil:
    """`seen` gets the roles of the word's bytes."""
    seen[0] = 0
    while at < end and roles[raw[at]] & (DIGIT | LETTER):
        seen[0] |= roles[raw[at]]
        at += 1
    return at


cdef inline size_t after_joined(const uint8_t* raw, size_t at, size_t end) noexcept nogil:
    """Go on over joiners to the last word with a digit. A word between may be a month."""
    cdef size_t after = at, lacking = 0
    cdef uint8_t seen
    while lacking < 2 and at + 1 < end and roles[raw[at]] & JOINER:
        at = after_word(raw, at + 1, end, &seen)
        lacking = 0 if seen & DIGIT else lacking + 1
        after = after if lacking else at
    return after


cdef inline bint opens_string(const uint8_t* raw, size_t at) noexcept nogil:
    return raw[at] == b'"' and (at == 0 or raw[at - 1] != b"\\")


cdef void cut_digits(Rows* rows, size_t end) noexcept nogil:
    cdef const uint8_t* raw = rows.raw
    cdef size_t start, after, at = rows.done, last = rows.done, strings = 0
    cdef uint8_t seen
    while at < end and values_in_row(rows) < MOST_ROW_VALUES:
        after = after_quoted(raw, at, end) if opens_string(raw, at) else 0
        if after:
            strings += 1
            add_value(rows, at, after, 1 + strings)
            at = last = after
            continue
        start, at = at, after_word(raw, at, end, &seen)
        if not seen & DIGIT:
            at += at == start
            continue
        # A sign belongs to its number, and so do the spaces that align it, but for the first.
        start -= start > last and raw[start - 1] == b"-" and (
            start == 1 or not roles[raw[start - 2]] & (DIGIT | LETTER)
        )
        while start >= last + 2 and raw[start - 1] == b" " and raw[start - 2] == b" ":
            start -= 1
        at = last = after_joined(raw, at, end)
        add_value(rows, start, at, BY_TEMPLATE)


# JSON, and the tuples of SQL.

cdef struct Level:
    uint32_t context  # It stands for the path to this object or array.
    uint32_t name  # Of the member that comes next, or 0 in an array.
    uint32_t position


cdef struct Nesting:
    Level levels[MOST_DEPTH]
    size_t depth  # Deeper levels share the last.


cdef inline size_t after_token(const uint8_t* raw, size_t at, size_t end) noexcept nogil:
    """A quote inside a token opens nothing, so text that starts in a string falls into step."""
    cdef size_t after = after_quoted(raw, at, end) if roles[raw[at]] & QUOTE else 0
    if after and (after == end or not roles[raw[after]] & (DIGIT | LETTER)):
        at = after
    while at < end and not roles[raw[at]] & (BLANK | OPENER | CLOSER | MARK):
        at += 1
    return at


cdef inline bint opens_object(const uint8_t* raw, size_t at, size_t end) noexcept nogil:
    while at < end and roles[raw[at]] & (BLANK | MARK):
        at += 1
    return at < end and raw[at] == b"{"


cdef size_t cut_members(Rows* rows, Nesting* nesting, size_t end, bint by_path) noexcept nogil:
    """Returns where the row ends: after its last value before a bracket opens."""
    cdef const uint8_t* raw = rows.raw
    cdef size_t start, at = rows.done, last = rows.done
    cdef Level* level = &nesting.levels[min(nesting.depth, <size_t>MOST_DEPTH - 1)]
    cdef uint32_t context
    cdef uint8_t role
    while at < end:
        role = roles[raw[at]]
        if role & OPENER and values_in_row(rows) or values_in_row(rows) == MOST_POSITIONS:
            return last
        if role & (BLANK | MARK):
            at += 1
        elif role & (OPENER | CLOSER):
            context = key_of(level.context if by_path or not level.name else 0, level.name)
            nesting.depth += 1 if role & OPENER else -(nesting.depth > 0)
            level = &nesting.levels[min(nesting.depth, <size_t>MOST_DEPTH - 1)]
            if role & OPENER:
                level[0] = Level(context if by_path or raw[at] != b"{" else 0, 0, 0)
            at += 1
            last = at if role & CLOSER else last
        else:
            start, at = at, after_token(raw, at, end)
            if at < end and raw[at] == b":" and (by_path or not opens_object(raw, at, end)):
                level.name, level.position = hash_text(raw + start, at - start) >> 32, 0
                continue
            add_value(rows, start, at, key_of(key_of(level.context, level.name), level.position))
            level.position += not level.name and level.position < MOST_POSITIONS
            last = at
    return end


cdef bint cut_rows(Rows* rows, size_t cutter) noexcept nogil:
    """Returns false, and gives up, if there is no room for them."""
    cdef Nesting nesting
    cdef size_t end, limit
    cdef uint8_t line_end = line_end_of(rows.raw, rows.size)
    nesting.depth, nesting.levels[0] = 0, Level(0, 0, 0)
    while rows.done < rows.size and has_room(rows):
        limit = min(rows.done + MOST_ROW_SIZE, rows.size)
        if cutter == BY_PATH or cutter == BY_NAME:
            end_row(rows, cut_members(rows, &nesting, limit, cutter == BY_PATH))
            continue
        end = find_byte(rows.raw, rows.done, limit, line_end)
        limit = min(end + 1, limit)
        end -= end > rows.done and rows.raw[end - 1] == b"\r"
        if cutter == BY_DIGITS:
            cut_digits(rows, end)
        elif rows.done:  # The first line is a header or a broken row, and would spoil each column.
            cut_fields(rows, end, SEPARATORS[cutter])
        end_row(rows, limit)
    rows.value_count -= 1  # No row comes after the last.
    return rows.done == rows.size


# Which cutters are worth a price.

cdef bint has_regular_lines(
    const uint8_t* window, size_t size, uint8_t separator, uint8_t line_end
) noexcept nogil:
    """Whether most lines have as many fields as the one before, and more than one."""
    cdef size_t end, fields, before = 0, lines = 0, regular = 0
    cdef size_t at = find_byte(window, 0, size, line_end) + 1
    while at < size:
        end, fields = find_byte(window, at, size, line_end), 0
        if end == size:
            break
        while at <= end:
            at, fields = end_of_field(window, at, end, separator) + 1, fields + 1
        lines, regular, before = lines + 1, regular + (1 < fields == before), fields
    return 2 * regular + 1 >= lines and (regular or lines < 2)


cdef uint32_t propose_cutters(const uint8_t* window, size_t size) noexcept nogil:
    """A bit for each cutter that suits this text. One more byte after it must be readable."""
    cdef uint16_t digits = 0, lines = 0, names = 0, tuples = 0, count
    cdef uint32_t proposed = 0
    cdef size_t i, cutter
    cdef uint8_t line_end = line_end_of(window, size)
    for i in range(size):
        digits += is_digit(window[i])
        lines += window[i] == line_end
        names += (window[i] == b'"') & (window[i + 1] == b":")
        tuples += ((window[i] == b"]") | (window[i] == b")")) & (window[i + 1] == b",")
    cdef bint has_digits = digits * LEAST_DIGITS_SHARE > size
    if names > 2 or has_digits and (tuples > 2 or not lines):
        proposed = 1 << BY_PATH | (names > 2) << BY_NAME
    if has_digits and lines and names <= lines:
        proposed |= 1 << BY_DIGITS
    for cutter in range(<size_t>BY_PATH if names <= lines else 0):
        count = 0
        for i in range(size):
            count += window[i] == <uint8_t>SEPARATORS[cutter]
        if count >= (lines - 1 if lines > 2 else LEAST_FIELDS) and has_regular_lines(
            window, size, SEPARATORS[cutter], line_end
        ):
            return proposed | 1 << cutter
    return proposed
