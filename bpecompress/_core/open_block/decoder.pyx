"""Expands and checks the pieces of an open block: all at once, or run by run as they arrive."""

cimport cython
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from libc.stdint cimport uint32_t
from libc.string cimport memcpy, memset

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport (
    Reader, fail, load32, open_reader, raise_fault, read_bytes, read_u8, read_varint
)
from bpecompress._core.block.headers cimport BlockHeader, hash32
from bpecompress._core.match.copying cimport copy_exactly
from bpecompress._core.open_block.pieces cimport (
    COUNT_BITS, LEAST_LENGTH, LONG_COUNT, LONG_LENGTH, MAX_OPEN_SIZE, MAX_PIECE_SIZE, PIECE_FRAMING,
    SIZES_SIZE, Sizes, are_possible, load_sizes,
)

END_OF_PIECES = bytes(<object>SIZES_SIZE)
LARGEST_PIECE = MAX_PIECE_SIZE + PIECE_FRAMING
LEAST_BEFORE_LITERALS = SIZES_SIZE + 1

cdef const char* PAST_THE_END = "literals or a repeat run past the end of their piece"
cdef const char* BEFORE_THE_START = "a repeat reaches before the start of its block"


# A block's content so far, all of it verified.
cdef struct Content:
    uint8_t* data
    size_t size
    size_t capacity
    uint32_t check  # Of the last piece.


cdef bint expand_payload(Reader* reader, uint8_t* out, size_t at, size_t end) noexcept nogil:
    """Fill `out` from `at` up to `end`, using up the reader."""
    cdef const uint8_t* literals
    cdef size_t token, count, length, distance
    while at < end:
        token = read_u8(reader)
        count, length = token & LONG_COUNT, token >> COUNT_BITS
        if count == LONG_COUNT:
            count += read_varint(reader, MAX_PIECE_SIZE, PAST_THE_END)
        if count > end - at or (count == end - at and length):
            return fail(reader, PAST_THE_END)
        literals = read_bytes(reader, count)
        if reader.fault:
            return False
        memcpy(out + at, literals, count)
        at += count
        if at == end:
            break
        if length == LONG_LENGTH:
            length += read_varint(reader, MAX_PIECE_SIZE, PAST_THE_END)
        length += LEAST_LENGTH
        distance = read_varint(reader, at, BEFORE_THE_START)
        if distance == 0:
            return fail(reader, "a repeat has the distance 0")
        if length > end - at:
            return fail(reader, PAST_THE_END)
        copy_exactly(out + at, length, distance)
        at += length
    return reader.next == reader.end or fail(reader, "a piece's payload has bytes left over")


cdef bint decode_piece(Reader* reader, Content* content) except -1:
    """Add the next piece to `content`, or record a fault."""
    cdef const uint8_t* start = read_bytes(reader, SIZES_SIZE)
    if reader.fault:
        return False
    cdef Sizes sizes = load_sizes(start)
    if not are_possible(sizes, content.capacity - content.size):
        return fail(reader, "a piece has an impossible size")
    cdef Reader payload = reader[0]
    read_bytes(reader, sizes.payload + PIECE_FRAMING - SIZES_SIZE)
    if reader.fault:
        return False
    payload.end = payload.next + sizes.payload
    if not expand_payload(&payload, content.data, content.size, content.size + sizes.raw):
        reader[0] = payload
        return False
    cdef uint32_t check = hash32(content.data + content.size, sizes.raw, content.check)
    if check != load32(payload.end):
        reader.next = start
        return fail(reader, "a piece's content does not match its check")
    content.size, content.check = content.size + sizes.raw, check
    return True


cdef int decode_run(const Header* run, const uint8_t* pieces, Content* content) except -1:
    cdef Reader reader = open_reader(pieces, run.payload_size)
    cdef size_t end = content.size + run.raw_size
    while reader.next < reader.end:
        decode_piece(&reader, content)
    if content.size != end:
        fail(&reader, "the pieces do not add up to their block's size")
    return raise_fault(&reader, run.offset + run.size)


cdef int decode_open_block(const Header* header, const uint8_t* pieces, uint8_t* out) except -1:
    """`header` has the sizes of all the block's pieces together."""
    cdef Content content = Content(out, 0, header.raw_size, 0)
    return decode_run(header, pieces, &content)


@cython.final
cdef class PieceDecoder:
    """Keeps one block's content for its later repeats. Give it each run once, and in order."""

    cdef bytearray memory
    cdef Content content

    def __cinit__(self):
        self.memory = bytearray()

    cdef int reserve(self, size_t more) except -1:
        """Past the format's limit there is no room, so the piece that needs it is refused."""
        cdef size_t capacity = min(2 * self.content.size + more, <size_t>MAX_OPEN_SIZE)
        if self.content.size + more > self.content.capacity:
            PyByteArray_Resize(self.memory, capacity)
            self.content.data = <uint8_t*>PyByteArray_AS_STRING(self.memory)
            self.content.capacity = capacity
        return 0

    def decode(self, BlockHeader run not None, pieces, out):
        cdef View source = View(pieces), target = View(out, writable=True)
        cdef size_t start = self.content.size
        if source.size != run.fields.payload_size or target.size != run.fields.raw_size:
            raise ValueError("the pieces and the output must have the run's sizes")
        self.reserve(target.size)
        decode_run(&run.fields, source.data, &self.content)
        memcpy(target.data, self.content.data + start, target.size)

    def salvage(self, BlockHeader previous not None, bytes data not None):
        """The run of intact pieces with which `data` starts, perhaps empty, and its content."""
        cdef Reader reader = open_reader(data, len(data))
        cdef size_t size = 0, start = self.content.size
        self.reserve(MAX_PIECE_SIZE)
        while decode_piece(&reader, &self.content):
            size = reader.next - reader.start
            self.reserve(MAX_PIECE_SIZE)
        run = previous.next_run(self.content.size - start, size, self.content.check)
        return run, self.content.data[start:self.content.size]

    def is_torn(self, bytes data not None):
        """Whether `data` can be the start of the next piece, or of the block's end.

        A damaged size can make a piece seem to reach past the end of a file. But its payload then
        ends sooner than it says, which shows here.
        """
        cdef uint8_t padded[MAX_PIECE_SIZE]
        if len(data) < SIZES_SIZE:
            return True
        cdef Sizes sizes = load_sizes(data)
        cdef size_t start = self.content.size, known = len(data) - SIZES_SIZE
        self.reserve(sizes.raw)
        if not are_possible(sizes, self.content.capacity - start):
            return False
        memset(padded, 1, sizes.payload)  # This byte ends any varint validly.
        memcpy(padded, <const uint8_t*>data + SIZES_SIZE, min(known, sizes.payload))
        cdef Reader reader = open_reader(padded, sizes.payload)
        expand_payload(&reader, self.content.data, start, start + sizes.raw)
        return reader.fault == NULL or reader.fault_offset > known


def stated_size(bytes data not None):
    """The size of the piece with which `data` starts, as far as it says."""
    return PIECE_FRAMING + (load_sizes(data).payload if len(data) >= SIZES_SIZE else 0)
