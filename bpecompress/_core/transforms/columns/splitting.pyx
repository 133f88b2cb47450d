"""Writes a model's streams, a batch of rows at a time, in the order in which `joining` reads."""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.bits cimport WRITER_SLACK, BitWriter, end_of_bits, put_bits
from bpecompress._core.base.cursor cimport write_bytes, write_varint
from bpecompress._core.base.hints cimport assert_at_compile_time, select
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE, MAX_VARINT_SIZE
from bpecompress._core.base.scratch cimport take, take_zeroed
from bpecompress._core.transforms.columns.column cimport (
    IS_NEW, Column, Guess, Words, count_before, latest_value, word_number, words_of
)
from bpecompress._core.transforms.columns.dictionary cimport Word
from bpecompress._core.transforms.columns.format cimport (
    AS_BASE, AS_GUESSED, BITS_STREAM, COLUMNS, FIRST_WORD, KEY_WORD, MAX_BATCH_STEPS, MAX_COLUMNS,
    MAX_PIECE_BITS, MAX_PIECE_SIZE, MAX_PIECES, NARROW_TOKENS, NEW_WORD, NO_TOKENS, PLAIN,
    SPARE_STEPS, TEMPLATE_COLUMN, TEMPLATE_STREAM, WIDE_TOKENS, WORD_END, low_bit_count,
    most_entries, most_in_streams, slot_for, wide_token, wrapped,
)
from bpecompress._core.transforms.columns.rows cimport MOST_ROW_SIZE, MOST_ROW_VALUES, ROOT
from bpecompress._core.transforms.numbers.fields cimport zigzag
from bpecompress._core.transforms.split cimport ends_after


# Columns that have little of something share a stream for it, which spares each its own table.
cdef enum:
    SHARED_TEXT = BITS_STREAM + 1
    SHARED_WORDS
    SHARED_NUMBERS
    SHARED_STREAMS

cdef enum:
    LEAST_OWN_TEXT = 8 << 10
    LEAST_OWN_TOKENS = 64
    # A decoder's arrays for the least batch stay in the second cache. But each column of a batch
    # takes time to start, so a batch grows with the columns.
    LEAST_BATCH_STEPS = 1 << 12
    MOST_BATCH_STEPS = 1 << 14
    STEPS_A_COLUMN = 128
    MOST_STEP_SIZE = 5  # For the size of its literal, and its column.
    MOST_DESCRIPTION = 16 * MAX_VARINT_SIZE


cdef struct Sequence:
    uint32_t form
    uint32_t stream
    const Guess* guess
    size_t partner_done  # Of its partner's values.
    uint64_t* memory


cdef struct Writer:
    const Words* known  # It is NULL for a constant.
    uint32_t number  # In the block, where constants do not count.
    uint32_t text_stream
    size_t done  # Of its values.
    Sequence words
    Sequence numbers


cdef struct Splitter:
    const Model* model
    Writer* writers  # By column of the model.
    size_t column_count
    size_t stream_count
    size_t* rooms  # By stream, as are the next two.
    uint8_t** starts
    uint8_t** outs
    BitWriter bits
    size_t step_count  # Of all the templates.
    uint32_t* template_steps  # By template.


cdef uint32_t find_stream(
    Splitter* splitter, size_t size, size_t least_own, uint32_t shared
) noexcept nogil:
    cdef uint32_t stream = shared
    if size >= least_own:
        stream, splitter.stream_count = splitter.stream_count, splitter.stream_count + 1
    splitter.rooms[stream] += size
    return stream


cdef int open_sequence(
    Sequence* sequence, Splitter* splitter, Scratch* scratch, const Guess* guess, size_t count,
    uint32_t form, uint32_t shared,
) except -1 nogil:
    sequence.form, sequence.guess = form, guess
    sequence.stream = find_stream(splitter, count, LEAST_OWN_TOKENS, shared)
    sequence.memory = <uint64_t*>take_zeroed(scratch, sizeof(uint64_t) << guess.memory_bits)
    splitter.rooms[<size_t>BITS_STREAM] += 7 * count
    return 0


