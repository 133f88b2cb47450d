"""Writes the payload of a wide-code block."""

from libc.stdint cimport uint16_t
from libc.string cimport memcpy, memmove

from bpecompress._core.base.bits cimport WRITER_SLACK, BitWriter, end_of_bits, put_bits
from bpecompress._core.base.cursor cimport write_bytes, write_varint
from bpecompress._core.base.limits cimport MAX_SYMBOL_SIZE, MAX_VARINT_SIZE
from bpecompress._core.base.scratch cimport Mark, checkpoint, take
from bpecompress._core.learn.grammar cimport Grammar, adopt_spare, append_run, prune, start_grammar
from bpecompress._core.learn.learner cimport learn
from bpecompress._core.learn.matcher cimport Matcher, match_grammar, parse
from bpecompress._core.settings cimport WideEffort
from bpecompress._core.wide_codes.table_writer cimport Code, WrittenTable, write_table


cdef enum:
    FULL_EFFORT_SIZE = 1 << 20
    CROWDED = 60_000  # A table with this many symbols has run out of codes, or nearly so.


cdef uint8_t* write_codes(
    uint8_t* out, const uint16_t* symbols, size_t count, const Code* codes
) noexcept nogil:
    cdef uint8_t* class_bytes = write_varint(out, count)
    cdef BitWriter offsets = BitWriter(class_bytes + (count + 3) // 4, 0, 0)
    cdef Code group[4]
    cdef size_t i, j
    for i in range((count + 3) // 4):
        for j in range(4):
            group[j] = codes[symbols[4 * i + j]] if 4 * i + j < count else Code(0, 0, 0)
        class_bytes[i] = (
            group[0].class_ | group[1].class_ << 2 | group[2].class_ << 4 | group[3].class_ << 6
        )
        for j in range(0, 4, 2):
            put_bits(
                &offsets, group[j].offset | <size_t>group[j + 1].offset << group[j].width,
                group[j].width + group[j + 1].width,
            )
    return end_of_bits(&offsets)


cdef Py_ssize_t write_payload(
    Scratch* scratch, const Grammar* grammar, uint8_t* out, size_t room
) except -1 nogil:
    cdef Mark mark = scratch.top
    cdef WrittenTable table
    write_table(&table, scratch, grammar, 0)
    # Each of the two streams may be padded to a whole byte.
    cdef uint8_t* payload = <uint8_t*>take(
        scratch, table.size + MAX_VARINT_SIZE + table.code_bits // 8 + 2 + WRITER_SLACK
    )
    cdef size_t size = write_codes(
        write_bytes(payload, table.data, table.size), grammar.sequence, grammar.length, table.codes
    ) - payload
    scratch.top = mark
    if size > room:
        return 0
    memcpy(out, payload, size)
    return size


cdef WideEffort effort_for(const WideEffort* full, size_t size) noexcept nogil:
    """In a small block few pairs reach the thresholds, so they are lowered in proportion."""
    cdef WideEffort effort = full[0]
    size = min(size, <size_t>FULL_EFFORT_SIZE)
    effort.least_count = max(full.least_count * size // FULL_EFFORT_SIZE, <size_t>2)
    effort.least_saving = full.least_saving * size // FULL_EFFORT_SIZE
    effort.code_bonus = full.code_bonus * size // FULL_EFFORT_SIZE
    effort.split_up_to = full.split_up_to * size // FULL_EFFORT_SIZE
    return effort


cdef int reparse(
    Grammar* grammar, Scratch* scratch, const uint8_t* raw, size_t size
) except -1 nogil:
    cdef Mark mark = scratch.top
    cdef Matcher matcher
    match_grammar(&matcher, scratch, grammar)
    cdef uint16_t* first = parse(&matcher, raw, size, grammar.spare)
    cdef size_t length = grammar.spare + size - first
    memmove(grammar.spare, first, length * sizeof(uint16_t))
    adopt_spare(grammar, length)
    scratch.top = mark
    return prune(grammar, scratch, 0)


cdef int draft(
    Grammar* grammar, Scratch* scratch, const WideEffort* effort, const uint8_t* raw, size_t size
) except -1 nogil:
    start_grammar(grammar, scratch, size, size + 1, MAX_SYMBOL_SIZE)
    append_run(grammar.spare, raw, size)
    adopt_spare(grammar, size)
    return learn(grammar, scratch, effort)


cdef bint halving_pays(
    Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size
) except -1 nogil:
    """Whether one table runs out of codes, and two would do better."""
    cdef WideEffort effort = effort_for(level.wide_codes, size)
    cdef Grammar grammar
    cdef Mark mark = scratch.top
    cdef size_t part
    cdef size_t[3] starts = [0, 0, size // 2]
    cdef size_t[3] ends = [size, size // 2, size]
    cdef size_t[3] sizes
    for part in range(3 if effort.parses and size > 2 * CROWDED else 0):
        draft(&grammar, scratch, &effort, raw + starts[part], ends[part] - starts[part])
        sizes[part] = write_payload(scratch, &grammar, <uint8_t*>take(scratch, 2 * size), 2 * size)
        scratch.top = mark
        if part == 2 or part == 0 and grammar.symbol_count <= CROWDED:
            return part == 2 and sizes[1] + sizes[2] < sizes[0]
    return False


cdef Py_ssize_t encode_wide_codes(
    Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size, uint8_t* out,
    size_t room,
) except -1 nogil:
    cdef WideEffort effort = effort_for(level.wide_codes, size)
    cdef Grammar grammar
    draft(&grammar, scratch, &effort, raw, size)
    cdef size_t number, written = write_payload(scratch, &grammar, out, room)
    if written == 0 or effort.parses == 0:  # No parse will help with noise.
        return written
    for number in range(effort.parses):
        if number:
            learn(&grammar, scratch, &effort)
        reparse(&grammar, scratch, raw, size)
        checkpoint(scratch, size)
    return write_payload(scratch, &grammar, out, written - 1) or written
