from libc.stdint cimport int64_t, uint8_t, uint16_t, uint32_t, uint64_t

from bpecompress._core.base.scratch cimport Scratch
from bpecompress._core.grammar.expansion cimport Span
from bpecompress._core.transforms.columns.format cimport MAX_BATCH_STEPS, SPARE_STEPS
from bpecompress._core.transforms.columns.patterns cimport Numerals


# The part of a stream that the present piece has yet to use.
cdef struct Cursor:
    const uint8_t* next
    const uint8_t* end


# One of a column's two sequences of integers, with the memory that its guesses come from.
cdef struct Sequence:
    uint64_t last  # The latest word's number, or the latest number.
    Cursor* tokens
    void* memory  # A slot has 32 bits for words, and 64 for numbers.
    uint32_t partner  # This column, or an earlier one.
    uint32_t role
    uint32_t memory_bits
    uint32_t form


cdef struct Column:
    Sequence words
    Span* known  # By word. For templates, these are the first step and the number of steps.
    uint32_t known_count
    uint32_t word_count
    Cursor* text
    Sequence numbers
    Numerals numerals
    uint64_t memory_mask  # It is 0 if the memory is not added to the guess, and else all ones.
    int64_t bias


cdef struct Step:
    uint16_t column  # A template's last step has that of the templates.
    uint16_t has_literal
    # These repeat the partners of that column.
    uint16_t word_partner
    uint16_t number_partner


# All that a decoder knows about a block's columns. It changes as pieces are joined.
cdef struct Table:
    const uint8_t* pool  # The streams lie here, back to back.
    Cursor* cursors  # By stream.
    size_t stream_count
    Column* columns
    size_t column_count
    Step* steps
    size_t step_count
    size_t most_steps
    Span* spans  # Each step's literal, and after `most_steps` of those, the values of a batch.
    uint32_t* template_uses  # They are counted here for each batch, and are zeros in between.


cdef inline size_t most_places(size_t size, size_t column_count) noexcept nogil:
    """For the values of a batch in a piece of this size, and each column's value before them."""
    return min(size + SPARE_STEPS, <size_t>MAX_BATCH_STEPS) + column_count


cdef int read_table(
    Table* table, Scratch* scratch, size_t raw_size, const char** fault
) except -1 nogil
cdef const char* add_template(Table* table) noexcept nogil
cdef const char* add_word(const Table* table, Column* column) noexcept nogil