cdef int open_writer(Splitter* splitter, Scratch* scratch, size_t number) except -1 nogil:
    cdef const Column* column = splitter.model.columns + number
    cdef Writer* writer = splitter.writers + number
    if column.words.count < 2 and number != TEMPLATE_COLUMN:
        return 0
    writer.known = words_of(column)
    writer.number, splitter.column_count = splitter.column_count, splitter.column_count + 1
    if writer.known.count > 1:
        open_sequence(
            &writer.words, splitter, scratch,
            &column.pattern_guess if column.has_numbers else &column.word_guess, column.count,
            NARROW_TOKENS if FIRST_WORD + writer.known.count <= 256 else WIDE_TOKENS, SHARED_WORDS,
        )
    if column.has_numbers:
        open_sequence(
            &writer.numbers, splitter, scratch, &column.number_guess, column.number_count,
            WIDE_TOKENS, SHARED_NUMBERS,
        )
    if number != TEMPLATE_COLUMN:
        writer.text_stream = find_stream(
            splitter, writer.known.text_size, LEAST_OWN_TEXT, SHARED_TEXT
        )
    return 0


# Templates.

cdef size_t list_steps(const Model* model, size_t template, uint32_t* nodes) noexcept nogil:
    """They come last first. Returns how many."""
    cdef size_t count = 0
    cdef uint32_t node = (<const uint32_t*>model.columns.words.known[template].text)[0]
    while node != ROOT:
        nodes[count], count, node = node, count + 1, model.rows.nodes[node].parent
    return count


cdef inline const Word* constant_of(const Splitter* splitter, size_t node) noexcept nogil:
    cdef size_t column = splitter.model.rows.nodes[node].column
    return NULL if splitter.writers[column].known else splitter.model.columns[column].words.known


cdef void measure_templates(Splitter* splitter) noexcept nogil:
    cdef uint32_t nodes[MOST_ROW_VALUES + 1]
    cdef const Word* constant
    cdef size_t template, i
    for template in range(splitter.model.columns.words.count):
        for i in range(list_steps(splitter.model, template, nodes)):
            constant = constant_of(splitter, nodes[i])
            splitter.template_steps[template] += constant == NULL
            splitter.rooms[<size_t>TEMPLATE_STREAM] += (
                splitter.model.rows.literals.words[nodes[i]].size
                + (constant.size if constant else <uint32_t>MOST_STEP_SIZE)
            )
        splitter.step_count += splitter.template_steps[template]


cdef uint8_t* write_template(
    uint8_t* out, const Splitter* splitter, size_t template
) noexcept nogil:
    """A constant joins the literals on both sides of it."""
    cdef uint32_t nodes[MOST_ROW_VALUES + 1]
    cdef const Word* literals = splitter.model.rows.literals.words
    cdef const Word* constant
    cdef size_t i, j, size = 0, first = list_steps(splitter.model, template, nodes)
    for i in reversed(range(first)):
        constant = constant_of(splitter, nodes[i])
        size += literals[nodes[i]].size + (constant.size if constant else 0)
        if constant:
            continue
        out = write_varint(out, size)
        for j in reversed(range(i, first)):
            out = write_bytes(out, literals[nodes[j]].text, literals[nodes[j]].size)
            if j > i:
                constant = constant_of(splitter, nodes[j])
                out = write_bytes(out, constant.text, constant.size)
        out = write_varint(out, splitter.writers[splitter.model.rows.nodes[nodes[i]].column].number)
        size, first = 0, i
    return out


# Descriptions.

cdef uint8_t* describe_sequence(
    uint8_t* out, const Splitter* splitter, const Sequence* sequence
) noexcept nogil:
    out = write_varint(out, sequence.form)
    if sequence.form == NO_TOKENS:
        return out
    cdef const Guess* guess = sequence.guess
    out = write_varint(write_varint(out, sequence.stream), guess.role)
    if guess.role:
        out = write_varint(out, splitter.writers[guess.partner].number)
    return write_varint(out, guess.memory_bits) if guess.role and guess.role != AS_BASE else out


cdef uint8_t* describe_columns(uint8_t* out, const Splitter* splitter) noexcept nogil:
    cdef const Writer* writer
    cdef const Column* column
    cdef size_t number
    out = write_varint(write_varint(out, splitter.step_count), splitter.column_count)
    for number in range(splitter.model.column_count):
        writer, column = splitter.writers + number, splitter.model.columns + number
        if writer.known == NULL:
            continue
        out = describe_sequence(write_varint(out, writer.known.count), splitter, &writer.words)
        if number != TEMPLATE_COLUMN:
            out = write_varint(out, writer.text_stream)
            out = describe_sequence(out, splitter, &writer.numbers)
        if column.has_numbers:
            out = write_varint(out, column.number_guess.uses_memory)
            out = write_varint(out, zigzag(column.number_guess.bias, 8))
            out = write_varint(out, column.scale)
    return out


# Values.

