"""Decodes the pieces of a mixed-code block, one lane at a time, so that one table is in use."""

from libc.stdint cimport uint16_t, uint32_t
from libc.string cimport memcpy

from bpecompress._core.base.bits cimport BitReader, low_bits, peek_bits
from bpecompress._core.base.cursor cimport fail, read_bytes, read_varint
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.filters.filter cimport undo_filter
from bpecompress._core.mixed_codes.layout cimport (
    whole_lane_size, part_size, piece_start, read_layout, read_part_size
)
from bpecompress._core.repeats.copying cimport GAP_SLACK, Gaps, Output, Repeats, copy_repeat, weave
from bpecompress._core.repeats.repeat cimport LEAST_LENGTH, Repeat, first_recent, follow_reach
from bpecompress._core.repeats.shape_reader cimport ShapeTable, read_shapes, take_repeat
from bpecompress._core.simd.kernels cimport unpack_codes
from bpecompress._core.symbols.expansion cimport LOOSE_ROOM, expand_noting_ends, halves_pay
from bpecompress._core.wide_codes.decoder cimport (
    Codebook, expand_ranks, read_classes, read_codebook
)


cdef enum:
    # With more codes than this for each repeat, the codes are expanded straight into the output.
    # That costs a call for each gap, and saves copying the gaps a second time.
    SPARSE = 96

cdef const char* WRONG_SIZE = "a part's codes and repeats do not add up to its size"


cdef struct Lane:
    Output out
    bint has_tables
    Codebook book
    ShapeTable shapes
    const uint8_t* payload_end  # Loads may reach past a part, as far as this.


# One part's codes, unpacked.
cdef struct Codes:
    uint16_t* ranks
    size_t count
    bint by_halves


cdef inline const char* append_symbols(Lane* lane, Codes* codes, size_t count) noexcept nogil:
    if count > codes.count:
        return "a repeat comes after the last code"
    cdef uint8_t* end = expand_ranks(
        &lane.book, codes.ranks, count, lane.out.next, lane.out.end, codes.by_halves
    )
    if end == NULL:
        return WRONG_SIZE
    lane.out.next, codes.ranks, codes.count = end, codes.ranks + count, codes.count - count
    return NULL


cdef const char* expand_sparse(Lane* lane, Codes* codes, const Repeats* repeats) noexcept nogil:
    cdef const char* fault
    cdef Repeat repeat
    cdef size_t i
    for i in range(repeats.count):
        repeat = take_repeat(repeats.bits, &repeats.shapes[repeats.ranks[i]])
        fault = append_symbols(lane, codes, repeat.gap)
        if not fault:
            fault = copy_repeat(
                &lane.out, repeat.length, follow_reach(&lane.out.recent, repeat.reach)
            )
        if fault:
            return fault
    return append_symbols(lane, codes, codes.count)


cdef bint expand_dense(
    Lane* lane, Scratch* scratch, Reader* part, const Codes* codes, const Repeats* repeats,
    size_t size,
) except -1 nogil:
    """Two simple loops, one for the codes and one for the repeats, beat one that does both."""
    cdef uint8_t* text = <uint8_t*>take(scratch, size + LOOSE_ROOM + GAP_SLACK)
    cdef uint32_t* ends = <uint32_t*>take(scratch, (codes.count + 1) * sizeof(uint32_t))
    if not expand_noting_ends(
        codes.ranks, codes.count, lane.book.slots, lane.book.spans, lane.book.pool, text,
        size + LOOSE_ROOM, ends,
    ):
        return fail(part, WRONG_SIZE)
    cdef Gaps gaps
    gaps.text, gaps.ends, gaps.code_count = text, ends, codes.count
    cdef const char* fault = weave(&lane.out, repeats, &gaps)
    return fault == NULL or fail(part, fault)


