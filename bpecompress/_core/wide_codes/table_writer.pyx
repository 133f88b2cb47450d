"""Gives a grammar's symbols their codes, and writes its table: docs/format.md, "Wide codes"."""

from libc.stdint cimport uint64_t
from libc.stdlib cimport qsort
from libc.string cimport memmove, memset

from bpecompress._core.base.bits cimport BitWriter, end_of_bits
from bpecompress._core.base.cursor cimport write_varint
from bpecompress._core.base.logarithms cimport bit_length
from bpecompress._core.base.sorting cimport grade, order_by_grade
from bpecompress._core.symbols.spelling cimport LITERALS, MAX_DEPTH
from bpecompress._core.wide_codes.classes cimport CLASSES, NO_CODE, complete_classes
from bpecompress._core.wide_codes.prefix_codes cimport (
    MAX_TAGS, Encoding, put_number, token_for, write_code
)


cdef enum:
    SIZE_ROOM = 3  # For a stream's size, which is written after the stream is known.


cdef uint64_t best_counts(
    const uint32_t* uses_before, size_t used, size_t least_in_last, uint32_t* best
) noexcept nogil:
    """Try all widths for the first three classes. Returns the bits that the best would take.

    `uses_before[i]` is the total use of the `i` most used symbols.
    """
    cdef uint32_t counts[CLASSES]
    cdef size_t widths, i, start, limit = bit_length(used) + 1
    cdef uint64_t bits, least = <uint64_t>-1
    for widths in range(limit * limit * limit):
        bits = start = 0
        for i in range(<size_t>CLASSES):
            counts[i] = used - start
            if i < CLASSES - 1:
                counts[i] = min(counts[i], <uint32_t>1 << widths % limit)
                widths //= limit
            bits += <uint64_t>(uses_before[start + counts[i]] - uses_before[start]) * (
                2 + bit_length(max(counts[i], 1) - 1)
            )
            start += counts[i]
        if bits < least and counts[CLASSES - 1] >= least_in_last:
            least = bits
            memmove(best, counts, sizeof(counts))
    return least


cdef int compare_keys(const void* a, const void* b) noexcept nogil:
    cdef uint64_t first = (<const uint64_t*>a)[0], second = (<const uint64_t*>b)[0]
    return (first > second) - (first < second)


cdef inline uint8_t* close_stream(uint8_t* out, const BitWriter* stream) noexcept nogil:
    cdef size_t size = end_of_bits(stream) - (out + SIZE_ROOM)
    return <uint8_t*>memmove(write_varint(out, size), out + SIZE_ROOM, size) + size


