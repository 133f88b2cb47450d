"""Lets tests call the core's C functions on buffers that they have placed themselves.

Nothing is checked here: a buffer must meet the function's contract. `conftest.py` builds this.
"""

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memset

from bpecompress._core.base cimport hashing, logarithms, sorting
from bpecompress._core.base.bits cimport BitReader
from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.scratch cimport (
    Mark, Workspace, borrow_workspace, return_workspace, take
)
from bpecompress._core.coders.byte_codes.segment cimport ByteRule
from bpecompress._core.entropy cimport class_codes
from bpecompress._core.entropy.class_codes cimport Classes, complete_classes
from bpecompress._core.grammar cimport expansion, spelling
from bpecompress._core.grammar.expansion cimport Slot, Span
from bpecompress._core.simd cimport kernels

KERNEL_SLACK = kernels.KERNEL_SLACK
LOOKUP_RUN = kernels.LOOKUP_RUN
POOL_SLACK = spelling.POOL_SLACK
SLOT_SIZE = sizeof(Slot)
GRADES = sorting.GRADES


cdef uint8_t* at(buffer) except? NULL:
    return View(buffer).data


def watch_scratch(size_t size, look):
    """Call `look` with the address of some scratch memory, at each stage of its life."""
    cdef Workspace workspace = borrow_workspace()
    cdef size_t kept = <size_t>take(&workspace.scratch, size)
    cdef Mark mark = workspace.scratch.top
    cdef size_t given_back = <size_t>take(&workspace.scratch, size)
    look("taken", given_back)
    workspace.scratch.top = mark
    take(&workspace.scratch, size)
    look("given back", given_back)
    look("kept", kept)
    return_workspace(workspace)
    look("returned", kept)


def bit_length(uint32_t value):
    return logarithms.bit_length(value)


def grade(uint64_t value):
    return sorting.grade(value)


def batch_slot(uint16_t left, uint16_t right):
    return hashing.batch_slot(hashing.pair_of(left, right))


def order_by_key(keys, size_t count, order, bint reverse):
    sorting.order_by_key(<uint16_t*>at(keys), count, <uint32_t*>at(order), reverse)


def merge_pairs(codes, size_t count, rules, uint8_t key, blank, out):
    """`rules` has three bytes for each: its code, and its two halves."""
    return kernels.merge_pairs(
        at(codes), count, <ByteRule*>at(rules), len(rules) // 3, key, at(blank), at(out)
    )


def evict(codes, size_t count, values, uint8_t escape, out):
    cdef kernels.ByteSet members
    memset(&members, 0, sizeof(members))
    for value in values:
        kernels.add_to_set(&members, value)
    return kernels.evict(at(codes), count, &members, escape, at(out))


def widen(codes, size_t count, uint8_t escape, escaped, out):
    """Returns how many escaped bytes were used."""
    return kernels.widen(at(codes), count, escape, at(escaped), <uint16_t*>at(out)) - at(escaped)


def merge_symbols(symbols, size_t count, batch, out, uint32_t swallowed):
    length = kernels.merge_symbols(
        <uint16_t*>at(symbols), count, <uint32_t*>at(batch), <uint16_t*>at(out), &swallowed
    )
    return length, swallowed


def list_pairs(symbols, size_t count, uint16_t first, uint16_t last, out):
    return kernels.list_pairs(<uint16_t*>at(symbols), count, first, last, <uint32_t*>at(out))


def unpack_codes(class_bytes, size_t count, offsets, size_t position, counts, out):
    """Returns whether the codes were valid, and the bit after the last offset."""
    cdef BitReader reader = BitReader(at(offsets), len(offsets), position)
    cdef const uint8_t* source = at(class_bytes)
    cdef uint16_t* ranks = <uint16_t*>at(out)
    cdef Classes classes
    cdef bint valid
    classes.counts = counts
    complete_classes(&classes)
    with nogil:
        valid = class_codes.unpack_codes(source, count, &reader, &classes, ranks)
    return valid, reader.position


def fill_slots(slots, spans, pool):
    cdef size_t i
    for i in range(len(slots) // sizeof(Slot)):
        expansion.fill_slot(<Slot*>at(slots) + i, at(pool), (<Span*>at(spans))[i])


cdef size_written(const uint8_t* end, out):
    return None if end == NULL else end - at(out)


def expand_bytes(codes, size_t count, slots, pool, out, bint by_halves):
    return size_written(expansion.expand_bytes(
        at(codes), count, <Slot*>at(slots), at(pool), at(out), at(out) + len(out), by_halves
    ), out)


def expand_words(codes, size_t count, slots, pool, out, bint by_halves):
    return size_written(expansion.expand_words(
        <uint16_t*>at(codes), count, <Slot*>at(slots), at(pool), at(out), at(out) + len(out),
        by_halves,
    ), out)


def expand_spans(codes, size_t count, spans, pool, out):
    return size_written(expansion.expand_spans(
        <uint16_t*>at(codes), count, <Span*>at(spans), at(pool), at(out), at(out) + len(out)
    ), out)


def expand_noting_ends(codes, size_t count, slots, spans, pool, out, ends, bint by_halves):
    return expansion.expand_noting_ends(
        <uint16_t*>at(codes), count, <Slot*>at(slots), NULL if spans is None else <Span*>at(spans),
        at(pool), at(out), len(out), <uint32_t*>at(ends), by_halves,
    )
