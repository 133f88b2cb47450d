"""Cuts content into blocks, and gives each the kind that makes it smallest."""

from cpython.bytes cimport PyBytes_AS_STRING
from cpython.object cimport PyObject
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.scratch cimport (
    Mark, Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.frame.blocks cimport encode_payload, seal
from bpecompress._core.frame.copies cimport Copies, write_copies, write_section_header
from bpecompress._core.frame.headers cimport (
    BYTE_CODES, COPIES, MAX_HEADER_SIZE, MIXED_CODES, STORED
)
from bpecompress._core.planning.copies cimport LEAST_COPIED_SHARE, take_copies_out
from bpecompress._core.planning.plan cimport MOST_PLANNED, Planned, plan_blocks
from bpecompress._core.settings cimport Effort


cdef enum:
    # A kind without pieces holds at most this much, which is then all that a cut costs.
    LARGEST_UNCUT = 1 << 17
    # Byte codes are always tried against a payload of up to this size, where tables weigh most.
    SMALL_PAYLOAD = 640
    MOST_SCRAPS = 1 << 15  # Up to this many bytes after the first copy are coded apart.
    # Within these bounds, a probe is as long as would give this payload, to outweigh its table.
    SHORTEST_PROBE = 1 << 13
    LONGEST_PROBE = 1 << 15
    PROBE_PAYLOAD = 1024
    # A probe pays for a table that a block would share: this many bytes, and one more for every
    # TABLE_SHARE of its payload.
    PROBE_TABLE = 96
    TABLE_SHARE = 5
    BYTES_FOR_EACH_PROBE = 1 << 19


cdef class EncodedBlock:
    """All of a block but its place in the frame."""


# The smallest payload so far.
cdef struct Best:
    uint8_t kind
    const uint8_t* payload
    size_t size


cdef int try_kind(
    Best* best, uint8_t kind, Scratch* scratch, const Effort* effort, const uint8_t* raw,
    size_t size,
) except -1 nogil:
    cdef uint8_t* out = <uint8_t*>take(scratch, best.size)
    cdef size_t written = encode_payload(kind, scratch, effort, raw, size, out, best.size - 1)
    if written:
        best[0] = Best(kind, out, written)
    return 0


cdef Py_ssize_t size_in_byte_codes(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size
) except -1 nogil:
    cdef Mark mark = scratch.top
    cdef Best best = Best(STORED, raw, size)
    try_kind(&best, BYTE_CODES, scratch, effort, raw, size)
    scratch.top = mark
    return best.size


cdef bint byte_codes_may_win(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, size_t to_beat
) except -1 nogil:
    """They have a new table every few kilobytes, so they can win where the data keeps changing.

    Short probes rule out most content. What is left in doubt gets a few whole blocks as probes.
    """
    if to_beat <= SMALL_PAYLOAD:
        return size <= LARGEST_UNCUT
    if size < 2 * SHORTEST_PROBE:
        return False
    cdef size_t probe_size = min(PROBE_PAYLOAD * size // to_beat, size // 8, <size_t>LONGEST_PROBE)
    probe_size = max(probe_size, <size_t>SHORTEST_PROBE)
    cdef size_t probes = 1 + size // BYTES_FOR_EACH_PROBE, share = to_beat * probe_size // size
    cdef size_t allowed = share + PROBE_TABLE + share // TABLE_SHARE
    if not pass_probes(scratch, effort, raw, size, probe_size, probes, allowed):
        return False
    return size <= 2 * LARGEST_UNCUT or pass_probes(
        scratch, effort, raw, size, LARGEST_UNCUT, 2 + probes // 4,
        (to_beat + to_beat // 16) * LARGEST_UNCUT // size,
    )


cdef bint pass_probes(
    Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size, size_t probe_size,
    size_t count, size_t allowed,
) except -1 nogil:
    """Whether byte codes shrink probes from all over the content to `allowed` bytes on average."""
    cdef size_t i, start, total = 0
    for i in range(count):
        start = (size - probe_size) * (2 * i + 1) // (2 * count)
        total += size_in_byte_codes(scratch, effort, raw + start, probe_size)
        if 4 * total > (4 * i + 5) * allowed:  # They are too far behind to catch up.
            return False
    return total < count * min(allowed, probe_size)


cdef EncodedBlock sealed(Scratch* scratch, Best best, const uint8_t* raw, size_t size):
    cdef EncodedBlock block = EncodedBlock.__new__(EncodedBlock)
    block.kind, block.payload, block.raw_size = best.kind, best.payload[:best.size], size
    block.checksum = seal(
        scratch, best.kind, <uint8_t*>PyBytes_AS_STRING(block.payload), best.size, raw, size
    )
    return block


cdef EncodedBlock encode_as(
    uint8_t kind, Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size
):
    """Content that this kind does not shrink is stored."""
    cdef Mark mark = scratch.top
    cdef Best best = Best(STORED, raw, size)
    if kind != STORED:
        with nogil:
            try_kind(&best, kind, scratch, effort, raw, size)
    block = sealed(scratch, best, raw, size)
    scratch.top = mark
    return block


cdef list encode_uncut(
    uint8_t kind, Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size
):
    cdef size_t start
    return [
        encode_as(kind, scratch, effort, raw + start, min(size - start, <size_t>LARGEST_UNCUT))
        for start in range(0, size, LARGEST_UNCUT)
    ]


cdef Py_ssize_t size_of_blocks(list blocks) except -1:
    """Without one header, so that it compares with a single payload."""
    return sum([len(block.payload) + MAX_HEADER_SIZE for block in blocks]) - MAX_HEADER_SIZE


cdef list encode_stretch(Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size):
    """As a rule, this gives one block of mixed codes."""
    cdef EncodedBlock block = encode_as(MIXED_CODES, scratch, effort, raw, size)
    cdef Py_ssize_t to_beat = len(block.payload)
    cdef bint may_win
    with nogil:
        may_win = byte_codes_may_win(scratch, effort, raw, size, to_beat)
    if may_win:
        others = encode_uncut(BYTE_CODES, scratch, effort, raw, size)
        if size_of_blocks(others) <= to_beat:
            return others
    if block.kind == STORED and size > LARGEST_UNCUT:
        return encode_uncut(STORED, scratch, effort, raw, size)
    return [block]


cdef list encode_by_plan(
    Scratch* scratch, Effort effort, const uint8_t* raw, size_t size, bint* copies_may_pay
):
    cdef Planned* plan = <Planned*>take(scratch, MOST_PLANNED * sizeof(Planned))
    cdef size_t i, count
    with nogil:
        count = plan_blocks(scratch, &effort, raw, size, plan, copies_may_pay)
    blocks = []
    for i in range(count):
        effort.filter = &plan[i].filter
        blocks += encode_stretch(scratch, &effort, raw, plan[i].size)
        raw += plan[i].size
    return blocks


cdef list encode_content(Scratch* scratch, const Effort* effort, const uint8_t* raw, size_t size):
    """Where much of it is long copies, one block with copies is tried too."""
    cdef bint copies_may_pay
    blocks = encode_by_plan(scratch, effort[0], raw, size, &copies_may_pay)
    if not copies_may_pay:
        return blocks
    cdef Copies copies
    cdef uint8_t* rest = <uint8_t*>take(scratch, size)
    with nogil:
        take_copies_out(&copies, rest, scratch, raw, size)
    if LEAST_COPIED_SHARE * (size - copies.rest_size) < size:
        return blocks
    # The scraps that edits leave at the end would spoil the tables of what comes before.
    cdef size_t original = copies.items[0].gap
    if copies.rest_size - original > MOST_SCRAPS:
        original = copies.rest_size
    sections = encode_by_plan(scratch, effort[0], rest, original, &copies_may_pay)
    if original < copies.rest_size:
        sections += encode_by_plan(
            scratch, effort[0], rest + original, copies.rest_size - original, &copies_may_pay
        )
    cdef EncodedBlock block
    fields = [write_copies(&copies, scratch)]
    for block in sections:
        fields.append(
            write_section_header(block.kind, block.raw_size, len(block.payload), block.checksum)
        )
        fields.append(block.payload)
    cdef bytes payload = b"".join(fields)
    if len(payload) >= min(size_of_blocks(blocks), <Py_ssize_t>size):
        return blocks
    return [sealed(scratch, Best(COPIES, payload, len(payload)), raw, size)]


cpdef list encode_blocks(raw, Level level, checkpoint=None):
    """Encode up to a level's `block_size` of content.

    Slow levels call `checkpoint` now and then, so that it can end the work by raising.
    """
    cdef View source = View.__new__(View, raw)
    cdef const uint8_t* content = source.data
    if source.size > level.block_size:
        raise ValueError("the content is too large for one block")
    if source.size == 0:
        return []
    cdef Workspace workspace = borrow_workspace()
    cdef Scratch* scratch = &workspace.scratch
    if checkpoint is not None:
        scratch.checkpoint = <PyObject*>checkpoint
    if type(raw.obj if type(raw) is memoryview else raw) is not bytes:
        # Another thread or process may change it between the passes, or before it is hashed.
        content = <uint8_t*>memcpy(take(scratch, source.size), content, source.size)
    if level.effort.wide_codes:
        blocks = encode_content(scratch, &level.effort, content, source.size)
    else:
        blocks = encode_uncut(BYTE_CODES, scratch, &level.effort, content, source.size)
    return_workspace(workspace)
    return blocks


def store_blocks(raw):
    """The same without coding, for when there is no memory to do more."""
    cdef View source = View(bytes(raw))
    cdef Workspace workspace = Workspace()
    return encode_uncut(STORED, &workspace.scratch, NULL, source.data, source.size)
