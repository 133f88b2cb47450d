from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.coders.table_codes.table cimport SharedTable
from bpecompress._core.grammar.matcher cimport Matcher
from bpecompress._core.grammar.table_reader cimport WideTable
from bpecompress._core.settings cimport TableSettings
from bpecompress.records._check cimport CheckKey
from bpecompress.records._packing cimport Book


cdef enum:
    MAX_RECORD = 1 << 30
    ON_STACK = 4096  # A record of up to this size is unpacked on the stack.
    # Padding is up to seven ones. With this many symbols, class 3 has no code that short.
    LEAST_IN_LAST_CLASS = 33


cdef class Codec(SharedTable):
    cdef bint is_checked
    cdef CheckKey key
    cdef TableSettings settings
    # The rest serves a table that has only rules.
    cdef WideTable table
    cdef Book book
    cdef uint32_t* codes  # By symbol, for compression only: the bits above their count.
    cdef Matcher matcher

    cdef int read_rules(self, fields, size_t origin) except -1
    cdef bytes compress_in_tokens(self, const uint8_t* raw, size_t size)
    cdef int prepare_to_compress(self) except -1


cdef object expand(const Book* book, const uint8_t* packed, size_t size, bint as_text)
