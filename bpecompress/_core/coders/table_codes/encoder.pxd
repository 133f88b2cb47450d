from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.coders.table_codes.format cimport Model
from bpecompress._core.coders.table_codes.tokens cimport Encoder, Token
from bpecompress._core.settings cimport TableEffort


# The tokens of up to a window of content.
cdef struct Parse:
    Token* tokens
    size_t count
    size_t set_  # Of patterns: the one that suits the tokens best.


cdef int prepare_encoder(Encoder* encoder, Scratch* scratch, const Model* model) except -1 nogil
cdef int parse_window(
    Parse* parse, Scratch* scratch, const Encoder* encoder, const TableEffort* effort,
    const uint8_t* raw, size_t size, uint32_t recent,
) except -1 nogil
cdef Py_ssize_t encode_table_codes(
    Scratch* scratch, const Encoder* encoder, const TableEffort* effort, const uint8_t* raw,
    size_t size, uint8_t* out, size_t room, Parse* parse,
) except -1 nogil
