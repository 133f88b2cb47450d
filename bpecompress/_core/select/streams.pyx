"""Gives each part of a stream the coder that makes it smallest.

Repeats are sought in the whole stream, since no sample shows what recurs far apart. A part that has
hardly any, and whose bytes do not depend on each other, is noise: it is kept from the learner, so
that it neither costs time nor distorts the table.
"""

from libc.stdint cimport int64_t, uint8_t
from libc.string cimport memcpy, memmove, memset

from bpecompress._core.base.cursor cimport write_bytes
from bpecompress._core.base.logarithms cimport BIT
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.coders.ans.encoder cimport encode_ans_parts, price_in_ans
from bpecompress._core.coders.mixed_codes.encoder cimport Written, write_parse
from bpecompress._core.coders.mixed_codes.parse cimport Parse, take_stretch
from bpecompress._core.coders.mixed_codes.parsing cimport (
    Parser, list_candidates, learn_rules, refine, take_literals, take_repeats
)
from bpecompress._core.coders.part cimport (
    ANS_PART, MIXED_PART, RENEWED_PART, STORED_PART, Part, size_of_part, stored_part
)
from bpecompress._core.cost.estimator cimport byte_entropy, suits_rules
from bpecompress._core.entropy.class_codes cimport Code, assign_classes
from bpecompress._core.entropy.histogram cimport Histogram, add_counts, count_bytes
from bpecompress._core.match.repeat cimport Range, Repeat, repeat_cost
from bpecompress._core.select.byte_cost cimport propose_byte_costs
from bpecompress._core.select.stretches cimport find_stretches


cdef enum:
    BYTE = 8 * BIT
    # A coder must save one byte in this many over a simpler one, which is faster both ways.
    MARGIN = 64


# What is known about coding a part byte by byte, by frequency or stored.
cdef struct Alone:
    int64_t sampled  # What a sample says that it costs, in BITs.
    size_t counted  # Its size in bytes once the whole part is counted, and until then 0.


# The best codings so far for the parts of one stretch.
cdef struct Selection:
    Stream* stream  # It has only those parts, and their size, but the data of the whole.
    Alone* alone  # This and the next are by part.
    Histogram* histograms
    uint8_t* best  # The parts in mixed codes lie here.
    int64_t ans_penalty
    size_t best_size  # With that of the other parts.


cdef size_t size_alone(Selection* selection, size_t number) noexcept nogil:
    """A part's size without rules or repeats. Its bytes are counted only if it may shrink."""
    cdef const Part* part = selection.stream.parts + number
    cdef Alone* alone = selection.alone + number
    cdef size_t by_frequency, size = size_of_part(part)
    if not alone.counted:
        alone.counted = size
        if <size_t>(alone.sampled // BYTE) < size - size // (2 * MARGIN):
            count_bytes(selection.histograms + number, selection.stream.data + part.start, size)
            by_frequency = price_in_ans(selection.histograms + number) // BYTE
            alone.counted = by_frequency if by_frequency < size - size // MARGIN else size
    return alone.counted


cdef int set_noise_aside(
    Parse* parse, Scratch* scratch, const Alone* alone
) except -1 nogil:
    """Take the parts that are noise out of a parse that has them all, with gaps in bytes."""
    cdef Repeat* repeats = parse.repeats
    cdef size_t number, last, size, first = 0, count = parse.part_count
    cdef int64_t saved, byte_price
    parse.repeat_count = parse.part_count = 0
    for number in range(count):
        size = parse.parts[number].end - parse.parts[number].start
        last, saved, byte_price = first, 0, alone[number].sampled // size
        while repeats[last].length:
            saved += repeats[last].length * byte_price - repeat_cost(repeats[last].distance, False)
            last += 1
        if saved > alone[number].sampled // MARGIN or suits_rules(
            scratch, parse.data + parse.parts[number].start, size, byte_price
        ):
            memmove(
                repeats + parse.repeat_count, repeats + first, (last + 1 - first) * sizeof(Repeat)
            )
            parse.parts[parse.part_count] = parse.parts[number]
            parse.repeat_count += last + 1 - first
            parse.part_count += 1
        first = last + 1
    return 0


