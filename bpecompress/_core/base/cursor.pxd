# Reading and writing the format's integers. Reads are checked; writers are given enough room.

from libc.stdint cimport uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from bpecompress._core.base.limits cimport MAX_VARINT_SIZE


cdef extern from "Python.h":
    const bint PY_BIG_ENDIAN


# The first fault sticks, and every read after it gives nothing, so a parser can read several
# fields and test once.
cdef struct Reader:
    const uint8_t* start
    const uint8_t* next
    const uint8_t* end
    const char* fault
    size_t fault_offset
    bint is_unsupported  # Whether a later release may be able to read what is at fault.


cdef inline Reader open_reader(const uint8_t* data, size_t size) noexcept nogil:
    return Reader(data, data, data + size, NULL, 0, False)


cdef inline bint fail(Reader* reader, const char* reason) noexcept nogil:
    """Record a fault at the reader's position. Returns false, for the caller to pass on."""
    if reader.fault == NULL:
        reader.fault = reason
        reader.fault_offset = reader.next - reader.start
        reader.next = reader.end
    return False


cdef inline bint fail_as_unsupported(Reader* reader, const char* reason) noexcept nogil:
    reader.is_unsupported |= reader.fault == NULL
    return fail(reader, reason)


cdef inline int raise_fault(const Reader* reader, uint64_t origin) except -1:
    """Raise the fault, if there is one. `origin` is where the reader's data lies in the input."""
    if reader.fault != NULL:
        from bpecompress._errors import CorruptDataError, UnsupportedFormatError
        error = UnsupportedFormatError if reader.is_unsupported else CorruptDataError
        raise error(reader.fault.decode("ascii"), origin + reader.fault_offset)
    return 0


cdef inline const uint8_t* read_bytes(Reader* reader, size_t size) noexcept nogil:
    """The result may be followed only if the reader has no fault."""
    cdef const uint8_t* field = reader.next
    if size > <size_t>(reader.end - field):
        fail(reader, "a field runs past the end of the data")
    else:
        reader.next += size
    return field


cdef inline Reader read_field(Reader* reader, size_t size) noexcept nogil:
    """A reader for just the next `size` bytes. It has any fault that `reader` has by then."""
    cdef const uint8_t* start = read_bytes(reader, size)
    cdef Reader field = reader[0]
    if not reader.fault:
        field.next, field.end = start, reader.next
    return field


cdef inline uint8_t read_u8(Reader* reader) noexcept nogil:
    cdef const uint8_t* field = read_bytes(reader, 1)
    return 0 if reader.fault else field[0]


cdef inline size_t parse_varint(const uint8_t* data, size_t size, uint64_t* value) noexcept nogil:
    """Returns the varint's size, 0 if it is malformed, or more than `size` if it is cut short."""
    cdef size_t group
    cdef uint8_t byte
    value[0] = 0
    for group in range(<size_t>MAX_VARINT_SIZE):
        if group == size:
            return size + 1
        byte = data[group]
        value[0] |= <uint64_t>(byte & 0x7F) << 7 * group
        if byte < 0x80:  # The last group of the longest varint has room for one bit only.
            return 0 if group and (byte == 0 or 7 * group == 63 and byte > 1) else group + 1
    return 0


cdef inline size_t read_varint(Reader* reader, size_t most, const char* too_large) noexcept nogil:
    """Read a varint of at most `most`. Gives 0 on a fault."""
    cdef uint64_t value
    cdef size_t size = parse_varint(reader.next, reader.end - reader.next, &value)
    if size == 0:
        return fail(reader, "a varint is malformed")
    read_bytes(reader, size)
    return 0 if reader.fault else value if value <= most else fail(reader, too_large)


cdef inline size_t varint_size(uint64_t value) noexcept nogil:
    cdef size_t size = 1
    while value >= 0x80:
        size, value = size + 1, value >> 7
    return size


cdef inline uint8_t* write_varint(uint8_t* out, uint64_t value) noexcept nogil:
    while value >= 0x80:
        out[0] = (value & 0x7F) | 0x80
        out += 1
        value >>= 7
    out[0] = value
    return out + 1


cdef inline uint8_t* write_bytes(uint8_t* out, const void* data, size_t size) noexcept nogil:
    memcpy(out, data, size)
    return out + size


# Unaligned little-endian access. Compilers make each of these one instruction.

cdef inline uint16_t load16(const uint8_t* data) noexcept nogil:
    cdef uint16_t value
    memcpy(&value, data, 2)
    return (value << 8 | value >> 8) if PY_BIG_ENDIAN else value


cdef inline uint32_t load32(const uint8_t* data) noexcept nogil:
    cdef uint32_t value
    memcpy(&value, data, 4)
    return (load16(data) | <uint32_t>load16(data + 2) << 16) if PY_BIG_ENDIAN else value


cdef inline uint64_t load64(const uint8_t* data) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, data, 8)
    return (load32(data) | <uint64_t>load32(data + 4) << 32) if PY_BIG_ENDIAN else value


cdef inline uint64_t load_short(const uint8_t* data, size_t size) noexcept nogil:
    """Fewer than 8 bytes as a little-endian number. The loads overlap, which saves a loop."""
    if size >= 4:
        return load32(data) | <uint64_t>load32(data + size - 4) << 8 * (size - 4)
    if size == 0:
        return 0
    return data[0] | data[size // 2] << 8 * (size // 2) | data[size - 1] << 8 * (size - 1)


cdef inline uint8_t* write_u16(uint8_t* out, uint16_t value) noexcept nogil:
    out[0], out[1] = value & 0xFF, value >> 8
    return out + 2


cdef inline uint8_t* write_u32(uint8_t* out, uint32_t value) noexcept nogil:
    return write_u16(write_u16(out, value & 0xFFFF), value >> 16)


cdef inline void store64(uint8_t* out, uint64_t value) noexcept nogil:
    cdef int i
    if PY_BIG_ENDIAN:
        for i in range(8):
            out[i] = value >> (8 * i)
    else:
        memcpy(out, &value, 8)


cdef inline void store32(uint8_t* out, uint32_t value) noexcept nogil:
    if PY_BIG_ENDIAN:
        write_u32(out, value)
    else:
        memcpy(out, &value, 4)
