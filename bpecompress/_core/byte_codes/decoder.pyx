"""Decodes the payload of a byte-code block."""

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport Arena, View
from bpecompress._core.base.cursor cimport (
    Reader, fail, open_reader, raise_fault, read_bytes, read_u8, read_varint
)
from bpecompress._core.byte_codes.segment cimport (
    DISPLACED, MAX_BYTE_RULES, ByteRule, Segment, number_rules
)
from bpecompress._core.simd.kernels cimport widen
from bpecompress._core.symbols.expansion cimport (
    Slot, expand_bytes, expand_words, fill_slot, halves_pay, span_of
)
from bpecompress._core.symbols.spelling cimport (
    LITERALS, MAX_SYMBOL_SIZE, POOL_SLACK, Rule, Spellings, measure_literals, measure_rules,
    spell_literals, spell_rules, spelled_budget,
)


cdef enum:
    WIDEN_RUN = 2048  # Codes widened at a time, to stay in L1.
    MAX_COUNT = 1 << 24


# Between segments every value stands for its literal. A segment changes only the entries that its
# rules name and then puts them back, so a tiny segment costs little.
cdef struct Table:
    Slot slots[2 * DISPLACED]
    uint16_t symbol_of[2 * DISPLACED]
    ByteRule byte_rules[MAX_BYTE_RULES]
    Rule rules[MAX_BYTE_RULES]
    uint32_t starts[LITERALS + MAX_BYTE_RULES + 1]
    uint8_t depths[LITERALS + MAX_BYTE_RULES]
    Spellings spellings


cdef inline void refresh_slots(Table* table, size_t value) noexcept nogil:
    cdef const Spellings* spellings = &table.spellings
    fill_slot(&table.slots[value], spellings.pool, span_of(spellings, table.symbol_of[value]))
    value += DISPLACED
    fill_slot(&table.slots[value], spellings.pool, span_of(spellings, table.symbol_of[value]))


cdef inline void make_literal(Table* table, size_t value) noexcept nogil:
    table.symbol_of[value] = table.symbol_of[DISPLACED + value] = value
    refresh_slots(table, value)


cdef bint read_table(Reader* reader, Segment* segment, Table* table) noexcept nogil:
    cdef size_t i, count = read_varint(reader, MAX_BYTE_RULES, "a segment has over 512 rules")
    cdef const uint8_t* field = read_bytes(reader, count * sizeof(ByteRule))
    if reader.fault:
        return False
    memcpy(table.byte_rules, field, count * sizeof(ByteRule))
    segment.rule_count = count
    number_rules(table.byte_rules, count, table.symbol_of, table.rules)
    cdef const char* fault = measure_rules(
        &table.spellings, table.rules, count, MAX_SYMBOL_SIZE, spelled_budget(segment.raw_size)
    )
    if fault:
        return fail(reader, fault)
    spell_rules(&table.spellings, table.rules, count)
    for i in range(count):
        refresh_slots(table, table.byte_rules[i].code)
    return True


cdef bint read_codes(Reader* reader, Segment* segment) noexcept nogil:
    segment.escaped_count = read_varint(reader, MAX_COUNT, "a segment has too many escapes")
    segment.escape = read_u8(reader) if segment.escaped_count else 0
    segment.escaped = read_bytes(reader, segment.escaped_count)
    segment.code_count = read_varint(reader, MAX_COUNT, "a segment has too many codes")
    segment.codes = read_bytes(reader, segment.code_count)
    return reader.fault == NULL


cdef const char* expand_segment(
    const Segment* segment, const Table* table, uint8_t* out
) noexcept nogil:
    cdef uint16_t widened[WIDEN_RUN]
    cdef uint8_t* out_end = out + segment.raw_size
    cdef const uint8_t* pool = table.spellings.pool
    cdef const uint8_t* escaped = segment.escaped
    cdef size_t run, done = 0, count = segment.code_count
    cdef bint by_halves = halves_pay(segment.raw_size, count)
    if segment.escaped_count:
        # The codes lie behind the escaped bytes, and a code uses at most one of those. So however
        # many escapes there really are, `widen` reads nothing past the last code.
        while done < count and out:
            run = min(count - done, <size_t>WIDEN_RUN)
            escaped = widen(segment.codes + done, run, segment.escape, escaped, widened)
            out = expand_words(widened, run, table.slots, pool, out, out_end, by_halves)
            done += run
    elif segment.rule_count == 0 and count == segment.raw_size:
        memcpy(out, segment.codes, segment.raw_size)
        return NULL
    else:
        out = expand_bytes(segment.codes, count, table.slots, pool, out, out_end, by_halves)
    if out != out_end:
        return "a segment's codes do not add up to its raw size"
    if escaped != segment.escaped + segment.escaped_count:
        return "a segment's escapes do not match its escaped bytes"
    return NULL


cdef bint decode_segments(Reader* reader, Table* table, uint8_t* out, size_t size) noexcept nogil:
    cdef Segment segment
    cdef const char* fault
    cdef size_t i
    measure_literals(&table.spellings)
    spell_literals(&table.spellings)
    for i in range(<size_t>LITERALS):
        make_literal(table, i)
    while size:
        segment.raw_size = read_varint(reader, size, "a segment is larger than its block")
        if segment.raw_size == 0:
            return fail(reader, "a segment is empty")
        if not (read_table(reader, &segment, table) and read_codes(reader, &segment)):
            return False
        fault = expand_segment(&segment, table, out)
        if fault:
            return fail(reader, fault)
        for i in range(segment.rule_count):
            make_literal(table, table.byte_rules[i].code)
        out += segment.raw_size
        size -= segment.raw_size
    return reader.next == reader.end or fail(reader, "bytes follow a block's last segment")


def decode(payload, out, origin):
    """Fill `out` from `payload`, which lies at offset `origin` of the input."""
    cdef View source = View(payload), target = View(out, writable=True)
    cdef Reader reader = open_reader(source.data, source.size)
    cdef Arena arena = Arena()
    cdef Table* table = <Table*>arena.take(sizeof(Table))
    cdef size_t spelled = min(spelled_budget(target.size), <size_t>MAX_BYTE_RULES * MAX_SYMBOL_SIZE)
    table.spellings = Spellings(
        &table.starts[0], &table.depths[0], <uint8_t*>arena.take(LITERALS + spelled + POOL_SLACK)
    )
    with nogil:
        decode_segments(&reader, table, target.data, target.size)
    raise_fault(&reader, origin)
