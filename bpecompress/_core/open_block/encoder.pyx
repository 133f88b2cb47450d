"""Turns what each flush adds into pieces, whose repeats reach back over the earlier ones.

A piece is as a rule one line of a log. That is too short to pay for a table of rules, and the
call that writes it takes longer than a thorough search for repeats.
"""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from libc.string cimport memcpy

from bpecompress._core.base.cursor cimport load32, varint_size, write_bytes, write_u32, write_varint
from bpecompress._core.base.hashing cimport home
from bpecompress._core.block.headers cimport hash32
from bpecompress._core.match.lengths cimport common_length
from bpecompress._core.open_block.pieces cimport (
    COUNT_BITS, LEAST_LENGTH, LONG_COUNT, LONG_LENGTH, MAX_PIECE_SIZE, PIECE_FRAMING, SIZES_SIZE,
    Sizes, store_sizes,
)


cdef enum:
    HASH_BITS = 15
    CANDIDATES = 24  # Earlier positions tried for each repeat. More is slower and a little smaller.
    # A repeat is taken only if it also pays for the count of the literals before it. So a payload
    # outgrows its content by the last token and its count at most.
    MOST_GROWTH = 1 + 2
    PIECE_SIZE = MAX_PIECE_SIZE - MOST_GROWTH


cdef inline size_t slot_of(const uint8_t* data) noexcept nogil:
    return home(load32(data), 32 - HASH_BITS)


cdef uint8_t* write_sequence(
    uint8_t* out, const uint8_t* literals, size_t count, Repeat repeat
) noexcept nogil:
    """A repeat of no length ends the piece after the literals."""
    cdef size_t length = repeat.length - LEAST_LENGTH if repeat.length else 0
    out[0] = min(count, <size_t>LONG_COUNT) | min(length, <size_t>LONG_LENGTH) << COUNT_BITS
    out += 1
    if count >= LONG_COUNT:
        out = write_varint(out, count - LONG_COUNT)
    out = write_bytes(out, literals, count)
    if length >= LONG_LENGTH:
        out = write_varint(out, length - LONG_LENGTH)
    return write_varint(out, repeat.distance) if repeat.length else out


cdef class PieceEncoder:
    """Writes the pieces of one block. After an exception it must not be used again."""

    def __cinit__(self):
        self.arena = Arena()
        self.content = <uint8_t*>self.arena.take(OPEN_BLOCK_SIZE)
        self.earlier = <uint32_t*>self.arena.take(OPEN_BLOCK_SIZE * sizeof(uint32_t))
        self.latest = <uint32_t*>self.arena.take_zeroed(sizeof(uint32_t) << HASH_BITS)

    cdef bytes encode(self, const uint8_t* raw, size_t size):
        if size > OPEN_BLOCK_SIZE - self.size:
            raise ValueError("the content is too large for the open block")
        cdef size_t piece_size, end = self.size + size
        room = PyBytes_FromStringAndSize(
            NULL, size + (size // PIECE_SIZE + 1) * (MOST_GROWTH + PIECE_FRAMING)
        )
        cdef uint8_t* start = <uint8_t*>PyBytes_AS_STRING(room)
        cdef uint8_t* piece = start
        cdef uint8_t* out
        memcpy(self.content + self.size, raw, size)
        while self.size < end:
            piece_size = min(end - self.size, <size_t>PIECE_SIZE)
            out = self.write_payload(piece + SIZES_SIZE, self.size, self.size + piece_size)
            store_sizes(piece, Sizes(piece_size, out - piece - SIZES_SIZE))
            self.check = hash32(self.content + self.size, piece_size, self.check)
            piece = write_u32(out, self.check)
            self.size += piece_size
        return start[:piece - start]

    cdef uint8_t* write_payload(self, uint8_t* out, size_t at, size_t end) noexcept:
        cdef size_t written = at
        cdef Repeat repeat = self.best_repeat(at, end), following
        while at < end:
            following = self.best_repeat(at + 1, end)
            # The first byte stays a literal if a better repeat starts after it.
            if following.saving > repeat.saving or repeat.saving < 1 + (at - written >= LONG_COUNT):
                at, repeat = at + 1, following
            else:
                out = write_sequence(out, self.content + written, at - written, repeat)
                at = written = at + repeat.length
                repeat = self.best_repeat(at, end)
        if written < end:
            out = write_sequence(out, self.content + written, end - written, Repeat(0, 0, 0))
        return out

    cdef Repeat best_repeat(self, size_t at, size_t end) noexcept:
        """`at` must grow from call to call."""
        cdef const uint8_t* here = self.content + at
        cdef const uint8_t* there
        cdef Repeat best = Repeat(0, 0, 0)
        cdef size_t slot, length, tried = 0
        cdef Py_ssize_t saving
        if at + LEAST_LENGTH > end:
            return best
        while self.hashed < at:
            slot = slot_of(self.content + self.hashed)
            self.earlier[self.hashed] = self.latest[slot]
            self.hashed += 1
            self.latest[slot] = self.hashed
        cdef size_t candidate = self.latest[slot_of(here)]
        while candidate and tried < CANDIDATES and at + best.length < end:
            there = self.content + candidate - 1
            if there[best.length] == here[best.length]:
                length = common_length(here, there, self.content + end)
                saving = <Py_ssize_t>length - 1 - <Py_ssize_t>varint_size(here - there)
                if length >= LEAST_LENGTH and saving > best.saving:
                    best = Repeat(length, here - there, saving)
            candidate, tried = self.earlier[candidate - 1], tried + 1
        return best
