# Undoes the cuts and filters that would keep a copy from being a repeat of its original.

from libc.stdint cimport uint8_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base.scratch cimport Scratch, take
from bpecompress._core.planning.copies cimport LEAST_COPIED_SHARE
from bpecompress._core.planning.echoes cimport ECHO_SPACING, Echo, count_echoes, find_echoes
from bpecompress._core.planning.stretches cimport (
    Plan, Stretch, drop_filter, filtered_alike, filtered_size, is_code, join, join_alike, size_of
)


cdef enum:
    # This is too long for two builds of the same function, whose calls would differ.
    LONG_ECHO_SIZE = 256
    SPOILED = 512  # A filter for code costs other content about one byte in this many.


cdef inline size_t stretch_at(const Plan* plan, size_t at) noexcept nogil:
    cdef size_t i = 0
    while plan.stretches[i].end <= at:
        i += 1
    return i


# What a plan loses, in bytes, on copies that can no longer be repeats.
cdef struct Losses:
    uint32_t* parted  # By the stretch of the original times their count, plus that of the copy.
    uint32_t* broken  # By the stretch whose filter makes the two differ.


cdef inline void count_losses(
    Losses* losses, const Plan* plan, const Echo* echoes, size_t echo_count
) noexcept nogil:
    cdef size_t i, first, last, cost
    cdef const Stretch* here
    memset(losses.parted, 0, plan.count * plan.count * sizeof(uint32_t))
    memset(losses.broken, 0, plan.count * sizeof(uint32_t))
    for i in range(echo_count):
        first, last = stretch_at(plan, echoes[i].source), stretch_at(plan, echoes[i].at)
        here = plan.stretches + last
        cost = <uint64_t>ECHO_SPACING * filtered_size(here) // size_of(here)
        if first != last:
            losses.parted[first * plan.count + last] += cost
        # Absolute targets differ between two copies of a program, though the rest still repeats.
        if is_code(here) and echoes[i].size >= LONG_ECHO_SIZE:
            losses.broken[last] += cost // 2
        elif first == last and (echoes[i].at - echoes[i].source) % here.choice.filter.record_size:
            losses.broken[last] += cost


cdef inline bint rejoin_copies(Plan* plan, const Losses* losses) noexcept nogil:
    """Join the stretches that gain most by it, if any do.

    They give up their filters, unless the one for their code still pays when it covers them all.
    """
    cdef size_t i, first, last, best_first = 0, best_last = 0
    cdef Py_ssize_t net, gain, code_gain, best = 0
    cdef Stretch* here
    cdef Stretch* code
    cdef Stretch* kept = NULL
    for first in range(plan.count):
        gain, code_gain, code = 0, 0, NULL
        for last in range(first, plan.count):
            here = plan.stretches + last
            for i in range(first, last):
                gain += losses.parted[i * plan.count + last]
            net = here.choice.saving - losses.broken[last]
            gain -= net
            if code == NULL and is_code(here):
                code = here
            if code and filtered_alike(code, here):
                code_gain += net
            else:
                code_gain -= size_of(here) // SPOILED
            if gain + max(code_gain, 0) > best:
                best, best_first, best_last = gain + max(code_gain, 0), first, last
                kept = code if code_gain > 0 else NULL
    if best == 0:
        return False
    here = plan.stretches + best_first
    if kept != here:
        drop_filter(here)
        if kept:
            here.choice.filter, here.choice.phase = kept.choice.filter, kept.choice.phase
    join(plan, best_first, best_last)
    return True


cdef inline bint keep_copies_together(
    Plan* plan, Scratch* scratch, const uint8_t* raw, size_t size
) except -1 nogil:
    """Returns whether much of the content is long copies.

    The time grows with the fourth power of the count of stretches, so they must be few.
    """
    cdef Losses losses
    losses.parted = <uint32_t*>take(scratch, plan.count * plan.count * sizeof(uint32_t))
    losses.broken = <uint32_t*>take(scratch, plan.count * sizeof(uint32_t))
    cdef Echo* echoes = <Echo*>take(scratch, size // ECHO_SPACING * sizeof(Echo))
    cdef size_t echo_count = find_echoes(scratch, raw, size, ECHO_SPACING, 0, echoes)
    while echo_count:
        count_losses(&losses, plan, echoes, echo_count)
        if not rejoin_copies(plan, &losses):
            break
        join_alike(plan)
    cdef size_t copied = count_echoes(echoes, echo_count, LONG_ECHO_SIZE) * ECHO_SPACING
    return LEAST_COPIED_SHARE * copied > size
