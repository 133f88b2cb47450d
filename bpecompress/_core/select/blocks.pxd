from libc.stdint cimport int64_t, uint8_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.block.writing cimport EncodedBlock
from bpecompress._core.select.segments cimport Segment
from bpecompress._core.settings cimport ByteEffort, Effort


cdef list encode_uncut(Scratch* scratch, const ByteEffort* effort, const uint8_t* raw, size_t size)
cdef EncodedBlock in_columns(
    Scratch* scratch, const Effort* level, const uint8_t* raw, const Segment* segment
)
cdef bint is_within(list blocks, int64_t percent, list plain_blocks) except -1
cdef list encode_segments(Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size)
