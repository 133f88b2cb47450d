# Moves a lane's gaps between their two forms: stretches of bytes, and runs of symbols.

from libc.stdint cimport uint8_t, uint16_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.learn.grammar cimport BREAK
from bpecompress._core.learn.sampling cimport LONGEST_MATCH, TEXT_SLACK, Text
from bpecompress._core.mixed_codes.parse cimport Parse


cdef inline size_t size_of_gaps(const Parse* parse) noexcept nogil:
    """With the BREAK after each one that is not empty."""
    cdef size_t i, size = 0
    for i in range(parse.repeat_count):
        size += parse.repeats[i].gap + (parse.repeats[i].gap > 0)
    return size


cdef inline int gather_gaps(Text* text, Scratch* scratch, const Parse* parse) except -1 nogil:
    """The gaps must be in bytes."""
    cdef size_t i, gap, size = size_of_gaps(parse), done = 0, at = 0, part_end = parse.part_size
    cdef uint8_t* data = <uint8_t*>take(scratch, size + TEXT_SLACK)
    cdef uint8_t* room = <uint8_t*>take(scratch, LONGEST_MATCH + size) + LONGEST_MATCH
    cdef uint8_t countdown[LONGEST_MATCH]
    for i in range(<size_t>LONGEST_MATCH):
        countdown[i] = LONGEST_MATCH - 1 - i
    memset(room, LONGEST_MATCH, size)
    for i in range(parse.repeat_count):
        gap = parse.repeats[i].gap
        if gap <= TEXT_SLACK and at + TEXT_SLACK <= parse.size:  # A fixed size needs no call.
            memcpy(data + done, parse.lane + at, TEXT_SLACK)
        else:
            memcpy(data + done, parse.lane + at, gap)
        at, done = at + gap + parse.repeats[i].length, done + gap + (gap > 0)
        if parse.repeats[i].length == 0:
            at, part_end = part_end, part_end + parse.part_size
    # Going backwards, the countdown of a short gap is overwritten where it covers earlier ones.
    for i in reversed(range(parse.repeat_count)):
        memcpy(room + done - LONGEST_MATCH, countdown, LONGEST_MATCH)
        done -= parse.repeats[i].gap + (parse.repeats[i].gap > 0)
    text.data, text.room, text.size = data, room, size
    return 0


cdef inline void count_gaps_in_codes(Parse* parse) noexcept nogil:
    """The sequence may have changed, but not which gaps are empty."""
    cdef const uint16_t* symbols = parse.grammar.sequence
    cdef size_t i, count
    for i in range(parse.repeat_count):
        if parse.repeats[i].gap:
            count = 1
            while symbols[count] != BREAK:
                count += 1
            parse.repeats[i].gap, symbols = count, symbols + count + 1
