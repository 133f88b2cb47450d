cimport cython
from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Workspace
from bpecompress._core.coders.table_codes.decoder cimport Decoder
from bpecompress._core.coders.table_codes.format cimport Model
from bpecompress._core.coders.table_codes.tokens cimport Encoder


cdef enum:
    NAME_SIZE = 3
    LABEL_SIZE = NAME_SIZE + 2  # A trained table's label is its name and a check of that.
    TRAINED = 0x80  # This bit of a label's first byte tells it from a shipped table's number.


cdef class SharedTable:
    cdef Workspace memory  # It holds the table. For a trained one, it is None until that is read.
    cdef Model* model  # It is NULL in a table of an earlier version, which has only rules.
    cdef uint8_t label[LABEL_SIZE]
    cdef size_t label_size
    cdef Decoder decoder
    cdef cython.pymutex preparing
    cdef Encoder* prepared_encoder

    cdef int read_fields(self, fields, size_t origin) except -1
    cdef void take_name(self, const uint8_t* name) except *
    cdef const Encoder* encoder(self) except NULL


cdef SharedTable shipped_table()
cdef SharedTable labelled_table(const uint8_t* label, size_t size, SharedTable given, size_t origin)
