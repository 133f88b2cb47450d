"""Turns content into blocks: under a shared table, or else with far and long copies taken out."""

from cpython.object cimport PyObject
from libc.stdint cimport uint8_t
from libc.string cimport memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE, MAX_VARINT_SIZE
from bpecompress._core.base.scratch cimport (
    Mark, Scratch, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.block.writing cimport EncodedBlock, block_of_copies, block_of_far_copies
from bpecompress._core.cost.estimator cimport mixing_cost
from bpecompress._core.select.blocks cimport encode_segments, encode_uncut, is_within
from bpecompress._core.select.segments cimport CUT_COST
from bpecompress._core.select.tables cimport try_tables
from bpecompress._core.settings cimport Effort
from bpecompress._core.transforms.copies cimport (
    Copies, find_copies, size_of_last_edits, take_copies_out
)
from bpecompress._core.transforms.far_copies cimport (
    FAR_FIELDS, FarCopy, take_far_copies_out, write_far_field
)


cdef enum:
    # A block with copies is slower to read, so they must give one byte in this many.
    LEAST_COPIED_SHARE = 12


cdef list encode_content(Scratch* scratch, const Effort* level, const uint8_t* raw, size_t size):
    cdef Copies copies
    with nogil:
        find_copies(&copies, scratch, raw, size)
    if LEAST_COPIED_SHARE * (size - copies.rest_size) < size:
        return encode_segments(scratch, level, raw, size)
    cdef uint8_t* rest = <uint8_t*>take(scratch, copies.rest_size)
    with nogil:
        take_copies_out(&copies, rest, raw, size)
    # The edits of a copy are often too few for the survey to see, and unlike what they follow.
    cdef size_t edits = size_of_last_edits(&copies), cut = copies.rest_size - edits
    if not (cut and edits) or mixing_cost(rest, cut, rest + cut, edits) < CUT_COST:
        cut, edits = copies.rest_size, 0
    sections = encode_segments(scratch, level, rest, cut)
    if edits:
        sections += encode_segments(scratch, level, rest + cut, edits)
    return [block_of_copies(scratch, &copies, sections, raw, size)]


cdef list encode_with_tables(
    Scratch* scratch, const Effort* level, SharedTable table, const uint8_t* raw, size_t size
):
    cdef EncodedBlock block
    block, is_in_doubt = try_tables(scratch, level, table, raw, size)
    if not is_in_doubt:
        return [block]
    blocks = encode_content(scratch, level, raw, size)
    return [block] if block is not None and is_within([block], 100, blocks) else blocks


cdef EncodedBlock with_far_copies(
    Scratch* scratch, const Effort* level, FarPlan plan, const uint8_t* raw, size_t size
):
    cdef const FarCopy* copies = <const FarCopy*><const char*>plan.copies
    cdef size_t field, rest_size, count = len(plan.copies) // sizeof(FarCopy)
    cdef Mark mark = scratch.top
    cdef uint8_t* out = <uint8_t*>take(scratch, max(size, count * MAX_VARINT_SIZE))
    listed = []
    for field in range(<size_t>FAR_FIELDS):  # Each has sections of its own, since they are unlike.
        listed += encode_segments(scratch, level, out, write_far_field(out, copies, count, field))
    with nogil:
        rest_size = take_far_copies_out(out, raw, size, copies, count)
    rest = encode_content(scratch, level, out, rest_size) if rest_size else []
    scratch.top = mark
    return block_of_far_copies(plan.sources, count, listed, rest, raw, size)


cpdef list encode_blocks(
    raw, Level level, checkpoint=None, SharedTable table=None, FarPlan plan=None
):
    """Encode up to 16 MiB of content.

    Slow levels call `checkpoint` now and then, so that it can end the work by raising.
    """
    cdef View source = View.__new__(View, raw)
    cdef const uint8_t* content = source.data
    if source.size > MAX_BLOCK_SIZE:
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
    if plan is not None:
        blocks = [with_far_copies(scratch, &level.effort, plan, content, source.size)]
    elif level.effort.wide_codes:
        blocks = encode_with_tables(scratch, &level.effort, table, content, source.size)
    else:
        blocks = encode_uncut(scratch, level.effort.byte_codes, content, source.size)
    return_workspace(workspace)
    return blocks


def store_blocks(raw):
    """The same without coding, for when there is no memory to do more."""
    cdef View source = View(bytes(raw))
    cdef Workspace workspace = Workspace()
    return encode_uncut(&workspace.scratch, NULL, source.data, source.size)
