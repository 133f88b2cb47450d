"""Reads what describes a block's columns, and each template and word when it is first used.

Every count is held to its limit before any memory is taken for it.
"""

from libc.string cimport memchr

from bpecompress._core.base.cursor cimport Reader, fail, open_reader, read_bytes, read_varint
from bpecompress._core.base.scratch cimport take, take_zeroed
from bpecompress._core.transforms.columns.format cimport (
    AS_BASE, BITS_STREAM, INTEGER_BITS, KEY_NUMBER, KEY_WORD, MAX_COLUMNS, MAX_MEMORY_BITS,
    MAX_PATTERNS, MAX_PIECE_SIZE, NO_TOKENS, NUMBER_LIMIT, PLAIN, TEMPLATE_COLUMN, TEMPLATE_STREAM,
    TOKEN_FORMS, WORD_END, most_entries,
)
from bpecompress._core.transforms.columns.patterns cimport Pattern, read_pattern
from bpecompress._core.transforms.numbers.fields cimport unzigzag


# What is left of the block's limits.
cdef struct Room:
    size_t entries
    size_t patterns
    size_t slots


cdef size_t take_count(Reader* reader, size_t* room, const char* too_many) noexcept nogil:
    cdef size_t count = read_varint(reader, room[0], too_many)
    room[0] -= count
    return count


cdef Cursor* read_stream(Table* table, Reader* reader) noexcept nogil:
    cdef size_t stream = read_varint(reader, table.stream_count - 1, "a column's stream is missing")
    if stream <= BITS_STREAM:
        fail(reader, "a column names a stream that has another job")
    return table.cursors + stream


cdef int read_sequence(
    Sequence* sequence, const Column* column, Table* table, Scratch* scratch, Reader* reader,
    Room* room,
) except -1 nogil:
    sequence.form = read_varint(reader, TOKEN_FORMS - 1, "a column's tokens have an unknown form")
    if sequence.form == NO_TOKENS:
        return 0
    sequence.tokens = read_stream(table, reader)
    sequence.role = read_varint(
        reader, KEY_NUMBER if sequence == &column.words else AS_BASE, "a partner's role is unknown"
    )
    if sequence.role:
        sequence.partner = read_varint(reader, column - table.columns, "a partner comes too late")
    # A column's own numbers are described after its words, so this refuses them as their key too.
    if sequence.role > KEY_WORD and table.columns[sequence.partner].numbers.form == NO_TOKENS:
        return fail(reader, "a partner has no numbers")
    if sequence.role == KEY_WORD or sequence.role == KEY_NUMBER:
        sequence.memory_bits = read_varint(reader, MAX_MEMORY_BITS, "a memory is too large")
    if <size_t>1 << sequence.memory_bits > room.slots:
        return fail(reader, "a block's memories are too large")
    room.slots -= <size_t>1 << sequence.memory_bits
    cdef size_t slot_size = sizeof(uint32_t) if sequence == &column.words else sizeof(uint64_t)
    sequence.memory = take_zeroed(scratch, slot_size << sequence.memory_bits)
    return 0


cdef int read_column(
    Column* column, Table* table, Scratch* scratch, Reader* reader, Room* room
) except -1 nogil:
    column.word_count = take_count(reader, &room.entries, "a block has too many words")
    column.known = <Span*>take(scratch, column.word_count * sizeof(Span))
    read_sequence(&column.words, column, table, scratch, reader, room)
    if column == table.columns + TEMPLATE_COLUMN:
        table.template_uses = <uint32_t*>take_zeroed(scratch, column.word_count * sizeof(uint32_t))
        return 0
    column.text = read_stream(table, reader)
    read_sequence(&column.numbers, column, table, scratch, reader, room)
    if column.numbers.form == NO_TOKENS:
        return 0
    if column.word_count > room.patterns:
        return fail(reader, "a block has too many patterns")
    room.patterns -= column.word_count
    column.numerals.patterns = <Pattern*>take(scratch, column.word_count * sizeof(Pattern))
    column.memory_mask = -<uint64_t>read_varint(reader, 1, "a column's use of memory is unknown")
    column.bias = unzigzag(
        read_varint(reader, (<uint64_t>1 << INTEGER_BITS) - 1, "a column's bias is too large")
    )
    column.numerals.scale = read_varint(reader, NUMBER_LIMIT - 1, "a column's scale is too large")
    if column.numerals.scale == 0:
        return fail(reader, "a column's scale is zero")
    column.numerals.most = (NUMBER_LIMIT - 1) // column.numerals.scale
    return 0


