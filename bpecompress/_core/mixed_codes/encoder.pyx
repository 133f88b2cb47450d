"""Writes the payload of a mixed-code block, but for the checks, which need the GIL."""

from libc.stdint cimport SIZE_MAX, UINT32_MAX, int64_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.bits cimport WRITER_SLACK, BitWriter, end_of_bits, low_bits, put_bits
from bpecompress._core.base.cursor cimport write_bytes, write_u32, write_varint
from bpecompress._core.base.hints cimport if_below
from bpecompress._core.base.limits cimport HASH_SIZE, MAX_VARINT_SIZE
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.filters.filter cimport MAX_FILTER_SIZE, apply_filter, write_filter
from bpecompress._core.learn.grammar cimport BREAK
from bpecompress._core.mixed_codes.character cimport EAGER_COST, Character
from bpecompress._core.mixed_codes.lane cimport parse_lane
from bpecompress._core.mixed_codes.layout cimport (
    Layout, whole_lane_size, lay_out, part_size, piece_start
)
from bpecompress._core.mixed_codes.parse cimport Parse
from bpecompress._core.mixed_codes.refinement cimport Refinement, refine
from bpecompress._core.mixed_codes.study cimport Study, study
from bpecompress._core.repeats.repeat cimport FIELDS, LEAST_LENGTH, MAX_EXTRA_BITS, Repeat
from bpecompress._core.repeats.shape_writer cimport Shaped, WrittenShapes, number_of, write_shapes
from bpecompress._core.wide_codes.classes cimport CLASS_BITS, MAX_CODE_BITS
from bpecompress._core.wide_codes.table_writer cimport Code, WrittenTable, write_table


cdef enum:
    # xxhash keeps the GIL for this much, so checking a block's pieces takes it only once. Planes
    # get larger pieces, since each piece has a part for every plane.
    PIECE_BITS = 16
    PLANES_PIECE_BITS = 17
    # A part has two counts, and three streams that are each padded to a whole byte.
    MOST_PART_FIELDS = 2 * MAX_VARINT_SIZE + 3
    # No byte costs more than half of the shortest repeat with the longest code and extra bits.
    MOST_BITS_A_BYTE = (MAX_CODE_BITS + MAX_EXTRA_BITS) // LEAST_LENGTH
    MOST_SIZE_FIELD = 3  # A part with its tables is below 2**21 bytes.


# What is left to write of a lane.
cdef struct LaneWriter:
    WrittenTable table
    WrittenShapes shapes
    const uint16_t* symbols
    const Repeat* repeats
    Code* codes  # It has room for the codes and the shapes of one part.