cdef inline void put_integer(
    Splitter* splitter, const Sequence* sequence, uint64_t integer
) noexcept nogil:
    cdef uint32_t low_count
    if sequence.form == WIDE_TOKENS:
        low_count = low_bit_count(integer)
        put_bits(&splitter.bits, integer & (<uint64_t>1 << low_count) - 1, low_count)
        integer = wide_token(integer, low_count)
    splitter.outs[sequence.stream][0] = integer
    splitter.outs[sequence.stream] += 1


cdef inline uint64_t partner_value(
    const Splitter* splitter, Sequence* sequence, uint32_t place
) noexcept nogil:
    cdef const Guess* guess = sequence.guess
    cdef const Column* partner = splitter.model.columns + guess.partner
    return guess.role and latest_value(
        partner, guess.role == KEY_WORD, place, &sequence.partner_done
    )


cdef void put_words(Splitter* splitter, size_t number, size_t end) noexcept nogil:
    """Those of the column's values from the last batch up to `end`."""
    cdef Writer* writer = splitter.writers + number
    cdef const uint32_t* places = splitter.model.columns[number].places
    cdef Sequence* words = &writer.words
    cdef uint8_t** text = splitter.outs + writer.text_stream
    cdef uint64_t* slot
    cdef uint32_t use, word
    cdef size_t i
    for i in range(writer.done, end if words.form != NO_TOKENS else 1):
        use, word = writer.known.uses[i], word_number(writer.known.uses[i])
        if words.form != NO_TOKENS:
            slot = words.memory + slot_for(
                partner_value(splitter, words, places[i]), words.guess.memory_bits
            )
            put_integer(splitter, words, select(use >= IS_NEW, NEW_WORD, select(
                words.guess.uses_memory & (slot[0] == word), AS_GUESSED, FIRST_WORD + word
            )))
            slot[0] = word
        if use >= IS_NEW and number == TEMPLATE_COLUMN:
            text[0] = write_template(text[0], splitter, word)
        elif use >= IS_NEW:
            text[0] = write_bytes(
                text[0], writer.known.known[word].text, writer.known.known[word].size
            ) + 1
            (text[0] - 1)[0] = WORD_END


cdef void put_numbers(Splitter* splitter, size_t number, size_t end) noexcept nogil:
    cdef Writer* writer = splitter.writers + number
    cdef const Column* column = splitter.model.columns + number
    cdef Guess guess = column.number_guess
    cdef uint64_t* slot
    cdef uint64_t other, rise
    cdef size_t i
    for i in range(writer.done, end):
        if writer.known.known[word_number(writer.known.uses[i])].text[0] != PLAIN:
            other = partner_value(splitter, &writer.numbers, column.places[i])
            slot = writer.numbers.memory + slot_for(other, guess.memory_bits)
            rise = column.numbers[i] - (other if guess.role == AS_BASE else 0)
            put_integer(splitter, &writer.numbers, zigzag(wrapped(
                rise - (slot[0] if guess.uses_memory else 0) - guess.bias
            ), 8))
            slot[0] = rise


cdef void put_batch(Splitter* splitter, size_t row_count, uint32_t end_place) noexcept nogil:
    cdef uint8_t** templates = splitter.outs + TEMPLATE_STREAM
    cdef Writer* writer
    cdef const Column* column
    cdef size_t number, end
    templates[0] = write_varint(templates[0], row_count)
    for number in range(splitter.model.column_count):
        writer, column = splitter.writers + number, splitter.model.columns + number
        end = count_before(column, end_place, writer.done)
        if writer.known and end > writer.done:
            put_words(splitter, number, end)
            if column.has_numbers:
                put_numbers(splitter, number, end)
        writer.done = end


cdef void end_piece(Split* split, Splitter* splitter, size_t end) noexcept nogil:
    cdef size_t stream, count = split.stream_count
    splitter.bits = BitWriter(end_of_bits(&splitter.bits), 0, 0)
    splitter.outs[<size_t>BITS_STREAM] = splitter.bits.out
    split.piece_count += 1
    cdef uint32_t* ends = ends_after(split, split.piece_count)
    for stream in range(count):
        ends[stream] = splitter.outs[stream] - splitter.starts[stream]
    ends[count] = end


cdef inline size_t first_value(const Model* model, size_t row) noexcept nogil:
    """That of the row after the last is the number of values."""
    return model.columns.places[row] if row < model.columns.count else model.rows.value_count


cdef inline size_t row_start(const Model* model, size_t row) noexcept nogil:
    cdef size_t place = first_value(model, row)
    return model.rows.values[place].start if row < model.columns.count else model.rows.size


