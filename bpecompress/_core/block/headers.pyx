"""The frame, block and short headers, and the hash that guards them: docs/format.md."""

from cpython.buffer cimport PyBUF_READ
from cpython.memoryview cimport PyMemoryView_FromMemory
from libc.string cimport memcmp, memcpy

from bpecompress._core.base.buffers cimport View
from bpecompress._core.base.cursor cimport (
    load32, parse_varint, write_bytes, write_u16, write_u32, write_varint
)
from bpecompress._core.base.limits cimport MAX_BLOCK_SIZE

from xxhash import xxh3_64_intdigest

from bpecompress._errors import (
    CorruptDataError, NotBPEError, TruncatedError, UnsupportedFormatError
)

globals().update(
    FRAME_HEADER_SIZE=FRAME_HEADER_SIZE, LEAST_HEADER_SIZE=LEAST_HEADER_SIZE,
    MAX_HEADER_SIZE=MAX_HEADER_SIZE, MAX_BLOCK_SIZE=MAX_BLOCK_SIZE,
    NEWEST_VERSION=NEWEST_VERSION, SYNC=(<object>SYNC).to_bytes(SYNC_SIZE, "little"),
    END_SYNC=(<object>END_SYNC).to_bytes(SYNC_SIZE, "little"), FIRST_SHORT=FIRST_SHORT,
    SHORT_HEADER_SIZE=SHORT_HEADER_SIZE, TABLE_CODES=TABLE_CODES, FAR_COPIES=FAR_COPIES,
    OPEN=OPEN, STORED=STORED, BYTE_CODES=BYTE_CODES,
)


cdef enum:
    QUICKER_TO_COPY = 256  # Below this size, a `bytes` is made sooner than a `memoryview`.
    SHORT_KIND_COUNT = 4
    SHORT_KIND_SHIFT = SHORT_RAW_BITS + SHORT_PAYLOAD_BITS

cdef const char* MAGIC = b"\x89BPE"
cdef uint8_t[NEWEST_VERSION + 1] LAST_KINDS = [0, WIDE_CODES, COPIES, FAR_COPIES]  # By version.
cdef uint8_t[SHORT_KIND_COUNT] SHORT_KINDS = [STORED, BYTE_CODES, STREAMS, TABLE_CODES]
cdef object xxh3 = xxh3_64_intdigest


cdef int64_t hash32(const uint8_t* data, size_t size, uint32_t seed=0) except -1:
    cdef object view
    if size < QUICKER_TO_COPY:
        view = data[:size]
    else:
        view = PyMemoryView_FromMemory(<char*>data, size, PyBUF_READ)
    return <uint32_t><uint64_t>(xxh3(view, seed) if seed else xxh3(view))


cdef object cut_short(str where, uint64_t offset):
    return TruncatedError(f"the data is cut short {where}", offset)


cdef uint8_t* write_frame_header(uint8_t* out, uint8_t version) noexcept:
    return write_bytes(write_bytes(out, MAGIC, MAGIC_SIZE), &version, 1)


cdef int parse_frame_header(const uint8_t* data, size_t size, uint64_t offset) except -1:
    """`data` lies at `offset` in the input. Returns the version byte, or 0 if it is cut off."""
    if size and memcmp(data, MAGIC, min(size, <size_t>MAGIC_SIZE)):
        if offset:
            raise CorruptDataError("the bytes after a frame are not another frame", offset)
        raise NotBPEError("not a .bpe file: the magic number is missing", offset)
    if size < FRAME_HEADER_SIZE:
        return 0
    cdef uint8_t version = data[MAGIC_SIZE]
    if not 1 <= version_of(version) <= NEWEST_VERSION:
        raise UnsupportedFormatError(
            f"format version {version} needs a later bpecompress", offset + MAGIC_SIZE
        )
    return version


cpdef uint8_t version_of(uint8_t version_byte) noexcept:
    return SHORT_VERSION if version_byte >= FIRST_SHORT else version_byte


