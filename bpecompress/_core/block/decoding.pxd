from libc.stdint cimport uint8_t

from bpecompress._core.block.headers cimport Header
from bpecompress._core.coders.table_codes.table cimport SharedTable


cdef int check_content(const Header* header, const uint8_t* content) except -1
cdef int decode_payload(
    const Header* header, const uint8_t* payload, uint8_t* out, SharedTable table
) except -1
