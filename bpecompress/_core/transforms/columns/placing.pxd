# Says where each of a batch's values goes, and which values guess it.
#
# A column's values have places side by side. In rows that follow one template, each step's place
# rises by the same amount from row to row, and so do its partners'. So two such rows give the rest.

from libc.stdint cimport uint32_t, uint64_t

from bpecompress._core.base.hints cimport assert_at_compile_time
from bpecompress._core.transforms.columns.format cimport (
    MAX_BATCH_STEPS, MAX_COLUMNS, TEMPLATE_COLUMN
)
from bpecompress._core.transforms.columns.printing cimport are_all_equal
from bpecompress._core.transforms.columns.table cimport Column, Step, Table
from bpecompress._core.transforms.columns.values cimport Batch


cdef enum:
    GROUP = 16  # Rows are tested for a common template so many at a time.


cdef struct Placer:
    const Table* table
    const Batch* batch
    uint32_t* latest  # By column: a place.
    uint32_t* order  # Where the next index into the table's spans goes, in the order of the text.


cdef inline void place_row(Placer* placer, size_t row) noexcept nogil:
    """Rows count from 1, so that each is its template's place."""
    cdef const Step* steps = placer.table.steps
    cdef uint32_t* latest = placer.latest
    cdef uint32_t* order = placer.order
    cdef uint32_t* partners = placer.batch.partners
    cdef size_t place, number = placer.batch.spans[row].start, offset = placer.table.most_steps
    latest[<size_t>TEMPLATE_COLUMN] = row
    while True:
        order[0] = number
        order += steps[number].has_literal
        if steps[number].column == TEMPLATE_COLUMN:
            break
        place = latest[steps[number].column] + 1
        partners[place] = (
            latest[steps[number].word_partner] | latest[steps[number].number_partner] << 16
        )
        latest[steps[number].column], order[0] = place, offset + place
        order, number = order + 1, number + 1
    placer.order = order


cdef inline void continue_rows(uint32_t* rows, size_t row_size, size_t size) noexcept nogil:
    """Each entry goes on rising as it does between the first two rows.

    A turn looks back over half of what is known, so its entries do not wait for each other.
    """
    cdef size_t i, reach, done = 2 * row_size
    while done < size:
        reach = done // (2 * row_size) * row_size
        for i in range(done, min(done + reach, size)):
            rows[i] = 2 * rows[i - reach] - rows[i - 2 * reach]
        done += reach


cdef inline void continue_partners(
    uint32_t* partners, size_t stride, size_t count
) noexcept nogil:
    cdef uint32_t both = partners[0], rise = partners[stride] - both
    cdef size_t i
    for i in range(count):
        partners[i * stride], both = both, both + rise


cdef inline void place_like_rows(Placer* placer, size_t row, size_t count) noexcept nogil:
    """There are two or more, and all follow one template."""
    cdef const Table* table = placer.table
    cdef const Step* step = table.steps + placer.batch.spans[row].start
    cdef const Column* column
    cdef uint32_t* entry = placer.order
    place_row(placer, row)
    cdef size_t place, stride, row_size = placer.order - entry
    place_row(placer, row + 1)
    continue_rows(entry, row_size, count * row_size)
    placer.order = entry + count * row_size
    while step.column != TEMPLATE_COLUMN:
        entry, column = entry + step.has_literal, table.columns + step.column
        place, stride = entry[0] - table.most_steps, entry[row_size] - entry[0]
        placer.latest[step.column] = place + (count - 1) * stride
        if column.words.role or column.numbers.role:
            continue_partners(placer.batch.partners + place, stride, count)
        entry, step = entry + 1, step + 1


cdef inline size_t count_like_rows(const uint64_t* templates, size_t most) noexcept nogil:
    """How many rows follow the template of the first, in whole groups or up to the last row."""
    cdef size_t size, count = 1
    while count < most:
        size = min(most - count, <size_t>GROUP)
        if not are_all_equal(templates + count - 1, size + 1):
            break
        count += size
    return count


cdef inline void place_rows(Placer* placer, const uint32_t* counts) noexcept nogil:
    """`counts` has the number of each column's values.

    This leaves `latest` at the last value of each column but that of the templates.
    """
    cdef size_t i, count, place = 0, row = 1, end = counts[<size_t>TEMPLATE_COLUMN] + 1
    assert_at_compile_time(MAX_BATCH_STEPS + MAX_COLUMNS <= 1 << 16)
    for i in range(placer.table.column_count):
        placer.latest[i], place = place, place + 1 + counts[i]
    while row < end:
        count = count_like_rows(placer.batch.words + row, end - row)
        if count >= 2:
            place_like_rows(placer, row, count)
        else:
            count = min(end - row, <size_t>GROUP)
            for i in range(row, row + count):
                place_row(placer, i)
        row += count
