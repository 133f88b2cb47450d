from libc.stdint cimport uint8_t

from bpecompress._core.base.cursor cimport Reader
from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.grammar.codebook cimport Codebook
from bpecompress._core.match.copying cimport Output
from bpecompress._core.match.shape_reader cimport ShapeTable


# What carries over from one part of a stream to the next.
cdef struct MixedDecoder:
    Output out
    bint has_tables
    size_t table_basis  # The size that limits the symbols of the next table.
    Codebook book
    ShapeTable shapes
    const uint8_t* payload_end  # Loads may reach past a part, as far as this.


cdef bint decode_mixed_part(
    MixedDecoder* decoder, Scratch* scratch, Reader* part, size_t size
) except -1 nogil
