"""Whole reads and writes on file objects that may take or give less than they are asked to."""

import errno
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from bpecompress._format import Bytes


def read_some(read: Callable[[int], bytes | None], size: int) -> bytes:
    data = read(size)
    if data is None:
        raise BlockingIOError(errno.EAGAIN, "the source is non-blocking and has no data ready")
    if isinstance(data, str):
        raise TypeError("the file gives text; open it in binary mode")
    return bytes(data)


def counting_write(sink: IO[bytes]) -> Callable[[Bytes], int | None]:
    """A `write` for `sink` that returns None only as a raw file does, if it has no room."""
    if isinstance(sink, io.RawIOBase):
        return sink.write

    def write(data: Bytes) -> int:
        written: int | None = sink.write(data)
        return len(data) if written is None else written  # Simple sinks take all, and say nothing.

    return write


def write_all(sink: IO[bytes], data: Bytes) -> None:
    write = counting_write(sink)
    rest: Bytes = bytes(data)  # A sink may keep what it is given.
    while rest:
        if not (written := write(rest)):
            raise BlockingIOError(errno.EAGAIN, "the file is non-blocking and took no data")
        rest = memoryview(rest)[written:]


def is_seekable(file: IO[bytes]) -> bool:
    """On Windows, pipes and devices claim to be, and a seek in them does nothing."""
    if not (hasattr(file, "seekable") and file.seekable()):
        return False
    if not isinstance(raw := getattr(file, "raw", file), io.FileIO):
        return True
    mode = os.fstat(raw.fileno()).st_mode
    return not (stat.S_ISFIFO(mode) or (sys.platform == "win32" and stat.S_ISCHR(mode)))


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


@contextmanager
def random_access(source: IO[bytes]) -> Iterator[Window]:
    """Random access to the rest of `source`. A pipe is first copied to a temporary file."""
    if is_seekable(source):
        yield Window(source, source.tell())
        return
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(source, copy)
        yield Window(copy)
