"""Leaves holes in an output where the content has whole pages of zeros."""

import io
import os
import stat
from collections.abc import Iterator
from typing import IO

from bpecompress._files.locks import writes_at_end
from bpecompress._format import Bytes
from bpecompress.cli.bpe.targets import Target

_PAGE_SIZE = 4096  # Common file systems make no smaller hole.
_ZERO_PAGE = bytes(_PAGE_SIZE)


def can_have_holes(target: Target) -> bool:
    """Whether bytes that a seek passes over will read as zeros.

    Standard output may be a file too. There a seek would leave old content in place unless it
    starts from the end, and in append mode the next write would ignore it.
    """
    if target.is_new_file:
        return True
    status = os.fstat(target.file.fileno())
    if os.name != "posix" or not stat.S_ISREG(status.st_mode):
        return False
    return not writes_at_end(target.file.fileno()) and target.file.tell() == status.st_size


class SparseWriter:
    """Writes at the end of a file. Only `close` gives the file a hole that ends it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._position = file.tell()
        self._hole = 0  # These zeros have been taken, and the file has not yet moved past them.

    def write(self, data: Bytes) -> None:
        view, done = memoryview(data), 0
        for start, end in _zero_pages(view, self._position):
            if start > done:
                self._write_after_hole(view[done:start])
            self._hole += end - start
            done = end
        if done < len(view):
            self._write_after_hole(view[done:])
        self._position += len(view)

    def close(self) -> None:
        if self._hole:
            self._file.truncate(self._pass_hole())  # A seek alone does not lengthen a file.

    def _write_after_hole(self, data: memoryview) -> None:
        if self._hole:
            self._pass_hole()
        self._file.write(data)

    def _pass_hole(self) -> int:
        size, self._hole = self._hole, 0
        return self._file.seek(size, io.SEEK_CUR)


def _zero_pages(data: memoryview, position: int) -> Iterator[tuple[int, int]]:
    """The ranges of `data` that are all zero and fill a page, or its share of one at either end.

    `data` goes at `position` in the file. Only pages that start with a zero are compared, so
    dense data costs one byte's read for each page.
    """
    first = min(-position % _PAGE_SIZE, len(data))
    if first and _ZERO_PAGE.startswith(data[:first]):
        yield 0, first
    first_bytes, page = bytes(data[first::_PAGE_SIZE]), -1
    while (page := first_bytes.find(0, page + 1)) >= 0:
        start = first + page * _PAGE_SIZE
        end = min(start + _PAGE_SIZE, len(data))
        if _ZERO_PAGE.startswith(data[start:end]):
            yield start, end
