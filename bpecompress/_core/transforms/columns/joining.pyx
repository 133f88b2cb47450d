"""Joins a piece's rows from their templates and columns, in batches that stay in the cache.

A batch's templates say where each value goes. Then its columns are restored one after another, and
last the literals and values are copied, in the order of the text.
"""

from libc.stdint cimport uint32_t, uint64_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.bits cimport PEEKED_BITS
from bpecompress._core.base.cursor cimport Reader, open_reader, read_varint
from bpecompress._core.base.hints cimport assert_at_compile_time, rarely, usually
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.grammar.expansion cimport Span
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu, move_32_bytes
from bpecompress._core.transforms.columns.format cimport (
    BITS_STREAM, INTEGER_BITS, MAX_BATCH_STEPS, SPARE_STEPS, TEMPLATE_COLUMN, TEMPLATE_STREAM,
    low_bit_count,
)
from bpecompress._core.transforms.columns.placing cimport Placer, place_rows
from bpecompress._core.transforms.columns.printing cimport (
    ALIGNMENT, COPY_SIZE, Printer, Values, print_column
)
from bpecompress._core.transforms.columns.table cimport Column, Cursor, most_places
from bpecompress._core.transforms.columns.values cimport Batch, LowBits, take_numbers, take_words


cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(join_batches)"""
    int join_batches_on_newer_cpu(void* job)


cdef enum:
    WIDE_COPY = 2 * COPY_SIZE  # Long text is copied so many bytes at a time.
    SPAN_GROUP = 4

cdef const char* WRONG_SIZE = "a piece's rows do not add up to its size"

# By wide token.
cdef uint64_t least_integers[256]
cdef uint8_t low_counts[256]


cdef void list_tokens() noexcept:
    cdef uint64_t integer = 0
    cdef size_t token
    assert_at_compile_time(INTEGER_BITS <= <int>PEEKED_BITS)
    for token in range(256):
        least_integers[token], low_counts[token] = integer, low_bit_count(integer)
        integer += <uint64_t>1 << low_counts[token]


list_tokens()


cdef struct Job:
    Table* table
    Batch batch
    size_t row_count
    uint32_t* order  # The batch's literals and values, as indices into the table's spans.
    # Both are by column.
    uint32_t* counts
    uint32_t* latest  # A place.
    size_t steps_left
    uint8_t* out
    uint8_t* end
    uint8_t* room
    const char* fault


cdef inline const char* take_templates(Job* job) noexcept nogil:
    """Each row's is guessed from the one before."""
    cdef Cursor* cursor = job.table.cursors + TEMPLATE_STREAM
    cdef Column* templates = job.table.columns + TEMPLATE_COLUMN
    cdef Reader reader = open_reader(cursor.next, cursor.end - cursor.next)
    cdef size_t row, count = read_varint(
        &reader, min(job.steps_left, <size_t>MAX_BATCH_STEPS), "a batch has too many rows"
    )
    if count == 0:
        return "a batch has no rows, or too many"
    cursor.next, job.row_count, job.batch.words[0] = reader.next, count, templates.words.last
    for row in range(count if templates.words.role else 0):
        job.batch.partners[row + 1] = row
    return take_words(&job.batch, job.table, templates, 1, count)


cdef inline size_t count_values(Job* job) noexcept nogil:
    """Returns the batch's steps. Each template that its rows use is gone through once."""
    cdef uint32_t* uses = job.table.template_uses
    cdef const uint64_t* templates = job.batch.words + 1
    cdef const Span* spans = job.batch.spans + 1
    cdef size_t row, step, steps = 0
    memset(job.counts, 0, job.table.column_count * sizeof(uint32_t))
    for row in range(job.row_count):
        uses[templates[row]] += 1
        steps += spans[row].size
    for row in range(job.row_count):
        if rarely(uses[templates[row]]):
            for step in range(spans[row].start, spans[row].start + spans[row].size):
                job.counts[job.table.steps[step].column] += uses[templates[row]]
            uses[templates[row]] = 0
    return steps


cdef inline const char* take_columns(Job* job) noexcept nogil:
    cdef Batch* batch = &job.batch
    cdef Column* column
    cdef const char* fault
    cdef Printer printer = Printer(
        job.table.pool, job.room, job.room + room_for_numbers(job.end - job.out)
    )
    cdef size_t number, count, first
    for number in range(1, job.table.column_count):
        column, count = job.table.columns + number, job.counts[number]
        first = job.latest[number] + 1 - count
        batch.words[first - 1], batch.numbers[first - 1] = column.words.last, column.numbers.last
        if count == 0:
            continue
        fault = take_words(batch, job.table, column, first, count)
        if not fault and column.numerals.patterns:
            fault = take_numbers(batch, column, first, count)
        if not fault and column.numerals.patterns:
            fault = print_column(&printer, &column.numerals, column.known, Values(
                batch.words + first, batch.numbers + first, batch.spans + first, count
            ))
        if fault:
            return fault
    return NULL


