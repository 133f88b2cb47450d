# A wide code is a class and an offset into that class's symbols.

from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.logarithms cimport bit_length


cdef enum:
    CLASSES = 4
    NO_CODE = 4  # The class of a symbol that serves only inside rules.
    CLASS_BITS = 2
    MAX_CODE_BITS = CLASS_BITS + 16


# Symbols with codes are ranked by class, then by offset.
cdef struct Classes:
    uint32_t counts[CLASSES]
    uint32_t widths[CLASSES]
    uint32_t first_ranks[CLASSES]
    uint32_t code_sizes  # A byte for each class: the bits of one of its codes.
    uint8_t group_sizes[256]  # The bits of the four offsets that each class byte describes.


cdef inline uint32_t width_for(size_t count) noexcept nogil:
    """The fewest bits that tell `count` symbols apart."""
    return bit_length(max(count, <size_t>1) - 1)


cdef inline size_t complete_classes(Classes* classes) noexcept nogil:
    """Derive the rest from `counts`. Returns how many symbols have codes."""
    cdef size_t i, j, total = 0
    classes.code_sizes = 0
    for i in range(<size_t>CLASSES):
        classes.widths[i] = width_for(classes.counts[i])
        classes.code_sizes |= (CLASS_BITS + classes.widths[i]) << 8 * i
        classes.first_ranks[i] = total
        total += classes.counts[i]
    cdef uint8_t pair_sizes[16]
    for i in range(16):
        pair_sizes[i] = classes.widths[i & 3] + classes.widths[i >> 2]
    for i in range(16):
        for j in range(16):
            classes.group_sizes[16 * i + j] = pair_sizes[i] + pair_sizes[j]
    return total
