"""Lays encoded blocks out as frames, and holds the bytes until a sink has taken them.

Python runs signal handlers only between bytecodes. So Ctrl-C cannot split a method of this
module, and what has been added and what has been sent are always known.
"""

from libc.stdint cimport uint8_t, uint32_t, uint64_t

from bpecompress._core.base.cursor cimport write_u32, write_varint

import errno

from xxhash import xxh3_64_intdigest

from bpecompress._format import END_SYNC, MAGIC, STOP, SYNC, VERSION


cdef bytes varint(uint64_t value):
    cdef uint8_t field[10]
    return field[:write_varint(field, value) - field]


cdef bytes u32(uint32_t value):
    cdef uint8_t field[4]
    write_u32(field, value)
    return field[:4]


cdef bytes hash32(data):
    return u32(xxh3_64_intdigest(data) & 0xFFFFFFFF)


cdef class FrameBuilder:
    cdef readonly uint64_t content_size  # Of all the blocks added, to this frame or earlier ones.
    cdef readonly uint64_t sent_size
    cdef readonly bint is_in_doubt
    cdef list unsent
    cdef uint64_t size
    cdef uint64_t raw_size
    cdef bytearray entries
    cdef bytearray checksums

    def __cinit__(self):
        self.unsent, self.entries, self.checksums = [], bytearray(), bytearray()

    def add(self, list blocks):
        for kind, payload, raw_size, checksum in blocks:
            self.start()
            header = b"".join((
                SYNC, bytes([kind]), varint(self.size), varint(self.raw_size), varint(raw_size),
                varint(len(payload)), u32(checksum),
            ))
            self.unsent += [header + hash32(header), payload]
            self.entries += varint(raw_size) + varint(len(header) + 4 + len(payload))
            self.checksums += u32(checksum)
            self.size += len(header) + 4 + len(payload)
            self.raw_size += raw_size
            self.content_size += raw_size

    cdef start(self):
        if not self.size:
            self.unsent.append(MAGIC + bytes([VERSION]))
            self.size = 5

    @property
    def is_in_frame(self):
        return self.size > 0

    def end_frame(self):
        self.start()
        index = bytes(self.entries) + hash32(self.entries) if len(self.checksums) > 4 else b""
        marker = END_SYNC + index + hash32(self.checksums) + varint(len(index))[::-1]
        self.unsent.append(marker + varint(self.size + len(marker))[::-1] + STOP)
        self.size, self.raw_size, self.entries, self.checksums = 0, 0, bytearray(), bytearray()

    def send(self, write):
        """Pass all that is unsent to `write`, which returns how many bytes it took.

        If `write` raises, it may have taken some. Nothing more is sent until `confirm` says.
        """
        if self.is_in_doubt:
            raise OSError("an earlier write failed, so the frame cannot be completed")
        while self.unsent:
            self.is_in_doubt = True
            taken = write(self.unsent[0])
            if not self.is_in_doubt:
                raise ValueError("the file was closed during a write")
            self.confirm(taken or 0)
            if not taken:
                raise BlockingIOError(errno.EAGAIN, "the file is non-blocking and took no data")

    def confirm(self, taken):
        """Say how many bytes the last call of `write` took."""
        if not 0 <= taken <= len(self.unsent[0]):
            raise OSError(f"the file took {taken} bytes of a write of {len(self.unsent[0])}")
        if taken == len(self.unsent[0]):
            del self.unsent[0]
        else:
            self.unsent[0] = memoryview(self.unsent[0])[taken:]
        self.sent_size += taken
        self.is_in_doubt = False
