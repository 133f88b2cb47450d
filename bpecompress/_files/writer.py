"""Writes one frame to a file, or visibly fails to."""

import io
import os
from contextlib import suppress
from typing import IO

from bpecompress._files.streams import Window, is_seekable, write_all
from bpecompress._format import Bytes
from bpecompress._frames.index import read_frames
from bpecompress._frames.writer import FrameWriter

# A cut may fall where a nested frame ends, so one is too few. All would make appends quadratic.
_FRAMES_CHECKED = 16


class ContentWriter:
    def __init__(self, file: IO[bytes], level: int, threads: int, append: bool) -> None:
        self._file = file
        self._appended_at: int | None = None
        self._written = 0
        self.position = 0
        self._frame = FrameWriter(self._emit, level, threads)
        if append and is_seekable(file):
            window = Window(file)
            if window.size:
                _check_complete(file, window)
            file.seek(0, io.SEEK_END)
            self._appended_at = window.size

    def write(self, data: memoryview) -> None:
        self._frame.write(data)
        self.position += len(data)

    def flush(self) -> None:
        self._frame.flush()
        self._flush_file()

    def finish(self) -> None:
        try:
            self._frame.finish()
            self._flush_file()
        except BaseException:
            self.abandon()
            raise
        self._frame.close()

    def abandon(self) -> None:
        """Leave a new file without its end marker, and one that was appended to as it was."""
        self._frame.close()
        if self._appended_at is not None and self._written:
            self._file.seek(0, io.SEEK_END)
            if self._file.tell() <= self._appended_at + self._written:  # Else others wrote too.
                self._file.truncate(self._appended_at)
                self._file.seek(self._appended_at)

    def _emit(self, data: Bytes) -> None:
        self._written += len(data)
        write_all(self._file, data)

    def _flush_file(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()


def _check_complete(file: IO[bytes], window: Window) -> None:
    """A file object that cannot read is checked through its path. If it has none, it is trusted."""
    with suppress(io.UnsupportedOperation, AttributeError):
        read_frames(window.read_at, window.size, _FRAMES_CHECKED)
        return
    with suppress(OSError, AttributeError, TypeError):
        if os.path.samestat(os.stat(file.name), os.fstat(file.fileno())):
            with open(os.fspath(file.name), "rb") as again:
                read_frames(Window(again).read_at, window.size, _FRAMES_CHECKED)
