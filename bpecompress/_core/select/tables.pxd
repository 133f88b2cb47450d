from libc.stdint cimport uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.coders.table_codes.table cimport SharedTable
from bpecompress._core.settings cimport Effort


cdef tuple try_tables(
    Scratch* scratch, const Effort* level, SharedTable given, const uint8_t* raw, size_t size
)
