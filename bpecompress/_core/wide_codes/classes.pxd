# A wide code is a class and an offset into that class's symbols.

from libc.stdint cimport uint8_t, uint32_t

from bpecompress._core.base.logarithms cimport bit_length


cdef enum:
    CLASSES = 4
    NO_CODE = 4  # The class of a symbol that serves only inside rules.


# Symbols with codes are ranked by class, then by offset.
cdef struct Classes:
    uint32_t counts[CLASSES]
    uint32_t widths[CLASSES]
    uint32_t first_ranks[CLASSES]
    uint32_t code_sizes  # A byte for each class: its width plus 2. Fits in a register.
    uint8_t group_sizes[256]  # The bits of the four offsets that each class byte describes.


cdef inline size_t complete_classes(Classes* classes) noexcept nogil:
    """Derive the rest from `counts`. Returns how many symbols have codes."""
    cdef size_t i, total = 0
    classes.code_sizes = 0
    for i in range(<size_t>CLASSES):
        classes.widths[i] = bit_length(max(classes.counts[i], 1) - 1)
        classes.code_sizes |= (classes.widths[i] + 2) << 8 * i
        classes.first_ranks[i] = total
        total += classes.counts[i]
    for i in range(256):
        classes.group_sizes[i] = (
            classes.widths[i & 3] + classes.widths[i >> 2 & 3]
            + classes.widths[i >> 4 & 3] + classes.widths[i >> 6]
        )
    return total
