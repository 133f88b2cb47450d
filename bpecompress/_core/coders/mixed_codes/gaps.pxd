# Moves a stream's gaps between their two forms: stretches of bytes, and runs of symbols.

from libc.stdint cimport uint8_t, uint16_t, uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.bits cimport MASK_BITS, gather_flags
from bpecompress._core.base.hints cimport lowest_bit
from bpecompress._core.base.scratch cimport Scratch, take, take_zeroed
from bpecompress._core.coders.mixed_codes.parse cimport Parse
from bpecompress._core.grammar.grammar cimport BREAK
from bpecompress._core.grammar.longest_match cimport TEXT_SLACK, Text
from bpecompress._core.match.repeat cimport Repeat


cdef inline size_t size_of_gaps(const Parse* parse) noexcept nogil:
    """With the BREAK after each one that is not empty."""
    cdef size_t i, size = 0
    for i in range(parse.repeat_count):
        size += parse.repeats[i].gap + (parse.repeats[i].gap > 0)
    return size


cdef inline int gather_gaps(Text* text, Scratch* scratch, const Parse* parse) except -1 nogil:
    """The gaps must be in bytes."""
    cdef size_t i, gap, size = size_of_gaps(parse), done = 0, at = parse.parts.start, part = 0
    cdef size_t end = parse.parts[parse.part_count - 1].end
    cdef uint8_t* data = <uint8_t*>take(scratch, size + TEXT_SLACK)
    cdef uint8_t* breaks = <uint8_t*>take_zeroed(scratch, 1 + size) + 1
    for i in range(parse.repeat_count):
        gap = parse.repeats[i].gap
        if gap <= TEXT_SLACK and at + TEXT_SLACK <= end:  # A fixed size needs no call.
            memcpy(data + done, parse.data + at, TEXT_SLACK)
        else:
            memcpy(data + done, parse.data + at, gap)
        at, done = at + gap + parse.repeats[i].length, done + gap + (gap > 0)
        (breaks + done - 1)[0] = 1
        if parse.repeats[i].length == 0 and part + 1 < parse.part_count:
            part += 1
            at = parse.parts[part].start
    text.data, text.breaks, text.size = data, breaks, size
    return 0


cdef inline void count_gaps_in_codes(Parse* parse) noexcept nogil:
    """The sequence may have changed, but not which gaps are empty."""
    cdef const uint16_t* symbols = parse.grammar.sequence
    cdef Repeat* repeat = parse.repeats
    cdef size_t i, end, start = 0, base = 0, length = parse.grammar.length
    cdef uint8_t flags[MASK_BITS]
    cdef uint64_t mask
    while base < length:  # The sequence has room for a whole mask past its end.
        for i in range(<size_t>MASK_BITS):
            flags[i] = symbols[base + i] == BREAK
        mask = gather_flags(flags)
        while mask:
            end, mask = base + lowest_bit(mask), mask & (mask - 1)
            if end >= length:
                return
            while repeat.gap == 0:
                repeat += 1
            repeat.gap, repeat, start = end - start, repeat + 1, end + 1
        base += MASK_BITS
