"""Shares out the lines of a file among tasks that do not talk to each other."""

import io
import operator
import os
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from typing import Any, Self

from dask.utils import parse_bytes
from fsspec.core import url_to_fs

from bpecompress._files.file import BPEFile
from bpecompress._frames.tables import SharedTable


@dataclass(frozen=True)
class TextFile:
    file_system: Any
    path: str  # It is absolute, since a worker may have another working directory.
    size: int  # This counts bytes of content.
    version: str  # Dask names tasks by their arguments, and must not reuse an older file's results.
    table: SharedTable | None

    @classmethod
    def at(cls, url: str | os.PathLike[str], table: SharedTable | None) -> Self:
        file_system, path = url_to_fs(os.fspath(url))
        with _open(file_system, path, table) as content:
            size = content.seek(0, io.SEEK_END)
            return cls(file_system, path, size, file_system.ukey(path), table)

    def open(self) -> AbstractContextManager[BPEFile]:
        return _open(self.file_system, self.path, self.table)

    def spans(self, blocksize: int | str | None, encoding: str) -> list[range]:
        """Ranges of offsets that cover the content. There is at least one."""
        if blocksize is None:
            return [range(self.size)]
        step = parse_bytes(blocksize) if isinstance(blocksize, str) else operator.index(blocksize)
        if step < 1:
            raise ValueError(f"blocksize must be positive or None, not {blocksize!r}")
        if b"\n".decode(encoding, "replace") != "\n":
            raise ValueError(f"{encoding} cannot be split at newline bytes; pass blocksize=None")
        return [range(at, min(at + step, self.size)) for at in range(0, self.size or 1, step)]

    def lines_starting_in(self, span: range) -> bytes:
        """The last of them is read to its end, however far past `span` that is."""
        with self.open() as content:
            if content.seek(0, io.SEEK_END) != self.size:
                raise OSError(f"{self.path} has changed since its partitions were planned")
            content.seek(max(span.start - 1, 0))
            if span.start:
                # The search stops with the span, or each task within a long line would read on
                # to its end. It starts a byte early, to find a line that starts with the span.
                content.readline(len(span) + 1)
            data = content.read(max(span.stop - content.tell(), 0))
            return data + content.readline() if data and not data.endswith(b"\n") else data


@contextmanager
def _open(file_system: Any, path: str, table: SharedTable | None) -> Iterator[BPEFile]:
    with file_system.open(path, "rb") as stored, BPEFile(stored, table=table) as content:
        yield content