cdef inline uint32_t short_code_of(uint8_t kind) noexcept:
    """It is SHORT_KIND_COUNT for a kind that has none."""
    cdef uint32_t code = 0
    while code < SHORT_KIND_COUNT and SHORT_KINDS[code] != kind:
        code += 1
    return code


cdef inline uint32_t folded(uint32_t word) noexcept:
    """Damage to any one byte of `word` changes this, so a short end confirms all its fields."""
    word ^= word >> SHORT_PAYLOAD_BITS ^ word >> 2 * SHORT_PAYLOAD_BITS
    return word % (1 << SHORT_PAYLOAD_BITS)


cdef bint fits_short_header(uint8_t kind, size_t raw_size, size_t payload_size) noexcept:
    return (
        0 < raw_size <= 1 << SHORT_RAW_BITS
        and 0 < payload_size <= 1 << SHORT_PAYLOAD_BITS
        and short_code_of(kind) < SHORT_KIND_COUNT
    )


cdef uint8_t* write_short_header(uint8_t* out, const Header* header) noexcept:
    """It starts with the magic. The block must fit."""
    cdef uint32_t word = <uint32_t>FIRST_SHORT << 24
    word |= short_code_of(header.kind) << SHORT_KIND_SHIFT
    word |= (header.raw_size - 1) << SHORT_PAYLOAD_BITS
    word |= folded(word) ^ (header.payload_size - 1)
    out = write_frame_header(out, word >> 24)
    out[0], out[1], out[2] = word >> 16 & 0xFF, word >> 8 & 0xFF, word & 0xFF
    return write_u32(out + 3, header.checksum ^ word)


cdef bint parse_short_header(
    Header* header, const uint8_t* data, size_t size, uint64_t offset, uint32_t version_byte
) noexcept:
    if size < SHORT_BLOCK_HEADER_SIZE:
        return False
    cdef uint32_t word = version_byte << 24 | data[0] << 16 | data[1] << 8 | data[2]
    header[0] = Header(
        offset=offset, size=SHORT_BLOCK_HEADER_SIZE, version=SHORT_VERSION,
        kind=SHORT_KINDS[(word >> SHORT_KIND_SHIFT) % SHORT_KIND_COUNT],
        frame_offset=FRAME_HEADER_SIZE, raw_offset=0,
        raw_size=(word >> SHORT_PAYLOAD_BITS) % (1 << SHORT_RAW_BITS) + 1,
        payload_size=folded(word) + 1, checksum=load32(data + 3) ^ word,
    )
    return True


cdef uint8_t* write_block_header(uint8_t* out, const Header* header) except NULL:
    cdef uint8_t* end = write_bytes(write_u16(out, SYNC), &header.kind, 1)
    end = write_varint(write_varint(end, header.frame_offset), header.raw_offset)
    end = write_varint(write_varint(end, header.raw_size), header.payload_size)
    end = write_u32(end, header.checksum)
    return write_u32(end, hash32(out, end - out))


