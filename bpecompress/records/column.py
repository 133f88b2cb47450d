"""`Column`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Sequence
from mmap import ACCESS_READ
from mmap import mmap as MappedFile
from typing import Any, Self, TypeVar

from bpecompress import _envelope
from bpecompress._arguments import Buffer
from bpecompress._core.settings import WideSettings
from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._files.atomic import saved_file
from bpecompress._format import varint
from bpecompress.records import arrow
from bpecompress.records._codec import Codec, read_varint
from bpecompress.records._reader import Reader
from bpecompress.records.batch import Batch, gather_nullable

Record = TypeVar("Record", bytes, str, bytes | None, str | None)

_EFFORT = WideSettings(
    step_permille=400, overlap_percent=20, least_count=4, least_saving=0, code_bonus=0
)
_PART_SIZE = 1 << 20


class Column(Reader, Sequence[Record]):
    """A compact read-only sequence of `bytes` or of `str`, and `None`. A slice is a list."""

    __module__ = "bpecompress.records"

    def __init__(self, records: Iterable[Record]) -> None:
        self._open(_build(*gather_nullable(records)))

    @classmethod
    def load(cls, path: str | os.PathLike[str], *, mmap: bool = False) -> Self:
        """Read a saved column, and verify its checksum.

        `mmap=True` maps the file instead. It must then be replaced only by renaming, as `save`
        does: a change in place gives wrong records, and a cut ends the process.
        """
        with open(path, "rb") as file:
            if mmap and os.fstat(file.fileno()).st_size:  # An empty file cannot be mapped.
                return cls._of(MappedFile(file.fileno(), 0, access=ACCESS_READ))
            return cls._of(file.read())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write `nbytes` bytes, atomically."""
        with saved_file(path) as file:
            file.write(self._stored)

    @classmethod
    def from_arrow(cls, array: Any) -> Self:
        """From a PyArrow array of strings or binary values, which may be chunked or have nulls."""
        return cls._of(_build(*arrow.to_batch(array)))

    def to_arrow(self) -> Any:
        return arrow.to_array(self)

    @property
    def nbytes(self) -> int:
        """Records, table, directory and checksum together."""
        return len(self._stored)

    def __reduce__(self) -> tuple[Any, ...]:
        return self._of, (bytes(self._stored),)

    def __repr__(self) -> str:
        kind = "str" if self.is_text else "bytes"
        return f"<Column of {len(self):,} {kind} in {self.nbytes:,} bytes>"

    @classmethod
    def _of(cls, stored: Buffer) -> Self:
        column = cls.__new__(cls)
        column._open(stored)
        return column

    def _open(self, stored: Buffer) -> None:
        view, origin = memoryview(stored), _envelope.HEADER_SIZE
        body = _envelope.unseal("column", view)
        count, at = read_varint(body, 1, origin)
        table_size, at = read_varint(body, at, origin)
        if body[0] > 1:
            raise UnsupportedFormatError(f"record type {body[0]} needs a later bpecompress", origin)
        if table_size > len(body) - at:
            raise CorruptDataError("a column's table is cut short", len(view))
        codec = Codec(body[at : at + table_size], origin + at)
        has_nulls = _envelope.version_of(view) == _envelope.NULLABLE_VERSION
        self._attach(codec, view, origin + at + table_size, count, body[0] == 1, has_nulls)
        self._stored = view


def _build(batch: Batch, is_text: bool, validity: bytes | None) -> bytes:
    sample = batch.sample()
    builder = sample.learn(_EFFORT)
    groups, directory, size = [], [], 0
    for part in [batch] if sample is batch else batch.parts(_PART_SIZE):
        packed, entries = (
            builder.own_groups()
            if part is sample
            else builder.groups(part.data, bytes(part.offsets), size)
        )
        groups.append(packed)
        directory.append(entries)
        size += len(packed)
    table = builder.table()
    header = bytes([is_text]) + varint(len(batch)) + varint(len(table))
    version = _envelope.NULLABLE_VERSION if validity else _envelope.FIRST_VERSION
    parts = header, table, validity or b"", *groups, *directory
    return _envelope.seal("column", *parts, version=version)
