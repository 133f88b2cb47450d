"""The tar file inside a `.bpe` file, on a pipe or with random access."""

import io
import threading
from bisect import bisect_right
from contextlib import suppress
from itertools import accumulate
from typing import IO

from bpecompress._errors import BPEError, CorruptDataError
from bpecompress._files.file import BPEFile
from bpecompress._files.streams import Window
from bpecompress._frames.index import read_frames
from bpecompress.archives.index import read_index
from bpecompress.archives.members import Member

CHUNK_SIZE = 1 << 20


class Content:
    """With an index of members it seeks. Without one, no byte is passed before it was checked."""

    def __init__(self, file: IO[bytes], threads: int) -> None:
        self._file = BPEFile(file, threads=threads)
        self.is_seekable = self._file.seekable()
        self.index: list[Member] | None = None
        self._starts: list[int] = []  # Of each block, and then the size. Empty if they are unknown.
        self._checked = 0  # A scan has read this far, or is further on now.
        self._damage: dict[int, CorruptDataError] = {}  # By the number of the block.
        self._lock = threading.Lock()
        if self.is_seekable:
            window = Window(file, file.tell())
            with suppress(BPEError):  # A scan gets what comes before the fault, and then meets it.
                frames = read_frames(window.read_at, window.size)
                sizes = (entry.raw_size for frame in frames for entry in frame.entries)
                self._starts = [0, *accumulate(sizes)]
                self.index = read_index(window.read_at, frames)

    @property
    def size(self) -> int | None:
        return self._starts[-1] if self._starts else None

    def close(self) -> None:
        self._file.close()

    def read_at(self, position: int, size: int) -> bytes:
        """Up to `size` bytes from one block. It is empty only at the end."""
        with self._lock:
            if self.index is None:
                self._scan_to(position)
                return self._file.read1(size)
            # One damaged block may hold thousands of members, and is decoded only once.
            if damage := self._damage.get(block := bisect_right(self._starts, position)):
                raise damage.with_traceback(None)
            try:
                self._file.seek(position)
                return self._file.read1(size)
            except CorruptDataError as error:
                self._damage[block] = error
                raise

    def _scan_to(self, position: int) -> None:
        here = self._file.tell()
        self._checked = max(self._checked, here)
        if position < here and not self.is_seekable:
            raise io.UnsupportedOperation("its content has gone by, and a pipe is read only once")
        if self._starts and here != (known := min(position, self._checked)):
            here = self._file.seek(known)
        elif position < here:
            here = self._file.seek(0)  # No other seek works without the end marker.
        while here < position and (passed := self._file.read1(min(position - here, CHUNK_SIZE))):
            here += len(passed)
