"""Gives a grammar's symbols their codes, and writes its table: docs/format.md, "Wide codes"."""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memmove, memset

from bpecompress._core.base.bits cimport WRITER_SLACK, BitWriter, end_of_bits
from bpecompress._core.base.cursor cimport write_varint
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.scratch cimport Mark, take, take_zeroed
from bpecompress._core.base.sorting cimport grade, order_by_key
from bpecompress._core.wide_codes.classes cimport CLASS_BITS, CLASSES, NO_CODE, width_for
from bpecompress._core.wide_codes.prefix_codes cimport (
    MAX_NUMBER_BITS, MAX_PREFIX_CODE_SIZE, MAX_TAGS, Encoding, put_number, token_for, write_code
)


cdef enum:
    COUNT_SIZE = 3  # The longest varint in a table: counts and stream sizes are below 2**21.
    # A table has two counts, three prefix codes and two streams, each with a size and padding.
    MOST_FIXED_SIZE = 2 * COUNT_SIZE + 3 * MAX_PREFIX_CODE_SIZE + 2 * (COUNT_SIZE + 1)
    MOST_ENTRY_SIZE = (2 * MAX_NUMBER_BITS + 7) // 8  # Its step, and its older half.
    FEW_KEYS = 8


# One symbol, as the table states it.
cdef struct Entry:
    uint32_t step
    uint16_t older
    uint16_t symbol


cdef struct Entries:
    Entry* entries
    size_t count
    size_t literal_count


cdef inline uint64_t bits_of_class(const uint32_t* uses_before, size_t count) noexcept nogil:
    return <uint64_t>(uses_before[count] - uses_before[0]) * (CLASS_BITS + width_for(count))


cdef uint64_t best_counts(
    const uint32_t* uses_before, size_t used, size_t least_in_last, uint32_t* best
) noexcept nogil:
    """Try all rising widths for the first three classes. Returns the bits that the best takes.

    `uses_before[i]` is the total use of the `i` most used symbols.
    """
    cdef uint32_t counts[CLASSES]
    cdef size_t first, second, third, limit = bit_length(used) + 1
    cdef uint64_t bits, two_classes, least = <uint64_t>-1
    cdef const uint32_t* rest
    for first in range(limit):
        counts[0] = min(used, <size_t>1 << first)
        for second in range(first, limit):
            counts[1] = min(used - counts[0], <size_t>1 << second)
            two_classes = bits_of_class(uses_before, counts[0])
            two_classes += bits_of_class(uses_before + counts[0], counts[1])
            rest = uses_before + counts[0] + counts[1]
            for third in range(second, limit):
                counts[2] = min(used - counts[0] - counts[1], <size_t>1 << third)
                counts[3] = used - counts[0] - counts[1] - counts[2]
                bits = two_classes + bits_of_class(rest, counts[2])
                bits += bits_of_class(rest + counts[2], counts[3])
                if bits < least and counts[3] >= least_in_last:
                    least = bits
                    memmove(best, counts, sizeof(counts))
    return least


cdef Py_ssize_t assign_classes(
    Code* codes, Scratch* scratch, const uint32_t* uses, size_t count, size_t least_in_last
) except -1 nogil:
    """Give all that are used a class and a width, but no offset. Returns the bits of all uses."""
    cdef Mark mark = scratch.top
    cdef uint16_t* grades = <uint16_t*>take(scratch, count * sizeof(uint16_t))
    cdef uint32_t* order = <uint32_t*>take(scratch, count * sizeof(uint32_t))
    cdef uint32_t* uses_before = <uint32_t*>take(scratch, (count + 1) * sizeof(uint32_t))
    cdef uint32_t counts[CLASSES]
    cdef size_t i, class_, used = 0
    for i in range(count):
        grades[i] = grade(uses[i])
        used += uses[i] > 0
        codes[i] = Code(0, NO_CODE, 0)
    order_by_key(grades, count, order, reverse=True)
    uses_before[0] = 0
    for i in range(used):
        uses_before[i + 1] = uses_before[i] + uses[order[i]]
    cdef uint64_t bits = best_counts(uses_before, used, least_in_last, counts)
    for class_ in range(<size_t>CLASSES):
        for i in range(counts[class_]):
            codes[order[i]] = Code(0, class_, width_for(counts[class_]))
        order += counts[class_]
    scratch.top = mark
    return bits


cdef void sort_keys(uint64_t* keys, uint64_t* spare, size_t count) noexcept nogil:
    """A merge sort with no branch on the keys, which is several times as fast as `qsort`."""
    cdef size_t i, half = count // 2, left = 0, right = half
    cdef uint64_t key
    cdef bint takes_left
    if count <= FEW_KEYS:
        for right in range(1, count):
            key = keys[right]
            for i in range(right):
                keys[i], key = min(keys[i], key), max(keys[i], key)
            keys[right] = key
        return
    sort_keys(keys, spare, half)
    sort_keys(keys + half, spare, count - half)
    memcpy(spare, keys, half * sizeof(uint64_t))
    while left < half and right < count:
        takes_left = spare[left] < keys[right]
        keys[left + right - half] = min(spare[left], keys[right])
        left, right = left + takes_left, right + 1 - takes_left
    memcpy(keys + left + right - half, spare + left, (half - left) * sizeof(uint64_t))


