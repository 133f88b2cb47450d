from libc.stdint cimport uint8_t, uint16_t, uint32_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.learn.grammar cimport Grammar


cdef struct Code:
    uint16_t offset
    uint8_t class_
    uint8_t width


# A grammar's table in its stored form, and the codes that this gives its symbols.
cdef struct WrittenTable:
    uint8_t* data
    size_t size
    Code* codes  # By the grammar's symbols.
    size_t code_bits  # Of all the codes in the sequence, with their classes.


cdef int write_table(
    WrittenTable* table, Scratch* scratch, const Grammar* grammar, size_t least_in_last_class
) except -1 nogil
cdef Py_ssize_t assign_classes(
    Code* codes, Scratch* scratch, const uint32_t* uses, size_t count, size_t least_in_last
) except -1 nogil
