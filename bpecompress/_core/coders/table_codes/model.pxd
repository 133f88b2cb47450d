# Reads and checks the fields of a shared table.

from libc.stdint cimport uint8_t, uint16_t, uint32_t
from libc.string cimport memset

from bpecompress._core.base.bits cimport BitReader, is_spent, low_bits, peek_bits
from bpecompress._core.base.cursor cimport Reader, fail, read_bytes, read_varint
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.coders.table_codes.format cimport (
    DISTANCE_BUCKETS, LENGTH_BITS, MAX_CONTEXTS, MAX_GROUPS, MAX_HEADS, MAX_SETS,
    MAX_SHARED_SPELLED, MAX_SHARED_SYMBOL, NO_HEAD, REPEAT_HEADS, SHORTEST_REPEAT, SIZE_BUCKETS,
    Head, Model, room_for, size_width,
)
from bpecompress._core.entropy.class_codes cimport width_for
from bpecompress._core.grammar.table_reader cimport WideTable, read_table


cdef inline uint32_t next_bits(BitReader* reader, size_t count) noexcept nogil:
    cdef uint32_t value = low_bits(peek_bits(reader), count)
    reader.position += count
    return value


cdef inline void describe_repeats(Head* heads) noexcept nogil:
    cdef size_t sizes, distances, width, size = SHORTEST_REPEAT
    for sizes in range(<size_t>SIZE_BUCKETS):
        for distances in range(<size_t>DISTANCE_BUCKETS):
            width = distances - (distances > 0)
            heads[sizes * DISTANCE_BUCKETS + distances] = Head(
                1 << distances >> 1, size, width, width + size_width(sizes)
            )
        size += 1 << size_width(sizes)


cdef inline const char* read_groups(Model* model, BitReader* bits) noexcept nogil:
    cdef uint32_t counts[MAX_HEADS]
    cdef size_t symbol, group, head, width, group_count = model.head_count - REPEAT_HEADS
    memset(counts, 0, sizeof(counts))
    for symbol in range(model.symbol_count):
        group = next_bits(bits, bit_length(group_count))
        if group > group_count:
            return "a symbol's group does not exist"
        if symbol < LITERALS and not (group and model.spellings.pool[symbol] == symbol):
            return "a table lacks a code for some byte"
        head = REPEAT_HEADS + group - 1 if group else <size_t>NO_HEAD
        model.symbol_heads[symbol], model.offsets[symbol] = head, counts[head]
        counts[head] += 1
    model.rank_count = 1
    for head in range(<size_t>REPEAT_HEADS, model.head_count):
        width = width_for(counts[head])
        model.heads[head] = Head(model.rank_count, 0, width, width)
        model.rank_count += 1 << width
    return NULL


cdef inline const char* read_contexts(Model* model, BitReader* bits) noexcept nogil:
    cdef size_t head
    for head in range(model.head_count):
        model.contexts[head] = next_bits(bits, width_for(model.context_count))
        if model.contexts[head] >= model.context_count:
            return "a head's context does not exist"
    if not is_spent(bits):
        return "a table's groups and contexts do not fill their field"
    return NULL


cdef inline const char* read_lengths(Model* model, const uint8_t* field) noexcept nogil:
    """A length of 0 would take all the room, so that is refused too."""
    cdef size_t i, state, room, count = model.head_count
    cdef size_t state_count = model.set_count * model.context_count
    cdef uint8_t* lengths = model.lengths
    for i in range(state_count * count // 2):
        lengths[2 * i], lengths[2 * i + 1] = field[i] & 15, field[i] >> LENGTH_BITS
    for state in range(state_count):
        room = 0
        for i in range(count):
            room += room_for(lengths[state * count + i])
        if room >= room_for(0):
            return "the patterns of a table's heads leave none over"
    return NULL


cdef inline bint read_model(Model* model, Scratch* scratch, Reader* reader) except -1 nogil:
    """Returns whether it is valid. It lives in `scratch`."""
    cdef WideTable table
    cdef Reader first_field = reader[0]
    if not read_table(&table, scratch, reader, MAX_SHARED_SYMBOL, MAX_SHARED_SPELLED):
        return False
    if read_varint(&first_field, LITERALS, "") < LITERALS:
        return fail(reader, "a table lacks a code for some byte")
    model.spellings, model.symbol_count = table.spellings, table.symbol_count
    model.set_count = read_varint(reader, MAX_SETS, "a table has over 15 sets")
    model.context_count = read_varint(reader, MAX_CONTEXTS, "a table has over 32 contexts")
    cdef size_t group_count = read_varint(reader, MAX_GROUPS, "a table has over 720 groups")
    if model.set_count == 0 or model.context_count == 0 or group_count % 2:
        return fail(reader, "a table has no set, no context, or an odd number of groups")
    model.head_count = REPEAT_HEADS + group_count
    cdef size_t length_count = model.set_count * model.context_count * model.head_count
    cdef const uint8_t* lengths = read_bytes(reader, length_count // 2)
    if reader.fault:
        return False
    model.lengths = <uint8_t*>take(scratch, length_count)
    model.symbol_heads = <uint16_t*>take(scratch, model.symbol_count * sizeof(uint16_t))
    model.offsets = <uint16_t*>take(scratch, model.symbol_count * sizeof(uint16_t))
    cdef BitReader bits = BitReader(reader.next, reader.end - reader.next, 0)
    cdef const char* fault = read_lengths(model, lengths)
    if not fault:
        fault = read_groups(model, &bits)
    if not fault:
        fault = read_contexts(model, &bits)
    describe_repeats(model.heads)
    return fault == NULL or fail(reader, fault)