cdef bint beats_alone(Selection* selection, size_t first, size_t end, size_t size) noexcept nogil:
    """For these parts together. Counting them is spared where their samples leave no doubt."""
    cdef size_t number, sampled = 0, counted = 0, alone, whole
    for number in range(first, end):
        sampled += selection.alone[number].sampled // BYTE
    if size < sampled - sampled // 8:
        return True
    for number in range(first, end):
        alone, whole = size_alone(selection, number), size_of_part(selection.stream.parts + number)
        counted += alone + (<size_t>(whole * selection.ans_penalty // BYTE) if alone < whole else 0)
    return size < counted


cdef int keep_if_smaller(
    Selection* selection, Scratch* scratch, const Parse* parse
) except -1 nogil:
    """Write the parse, and let it replace the mixed codes so far if that saves anything."""
    cdef Mark mark = scratch.top
    cdef Stream* stream = selection.stream
    cdef Written written
    write_parse(&written, scratch, parse)
    cdef Part* parts = <Part*>take(scratch, stream.part_count * sizeof(Part))
    cdef size_t i, size, spelled = 0, tables_size = written.ends[0], total = tables_size
    for i in range(stream.part_count):
        parts[i] = stored_part(stream.data, stream.parts[i].start, stream.parts[i].end)
        if spelled < parse.part_count and parse.parts[spelled].start == parts[i].start:
            size = written.ends[spelled + 1] - written.ends[spelled]
            if beats_alone(selection, i, i + 1, size):
                parts[i].coder, parts[i].coded_size = MIXED_PART, size
                parts[i].coded = written.data + written.ends[spelled]
            spelled += 1
        total += parts[i].coded_size if parts[i].coder == MIXED_PART else size_alone(selection, i)
    cdef uint8_t* out = selection.best
    if total < selection.best_size and beats_alone(selection, 0, stream.part_count, total):
        selection.best_size = total
        for i in range(stream.part_count):
            stream.parts[i] = parts[i]
            if parts[i].coder == MIXED_PART:  # The tables go into the first.
                if tables_size and stream.parts.start:
                    stream.parts[i].coder = RENEWED_PART
                stream.parts[i].coded = out
                stream.parts[i].coded_size += tables_size
                out, tables_size = write_bytes(out, written.data, tables_size), 0
                out = write_bytes(out, parts[i].coded, parts[i].coded_size)
    scratch.top = mark
    return 0


cdef int try_literals(Selection* selection, Scratch* scratch, Parse* parse) except -1 nogil:
    """For a stream that is all noise: where its bytes suit the four widths, they decode faster."""
    cdef const Stream* stream = selection.stream
    cdef Histogram histogram
    cdef Code codes[256]
    cdef size_t i, size, stored = 0
    memset(&histogram, 0, sizeof(histogram))
    for i in range(stream.part_count):
        size = size_of_part(stream.parts + i)
        if size_alone(selection, i) < size:
            add_counts(&histogram, selection.histograms + i)
            parse.parts[parse.part_count] = Range(stream.parts[i].start, stream.parts[i].end)
            parse.part_count += 1
        else:
            stored += size
    size = stored + assign_classes(codes, scratch, histogram.counts, 256, 0) // 8
    if parse.part_count and beats_alone(selection, 0, stream.part_count, size):
        take_literals(parse, scratch, &histogram)
        keep_if_smaller(selection, scratch, parse)
    return 0


cdef Py_ssize_t try_mixed_codes(
    Selection* stretches, size_t count, Scratch* scratch, const Effort* level, Parser whole
) except -1 nogil:
    """`whole` has all the stream's parts, and no repeats yet. Returns the best size so far."""
    cdef Mark stretch_mark, mark = scratch.top
    cdef Selection* selection
    cdef Parser parser
    cdef size_t size = 0, parts_size = whole.parse.part_count * sizeof(Range)
    whole.parse.parts = <Range*>memcpy(take(scratch, parts_size), whole.parse.parts, parts_size)
    take_repeats(&whole, scratch, level)
    set_noise_aside(&whole.parse, scratch, stretches.alone)
    list_candidates(&whole, scratch, level)
    stretch_mark = scratch.top
    for selection in stretches[:count]:
        parser = whole
        take_stretch(&parser.parse, &whole.parse, scratch, selection.stream)
        if parser.parse.part_count == 0:
            try_literals(selection, scratch, &parser.parse)
        else:
            learn_rules(&parser, scratch, level)
            keep_if_smaller(selection, scratch, &parser.parse)
            while refine(&parser, scratch):
                keep_if_smaller(selection, scratch, &parser.parse)
        size, scratch.top = size + selection.best_size, stretch_mark
    scratch.top = mark
    return size


cdef Selection* start_selections(
    size_t* count, Stream* stream, Scratch* scratch, int64_t entropy, int64_t ans_penalty
) except NULL nogil:
    """One for each stretch. Their arrays by part lie end to end."""
    cdef size_t* ends = <size_t*>take(scratch, stream.part_count * sizeof(size_t))
    count[0] = find_stretches(ends, scratch, stream)
    cdef Selection* selections = <Selection*>take(scratch, count[0] * sizeof(Selection))
    cdef Stream* stretches = <Stream*>take(scratch, count[0] * sizeof(Stream))
    cdef Alone* alone = <Alone*>take(scratch, stream.part_count * sizeof(Alone))
    cdef Histogram* histograms = <Histogram*>take(scratch, stream.part_count * sizeof(Histogram))
    cdef uint8_t* best = <uint8_t*>take(scratch, stream.size)
    cdef size_t i, size, start, first = 0
    for i in range(stream.part_count):
        size = size_of_part(stream.parts + i)
        if stream.part_count > 1:
            entropy = byte_entropy(stream.parts[i].coded, size)
        alone[i] = Alone(size * entropy, 0)
    for i in range(count[0]):
        start = stream.parts[first].start
        size = stream.parts[ends[i] - 1].end - start
        stretches[i] = Stream(stream.data, size, stream.parts + first, ends[i] - first)
        selections[i] = Selection(
            stretches + i, alone + first, histograms + first, best + start, ans_penalty, size
        )
        first = ends[i]
    return selections


cdef int encode_at_costs(
    Stream* stream, Scratch* scratch, const Effort* level, const ByteCosts* costs,
    int64_t ans_penalty,
) except -1 nogil:
    """Its parts are all stored to begin with. Their new coded bytes live in `scratch`."""
    cdef size_t i, count, size, least = stream.size
    cdef Selection* stretches = start_selections(
        &count, stream, scratch, costs.entropy, ans_penalty
    )
    cdef Selection* selection
    cdef Part* part
    cdef Parser parser
    parser.entropy, parser.has_chains = costs.entropy, costs.has_chains
    parser.parse.data, parser.parse.size = stream.data, stream.size
    parser.parse.parts = <Range*>take(scratch, stream.part_count * sizeof(Range))
    parser.parse.part_count = stream.part_count
    for i in range(stream.part_count):
        parser.parse.parts[i] = Range(stream.parts[i].start, stream.parts[i].end)
    cdef int64_t best_cost = costs.proposed[0]
    for i in range(costs.count if level.trial and costs.count > 1 else 0):
        parser.byte_cost = costs.proposed[i]
        size = try_mixed_codes(stretches, count, scratch, level.trial, parser)
        best_cost, least = costs.proposed[i] if size < least else best_cost, size
    parser.byte_cost = best_cost
    try_mixed_codes(stretches, count, scratch, level, parser)
    for selection in stretches[:count]:
        for i in range(selection.stream.part_count):
            part = selection.stream.parts + i
            if part.coder == STORED_PART and size_alone(selection, i) < size_of_part(part):
                part.coder = ANS_PART
    return encode_ans_parts(stream, scratch, stretches.histograms)


cdef int64_t ans_penalty_for(const Stream* streams, ByteCosts* costs, size_t count) noexcept nogil:
    """The BITs that ANS must save on each byte of these streams. It sets their entropies too.

    ANS takes twice as long to decode as the other coders, so it must save a share of the block.
    """
    cdef size_t i
    cdef int64_t entropy = 0
    for i in range(count):
        costs[i].entropy = byte_entropy(streams[i].data, streams[i].size) if streams[i].size else 0
        entropy += costs[i].entropy
    return min(entropy, <int64_t>BYTE) // MARGIN


cdef int encode_streams(
    Stream* streams, size_t count, Scratch* scratch, const Effort* level, bint are_columns
) except -1 nogil:
    """Code the streams of one block."""
    cdef ByteCosts* costs = <ByteCosts*>take(scratch, count * sizeof(ByteCosts))
    cdef int64_t ans_penalty = ans_penalty_for(streams, costs, count)
    cdef size_t i
    if are_columns:  # Joining them takes far longer than any coder.
        ans_penalty = 0
    for i in range(count):
        if streams[i].size:
            propose_byte_costs(costs + i, scratch, streams[i].data, streams[i].size)
            encode_at_costs(streams + i, scratch, level, costs + i, ans_penalty)
    return 0
