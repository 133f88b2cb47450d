"""Writes the table, and the groups of a column, from a grammar of records."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy, memmove

from bpecompress._core.base.bits cimport BitWriter, put_bits
from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.cursor cimport store64
from bpecompress._core.learn.grammar cimport BREAK, Grammar
from bpecompress._core.symbols.spelling cimport LITERALS, Rule
from bpecompress._core.wide_codes.classes cimport NO_CODE
from bpecompress._core.wide_codes.table_writer cimport Code, TableWriter
from bpecompress.records._codec cimport LEAST_IN_LAST_CLASS, MAX_RECORD, MAX_RECORD_SYMBOL
from bpecompress.records._groups cimport ENTRY_SIZE, GROUP, MAX_WIDTH, OFFSET_BITS
from bpecompress.records._packing cimport end_record

GROUP_SIZE = GROUP
LONGEST_SYMBOL = MAX_RECORD_SYMBOL
LONGEST_RECORD = MAX_RECORD


cdef class Builder:
    """Takes a grammar that has just been pruned."""

    cdef Grammar grammar
    cdef TableWriter writer

    def __cinit__(self, Grammar grammar not None):
        cdef size_t value
        for value in range(<size_t>LITERALS):  # A record may hold bytes that no sample did.
            grammar.uses[value] = max(grammar.uses[value], 1)
        self.grammar, self.writer = grammar, TableWriter(grammar, LEAST_IN_LAST_CLASS)

    def table(self):
        cdef Arena arena = Arena()
        cdef uint8_t* out = <uint8_t*>arena.take(self.writer.most_size())
        return PyBytes_FromStringAndSize(<char*>out, self.writer.write(out) - out)

    def groups(self, Grammar records not None, uint64_t offset):
        """Return the groups for records spelled in our symbols, and their directory entries.

        `offset` is the size of the groups before them.
        """
        cdef size_t count = (records.record_count + GROUP - 1) // GROUP
        cdef Arena arena = Arena()
        cdef size_t room = records.raw_size() * 18 // 8 + count * (GROUP + 2 * MAX_WIDTH) + 16
        cdef uint8_t* start = <uint8_t*>arena.take(room)
        cdef uint8_t* directory = <uint8_t*>arena.take(count * ENTRY_SIZE + 8)
        cdef uint8_t* out = start
        cdef const uint16_t* symbols = records.sequence
        cdef size_t group, width
        with nogil:
            for group in range(count):
                store64(directory + group * ENTRY_SIZE, offset + (out - start))
                out = self.write_group(
                    out, &symbols, min(records.record_count - group * GROUP, <size_t>GROUP), &width
                )
                directory[group * ENTRY_SIZE + OFFSET_BITS // 8] = width
        if (offset + (out - start)) >> OFFSET_BITS:
            raise ValueError("a column may take at most 1 TiB; make several")
        return (<char*>start)[:out - start], (<char*>directory)[:count * ENTRY_SIZE]

    cdef uint8_t* write_group(
        self, uint8_t* out, const uint16_t** symbols, size_t count, size_t* width
    ) noexcept nogil:
        cdef uint32_t sizes[GROUP]
        cdef uint8_t header[2 * MAX_WIDTH + 8]
        cdef uint8_t* packed = out + 2 * MAX_WIDTH  # Until the width of the sizes is known.
        cdef BitWriter writer = BitWriter(packed, 0, 0)
        cdef const uint16_t* symbol = symbols[0]
        cdef uint8_t* start
        cdef uint64_t any_size = 0
        cdef size_t i
        for i in range(count):
            start = writer.out
            while symbol[0] != BREAK:
                put_symbol(&writer, symbol[0], self.writer.codes, self.grammar.rules)
                symbol += 1
            symbol += 1
            sizes[i] = end_record(&writer) - start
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
    put_bits(writer, codes[symbol].offset << 2 | codes[symbol].class_, 2 + codes[symbol].width)
