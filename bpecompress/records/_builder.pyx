"""Learns a table from records, and writes it and the groups of a column."""

cimport cython
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove

from bpecompress._core.base.bits cimport WRITER_SLACK, BitWriter, end_with_ones, put_bits
from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport store64
from bpecompress._core.base.limits cimport LITERALS
from bpecompress._core.base.scratch cimport Mark, Scratch, Workspace, take
from bpecompress._core.entropy.class_codes cimport CLASS_BITS, MAX_CODE_BITS, NO_CODE, Code
from bpecompress._core.grammar.grammar cimport BREAK, Grammar, prune
from bpecompress._core.grammar.learner cimport learn
from bpecompress._core.grammar.spelling cimport Rule
from bpecompress._core.grammar.table_writer cimport WrittenTable, write_table
from bpecompress._core.settings cimport WideSettings
from bpecompress.records._codec cimport LEAST_IN_LAST_CLASS, MAX_RECORD
from bpecompress.records._groups cimport ENTRY_SIZE, GROUP, MAX_WIDTH, OFFSET_BITS
from bpecompress.records._spelling cimport (
    Records, check_records, raw_size, reparse, replay, spell_in_literals
)

GROUP_SIZE = GROUP
LONGEST_RECORD = MAX_RECORD


@cython.final
cdef class Builder:
    """Learns from the records `data[offsets[i]:offsets[i + 1]]`. The offsets are int64."""

    cdef Workspace workspace
    cdef Grammar grammar
    cdef WrittenTable written
    cdef size_t record_count

    def __cinit__(
        self, data, bytes offsets not None, WideSettings settings not None, uint8_t max_size
    ):
        cdef View source = View(data)
        cdef Records records = check_records(source, offsets)
        cdef size_t number, value
        self.workspace, self.record_count = Workspace(), records.count
        cdef Scratch* scratch = &self.workspace.scratch
        with nogil:
            spell_in_literals(&self.grammar, scratch, &records, max_size)
            learn(&self.grammar, scratch, &settings.effort)
            for number in range(settings.effort.parses):
                if number:
                    learn(&self.grammar, scratch, &settings.effort)
                reparse(&self.grammar, scratch, &records)
                prune(&self.grammar, scratch)
            for value in range(<size_t>LITERALS):  # A record may hold bytes that no sample did.
                self.grammar.uses[value] = max(self.grammar.uses[value], 1)
            write_table(&self.written, scratch, &self.grammar, LEAST_IN_LAST_CLASS)

    def table(self):
        return self.written.data[:self.written.size]

    def own_groups(self):
        """The groups for the records that were learned from, and their directory entries."""
        return self.write_groups(&self.grammar, self.record_count, self.grammar.length, 0)

    def groups(self, data, bytes offsets not None, uint64_t offset):
        """The same for other records. `offset` is the size of the groups before them."""
        cdef View source = View(data)
        cdef Records records = check_records(source, offsets)
        cdef Scratch* scratch = &self.workspace.scratch
        cdef Mark mark = scratch.top
        cdef Grammar spelled
        with nogil:
            spell_in_literals(&spelled, scratch, &records, self.grammar.max_size)
            replay(&self.grammar, &spelled, scratch)
        written = self.write_groups(&spelled, records.count, raw_size(&records), offset)
        scratch.top = mark
        return written

    cdef tuple write_groups(
        self, const Grammar* records, size_t record_count, size_t most_codes, uint64_t offset
    ):
        cdef size_t count = (record_count + GROUP - 1) // GROUP
        # Besides its codes, a group has its sizes and up to a byte of padding for each record.
        cdef size_t room = most_codes * MAX_CODE_BITS // 8 + count * (2 * MAX_WIDTH + GROUP)
        cdef Scratch* scratch = &self.workspace.scratch
        cdef uint8_t* start = <uint8_t*>take(scratch, room + WRITER_SLACK)
        cdef uint8_t* directory = <uint8_t*>take(scratch, count * ENTRY_SIZE + sizeof(uint64_t))
        cdef uint8_t* out = start
        cdef const uint16_t* symbols = records.sequence
        cdef size_t group, width
        with nogil:
            for group in range(count):
                store64(directory + group * ENTRY_SIZE, offset + (out - start))
                out = self.write_group(
                    out, &symbols, min(record_count - group * GROUP, <size_t>GROUP), &width
                )
                directory[group * ENTRY_SIZE + OFFSET_BITS // 8] = width
        if (offset + (out - start)) >> OFFSET_BITS:
            raise ValueError("a column may take at most 1 TiB; make several")
        return (<char*>start)[:out - start], (<char*>directory)[:count * ENTRY_SIZE]

    cdef uint8_t* write_group(
        self, uint8_t* out, const uint16_t** symbols, size_t count, size_t* width
    ) noexcept nogil:
        cdef uint32_t sizes[GROUP]
        cdef uint8_t header[2 * MAX_WIDTH + WRITER_SLACK]
        cdef uint8_t* packed = out + 2 * MAX_WIDTH  # Until the width of the sizes is known.
        cdef BitWriter writer = BitWriter(packed, 0, 0)
        cdef const uint16_t* symbol = symbols[0]
        cdef uint8_t* start
        cdef uint64_t any_size = 0
        cdef size_t i
        for i in range(count):
            start = writer.out
            while symbol[0] != BREAK:
                put_symbol(&writer, symbol[0], self.written.codes, self.grammar.rules)
                symbol += 1
            symbol += 1
            sizes[i] = end_with_ones(&writer) - start
            any_size |= sizes[i]
        symbols[0], width[0] = symbol, 0
        while any_size >> width[0]:
            width[0] += 1
        cdef BitWriter header_writer = BitWriter(&header[0], 0, 0)
        for i in range(<size_t>GROUP):
            put_bits(&header_writer, sizes[i] if i < count else 0, width[0])
        memcpy(out, header, 2 * width[0])
        memmove(out + 2 * width[0], packed, writer.out - packed)
        return out + 2 * width[0] + (writer.out - packed)


cdef inline void put_symbol(
    BitWriter* writer, uint16_t symbol, const Code* codes, const Rule* rules
) noexcept nogil:
    while codes[symbol].class_ == NO_CODE:  # The sample used it only inside other symbols.
        put_symbol(writer, rules[symbol].left, codes, rules)
        symbol = rules[symbol].right
    cdef Code code = codes[symbol]
    put_bits(writer, code.offset << CLASS_BITS | code.class_, CLASS_BITS + code.width)