cdef inline uint8_t* put_span(
    uint8_t* out, const uint8_t* end, const uint8_t* pool, Span span
) noexcept nogil:
    """Text that does not fit is left out, and the result is then just past the end."""
    cdef size_t done = 0
    cdef const uint8_t* text = pool + span.start
    if rarely(<Py_ssize_t>span.size + WIDE_COPY > end - out):
        if <Py_ssize_t>span.size > end - out:
            return <uint8_t*>end + 1
        return <uint8_t*>memcpy(out, text, span.size) + span.size
    while done < span.size:
        move_32_bytes(out + done, text + done)
        done += WIDE_COPY
    return out + span.size


cdef inline void copy_rows(Job* job, const uint32_t* order_end) noexcept nogil:
    """Spans that fit one move share a test for room, a group at a time."""
    cdef const uint8_t* pool = job.table.pool
    cdef const uint8_t* end = job.end
    cdef const Span* spans = job.table.spans
    cdef const uint32_t* order = job.order
    cdef uint8_t* out = job.out
    cdef Span span
    cdef size_t i
    while order_end - order >= SPAN_GROUP and end - out >= SPAN_GROUP * WIDE_COPY:
        for i in range(<size_t>SPAN_GROUP):
            span = spans[order[i]]
            if usually(span.size <= COPY_SIZE):
                memcpy(out, pool + span.start, COPY_SIZE)
            elif usually(span.size <= WIDE_COPY):
                move_32_bytes(out, pool + span.start)
            else:
                out = put_span(out, end, pool, span)
                break
            out += span.size
        order += i + 1
    while order < order_end:
        out, order = put_span(out, end, pool, spans[order[0]]), order + 1
    job.out = out


cdef inline const char* join_batch(Job* job) noexcept nogil:
    cdef const char* fault = take_templates(job)
    if fault:
        return fault
    cdef size_t steps = count_values(job)
    if steps > min(job.steps_left, <size_t>MAX_BATCH_STEPS):
        return "a batch or its piece has too many steps"
    job.steps_left -= steps
    cdef Placer placer = Placer(job.table, &job.batch, job.latest, job.order)
    place_rows(&placer, job.counts)
    fault = take_columns(job)
    if fault:
        return fault
    copy_rows(job, placer.order)
    if job.out < job.end and steps < job.table.column_count:
        return "a batch has fewer steps than its block has columns"
    return WRONG_SIZE if job.out > job.end else NULL


cdef int join_batches "join_batches"(void* pointer) noexcept nogil:
    cdef Job* job = <Job*>pointer
    while job.out < job.end and not job.fault:
        job.fault = join_batch(job)
    return 0


cdef const char* check_rest(Table* table, size_t bits_used) noexcept nogil:
    cdef Cursor* bits = table.cursors + BITS_STREAM
    cdef size_t stream
    bits.next += min((bits_used + 7) // 8, <size_t>(bits.end - bits.next) + 1)
    for stream in range(table.stream_count):
        if table.cursors[stream].next != table.cursors[stream].end:
            return "a piece's rows do not use up its streams exactly"
    if bits_used % 8 and (bits.end - 1)[0] >> bits_used % 8:
        return "the padding after a piece's low bits is not zero"
    return NULL


cdef int join_piece(
    Table* table, Scratch* scratch, uint8_t* out, size_t size, uint8_t* room, const char** fault
) except -1 nogil:
    """Use up the cursors, and say in `fault` what is wrong. `room` follows the last stream."""
    cdef Mark mark = scratch.top
    cdef Cursor* bits = table.cursors + BITS_STREAM
    cdef size_t places = most_places(size, table.column_count)
    cdef Job job
    job.table, job.steps_left, job.fault = table, size + SPARE_STEPS, NULL
    job.out, job.end, job.room = out, out + size, room + COPY_SIZE + -<size_t>room % ALIGNMENT
    job.batch = Batch(
        <uint64_t*>take(scratch, places * sizeof(uint64_t)),
        <uint64_t*>take(scratch, places * sizeof(uint64_t)),
        table.spans + table.most_steps,
        <uint32_t*>take(scratch, places * sizeof(uint32_t)),
        <uint64_t*>take(scratch, places * sizeof(uint64_t)),
        LowBits(bits.next, bits.end - bits.next, 0, &least_integers[0], &low_counts[0]),
    )
    job.order = <uint32_t*>take(scratch, 2 * places * sizeof(uint32_t))
    job.counts = <uint32_t*>take(scratch, table.column_count * sizeof(uint32_t))
    job.latest = <uint32_t*>take(scratch, table.column_count * sizeof(uint32_t))
    if has_vectors() and is_newer_cpu():
        join_batches_on_newer_cpu(&job)
    else:
        join_batches(&job)
    fault[0], scratch.top = job.fault or check_rest(table, job.batch.bits.position), mark
    return 0
