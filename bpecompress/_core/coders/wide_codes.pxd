# The block kind of wide codes alone, which only version 1 wrote.

from libc.stdint cimport uint8_t, uint16_t

from bpecompress._core.base.bits cimport BitReader, is_spent
from bpecompress._core.base.cursor cimport Reader, fail, read_varint
from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.entropy.class_codes cimport read_classes, unpack_codes
from bpecompress._core.grammar.codebook cimport Codebook, expand_ranks, read_codebook


cdef enum:
    UNPACK_RUN = 2048  # Codes unpacked at a time, to stay in L1. A multiple of 4.


cdef inline bint decode_wide_codes(
    Scratch* scratch, Reader* reader, uint8_t* out, size_t size
) except -1 nogil:
    cdef Codebook book
    if not read_codebook(&book, scratch, reader, size):
        return False
    cdef size_t run, count = read_varint(reader, size, "a block has more codes than bytes")
    cdef const uint8_t* classes = read_classes(reader, count)
    if reader.fault:
        return False
    cdef BitReader offsets = BitReader(reader.next, reader.end - reader.next, 0)
    cdef uint16_t ranks[UNPACK_RUN]
    cdef uint8_t* out_end = out + size
    while count and out:
        run = min(count, <size_t>UNPACK_RUN)
        if not unpack_codes(classes, run, &offsets, &book.classes, ranks):
            return fail(reader, "a code is past the end of its class")
        out = expand_ranks(&book, ranks, run, out, out_end)
        classes += run // 4
        count -= run
    if out != out_end:
        return fail(reader, "a block's codes do not add up to its raw size")
    return is_spent(&offsets) or fail(reader, "a block's offsets do not end with its last code")
