"""Whole reads and writes on file objects that may take or give less than they are asked to."""

import errno
import io
from collections.abc import Callable
from typing import IO

from bpecompress._format import Bytes


def read_some(read: Callable[[int], bytes | None], size: int) -> bytes:
    data = read(size)
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the source is non-blocking and has no data ready")
    if isinstance(data, str):
        raise TypeError("the file gives text; open it in binary mode")
    return bytes(data)


def write_all(sink: IO[bytes], data: Bytes) -> None:
    rest: Bytes = bytes(data)  # A sink may keep what it is given.
    while rest:
        written: int | None = sink.write(rest)
        if written is None and not isinstance(sink, io.RawIOBase):
            return  # Simple sinks take everything and return nothing.
        if not written:
            raise BlockingIOError(errno.EAGAIN, "the file is non-blocking and took no data")
        rest = memoryview(rest)[written:]


def is_seekable(file: IO[bytes]) -> bool:
    return hasattr(file, "seekable") and file.seekable()


class Window:
    """A seekable file from `start` on."""

    def __init__(self, file: IO[bytes], start: int = 0) -> None:
        self._file, self._start = file, start
        file.seek(0, io.SEEK_END)
        self.size = max(file.tell() - start, 0)

    def read_at(self, offset: int, size: int) -> bytes:
        self._file.seek(self._start + min(offset, self.size))
        parts = []
        size = min(size, self.size - offset)
        while size > 0 and (part := read_some(self._file.read, size)):
            parts.append(part)
            size -= len(part)
        return b"".join(parts)