cdef bint put_rows(Split* split, Splitter* splitter) noexcept nogil:
    """Each piece takes as many rows as fit. Returns whether all are within their limit."""
    cdef const Model* model = splitter.model
    cdef size_t row, row_steps, first = 0, steps = 0, piece_start = 0, piece_steps = 0
    cdef size_t batch_steps = max(STEPS_A_COLUMN * splitter.column_count, <size_t>LEAST_BATCH_STEPS)
    cdef bint ends_piece
    batch_steps = min(batch_steps, <size_t>MOST_BATCH_STEPS)
    assert_at_compile_time(MAX_BLOCK_SIZE // (MAX_PIECE_SIZE - MOST_ROW_SIZE) < <int>MAX_PIECES)
    assert_at_compile_time(<int>MAX_COLUMNS <= LEAST_BATCH_STEPS)
    assert_at_compile_time(MOST_BATCH_STEPS + MOST_ROW_VALUES < <int>MAX_BATCH_STEPS)
    for row in range(1, model.columns.count + 1):
        row_steps = splitter.template_steps[word_number(model.columns.words.uses[row - 1])]
        steps, piece_steps = steps + row_steps, piece_steps + row_steps
        ends_piece = (
            row == model.columns.count or row_start(model, row + 1) - piece_start > MAX_PIECE_SIZE
        )
        if ends_piece or steps >= batch_steps:
            put_batch(splitter, row - first, first_value(model, row))
            first, steps = row, 0
        if ends_piece:
            if piece_steps > row_start(model, row) - piece_start + SPARE_STEPS:
                return False
            piece_start, piece_steps = row_start(model, row), 0
            end_piece(split, splitter, piece_start)
    return True


cdef bint split_into_columns(Split* split, Scratch* scratch, const Model* model) except -1 nogil:
    """Returns false if that would break a limit of the format. The result lives in `scratch`."""
    cdef Splitter splitter
    cdef size_t i, size = model.rows.size, most_streams = SHARED_STREAMS + 3 * model.column_count
    splitter.model, splitter.column_count, splitter.step_count = model, 0, 0
    splitter.writers = <Writer*>take_zeroed(scratch, model.column_count * sizeof(Writer))
    splitter.rooms = <size_t*>take_zeroed(scratch, most_streams * sizeof(size_t))
    splitter.template_steps = <uint32_t*>take_zeroed(
        scratch, model.columns.words.count * sizeof(uint32_t)
    )
    splitter.stream_count = SHARED_STREAMS
    for i in range(model.column_count):
        open_writer(&splitter, scratch, i)
    measure_templates(&splitter)
    cdef size_t entries = splitter.step_count, total = 0
    for i in range(model.column_count):
        entries += splitter.writers[i].known.count if splitter.writers[i].known else 0
    if max(entries, 2 * splitter.column_count) > most_entries(size):
        return False
    splitter.rooms[<size_t>TEMPLATE_STREAM] += (
        splitter.column_count * MOST_DESCRIPTION
        + (model.rows.value_count // 1024 + MAX_PIECES) * MAX_VARINT_SIZE
    )
    splitter.rooms[<size_t>BITS_STREAM] += MAX_PIECES + WRITER_SLACK
    splitter.starts = <uint8_t**>take(scratch, splitter.stream_count * sizeof(uint8_t*))
    splitter.outs = <uint8_t**>take(scratch, splitter.stream_count * sizeof(uint8_t*))
    for i in range(splitter.stream_count):
        splitter.starts[i] = splitter.outs[i] = <uint8_t*>take(scratch, splitter.rooms[i])
    splitter.bits = BitWriter(splitter.starts[<size_t>BITS_STREAM], 0, 0)
    splitter.outs[<size_t>TEMPLATE_STREAM] = describe_columns(
        splitter.starts[<size_t>TEMPLATE_STREAM], &splitter
    )

    split.streams, split.stream_count = <const uint8_t**>splitter.starts, splitter.stream_count
    split.piece_count, split.states_sizes = 0, True
    cdef size_t most_pieces = size // (MAX_PIECE_SIZE - MOST_ROW_SIZE) + 1
    split.ends = <uint32_t*>take_zeroed(
        scratch, (most_pieces + 1) * (split.stream_count + 1) * sizeof(uint32_t)
    )
    if not put_rows(split, &splitter):
        return False
    cdef uint8_t* head = <uint8_t*>take(scratch, 2 + (1 + split.stream_count) * MAX_VARINT_SIZE)
    cdef uint8_t* out = write_varint(head + 2, split.stream_count)
    head[0], head[1] = MAX_PIECE_BITS, COLUMNS
    for i in range(split.stream_count):
        out = write_varint(out, ends_after(split, split.piece_count)[i])
        total += ends_after(split, split.piece_count)[i]
    split.head, split.head_size = head, out - head
    return total <= most_in_streams(size)
