# Cuts a stream into stretches, each of which gets mixed codes with tables of its own.
#
# Repeats still reach back over a cut, so a cut costs only the tables, and the time to read them.

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memset

from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.sampling cimport gather_slices
from bpecompress._core.base.scratch cimport Mark, Scratch, take
from bpecompress._core.coders.part cimport Stream, size_of_part
from bpecompress._core.entropy.histogram cimport Histogram, add_counts, count_bytes, entropy_of


cdef enum:
    # A part is sampled by so many slices of so many bytes.
    SLICES = 64
    SLICE = 64
    # A cut must save so many bytes if each were coded by its frequency. Rules and repeats leave
    # about a quarter of that, which pays for the tables, and for the time to learn and read them.
    LEAST_SAVING = 16000
    LEAST_STRETCH = 2 << 17  # The format allows a table for half as many bytes.


cdef inline int64_t entropy_between(const Histogram* sums, size_t first, size_t end) noexcept nogil:
    cdef Histogram between
    cdef size_t value
    for value in range(256):
        between.counts[value] = sums[end].counts[value] - sums[first].counts[value]
    return entropy_of(between.counts, 256)


cdef inline size_t* cut_between(
    size_t* out, const Stream* stream, const Histogram* sums, size_t first, size_t end
) noexcept nogil:
    """Cut where that saves most, if it saves enough, and go on with both sides."""
    cdef size_t cut, best = 0, start = stream.parts[first].start, stop = stream.parts[end - 1].end
    cdef int64_t price, least = entropy_between(sums, first, end)
    least -= <int64_t>LEAST_SAVING * 8 * BIT * SLICES * SLICE * (end - first) // (stop - start)
    for cut in range(first + 1, end):
        if start + LEAST_STRETCH <= stream.parts[cut].start <= stop - LEAST_STRETCH:
            price = entropy_between(sums, first, cut) + entropy_between(sums, cut, end)
            if price < least:
                best, least = cut, price
    if best:
        return cut_between(cut_between(out, stream, sums, first, best), stream, sums, best, end)
    out[0] = end
    return out + 1


cdef inline Py_ssize_t find_stretches(
    size_t* ends, Scratch* scratch, const Stream* stream
) except -1 nogil:
    """Returns how many there are. Each ends before the part that `ends` has for it."""
    ends[0] = stream.part_count
    if stream.size < 2 * LEAST_STRETCH:
        return 1
    cdef Mark mark = scratch.top
    cdef Histogram* sums = <Histogram*>take(scratch, (stream.part_count + 1) * sizeof(Histogram))
    cdef uint8_t sample[SLICES * SLICE]
    cdef const uint8_t* data
    cdef size_t i, size
    memset(sums, 0, sizeof(Histogram))
    for i in range(stream.part_count):
        data, size = stream.data + stream.parts[i].start, size_of_part(stream.parts + i)
        if size > sizeof(sample):
            gather_slices(sample, data, size, SLICES, SLICE)
            data, size = sample, sizeof(sample)
        count_bytes(sums + i + 1, data, size)
        add_counts(sums + i + 1, sums + i)
    size = cut_between(ends, stream, sums, 0, stream.part_count) - ends
    scratch.top = mark
    return size
