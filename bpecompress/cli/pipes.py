"""Files that wait for a pipe, even if another program has made it non-blocking.

The flag belongs to all who share the pipe, so clearing it would break them.
"""

import errno
import io
import os
import stat
import sys
from select import select
from typing import Any, TextIO


class WaitingFile(io.FileIO):
    """A read waits for at least one byte, and a write takes all that it is given."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size < 0:
            return self.readall()
        while (data := super().read(size)) is None:
            select([self], [], [])
        return data

    def readall(self) -> bytes:
        return io.RawIOBase.readall(self)  # This calls `read`, whereas FileIO's stops at a pause.

    def readinto(self, buffer: Any, /) -> int:
        while (size := super().readinto(buffer)) is None:
            select([self], [], [])
        return size

    def write(self, data: Any, /) -> int:
        rest = whole = memoryview(data).cast("B")
        while rest:
            try:
                size = super().write(rest)
            except OSError as error:
                is_pipe = stat.S_ISFIFO(os.fstat(self.fileno()).st_mode)
                # This is how Windows says that the reader has gone.
                if sys.platform == "win32" and is_pipe and error.errno == errno.EINVAL:
                    raise BrokenPipeError(errno.EPIPE, os.strerror(errno.EPIPE)) from error
                raise
            if size is None:
                select([], [self], [])
            rest = rest[size:]
        return len(whole)


def is_terminal(descriptor: int) -> bool:
    """Unlike `isatty`, this does not take Windows' null device for one."""
    if sys.platform == "win32" and os.isatty(descriptor):
        import ctypes
        import msvcrt

        handle = ctypes.c_void_p(msvcrt.get_osfhandle(descriptor))
        return bool(ctypes.windll.kernel32.GetConsoleMode(handle, ctypes.byref(ctypes.c_ulong())))
    return os.isatty(descriptor)


def open_input(path: str) -> io.BufferedReader:
    """Open a file, or standard input for "-". A read is short only at the end."""
    return io.BufferedReader(WaitingFile(0, closefd=False) if path == "-" else WaitingFile(path))


def waiting_text(stream: TextIO) -> TextIO:
    """A replacement for standard output or standard error."""
    assert isinstance(stream, io.TextIOWrapper)
    if sys.platform == "win32" and is_terminal(stream.fileno()):
        return stream  # A console takes characters, and not bytes.
    stream.flush()
    return io.TextIOWrapper(
        io.BufferedWriter(WaitingFile(stream.fileno(), "w", closefd=False)),
        stream.encoding,
        stream.errors,
        line_buffering=stream.line_buffering or stream.write_through,
    )