cdef int read_columns(
    Table* table, Scratch* scratch, Reader* reader, size_t raw_size
) except -1 nogil:
    cdef Room room = Room(most_entries(raw_size), MAX_PATTERNS, most_entries(raw_size))
    cdef size_t i, step_count = take_count(reader, &room.entries, "a block has too many steps")
    table.steps, table.step_count = <Step*>take(scratch, step_count * sizeof(Step)), 0
    table.most_steps = step_count
    table.column_count = read_varint(
        reader, min(<size_t>MAX_COLUMNS, <size_t>(reader.end - reader.next)),
        "a block has too many columns",
    )
    if table.column_count == 0:
        return fail(reader, "a block has no columns")
    table.columns = <Column*>take_zeroed(scratch, table.column_count * sizeof(Column))
    table.spans = <Span*>take(
        scratch, (step_count + most_places(raw_size, table.column_count)) * sizeof(Span)
    )
    for i in range(table.column_count):
        if not reader.fault:
            read_column(table.columns + i, table, scratch, reader, &room)
    return 0


cdef int read_table(
    Table* table, Scratch* scratch, size_t raw_size, const char** fault
) except -1 nogil:
    """The cursors must be those of the first piece. The rest lives in `scratch`."""
    cdef Cursor* cursor = table.cursors + TEMPLATE_STREAM
    cdef Reader reader = open_reader(cursor.next, cursor.end - cursor.next)
    read_columns(table, scratch, &reader, raw_size)
    cursor.next, fault[0] = reader.next, reader.fault
    return 0


cdef const char* add_template(Table* table) noexcept nogil:
    cdef Cursor* cursor = table.cursors + TEMPLATE_STREAM
    cdef Column* templates = table.columns + TEMPLATE_COLUMN
    cdef Reader reader = open_reader(cursor.next, cursor.end - cursor.next)
    cdef size_t size, column = 1, first = table.step_count
    cdef Step* step
    while column and not reader.fault:
        if table.step_count == table.most_steps or templates.known_count == templates.word_count:
            return "a block has more templates or steps than it says"
        step, table.step_count = table.steps + table.step_count, table.step_count + 1
        size = read_varint(&reader, MAX_PIECE_SIZE, "a literal is longer than any piece")
        table.spans[step - table.steps] = Span(read_bytes(&reader, size) - table.pool, size)
        column = read_varint(&reader, table.column_count - 1, "a step's column is missing")
        step[0] = Step(
            column, size > 0, table.columns[column].words.partner,
            table.columns[column].numbers.partner,
        )
    templates.known[templates.known_count] = Span(first, table.step_count - first)
    templates.known_count, cursor.next = templates.known_count + 1, reader.next
    return reader.fault


cdef const char* add_word(const Table* table, Column* column) noexcept nogil:
    cdef const uint8_t* start = column.text.next
    cdef const uint8_t* end = NULL
    if start < column.text.end:
        end = <const uint8_t*>memchr(start, WORD_END, column.text.end - start)
    if end == NULL or column.known_count == column.word_count:
        return "a column has more words than it says, or than its stream holds"
    if end - start > MAX_PIECE_SIZE:
        return "a word is longer than any piece"
    cdef Numerals* numerals = &column.numerals
    cdef Pattern* pattern
    if numerals.patterns:
        pattern = numerals.patterns + column.known_count
        if not read_pattern(pattern, start, end - start):
            return "a column's pattern is malformed"
        numerals.has_plain |= pattern.kind == PLAIN
        numerals.most_places = max(numerals.most_places, <size_t>pattern.place_count)
        start += 1
    column.known[column.known_count] = Span(start - table.pool, end - start)
    column.known_count += 1
    column.text.next = end + 1
    return NULL