cdef bint decode_part(Lane* lane, Scratch* scratch, Reader* part, size_t size) except -1 nogil:
    """`part` is just the bytes that its `part_size` counts."""
    cdef size_t whole_size = lane.out.end - lane.out.start
    if not lane.has_tables:
        lane.has_tables = read_codebook(&lane.book, scratch, part, whole_size) and read_shapes(
            &lane.shapes, scratch, part, whole_size
        )
        if not lane.has_tables:
            return False
    cdef Codes codes
    cdef Repeats repeats
    codes.count, repeats.count = read_varint(part, size, "a part has more codes than bytes"), 0
    if lane.shapes.count:
        repeats.count = read_varint(part, size // LEAST_LENGTH, "a part has too many repeats")
    cdef const uint8_t* classes = read_classes(part, codes.count)
    cdef const uint8_t* shape_classes = read_classes(part, repeats.count)
    if part.fault:
        return False

    cdef Mark mark = scratch.top
    cdef uint8_t* end = lane.out.next + size
    cdef BitReader bits = BitReader(part.next, lane.payload_end - part.next, 0)
    cdef uint16_t* ranks = <uint16_t*>take(
        scratch, (codes.count + repeats.count) * sizeof(uint16_t)
    )
    cdef const char* fault
    codes.ranks, codes.by_halves = ranks, halves_pay(size, codes.count)
    repeats.shapes, repeats.ranks, repeats.bits = lane.shapes.shapes, ranks + codes.count, &bits
    if not unpack_codes(classes, codes.count, &bits, &lane.book.classes, ranks) or (
        repeats.count and not unpack_codes(
            shape_classes, repeats.count, &bits, &lane.shapes.classes, ranks + codes.count
        )
    ):
        return fail(part, "a code is past the end of its class")
    if codes.count >= SPARSE * repeats.count:
        fault = expand_sparse(lane, &codes, &repeats)
        if fault:
            return fail(part, fault)
    elif not expand_dense(lane, scratch, part, &codes, &repeats, size):
        return False
    scratch.top = mark
    if lane.out.next != end:
        return fail(part, WRONG_SIZE)
    if (bits.position + 7) // 8 != <size_t>(part.end - part.next) or low_bits(
        peek_bits(&bits), -bits.position % 8
    ):
        return fail(part, "a part's bits do not end with its last code or repeat")
    return True


cdef int decode_lane(
    Scratch* scratch, Reader* reader, Layout* layout, size_t number, uint32_t* places, uint8_t* out
) except -1 nogil:
    """`places` has the offset of each piece's next part, and is moved on."""
    cdef Mark mark = scratch.top
    cdef Lane lane
    cdef Reader part
    cdef size_t piece, size, coded_size
    cdef const uint8_t* data
    lane.out.start, lane.out.next, lane.out.end = out, out, out + whole_lane_size(layout, number)
    lane.out.recent, lane.has_tables, lane.payload_end = first_recent(), False, reader.end
    for piece in range(layout.whole_count):
        size = part_size(layout, number, piece)
        if size == 0:
            break
        part = Reader(reader.start, reader.start + places[piece], reader.end, NULL, 0)
        coded_size = read_part_size(&part)
        data = read_bytes(&part, coded_size or size)
        places[piece] = part.next - part.start
        if coded_size and not part.fault:
            part.next, part.end = data, part.next
            decode_part(&lane, scratch, &part, size)
        elif not part.fault:
            lane.out.next = <uint8_t*>memcpy(lane.out.next, data, size) + size
        if part.fault:
            layout.whole_count = piece
            reader.fault, reader.fault_offset = part.fault, part.fault_offset
            break
    scratch.top = mark
    return 0


cdef int decode_pieces(
    Scratch* scratch, Reader* reader, Layout* layout, uint8_t* out
) except -1 nogil:
    """Decode the whole pieces. At a fault, those before it are still decoded, and stay whole."""
    if layout.whole_count == 0:
        return 0
    cdef size_t lane, piece, lane_count = layout.filter.lane_count
    cdef size_t places_size = layout.whole_count * sizeof(uint32_t)
    cdef uint32_t* places = <uint32_t*>memcpy(
        take(scratch, places_size), layout.starts, places_size
    )
    cdef uint8_t** lanes = <uint8_t**>take(scratch, lane_count * sizeof(uint8_t*))
    cdef uint8_t* memory = out if lane_count == 1 else <uint8_t*>take(scratch, layout.raw_size)
    for lane in range(lane_count):
        lanes[lane] = memory
        decode_lane(scratch, reader, layout, lane, places, memory)
        memory += whole_lane_size(layout, lane)
    for piece in range(layout.whole_count if layout.filter.kind else 0):
        undo_filter(
            &layout.filter, lanes, out, piece_start(layout, piece), piece_start(layout, piece + 1)
        )
    return 0


cdef bint decode_mixed_codes(
    Scratch* scratch, Reader* reader, uint8_t* out, size_t size
) except -1 nogil:
    cdef Layout layout
    if read_layout(&layout, scratch, reader, size):
        decode_pieces(scratch, reader, &layout, out)
    return reader.fault == NULL