cdef int order_entries(Entries* listing, Scratch* scratch, const Grammar* grammar) except -1 nogil:
    """Number the symbols so that each rule's newer half is no older than the last rule's.

    A rule's newer half is one level less deep than the rule, so this goes depth by depth.
    """
    cdef size_t i, symbol, end, start = 0, listed = 0, count = grammar.symbol_count
    cdef Entry* entries = <Entry*>take(scratch, count * sizeof(Entry))
    cdef uint16_t* numbers = <uint16_t*>take(scratch, count * sizeof(uint16_t))
    cdef uint16_t* depths = <uint16_t*>take(scratch, count * sizeof(uint16_t))
    cdef uint32_t* order = <uint32_t*>take(scratch, count * sizeof(uint32_t))
    cdef uint64_t* keys = <uint64_t*>take(scratch, 2 * count * sizeof(uint64_t))
    cdef uint8_t* in_rule = <uint8_t*>take_zeroed(scratch, count)
    cdef uint64_t left, right, place, older, last_older = 0, last_place = 0
    for symbol in range(<size_t>LITERALS, count):
        in_rule[grammar.rules[symbol].left] = in_rule[grammar.rules[symbol].right] = True
        depths[symbol - LITERALS] = grammar.depths[symbol]
    for symbol in range(<size_t>LITERALS):
        if in_rule[symbol] or grammar.uses[symbol]:
            numbers[symbol], entries[listed] = listed, Entry(symbol - last_place, 0, symbol)
            listed, last_place = listed + 1, symbol
    listing.literal_count, last_place = listed, 0
    count -= LITERALS
    order_by_key(depths, count, order, reverse=False)
    while start < count:
        end = start
        while end < count and depths[order[end]] == depths[order[start]]:
            symbol = LITERALS + order[end]
            left, right = numbers[grammar.rules[symbol].left], numbers[grammar.rules[symbol].right]
            place = 2 * max(left, right) + (right > left)
            keys[end] = place << 32 | min(left, right) << 16 | symbol
            end += 1
        sort_keys(keys + start, keys + count, end - start)
        for i in range(start, end):
            place, older, symbol = keys[i] >> 32, keys[i] >> 16 & 0xFFFF, keys[i] & 0xFFFF
            numbers[symbol], entries[listed] = listed, Entry(
                place - last_place, older - last_older * (place == last_place), symbol
            )
            listed, last_place, last_older = listed + 1, place, older
        start = end
    listing.entries, listing.count = entries, listed
    return 0


cdef inline uint8_t* close_stream(uint8_t* out, const BitWriter* stream) noexcept nogil:
    """The stream was written COUNT_SIZE past `out`, since its size comes first."""
    cdef size_t size = end_of_bits(stream) - (out + COUNT_SIZE)
    return <uint8_t*>memmove(write_varint(out, size), out + COUNT_SIZE, size) + size


cdef uint8_t* write_entries(uint8_t* out, const Entries* listing, const Code* codes) noexcept nogil:
    cdef Encoding steps
    cdef Encoding olders[2]  # After a step, and after none.
    cdef Entry entry
    cdef size_t i
    memset(&steps, 0, sizeof(steps))
    memset(olders, 0, sizeof(olders))
    for i in range(listing.count):
        entry = listing.entries[i]
        steps.counts[token_for(entry.step, codes[entry.symbol].class_, MAX_TAGS)] += 1
        olders[entry.step == 0].counts[token_for(entry.older, 0, 1)] += i >= listing.literal_count
    out = write_varint(out, listing.literal_count)
    out = write_varint(out, listing.count - listing.literal_count)
    out = write_code(write_code(write_code(out, &steps), &olders[0]), &olders[1])

    cdef BitWriter stream = BitWriter(out + COUNT_SIZE, 0, 0)
    for i in range(listing.count):
        entry = listing.entries[i]
        put_number(
            &stream, &steps, token_for(entry.step, codes[entry.symbol].class_, MAX_TAGS), entry.step
        )
    out = close_stream(out, &stream)
    stream = BitWriter(out + COUNT_SIZE, 0, 0)
    for i in range(listing.literal_count, listing.count):
        entry = listing.entries[i]
        put_number(&stream, &olders[entry.step == 0], token_for(entry.older, 0, 1), entry.older)
    return close_stream(out, &stream)


cdef int write_table(
    WrittenTable* table, Scratch* scratch, const Grammar* grammar, size_t least_in_last_class
) except -1 nogil:
    """`grammar.uses` must be exact, or at least not 0 for any symbol that needs a code."""
    cdef size_t i, count = grammar.symbol_count
    table.codes = <Code*>take(scratch, count * sizeof(Code))
    table.data = <uint8_t*>take(scratch, MOST_FIXED_SIZE + count * MOST_ENTRY_SIZE + WRITER_SLACK)
    table.code_bits = assign_classes(table.codes, scratch, grammar.uses, count, least_in_last_class)
    cdef Mark mark = scratch.top
    cdef Entries listing
    cdef uint32_t taken[CLASSES + 1]
    cdef Code* code
    order_entries(&listing, scratch, grammar)
    memset(taken, 0, sizeof(taken))
    for i in range(listing.count):
        code = &table.codes[listing.entries[i].symbol]
        code.offset = taken[code.class_]
        taken[code.class_] += 1
    table.size = write_entries(table.data, &listing, table.codes) - table.data
    scratch.top = mark
    return 0
