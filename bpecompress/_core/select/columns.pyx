"""Weighs columns against the plain form: on a sample before they are made, and once they are."""

from libc.stdint cimport uint64_t
from libc.string cimport memchr

from bpecompress._core.base.cursor cimport write_bytes
from bpecompress._core.base.logarithms cimport BIT, bit_length
from bpecompress._core.base.sampling cimport slice_start
from bpecompress._core.base.scratch cimport Mark, take, take_zeroed
from bpecompress._core.cost.estimator cimport estimate
from bpecompress._core.transforms.columns.cutters cimport CUTTERS, find_byte, line_end_of
from bpecompress._core.transforms.columns.dictionary cimport hash_text
from bpecompress._core.transforms.columns.model cimport Model, Prices, make_model, price_model
from bpecompress._core.transforms.filter cimport NO_FILTER, Filter, set_filter
from bpecompress._core.transforms.sample cimport price_filter


cdef enum:
    # A sample is one byte in SAMPLED_SHARE, within these bounds.
    SAMPLED_SHARE = 48
    LEAST_SAMPLE = 12 << 10
    MOST_SAMPLE = 96 << 10
    SLICES = 3
    FAR = 4 << 10  # No sample shows a line that recurs from further back.
    FAR_LINE_COST = 20 * BIT


# Where a line last was.
cdef struct Line:
    uint32_t hash
    uint32_t start


cdef uint8_t* append_lines(uint8_t* out, const uint8_t* text, size_t size) noexcept nogil:
    """Leave out the broken lines at both ends, unless they are much of the text."""
    cdef uint8_t line_end = line_end_of(text, size)
    cdef const uint8_t* first = <const uint8_t*>memchr(text, line_end, size // 4)
    cdef size_t end = size
    while end > size - size // 4 and text[end - 1] != line_end:
        end -= 1
    first = first + 1 if first else text
    return write_bytes(out, first, text + end - first)


cdef size_t gather_lines(uint8_t* out, size_t room, const uint8_t* raw, size_t size) noexcept nogil:
    """From a few slices of the text. Returns their size."""
    cdef uint8_t* end = out
    cdef size_t i, slice_size = room // SLICES
    for i in range(<size_t>SLICES):
        end = append_lines(end, raw + slice_start(i, SLICES, slice_size, size), slice_size)
    return end - out


cdef inline int64_t hoped_price(Prices prices) noexcept nogil:
    """What columns might cost at best, to set against a sample's plain price.

    A sample is too short to show what partners and memories save, and more rows would share its
    templates. But new words gain no more from a whole block than plain text does.
    """
    return prices.words + prices.structure * 3 // 4 + prices.integers // 4


cdef int propose_columns(
    ColumnProposal* proposal, Scratch* scratch, const ColumnEffort* effort, const uint8_t* raw,
    size_t size, uint32_t cutters,
) except -1 nogil:
    """Choose among `cutters`, which has a bit for each, or choose none."""
    cdef Mark start = scratch.top
    cdef size_t cutter, sampled = min(
        max(size // SAMPLED_SHARE, <size_t>LEAST_SAMPLE), <size_t>MOST_SAMPLE, size
    )
    cdef uint8_t* sample = <uint8_t*>take(scratch, sampled)
    sampled = gather_lines(sample, sampled, raw, size)
    cdef int64_t percent, plain = estimate(scratch, sample, sampled, sampled, 1) + 1
    cdef ColumnEffort quick = effort[0]
    cdef Mark mark = scratch.top
    cdef Model model
    cdef Prices prices
    quick.partners, proposal.cutter = 0, NO_CUTTER
    for cutter in range(<size_t>CUTTERS):
        if cutters >> cutter & 1 and make_model(&model, scratch, sample, sampled, cutter, &quick):
            price_model(&prices, scratch, &model)
            percent = 100 * (prices.words + prices.structure + prices.integers) // plain
            if 100 * hoped_price(prices) <= effort.most_hoped_percent * plain and (
                proposal.cutter == NO_CUTTER or percent < proposal.percent
            ):
                proposal[0] = ColumnProposal(cutter, percent)
        scratch.top = mark
    scratch.top = start
    return 0


cdef int64_t price_plain(Scratch* scratch, const uint8_t* raw, size_t size) except -1 nogil:
    """A line that recurs costs a plain block one repeat, where each of its columns would pay."""
    cdef Mark mark = scratch.top
    cdef uint32_t bits = bit_length(size // 64 + 1)
    cdef Line* lines = <Line*>take_zeroed(scratch, sizeof(Line) << bits)
    cdef Line* line
    cdef uint64_t hash_
    cdef size_t length, at = 0, far_size = 0, far_count = 0
    cdef uint8_t line_end = line_end_of(raw, size)
    cdef Filter plain
    set_filter(&plain, NO_FILTER)
    while at < size:
        length = min(find_byte(raw, at, size, line_end) + 1, size) - at
        hash_ = hash_text(raw + at, length)
        line = lines + (hash_ >> 64 - bits)
        if line.hash == <uint32_t>(hash_ >> 8) and at - line.start > FAR:
            far_size, far_count = far_size + length, far_count + 1
        line[0], at = Line(<uint32_t>(hash_ >> 8), at), at + length
    scratch.top = mark
    cdef int64_t price = price_filter(scratch, &plain, raw, size, 1)
    return min(price, <int64_t>(price // size * (size - far_size) + far_count * FAR_LINE_COST))


cdef bint win_beyond_doubt(
    const ColumnProposal* proposal, Scratch* scratch, const ColumnEffort* effort,
    const uint8_t* raw, size_t size, size_t coded_size,
) except -1 nogil:
    """Whether columns of this size save enough, with no need to encode the plain form and see.

    Their share of the plain size has two estimates: the sample's, and their real size over the
    plain form's price. The second must be low enough, and so must the geometric mean of both.
    """
    cdef int64_t most = 100 - effort.least_saving_percent
    cdef int64_t plain = price_plain(scratch, raw, size) + 1
    cdef int64_t percent = 100 * 8 * BIT * <int64_t>coded_size // plain
    return percent <= most and percent * proposal.percent <= most * most
