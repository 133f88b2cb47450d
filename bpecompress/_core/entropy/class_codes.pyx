"""Gives symbols their classes, and packs and unpacks their codes: docs/format.md, "The codes".

Four widths come within 1.5 to 4% of ideal codes for the symbols of rules, and the classes say where
every offset lies, so that a vector unpacks many at once.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memmove

from bpecompress._core.base.bits cimport low_bits, peek_bits
from bpecompress._core.base.cursor cimport fail, read_bytes
from bpecompress._core.base.scratch cimport Mark, take
from bpecompress._core.base.sorting cimport grade, order_by_key
from bpecompress._core.simd.kernels cimport has_avx512, vector_part


cdef extern from "twins.h" nogil:
    bint twin_unpack(
        const uint8_t*, size_t, const uint8_t*, size_t*, const uint32_t*, const uint32_t*,
        const uint32_t*, const uint8_t*, uint16_t*,
    )

cdef extern from "avx512.h" nogil:
    bint avx512_unpack(
        const uint8_t*, size_t, const uint8_t*, size_t, size_t*, const uint32_t*, const uint32_t*,
        const uint32_t*, uint16_t*,
    )


cdef enum:
    MAX_OFFSET_SIZE = 2  # An offset has at most this many bytes.
    # The twin loads 16 bytes from the byte after an offset's first, and the stream may start in
    # the middle of a byte.
    UNPACK_REACH = 16 + 1 + 1


cdef inline uint64_t bits_of_class(const uint32_t* uses_before, size_t count) noexcept nogil:
    return <uint64_t>(uses_before[count] - uses_before[0]) * (CLASS_BITS + width_for(count))


cdef uint64_t best_counts(
    const uint32_t* uses_before, size_t used, size_t least_in_last, uint32_t* best
) noexcept nogil:
    """Try all rising widths for the first three classes. Returns the bits that the best takes.

    `uses_before[i]` is the total use of the `i` most used symbols.
    """
    cdef uint32_t counts[CLASSES]
    cdef size_t first, second, third, limit = bit_length(used) + 1
    cdef uint64_t bits, two_classes, least = <uint64_t>-1
    cdef const uint32_t* rest
    for first in range(limit):
        counts[0] = min(used, <size_t>1 << first)
        for second in range(first, limit):
            counts[1] = min(used - counts[0], <size_t>1 << second)
            two_classes = bits_of_class(uses_before, counts[0])
            two_classes += bits_of_class(uses_before + counts[0], counts[1])
            rest = uses_before + counts[0] + counts[1]
            for third in range(second, limit):
                counts[2] = min(used - counts[0] - counts[1], <size_t>1 << third)
                counts[3] = used - counts[0] - counts[1] - counts[2]
                bits = two_classes + bits_of_class(rest, counts[2])
                bits += bits_of_class(rest + counts[2], counts[3])
                if bits < least and counts[3] >= least_in_last:
                    least = bits
                    memmove(best, counts, sizeof(counts))
    return least


cdef Py_ssize_t assign_classes(
    Code* codes, Scratch* scratch, const uint32_t* uses, size_t count, size_t least_in_last
) except -1 nogil:
    """Give all that are used a class and a width, but no offset. Returns the bits of all uses."""
    cdef Mark mark = scratch.top
    cdef uint16_t* grades = <uint16_t*>take(scratch, count * sizeof(uint16_t))
    cdef uint32_t* order = <uint32_t*>take(scratch, count * sizeof(uint32_t))
    cdef uint32_t* uses_before = <uint32_t*>take(scratch, (count + 1) * sizeof(uint32_t))
    cdef uint32_t counts[CLASSES]
    cdef size_t i, class_, used = 0
    for i in range(count):
        grades[i] = grade(uses[i])
        used += uses[i] > 0
        codes[i] = Code(0, NO_CODE, 0)
    order_by_key(grades, count, order, reverse=True)
    uses_before[0] = 0
    for i in range(used):
        uses_before[i + 1] = uses_before[i] + uses[order[i]]
    cdef uint64_t bits = best_counts(uses_before, used, least_in_last, counts)
    for class_ in range(<size_t>CLASSES):
        for i in range(counts[class_]):
            codes[order[i]] = Code(0, class_, width_for(counts[class_]))
        order += counts[class_]
    scratch.top = mark
    return bits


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


cdef const uint8_t* read_classes(Reader* reader, size_t count) noexcept nogil:
    cdef const uint8_t* classes = read_bytes(reader, (count + 3) // 4)
    if not reader.fault and count % 4 and classes[count // 4] >> CLASS_BITS * (count % 4):
        fail(reader, "the padding after a block's classes is not zero")
    return classes


cdef bint unpack_codes(
    const uint8_t* class_bytes, size_t count, BitReader* offsets, const Classes* classes,
    uint16_t* out,
) noexcept nogil:
    """Turn wide codes into ranks. Returns whether every offset was within its class.

    No buffer needs slack. If another thread changes the input meanwhile, the ranks may be wrong,
    but a true result still means that each is below the sum of the classes' counts.
    """
    if has_avx512():
        return avx512_unpack(
            class_bytes, count, offsets.data, offsets.size, &offsets.position, classes.counts,
            classes.widths, classes.first_ranks, out,
        )
    cdef size_t i, class_, run, spare, done = 0
    cdef uint32_t offset
    cdef bint valid = True
    while True:  # The twin takes as many codes as could not reach the end even at their widest.
        spare = offsets.size - min(offsets.size, offsets.position // 8 + UNPACK_REACH)
        run = vector_part(min(count - done, spare // MAX_OFFSET_SIZE))
        if run == 0:
            break
        valid &= twin_unpack(
            class_bytes + done // 4, run, offsets.data, &offsets.position, classes.counts,
            classes.widths, classes.first_ranks, classes.group_sizes, out + done,
        )
        done += run
    cdef BitReader stream = offsets[0]
    for i in range(done, count):
        class_ = class_bytes[i // 4] >> 2 * (i % 4) & 3
        offset = low_bits(peek_bits(&stream), classes.widths[class_])
        stream.position += classes.widths[class_]
        valid &= offset < classes.counts[class_]
        out[i] = classes.first_ranks[class_] + offset
    offsets.position = stream.position
    return valid