cdef uint8_t* write_classes(uint8_t* out, const Code* codes, size_t count) noexcept nogil:
    cdef size_t i, j, packed
    for i in range(count // 4):
        packed = 0
        for j in range(4):
            packed |= codes[4 * i + j].class_ << CLASS_BITS * j
        out[i] = packed
    if count % 4:
        out[count // 4] = 0
        for j in range(count % 4):
            out[count // 4] |= codes[count - count % 4 + j].class_ << CLASS_BITS * j
    return out + (count + 3) // 4


cdef inline void put_offsets(BitWriter* writer, const Code* codes, size_t count) noexcept nogil:
    cdef Code first, second
    cdef size_t i
    for i in range(count // 2):
        first, second = codes[2 * i], codes[2 * i + 1]
        put_bits(
            writer, first.offset | <size_t>second.offset << first.width, first.width + second.width
        )
    if count % 2:
        put_bits(writer, codes[count - 1].offset, codes[count - 1].width)


cdef inline void put_extra_bits(
    BitWriter* writer, const Shaped* shaped, const Repeat* repeat
) noexcept nogil:
    cdef size_t field, width, total = 0
    cdef uint64_t extra = 0
    for field in range(<size_t>FIELDS):  # A bucket starts at a multiple of its size.
        width = shaped.widths[field]
        extra |= <uint64_t>low_bits(number_of(repeat, field), width) << total
        total += width
    put_bits(writer, extra, total)


cdef uint8_t* write_part(uint8_t* out, LaneWriter* lane) noexcept nogil:
    """Write the next part from `code_count` on."""
    cdef const Repeat* repeats = lane.repeats
    cdef const Code* symbol_codes = lane.table.codes
    cdef const Shaped* shaped = lane.shapes.shaped
    cdef const uint16_t* symbols = lane.symbols
    cdef Code* codes = lane.codes
    cdef size_t i, length = 0, code_count = 0, repeat_count = 0
    cdef uint16_t symbol
    while repeats[repeat_count].length:
        repeat_count += 1
    for i in range(repeat_count + 1):
        length += repeats[i].gap + (repeats[i].gap > 0)
    for i in range(length):
        symbol = symbols[i]
        codes[code_count] = symbol_codes[if_below(symbol, BREAK, symbol, 0)]
        code_count += symbol != BREAK
    for i in range(repeat_count):
        codes[code_count + i] = lane.shapes.codes[shaped[i].number]
    lane.symbols, lane.repeats = lane.symbols + length, repeats + repeat_count + 1
    lane.shapes.shaped += repeat_count + 1

    out = write_varint(out, code_count)
    if lane.shapes.count:
        out = write_varint(out, repeat_count)
    out = write_classes(write_classes(out, codes, code_count), codes + code_count, repeat_count)
    cdef BitWriter writer = BitWriter(out, 0, 0)
    put_offsets(&writer, codes, code_count + repeat_count)
    for i in range(repeat_count):
        put_extra_bits(&writer, &shaped[i], &repeats[i])
    return end_of_bits(&writer)


cdef uint8_t* write_stored_part(uint8_t* out, const uint8_t* raw, size_t size) noexcept nogil:
    return write_bytes(write_varint(out, 0), raw, size)


# A lane's parts back to back, each with its `part_size`. Part i is data[ends[i]:ends[i + 1]].
cdef struct Parts:
    uint8_t* data
    uint32_t* ends


cdef int store_lane(
    Parts* parts, const Layout* layout, size_t number, const uint8_t* lane
) except -1 nogil:
    cdef size_t piece, size
    cdef uint8_t* out = parts.data
    for piece in range(layout.piece_count):
        size = part_size(layout, number, piece)
        if size:
            out = write_stored_part(out, lane, size)
        parts.ends[piece + 1], lane = out - parts.data, lane + size
    return 0


cdef bint code_lane(
    Parts* parts, Scratch* scratch, const Layout* layout, size_t number, const Parse* parse
) except -1 nogil:
    """Returns false, and gives up, if the lane would be no smaller than when it is stored."""
    cdef LaneWriter writer
    write_table(&writer.table, scratch, &parse.grammar, 0)
    write_shapes(&writer.shapes, scratch, parse.repeats, parse.repeat_count)
    writer.symbols, writer.repeats = parse.grammar.sequence, parse.repeats
    writer.codes = <Code*>take(scratch, (parse.part_size + 1) * sizeof(Code))
    cdef uint8_t* part = <uint8_t*>take(
        scratch, MOST_PART_FIELDS + parse.part_size * MOST_BITS_A_BYTE // 8 + WRITER_SLACK
    )
    cdef uint8_t* out = parts.data
    cdef const uint8_t* raw = parse.lane
    cdef size_t piece, size, coded, tables = writer.table.size + writer.shapes.size
    cdef size_t room = parse.size + layout.piece_count
    cdef bint has_repeats, is_noise, is_coded
    for piece in range(layout.piece_count):
        size = part_size(layout, number, piece)
        if size:
            # A part with a repeat is never stored, since the later ones count on its distances.
            has_repeats, is_noise = writer.repeats.length != 0, writer.repeats.reach != 0
            coded = write_part(part, &writer) - part
            is_coded = has_repeats or not is_noise and coded < size
            if (out - parts.data) + MOST_SIZE_FIELD + (tables + coded if is_coded else size) > room:
                return False
            if not is_coded:
                out = write_stored_part(out, raw, size)
            else:
                out = write_varint(out, tables + coded)
                if tables:
                    out = write_bytes(out, writer.table.data, writer.table.size)
                    out = write_bytes(out, writer.shapes.data, writer.shapes.size)
                out, tables = write_bytes(out, part, coded), 0
        parts.ends[piece + 1], raw = out - parts.data, raw + size
    return True


cdef int take_parts(Parts* parts, Scratch* scratch, size_t size, size_t count) except -1 nogil:
    parts.data = <uint8_t*>take(scratch, size + count)
    parts.ends = <uint32_t*>take(scratch, (count + 1) * sizeof(uint32_t))
    parts.ends[0] = 0
    return 0


cdef int code_if_smaller(
    Parts* parts, Scratch* scratch, const Layout* layout, size_t number, const Parse* parse
) except -1 nogil:
    """Replace the parts that the lane has, if this parse makes them smaller."""
    cdef Mark mark = scratch.top
    cdef size_t count = layout.piece_count
    cdef Parts other
    take_parts(&other, scratch, parse.size, count)
    if code_lane(&other, scratch, layout, number, parse) and other.ends[count] < parts.ends[count]:
        memcpy(parts.data, other.data, other.ends[count])
        memcpy(parts.ends, other.ends, (count + 1) * sizeof(uint32_t))
    scratch.top = mark
    return 0


cdef int64_t try_character(
    Parts* parts, Scratch* scratch, const Effort* effort, const Layout* layout, size_t number,
    Parse* parse, Character character,
) except -1 nogil:
    """Returns the size of the parts before any refinement, which is alike at every level."""
    cdef Mark mark = scratch.top
    cdef Refinement refinement
    cdef bint is_parsed = parse_lane(parse, scratch, effort, character, &refinement)
    if is_parsed:
        code_if_smaller(parts, scratch, layout, number, parse)
    cdef uint32_t greedy_size = parts.ends[layout.piece_count]
    while is_parsed and refine(parse, scratch, &refinement):
        code_if_smaller(parts, scratch, layout, number, parse)
    scratch.top = mark
    return greedy_size


cdef bint try_level(
    Parts* parts, Scratch* scratch, const Effort* effort, const Layout* layout, size_t number,
    Parse* parse,
) except -1 nogil:
    """Take new parts, and fill them if any parse pays. Returns whether chance had much of a say."""
    cdef Study found
    take_parts(parts, scratch, parse.size, layout.piece_count)
    parts.ends[layout.piece_count] = UINT32_MAX  # Any parse is smaller.
    if parse.size == 0:
        return False
    study(&found, parse, scratch, effort)
    cdef size_t size = try_character(parts, scratch, effort, layout, number, parse, found.character)
    if size > found.eager_above:
        found.character.byte_cost, found.character.has_few_repeats = EAGER_COST, False
        try_character(parts, scratch, effort, layout, number, parse, found.character)
    return found.eager_above != SIZE_MAX


cdef int encode_lane(
    Parts* parts, Scratch* scratch, const Effort* effort, const Layout* layout, size_t number,
    const uint8_t* lane,
) except -1 nogil:
    cdef Parse parse
    cdef Parts rivals
    cdef size_t count = layout.piece_count
    parse.lane, parse.size = lane, whole_lane_size(layout, number)
    parse.part_size = part_size(layout, number, 0)
    if try_level(parts, scratch, effort, layout, number, &parse) and effort.rival:
        try_level(&rivals, scratch, effort.rival, layout, number, &parse)
        if rivals.ends[count] < parts.ends[count]:
            parts[0] = rivals
    if parts.ends[count] == UINT32_MAX:
        store_lane(parts, layout, number, lane)
    return 0


cdef uint8_t** filter_into_lanes(
    Scratch* scratch, const Layout* layout, const uint8_t* raw
) except NULL nogil:
    cdef size_t lane, piece
    cdef uint8_t** lanes = <uint8_t**>take(scratch, layout.filter.lane_count * sizeof(uint8_t*))
    if not layout.filter.kind:
        lanes[0] = <uint8_t*>raw
        return lanes
    cdef uint8_t* memory = <uint8_t*>take(scratch, layout.raw_size)
    for lane in range(layout.filter.lane_count):
        lanes[lane], memory = memory, memory + whole_lane_size(layout, lane)
    for piece in range(layout.piece_count):
        apply_filter(
            &layout.filter, raw, piece_start(layout, piece), piece_start(layout, piece + 1), lanes
        )
    return lanes


cdef Py_ssize_t encode_mixed_codes(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, uint8_t* out,
    size_t room,
) except -1 nogil:
    cdef Layout layout
    layout.filter = effort.filter[0]
    cdef size_t lane, piece, lane_count = layout.filter.lane_count
    cdef uint8_t head[1 + MAX_FILTER_SIZE]
    head[0] = <size_t>PLANES_PIECE_BITS if lane_count > 1 else <size_t>PIECE_BITS
    lay_out(&layout, size, head[0])
    cdef size_t head_size = write_filter(head + 1, &layout.filter) - head
    cdef size_t total = head_size + (layout.piece_count - 1) * HASH_SIZE
    cdef uint8_t** lanes = filter_into_lanes(scratch, &layout, raw)
    cdef Parts* parts = <Parts*>take(scratch, lane_count * sizeof(Parts))
    for lane in range(lane_count):
        encode_lane(&parts[lane], scratch, effort, &layout, lane, lanes[lane])
        total += parts[lane].ends[layout.piece_count]
    if total > room:
        return 0
    out = write_bytes(out, head, head_size)
    for piece in range(layout.piece_count):
        if piece:
            out = write_u32(out, 0)
        for lane in range(lane_count):
            out = write_bytes(
                out, parts[lane].data + parts[lane].ends[piece],
                parts[lane].ends[piece + 1] - parts[lane].ends[piece],
            )
    return total
