"""Weaves a part's repeats and the gaps between them into the output.

Each function returns what is wrong with the input, or NULL.
"""

from libc.stdint cimport uint64_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.bits cimport MASK_BITS, gather_flags, peek_bits
from bpecompress._core.base.cursor cimport load64
from bpecompress._core.base.hints cimport lowest_bit, rarely
from bpecompress._core.match.repeat cimport RECENT, StatedRepeat, follow_reach
from bpecompress._core.match.shape_reader cimport repeat_from
from bpecompress._core.simd.kernels cimport has_vectors
from bpecompress._core.simd.targets cimport is_newer_cpu, move_32_bytes


cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(weave_job)"""
    int weave_job_on_newer_cpu(void* job)


cdef enum:
    # This many repeats are read before any is copied. Prefetching their sources gains nothing.
    RUN = 256
    STEP = 32  # One load or store moves this many bytes.
    # A copy's head is moved whatever the size, which spares most copies a branch. A repeat's head
    # is one step, or two or four if more than one repeat in so many of its run needs them.
    TWO_STEPS_SHARE = 16
    FOUR_STEPS_SHARE = 6
    SHORT_GAP = 8  # A gap's head is two steps, or one if the run's mean gap has fewer bytes.
    STRIDE = 2 * STEP  # What is left after the head goes in strides.
    LONG = 512  # From this length on, the system's `memcpy` is the faster.
    MARGIN = 4 * STEP  # The most that a gap or a repeat writes past its end.

cdef const char* TOO_LONG = "a part's codes and repeats give too much"
cdef const char* TOO_FAR = "a repeat starts before its stream"


cdef inline void copy_steps(uint8_t* out, const uint8_t* source, size_t size) noexcept nogil:
    """`size` is a multiple of STEP. The source may be as little as one step behind."""
    cdef size_t step
    for step in range(size // STEP):
        move_32_bytes(out + step * STEP, source + step * STEP)


cdef inline void copy_rest(
    uint8_t* out, const uint8_t* source, size_t done, size_t size
) noexcept nogil:
    while done < size:
        copy_steps(out + done, source + done, STRIDE)
        done += STRIDE


cdef void copy_exactly(uint8_t* out, size_t length, size_t distance) noexcept nogil:
    """What overlaps itself is periodic, so each copy doubles the stretch that can be copied."""
    cdef const uint8_t* source = out - distance
    if distance == 1:
        memset(out, source[0], length)
        return
    while length > distance:
        memcpy(out, source, distance)
        out, length, distance = out + distance, length - distance, 2 * distance
    memcpy(out, source, length)


cdef inline void copy_near(uint8_t* out, size_t length, size_t distance) noexcept nogil:
    """The same for a distance below STEP, where there is a margin."""
    cdef const uint8_t* source = out - distance
    cdef size_t done = 0
    cdef uint8_t step[STEP]
    if distance == 1:  # A byte that was just stored loads quickly, where a whole step stalls.
        memset(step, source[0], STEP)
        while done < length:
            copy_steps(out + done, step, STEP)
            copy_steps(out + done + STEP, step, STEP)
            done += STRIDE
        return
    while True:
        copy_steps(out + done, source, STEP)
        done, distance = done + distance, 2 * distance
        if done >= length:
            return
        if distance >= STEP:
            break
    copy_rest(out, out - distance, done, length)


cdef inline void copy_with_margin(
    uint8_t* out, size_t length, size_t distance, size_t head
) noexcept nogil:
    cdef bint overlaps_in_a_step = distance < STEP and distance < length
    if not rarely(overlaps_in_a_step):
        copy_steps(out, out - distance, head)
        if not rarely(length > head):
            return
    if length >= LONG:
        copy_exactly(out, length, distance)
    elif overlaps_in_a_step:
        copy_near(out, length, distance)
    else:
        copy_rest(out, out - distance, head, length)


cdef const char* copy_repeat(Output* out, size_t length, size_t distance) noexcept nogil:
    if length > <size_t>(out.end - out.next):
        return TOO_LONG
    if distance > <size_t>(out.next - out.start):
        return TOO_FAR
    copy_exactly(out.next, length, distance)
    out.next += length
    return NULL


cdef const char* append_gap(Output* out, Gaps* gaps, size_t code_count) noexcept nogil:
    cdef size_t size = <uint32_t>(gaps.ends[code_count] - gaps.ends[0])
    if size > <size_t>(out.end - out.next):
        return TOO_LONG
    out.next = <uint8_t*>memcpy(out.next, gaps.text, size) + size
    gaps.text, gaps.ends = gaps.text + size, gaps.ends + code_count
    return NULL


# A run of repeats, field by field, so that the compiler can handle several at a time.
cdef struct Run:
    uint32_t buckets[RUN]
    uint32_t first_bits[RUN]
    uint32_t reach_bits[RUN]
    uint32_t gaps[RUN]
    uint32_t lengths[RUN]
    uint32_t distances[RUN]  # At first these are the reaches.
    # The recent distances before repeat i are history[i + 2], history[i + 1] and history[i].
    uint32_t history[RECENT + RUN]
    uint8_t is_recent[RUN + MASK_BITS]  # Zeros after the last flag fill up the last mask.


cdef inline void fetch_bits(
    Run* run, const Shape* shapes, const uint16_t* ranks, size_t count, BitReader* source,
    bint is_far_from_end,
) noexcept nogil:
    cdef BitReader bits = source[0]
    cdef const Shape* shape
    cdef uint64_t word
    cdef size_t i
    for i in range(count):
        shape = &shapes[ranks[i]]
        if is_far_from_end:
            word = load64(bits.data + bits.position // 8) >> bits.position % 8
        else:
            word = peek_bits(&bits)
        run.buckets[i], run.first_bits[i] = shape.buckets, word
        run.reach_bits[i] = word >> shape.bits_before_reach
        bits.position += shape.extra_bits
    source.position = bits.position


cdef inline void find_distances(Run* run, size_t count, Recent* recent) noexcept nogil:
    """Most reaches are distances already, so only the others are visited."""
    cdef size_t i, word
    cdef uint64_t mask
    cdef uint32_t* history
    cdef Recent held
    run.history[2], run.history[1], run.history[0] = recent.first, recent.second, recent.third
    for i in range(count):
        run.is_recent[i] = run.distances[i] < RECENT
        run.distances[i] -= RECENT - 1
        run.history[RECENT + i] = run.distances[i]
    memset(run.is_recent + count, 0, MASK_BITS)
    for word in range((count + MASK_BITS - 1) // MASK_BITS):
        mask = gather_flags(run.is_recent + MASK_BITS * word)
        while mask:
            i, mask = MASK_BITS * word + lowest_bit(mask), mask & (mask - 1)
            history = run.history + i
            held.first, held.second, held.third = history[2], history[1], history[0]
            run.distances[i] = follow_reach(&held, run.distances[i] + (RECENT - 1))
            history[3], history[2], history[1] = held.first, held.second, held.third
    history = run.history + count
    recent.first, recent.second, recent.third = history[2], history[1], history[0]


cdef inline size_t copy_run(
    const Run* run, size_t count, Output* output, Gaps* gaps, size_t head, size_t gap_head
) noexcept nogil:
    """Returns how many it made: it stops at one that is invalid, or lacks a MARGIN."""
    cdef const uint32_t* ends = gaps.ends
    cdef const uint8_t* text = gaps.text
    cdef const uint8_t* start = output.start
    cdef uint8_t* out = output.next
    cdef uint8_t* end = output.end
    cdef size_t i = 0, gap, length, distance
    while i < count:
        gap = <uint32_t>(ends[run.gaps[i]] - ends[0])
        length, distance = run.lengths[i], run.distances[i]
        if rarely(gap + length + MARGIN > <size_t>(end - out) or distance > out - start + gap):
            break
        copy_steps(out, text, gap_head)
        if rarely(gap > gap_head):
            copy_rest(out, text, gap_head, gap)
        out, text, ends, i = out + gap, text + gap, ends + run.gaps[i], i + 1
        copy_with_margin(out, length, distance, head)
        out += length
    output.next, gaps.text, gaps.ends = out, text, ends
    return i


cdef inline size_t copy_with_fitting_heads(
    const Run* run, size_t count, Output* out, Gaps* gaps, size_t gap_head
) noexcept nogil:
    """Each call has constant heads, so that the compiler makes a loop for them."""
    cdef uint32_t over_one = 0, over_two = 0
    cdef size_t i
    for i in range(count):
        over_one += <int>run.lengths[i] > STEP
        over_two += <int>run.lengths[i] > 2 * STEP
    if over_two * FOUR_STEPS_SHARE > count:
        return copy_run(run, count, out, gaps, 4 * STEP, gap_head)
    if over_one * TWO_STEPS_SHARE > count:
        return copy_run(run, count, out, gaps, 2 * STEP, gap_head)
    return copy_run(run, count, out, gaps, STEP, gap_head)


cdef inline const char* weave_runs(Output* out, const Repeats* repeats, Gaps gaps) noexcept nogil:
    cdef Run run
    cdef StatedRepeat repeat
    cdef const char* fault
    cdef BitReader* bits = repeats.bits
    cdef size_t i, count, done = 0
    cdef uint32_t codes
    while done < repeats.count:
        count = min(repeats.count - done, <size_t>RUN)
        if bits.position // 8 + 8 * (count + 1) <= bits.size:
            fetch_bits(&run, repeats.shapes, repeats.ranks + done, count, bits, True)
        else:
            fetch_bits(&run, repeats.shapes, repeats.ranks + done, count, bits, False)
        codes = 0
        for i in range(count):
            repeat = repeat_from(run.buckets[i], run.first_bits[i], run.reach_bits[i])
            run.gaps[i], run.lengths[i], run.distances[i] = repeat.gap, repeat.length, repeat.reach
            codes += repeat.gap
        if codes > gaps.code_count:
            return "a repeat comes after the last code"
        gaps.code_count -= codes
        find_distances(&run, count, &out.recent)
        if <uint32_t>(gaps.ends[codes] - gaps.ends[0]) < SHORT_GAP * count:
            i = copy_with_fitting_heads(&run, count, out, &gaps, STEP)
        else:
            i = copy_with_fitting_heads(&run, count, out, &gaps, 2 * STEP)
        for i in range(i, count):
            fault = append_gap(out, &gaps, run.gaps[i])
            if not fault:
                fault = copy_repeat(out, run.lengths[i], run.distances[i])
            if fault:
                return fault
        done += count
    return append_gap(out, &gaps, gaps.code_count)


cdef struct Job:
    Output* out
    const Repeats* repeats
    const Gaps* gaps
    const char* fault


cdef int weave_job "weave_job"(void* pointer) noexcept nogil:
    cdef Job* job = <Job*>pointer
    job.fault = weave_runs(job.out, job.repeats, job.gaps[0])
    return 0


cdef const char* weave(Output* out, const Repeats* repeats, const Gaps* gaps) noexcept nogil:
    cdef Job job = Job(out, repeats, gaps, NULL)
    if has_vectors() and is_newer_cpu():
        weave_job_on_newer_cpu(&job)
    else:
        weave_job(&job)
    return job.fault
