# A plan in the making: stretches of content in order, each with its choice of filter.

from libc.string cimport memcmp, memmove

from bpecompress._core.filters.filter cimport ARM_CODE, NO_FILTER, X86_CODE, Filter, set_filter
from bpecompress._core.planning.choice cimport Choice


cdef enum:
    # Arrays of this size each gain from their own tables, even if their filter is the same.
    OWN_TABLES = 256 << 10


cdef struct Stretch:
    size_t start
    size_t end
    Choice choice  # Its phase is counted from the start of the content.


cdef struct Plan:
    Stretch* stretches
    size_t count


cdef inline size_t size_of(const Stretch* stretch) noexcept nogil:
    return stretch.end - stretch.start


cdef inline size_t filtered_size(const Stretch* stretch) noexcept nogil:
    return stretch.choice.plain_size - stretch.choice.saving


cdef inline bint is_plain(const Stretch* stretch) noexcept nogil:
    return stretch.choice.filter.kind == NO_FILTER


cdef inline bint is_code(const Stretch* stretch) noexcept nogil:
    return stretch.choice.filter.kind == X86_CODE or stretch.choice.filter.kind == ARM_CODE


cdef inline size_t first_record(const Stretch* stretch, size_t at) noexcept nogil:
    """The first position from `at` on that is in step with the stretch's records."""
    cdef size_t size = stretch.choice.filter.record_size
    return at + (stretch.choice.phase % size + size - at % size) % size


cdef inline void drop_filter(Stretch* stretch) noexcept nogil:
    set_filter(&stretch.choice.filter, NO_FILTER, 1)
    stretch.choice.saving = 0


cdef inline bint filtered_alike(const Stretch* a, const Stretch* b) noexcept nogil:
    cdef const Filter* first = &a.choice.filter
    cdef const Filter* second = &b.choice.filter
    return (
        first.kind == second.kind and first.record_size == second.record_size
        and first.row == second.row and first.field_count == second.field_count
        and a.choice.phase % first.record_size == b.choice.phase % first.record_size
        and memcmp(first.fields, second.fields, first.field_count) == 0
    )


cdef inline void join(Plan* plan, size_t first, size_t last) noexcept nogil:
    """Make one stretch of those from `first` to `last`, with the filter of the first."""
    cdef Stretch* joined = plan.stretches + first
    cdef size_t i
    for i in range(first + 1, last + 1):
        joined.choice.plain_size += plan.stretches[i].choice.plain_size
        if filtered_alike(joined, plan.stretches + i):
            joined.choice.saving += plan.stretches[i].choice.saving
    joined.end = plan.stretches[last].end
    memmove(joined + 1, plan.stretches + last + 1, (plan.count - last - 1) * sizeof(Stretch))
    plan.count -= last - first


cdef inline void join_alike(Plan* plan) noexcept nogil:
    """Join neighbours with the same filter, and code across a gap, which its filter spares."""
    cdef size_t i = 0
    cdef Stretch* here
    while i + 1 < plan.count:
        here = plan.stretches + i
        if filtered_alike(here, here + 1) and (
            is_plain(here) or is_code(here) or min(size_of(here), size_of(here + 1)) < OWN_TABLES
        ):
            join(plan, i, i + 1)
        elif (
            i + 2 < plan.count and is_code(here) and is_plain(here + 1)
            and filtered_alike(here, here + 2)
            and size_of(here + 1) < size_of(here) + size_of(here + 2)
        ):
            join(plan, i, i + 2)
        else:
            i += 1