cdef bint parse_block_header(
    Header* header, const uint8_t* source, size_t size, uint64_t offset, uint8_t version
) except -1:
    """`source` lies at `offset` in the input. Returns false if it is too short.

    For a frame's first block, `version` must be the version byte.
    """
    if version >= FIRST_SHORT:
        return parse_short_header(header, source, size, offset, version)
    cdef uint8_t data[MAX_HEADER_SIZE]  # A copy cannot change between its check and its use.
    cdef uint64_t numbers[4]
    cdef size_t i, taken, at = SYNC_SIZE + 1
    size = min(size, <size_t>MAX_HEADER_SIZE)
    if size:
        memcpy(data, source, size)
    for i in range(min(size, <size_t>SYNC_SIZE)):
        if data[i] != SYNC >> 8 * i & 0xFF:
            raise CorruptDataError("neither a block nor the end marker starts here", offset)
    for i in range(4):
        if at > size:
            return False
        taken = parse_varint(data + at, size - at, &numbers[i])
        if taken == 0:
            raise CorruptDataError("a varint is malformed", offset + at)
        at += taken
    if at + 2 * HASH_SIZE > size:
        return False
    if load32(data + at + HASH_SIZE) != hash32(data, at + HASH_SIZE):
        raise CorruptDataError("a block header fails its check", offset)
    cdef uint8_t kind = data[SYNC_SIZE]
    if kind > LAST_KINDS[version] and (kind < FIRST_SKIPPABLE or version == 1):
        raise UnsupportedFormatError(f"block kind {kind} needs a later bpecompress", offset)
    if kind == OPEN:
        if numbers[2] or numbers[3] or load32(data + at):
            raise CorruptDataError("an open block's header has a size or a checksum", offset)
    elif kind >= FIRST_SKIPPABLE and numbers[2]:
        raise CorruptDataError("a skippable block has a raw size", offset)
    elif not (
        (kind >= FIRST_SKIPPABLE or 0 < numbers[2] <= MAX_BLOCK_SIZE)
        and 0 < numbers[3] <= MAX_BLOCK_SIZE
    ):
        raise CorruptDataError("a block's size is not between 1 byte and 16 MiB", offset)
    header[0] = Header(
        offset=offset, size=at + 2 * HASH_SIZE, version=version, kind=kind,
        frame_offset=numbers[0], raw_offset=numbers[1], raw_size=numbers[2],
        payload_size=numbers[3], checksum=load32(data + at),
    )
    return True


cdef class BlockHeader:
    """A header that has passed its check, if it has one. Its offsets are those of the input."""

    @property
    def offset(self):
        return self.fields.offset

    @property
    def payload_offset(self):
        return self.fields.offset + self.fields.size

    @property
    def payload_size(self):
        return self.fields.payload_size

    @property
    def end(self):
        return end_of_block(&self.fields)

    @property
    def kind(self):
        return self.fields.kind

    @property
    def is_skippable(self):
        return self.fields.kind >= FIRST_SKIPPABLE

    @property
    def window(self):
        """What the block announces, or 0."""
        return window_of(self.fields.kind)

    @property
    def starts_open_block(self):
        return self.fields.kind == OPEN and self.fields.size > 0

    @property
    def is_run(self):
        """Whether it stands for some whole pieces of an open block."""
        return self.fields.size == 0

    @property
    def is_short(self):
        """Whether only its content, or what follows its payload, can confirm it."""
        return is_short(&self.fields)

    @property
    def frame_start(self):
        """It is negative if the start of the input is lost, or if the header lies."""
        return <object>self.fields.offset - self.fields.frame_offset

    @property
    def raw_offset(self):
        return self.fields.raw_offset

    @property
    def raw_size(self):
        return self.fields.raw_size

    @property
    def checksum(self):
        return self.fields.checksum

    cpdef BlockHeader next_run(self, size_t raw_size, size_t payload_size, uint32_t checksum):
        cdef Header run = run_after(&self.fields)
        run.raw_size, run.payload_size, run.checksum = raw_size, payload_size, checksum
        return wrap_header(&run)


cdef BlockHeader wrap_header(const Header* header):
    cdef BlockHeader wrapped = BlockHeader.__new__(BlockHeader)
    wrapped.fields = header[0]
    return wrapped


def check_frame_header(bytes data, uint64_t offset):
    """Returns the frame's version byte."""
    cdef int version = parse_frame_header(data, len(data), offset)
    if not version:
        raise cut_short("in a frame header", offset + len(data))
    return version


def read_block_header(data, uint64_t offset, uint8_t version=NEWEST_VERSION):
    cdef View source = View(data)
    cdef Header header
    if not parse_block_header(&header, source.data, source.size, offset, version):
        raise cut_short("in a block header", offset + source.size)
    return wrap_header(&header)
