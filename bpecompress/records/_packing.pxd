# A packed record: docs/format.md, "Packed records".

from libc.stdint cimport int64_t, uint8_t, uint64_t

from bpecompress._core.base.bits cimport low_bits
from bpecompress._core.base.cursor cimport load64, load_short, store64
from bpecompress._core.entropy.class_codes cimport Classes
from bpecompress._core.grammar.expansion cimport Span
from bpecompress._core.grammar.spelling cimport copy_wide


# All that unpacking needs of a table.
cdef struct Book:
    const Span* spans  # By rank.
    const uint8_t* pool
    Classes classes


cdef inline int64_t unpack_record(
    const Book* book, const uint8_t* packed, size_t size, uint8_t* out, size_t room
) noexcept nogil:
    """Returns the record's size, or -1 if it is invalid. It is written only if `room` is enough.

    Loads stay within the `size` bytes of `packed`. Stores reach POOL_SLACK past `room`.
    """
    cdef const Classes* classes = &book.classes
    cdef int64_t at, fetched = 0, left = 8 * size  # `left` and `held` count bits.
    cdef size_t _, class_, offset, code_size, held = 0, length = 0
    cdef uint64_t bits = 0, code_sizes = classes.code_sizes
    cdef Span span
    cdef uint8_t widened[8]
    if size < 8:  # The loop loads 8 bytes at a time.
        store64(widened, load_short(packed, size))
        packed, size = widened, 8
    while left:
        # The address is known a round early, so the load never waits for the codes before it.
        # Bits past the record's end are junk, and `left` keeps them out of use.
        at = min(fetched, <int64_t>size - 8)
        bits |= load64(packed + at) >> (8 * (fetched - at) & 63) << held
        fetched += (63 - held) >> 3
        held |= 56
        for _ in range(3):  # A code has at most 18 bits.
            class_ = bits & 3
            code_size = code_sizes >> 8 * class_ & 63
            if <int64_t>code_size > left:  # Padding reads as the start of a long code.
                return length if left < 8 and low_bits(~bits, left) == 0 else -1
            offset = low_bits(bits, code_size) >> 2
            bits, held, left = bits >> code_size, held - code_size, left - code_size
            if offset >= classes.counts[class_]:
                return -1
            span = book.spans[classes.first_ranks[class_] + offset]
            if length + span.size <= room:
                copy_wide(out + length, book.pool + span.start, span.size)
            length += span.size
    return length
