"""Weaves a part's repeats and the gaps between them into the output.

Each function returns what is wrong with the input, or NULL.
"""

from libc.string cimport memcpy, memset

from bpecompress._core.base.hints cimport prefetch, rarely
from bpecompress._core.repeats.repeat cimport Repeat, follow_reach
from bpecompress._core.repeats.shape_reader cimport take_repeat
from bpecompress._core.simd.targets cimport is_newer_cpu, move_32_bytes

from bpecompress._core.simd.kernels import KERNELS


cdef extern from * nogil:
    """ALSO_FOR_NEWER_CPUS(weave_job)"""
    int weave_job_on_newer_cpu(void* job)

cdef bint uses_newer_cpu = KERNELS != "portable" and is_newer_cpu()


cdef enum:
    RUN = 128  # Repeats that are read, and their sources fetched, before any is copied.
    STEP = 32  # One load or store moves this many bytes.
    GAP_HEAD = STEP  # So much is copied whatever the size, which spares most copies a branch.
    HEAD = 2 * STEP
    STRIDE = 2 * STEP  # What is left after the head goes in strides.
    LONG = 512  # From this length on, the system's `memcpy` is the faster.
    MARGIN = STRIDE  # The most that a gap or a repeat writes past its end.

cdef const char* TOO_LONG = "a part's codes and repeats give too much"
cdef const char* TOO_FAR = "a repeat starts before its block"


cdef struct Copy:
    uint32_t gap  # In bytes.
    uint32_t length
    uint32_t distance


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
    while True:
        copy_steps(out + done, source, STEP)
        done, distance = done + distance, 2 * distance
        if done >= length:
            return
        if distance >= STEP:
            break
    copy_rest(out, out - distance, done, length)


cdef const char* copy_repeat(Output* out, size_t length, size_t distance) noexcept nogil:
    if length > <size_t>(out.end - out.next):
        return TOO_LONG
    if distance > <size_t>(out.next - out.start):
        return TOO_FAR
    copy_exactly(out.next, length, distance)
    out.next += length
    return NULL


cdef const char* append_gap(Output* out, const uint8_t* text, size_t size) noexcept nogil:
    if size > <size_t>(out.end - out.next):
        return TOO_LONG
    out.next = <uint8_t*>memcpy(out.next, text, size) + size
    return NULL


# How far the planning has come.
cdef struct Place:
    size_t repeats
    size_t codes


cdef inline size_t plan_run(
    Copy* plan, size_t count, Output* out, const Repeats* repeats, const Gaps* gaps, Place* place
) noexcept nogil:
    """Returns where the copies end in the lane, or 0 if a gap or a distance is too large."""
    cdef BitReader bits = repeats.bits[0]
    cdef Recent recent = out.recent
    cdef const uint16_t* ranks = repeats.ranks + place.repeats
    cdef const Shape* shapes = repeats.shapes
    cdef const uint32_t* ends = gaps.ends
    cdef const uint8_t* lane = out.start
    cdef size_t i, codes = place.codes, code_count = gaps.code_count, at = out.next - out.start
    cdef uint32_t distance, gap, before = ends[codes]
    cdef Repeat repeat
    for i in range(count):
        repeat = take_repeat(&bits, &shapes[ranks[i]])
        codes += repeat.gap
        if rarely(codes > code_count):
            return 0
        gap, before = ends[codes] - before, ends[codes]
        distance = follow_reach(&recent, repeat.reach)
        at += gap
        if rarely(distance > at):
            return 0
        prefetch(lane + at - distance)
        at += repeat.length
        plan[i].gap, plan[i].length, plan[i].distance = gap, repeat.length, distance
    repeats.bits.position, out.recent = bits.position, recent
    place.repeats, place.codes = place.repeats + count, codes
    return at


cdef inline void copy_run(
    const Copy* plan, size_t count, uint8_t* out, const uint8_t* text
) noexcept nogil:
    """There must be a MARGIN after the last of them."""
    cdef size_t i, gap, length, distance
    for i in range(count):
        gap, length, distance = plan[i].gap, plan[i].length, plan[i].distance
        copy_steps(out, text, GAP_HEAD)
        if rarely(gap > GAP_HEAD):
            copy_rest(out, text, GAP_HEAD, gap)
        out, text = out + gap, text + gap
        if rarely(distance < min(length, <size_t>STEP)):
            if length < LONG:
                copy_near(out, length, distance)
            else:
                copy_exactly(out, length, distance)
        else:
            copy_steps(out, out - distance, HEAD)
            if length > HEAD:
                if length < LONG:
                    copy_rest(out, out - distance, HEAD, length)
                else:
                    copy_exactly(out, length, distance)
        out += length


cdef inline const char* weave_runs(Output* out, const Repeats* repeats, const Gaps* gaps) noexcept nogil:
    cdef Copy plan[RUN]
    cdef Place place = Place(0, 0)
    cdef const uint8_t* text
    cdef size_t i, count, loose, end, loose_end, lane_size = out.end - out.start
    while place.repeats < repeats.count:
        count, text = min(repeats.count - place.repeats, <size_t>RUN), gaps.text + gaps.ends[place.codes]
        end = plan_run(plan, count, out, repeats, gaps, &place)
        if end == 0:
            return "a repeat starts before its block, or after the last code"
        if end > lane_size:
            return TOO_LONG
        loose, loose_end = count, end
        while loose and loose_end + MARGIN > lane_size:
            loose -= 1
            loose_end -= plan[loose].gap + plan[loose].length
        copy_run(plan, loose, out.next, text)
        out.next, text = out.start + loose_end, gaps.text + gaps.ends[place.codes]
        for i in range(loose, count):
            text -= plan[i].gap
        for i in range(loose, count):
            append_gap(out, text, plan[i].gap)
            copy_repeat(out, plan[i].length, plan[i].distance)
            text += plan[i].gap
    return append_gap(
        out, gaps.text + gaps.ends[place.codes], gaps.ends[gaps.code_count] - gaps.ends[place.codes]
    )


cdef struct Job:
    Output* out
    const Repeats* repeats
    const Gaps* gaps
    const char* fault


cdef int weave_job "weave_job"(void* pointer) noexcept nogil:
    cdef Job* job = <Job*>pointer
    job.fault = weave_runs(job.out, job.repeats, job.gaps)
    return 0


cdef const char* weave(Output* out, const Repeats* repeats, const Gaps* gaps) noexcept nogil:
    cdef Job job = Job(out, repeats, gaps, NULL)
    if uses_newer_cpu:
        weave_job_on_newer_cpu(&job)
    else:
        weave_job(&job)
    return job.fault
