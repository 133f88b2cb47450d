"""Decodes the parts of a stream that are in mixed codes."""

from libc.stdint cimport uint16_t, uint32_t

from bpecompress._core.base.bits cimport BitReader, low_bits, peek_bits
from bpecompress._core.base.cursor cimport fail, read_varint
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.entropy.class_codes cimport read_classes, unpack_codes
from bpecompress._core.grammar.codebook cimport expand_ranks, read_codebook
from bpecompress._core.grammar.expansion cimport LOOSE_ROOM, expand_noting_ends
from bpecompress._core.match.copying cimport GAP_SLACK, Gaps, Repeats, copy_repeat, weave
from bpecompress._core.match.repeat cimport LEAST_LENGTH, StatedRepeat, follow_reach
from bpecompress._core.match.shape_reader cimport read_shapes, take_repeat


cdef enum:
    # With more codes than this for each repeat, the codes are expanded straight into the output.
    # That costs a call for each gap, and saves copying the gaps a second time.
    SPARSE = 96

cdef const char* WRONG_SIZE = "a part's codes and repeats do not add up to its size"


# One part's codes, unpacked.
cdef struct Codes:
    uint16_t* ranks
    size_t count


cdef inline const char* append_symbols(
    MixedDecoder* decoder, Codes* codes, size_t count
) noexcept nogil:
    if count > codes.count:
        return "a repeat comes after the last code"
    cdef uint8_t* end = expand_ranks(
        &decoder.book, codes.ranks, count, decoder.out.next, decoder.out.end
    )
    if end == NULL:
        return WRONG_SIZE
    decoder.out.next, codes.ranks, codes.count = end, codes.ranks + count, codes.count - count
    return NULL


cdef const char* expand_sparse(
    MixedDecoder* decoder, Codes* codes, const Repeats* repeats
) noexcept nogil:
    cdef const char* fault
    cdef StatedRepeat repeat
    cdef size_t i
    for i in range(repeats.count):
        repeat = take_repeat(repeats.bits, &repeats.shapes[repeats.ranks[i]])
        fault = append_symbols(decoder, codes, repeat.gap)
        if not fault:
            fault = copy_repeat(
                &decoder.out, repeat.length, follow_reach(&decoder.out.recent, repeat.reach)
            )
        if fault:
            return fault
    return append_symbols(decoder, codes, codes.count)


cdef bint expand_dense(
    MixedDecoder* decoder, Scratch* scratch, Reader* part, const Codes* codes,
    const Repeats* repeats, size_t size,
) except -1 nogil:
    """Two simple loops, one for the codes and one for the repeats, beat one that does both."""
    cdef uint8_t* text = <uint8_t*>take(scratch, size + LOOSE_ROOM + GAP_SLACK)
    cdef uint32_t* ends = <uint32_t*>take(scratch, (codes.count + 1) * sizeof(uint32_t))
    if not expand_noting_ends(
        codes.ranks, codes.count, decoder.book.slots, decoder.book.spans, decoder.book.pool, text,
        size + LOOSE_ROOM, ends, decoder.book.by_halves,
    ):
        return fail(part, WRONG_SIZE)
    cdef Gaps gaps
    gaps.text, gaps.ends, gaps.code_count = text, ends, codes.count
    cdef const char* fault = weave(&decoder.out, repeats, &gaps)
    return fault == NULL or fail(part, fault)


cdef bint decode_mixed_part(
    MixedDecoder* decoder, Scratch* scratch, Reader* part, size_t size
) except -1 nogil:
    """`part` is just its coded bytes."""
    cdef size_t whole_size = decoder.out.end - decoder.out.start
    if not decoder.has_tables:
        decoder.has_tables = (
            read_codebook(&decoder.book, scratch, part, decoder.table_basis)
            and read_shapes(&decoder.shapes, scratch, part, whole_size)
        )
        if not decoder.has_tables:
            return False
    cdef Codes codes
    cdef Repeats repeats
    codes.count, repeats.count = read_varint(part, size, "a part has more codes than bytes"), 0
    if decoder.shapes.count:
        repeats.count = read_varint(part, size // LEAST_LENGTH, "a part has too many repeats")
    cdef const uint8_t* classes = read_classes(part, codes.count)
    cdef const uint8_t* shape_classes = read_classes(part, repeats.count)
    if part.fault:
        return False

    cdef Mark mark = scratch.top
    cdef uint8_t* end = decoder.out.next + size
    cdef BitReader bits = BitReader(part.next, decoder.payload_end - part.next, 0)
    cdef uint16_t* ranks = <uint16_t*>take(
        scratch, (codes.count + repeats.count) * sizeof(uint16_t)
    )
    cdef const char* fault
    codes.ranks = ranks
    repeats.shapes, repeats.ranks, repeats.bits = decoder.shapes.shapes, ranks + codes.count, &bits
    if not unpack_codes(classes, codes.count, &bits, &decoder.book.classes, ranks) or (
        repeats.count and not unpack_codes(
            shape_classes, repeats.count, &bits, &decoder.shapes.classes, ranks + codes.count
        )
    ):
        return fail(part, "a code is past the end of its class")
    if codes.count >= SPARSE * repeats.count:
        fault = expand_sparse(decoder, &codes, &repeats)
        if fault:
            return fail(part, fault)
    elif not expand_dense(decoder, scratch, part, &codes, &repeats, size):
        return False
    scratch.top = mark
    if decoder.out.next != end:
        return fail(part, WRONG_SIZE)
    if (bits.position + 7) // 8 != <size_t>(part.end - part.next) or low_bits(
        peek_bits(&bits), -bits.position % 8
    ):
        return fail(part, "a part's bits do not end with its last code or repeat")
    return True
