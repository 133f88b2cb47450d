"""Writes the payload of a wide-code block."""

from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.stdint cimport uint8_t, uint16_t

from bpecompress._core.base.bits cimport BitWriter, end_of_bits, put_bits
from bpecompress._core.base.buffers cimport Arena
from bpecompress._core.base.cursor cimport write_varint
from bpecompress._core.learn.grammar cimport Grammar
from bpecompress._core.wide_codes.table_writer cimport Code, TableWriter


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


def write_payload(Grammar grammar not None):
    """`grammar` must have just been pruned."""
    cdef TableWriter table = TableWriter(grammar)
    cdef Arena arena = Arena()
    cdef uint8_t* out = <uint8_t*>arena.take(table.most_size() + table.code_bits // 8 + 16)
    cdef uint8_t* out_end
    with nogil:
        out_end = write_codes(table.write(out), grammar.sequence, grammar.length, table.codes)
    return PyBytes_FromStringAndSize(<char*>out, out_end - out)