cdef class TableWriter:
    """`grammar.uses` must be exact, or at least not 0 for any symbol that needs a code."""

    def __cinit__(self, Grammar grammar not None, size_t least_in_last_class=0):
        self.grammar, self.arena = grammar, Arena()
        self.codes = <Code*>self.arena.take(grammar.symbol_count * sizeof(Code))
        self.entries = <Entry*>self.arena.take(grammar.symbol_count * sizeof(Entry))
        self.assign_classes(least_in_last_class)
        self.order_entries()
        cdef uint32_t taken[CLASSES + 1]
        cdef Code* code
        cdef size_t i
        memset(taken, 0, sizeof(taken))
        for i in range(self.entry_count):
            code = &self.codes[self.entries[i].symbol]
            code.offset = taken[code.class_]
            taken[code.class_] += 1

    cdef int assign_classes(self, size_t least_in_last) except -1:
        cdef const uint32_t* uses = self.grammar.uses
        cdef size_t i, class_, used = 0, count = self.grammar.symbol_count
        cdef uint16_t* grades = <uint16_t*>self.arena.take(count * sizeof(uint16_t))
        cdef uint32_t* order = <uint32_t*>self.arena.take(count * sizeof(uint32_t))
        cdef uint32_t* uses_before = <uint32_t*>self.arena.take((count + 1) * sizeof(uint32_t))
        with nogil:
            for i in range(count):
                grades[i] = grade(uses[i])
                used += uses[i] > 0
                self.codes[i] = Code(0, NO_CODE, 0)
            order_by_grade(grades, count, order)
            uses_before[0] = 0
            for i in range(used):
                uses_before[i + 1] = uses_before[i] + uses[order[i]]
            self.code_bits = best_counts(uses_before, used, least_in_last, self.classes.counts)
            complete_classes(&self.classes)
            for class_ in range(<size_t>CLASSES):
                for i in range(self.classes.counts[class_]):
                    self.codes[order[self.classes.first_ranks[class_] + i]] = Code(
                        0, class_, self.classes.widths[class_]
                    )
        return 0

    cdef int order_entries(self) except -1:
        """Number the symbols so that each rule's newer half is no older than the last rule's.

        A rule's newer half is one level less deep than the rule, so this goes depth by depth.
        """
        cdef Grammar grammar = self.grammar
        cdef size_t i, symbol, end, start = 0, count = grammar.symbol_count
        cdef uint16_t* numbers = <uint16_t*>self.arena.take(count * sizeof(uint16_t))
        cdef uint16_t* grades = <uint16_t*>self.arena.take(count * sizeof(uint16_t))
        cdef uint32_t* order = <uint32_t*>self.arena.take(count * sizeof(uint32_t))
        cdef uint64_t* keys = <uint64_t*>self.arena.take(count * sizeof(uint64_t))
        cdef uint8_t* in_rule = <uint8_t*>self.arena.take_zeroed(count)
        cdef uint64_t left, right, place, older, last_older = 0, last_place = 0
        with nogil:
            for symbol in range(<size_t>LITERALS, count):
                in_rule[grammar.rules[symbol].left] = in_rule[grammar.rules[symbol].right] = True
                grades[symbol - LITERALS] = MAX_DEPTH - grammar.depths[symbol]
            for symbol in range(<size_t>LITERALS):
                if in_rule[symbol] or grammar.uses[symbol]:
                    numbers[symbol] = self.entry_count
                    self.entries[self.entry_count] = Entry(symbol - last_place, 0, symbol)
                    self.entry_count += 1
                    last_place = symbol
            self.literal_count, last_place = self.entry_count, 0
            count -= LITERALS
            order_by_grade(grades, count, order)
            while start < count:
                end = start
                while end < count and grades[order[end]] == grades[order[start]]:
                    symbol = LITERALS + order[end]
                    left = numbers[grammar.rules[symbol].left]
                    right = numbers[grammar.rules[symbol].right]
                    place = 2 * max(left, right) + (right > left)
                    keys[end] = place << 32 | min(left, right) << 16 | symbol
                    end += 1
                qsort(keys + start, end - start, sizeof(uint64_t), compare_keys)
                for i in range(start, end):
                    place, older, symbol = keys[i] >> 32, keys[i] >> 16 & 0xFFFF, keys[i] & 0xFFFF
                    numbers[symbol] = self.entry_count
                    self.entries[self.entry_count] = Entry(
                        place - last_place, older - last_older * (place == last_place), symbol
                    )
                    self.entry_count += 1
                    last_place, last_older = place, older
                start = end
        return 0

    cdef size_t most_size(self) noexcept nogil:
        """Room that is enough for `write`: two numbers of up to 27 bits a symbol, and the codes."""
        return 7 * self.entry_count + 128

    cdef uint8_t* write(self, uint8_t* out) noexcept nogil:
        cdef Encoding steps
        cdef Encoding olders[2]  # After a step, and after none.
        cdef Entry entry
        cdef size_t i
        memset(&steps, 0, sizeof(steps))
        memset(olders, 0, sizeof(olders))
        for i in range(self.entry_count):
            entry = self.entries[i]
            steps.counts[token_for(entry.step, self.codes[entry.symbol].class_, MAX_TAGS)] += 1
            olders[entry.step == 0].counts[token_for(entry.older, 0, 1)] += i >= self.literal_count
        out = write_varint(out, self.literal_count)
        out = write_varint(out, self.entry_count - self.literal_count)
        out = write_code(write_code(write_code(out, &steps), &olders[0]), &olders[1])

        cdef BitWriter stream = BitWriter(out + SIZE_ROOM, 0, 0)
        for i in range(self.entry_count):
            entry = self.entries[i]
            put_number(
                &stream, &steps, token_for(entry.step, self.codes[entry.symbol].class_, MAX_TAGS),
                entry.step,
            )
        out = close_stream(out, &stream)
        stream = BitWriter(out + SIZE_ROOM, 0, 0)
        for i in range(self.literal_count, self.entry_count):
            entry = self.entries[i]
            put_number(&stream, &olders[entry.step == 0], token_for(entry.older, 0, 1), entry.older)
        return close_stream(out, &stream)
