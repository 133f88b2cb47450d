"""`Table`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any, Self

from bpecompress import _envelope
from bpecompress._arguments import Buffer, as_bytes
from bpecompress._errors import CorruptDataError
from bpecompress._frames.levels import DEFAULT_LEVEL, TABLE_SETTINGS
from bpecompress.records._codec import Codec
from bpecompress.records.batch import gather
from bpecompress.records.training import Plan, train


class Table(Codec):
    """Rules and codes that many records or short frames share.

    It is immutable, and threads may share it. What was compressed with it means nothing under
    another table, so keep the two together.
    """

    __module__ = "bpecompress.records"
    __slots__ = ("_stored",)

    def __init__(self, stored: Buffer) -> None:
        """Use `train` or `from_bytes`."""
        copy = bytes(as_bytes(stored))
        view = memoryview(copy)
        fields = _envelope.unseal("table", view)
        version, checksum = _envelope.version_of(view), _envelope.checksum_of(view)
        origin = _envelope.HEADER_SIZE
        if version < _envelope.SHARED_VERSION:
            is_checked = version == _envelope.CHECKED_VERSION
            super().__init__(fields, origin, checksum, is_checked=is_checked)
        elif fields and fields[0] <= 1:
            is_checked, effort = bool(fields[0]), TABLE_SETTINGS[DEFAULT_LEVEL]
            super().__init__(fields[1:], origin + 1, checksum, is_checked=is_checked, effort=effort)
        else:
            raise CorruptDataError("a table does not say whether its records are checked", origin)
        self._stored = copy

    @classmethod
    def train(cls, samples: Iterable[Buffer] | Iterable[str], *, check: bool = True) -> Self:
        """Learn the strings that recur in the samples, and codes for those and for repeats.

        Each packed record ends in 2 bytes that reveal damage and the wrong table. `check=False`
        leaves them out, and either mistake then gives wrong bytes more often than an error.
        """
        batch = gather(samples)[0].sample()
        return cls(train(batch, batch, Plan(), check))

    @classmethod
    def from_bytes(cls, stored: Buffer) -> Self:
        return cls(stored)

    def to_bytes(self) -> bytes:
        return self._stored

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._stored,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Table) and self._stored == other._stored

    def __hash__(self) -> int:
        return hash(self._stored)
