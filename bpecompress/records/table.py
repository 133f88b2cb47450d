"""`Table`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from bpecompress import _envelope
from bpecompress._arguments import as_bytes
from bpecompress._errors import CorruptDataError
from bpecompress.records._codec import Codec
from bpecompress.records.batch import gather
from bpecompress.records.training import EFFORT, train

if TYPE_CHECKING:
    from typing_extensions import Buffer


class Table(Codec):
    """Rules that many short records share. It is immutable, and threads may share it.

    A packed record means nothing under another table, so keep the table with the records.
    """

    __module__ = "bpecompress.records"
    __slots__ = ("_stored",)

    def __init__(self, stored: Buffer) -> None:
        """Use `train` or `from_bytes`."""
        copy = bytes(as_bytes(stored))
        view = memoryview(copy)
        fields = _envelope.unseal("table", view)
        version, checksum = _envelope.version_of(view), _envelope.checksum_of(view)
        origin, is_checked, effort = _envelope.HEADER_SIZE, version == _envelope.CHECKED_VERSION, None
        if version == _envelope.SHARED_VERSION:
            if fields[:1] not in (b"\0", b"\1"):
                raise CorruptDataError("a table does not say whether its records are checked", origin)
            fields, origin, is_checked, effort = fields[1:], origin + 1, fields[0] == 1, EFFORT
        super().__init__(fields, origin, checksum, is_checked=is_checked, effort=effort)
        self._stored = copy

    @classmethod
    def train(cls, samples: Iterable[Buffer] | Iterable[str], *, check: bool = True) -> Self:
        """Learn rules that cross no record's end, and keep those that save more than they cost.

        Each packed record ends in 2 bytes that reveal damage and the wrong table. `check=False`
        leaves them out, and either mistake then gives wrong bytes more often than an error.
        """
        return cls(train(gather(samples)[0].sample(), check))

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
