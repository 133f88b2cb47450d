from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.coders.part cimport Stream
from bpecompress._core.grammar.grammar cimport Grammar
from bpecompress._core.match.greedy cimport most_repeats
from bpecompress._core.match.repeat cimport Range, Repeat


# A stream, spelled in rules and repeats. The grammar's sequence holds the gaps that are not empty,
# each followed by a BREAK.
cdef struct Parse:
    const uint8_t* data
    size_t size  # Of the stream, or of the stretch that it is narrowed to.
    bint renews  # Whether its tables replace earlier ones.
    Range* parts  # Those that are spelled, in order. Repeats may copy from the others too.
    size_t part_count
    Grammar grammar
    Repeat* repeats
    size_t repeat_count  # With the ends of the parts.


cdef inline int take_stretch(
    Parse* parse, Parse* rest, Scratch* scratch, const Stream* stretch
) except -1 nogil:
    """Move the first parts of `rest`, as far as they lie in `stretch`, to `parse`.

    It gets room to spell all of the stretch anew.
    """
    cdef size_t end = stretch.parts.start + stretch.size, part_count = 0, repeat_count = 0
    while part_count < rest.part_count and rest.parts[part_count].start < end:
        while rest.repeats[repeat_count].length:
            repeat_count += 1
        part_count, repeat_count = part_count + 1, repeat_count + 1
    parse.size, parse.part_count, parse.repeat_count = stretch.size, part_count, repeat_count
    parse.renews = stretch.parts.start > 0
    if stretch.size == rest.size:
        return 0
    parse.parts = <Range*>take(scratch, stretch.part_count * sizeof(Range))
    parse.repeats = <Repeat*>take(
        scratch, most_repeats(stretch.size, stretch.part_count) * sizeof(Repeat)
    )
    memcpy(parse.parts, rest.parts, part_count * sizeof(Range))
    memcpy(parse.repeats, rest.repeats, repeat_count * sizeof(Repeat))
    rest.parts, rest.part_count = rest.parts + part_count, rest.part_count - part_count
    rest.repeats += repeat_count
    return 0


cdef inline size_t largest_part(const Parse* parse) noexcept nogil:
    cdef size_t i, largest = 0
    for i in range(parse.part_count):
        largest = max(largest, <size_t>(parse.parts[i].end - parse.parts[i].start))
    return largest
