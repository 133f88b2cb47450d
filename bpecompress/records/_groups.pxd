# The layout of a column: docs/format.md, "Columns".
cdef enum:
    GROUP = 16  # Records for each entry of the directory.
    ENTRY_SIZE = 6
    OFFSET_BITS = 40
    MAX_WIDTH = 32
