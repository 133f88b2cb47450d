"""`Table`."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self

from bpecompress._arguments import as_bytes
from bpecompress._core.settings import WideSettings
from bpecompress.records import envelope
from bpecompress.records._codec import Codec
from bpecompress.records.batch import gather

if TYPE_CHECKING:
    from typing_extensions import Buffer

_EFFORT = WideSettings(
    step_permille=80, overlap_percent=0, least_count=2, least_saving=8, code_bonus=1, parses=2
)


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
        fields = envelope.unseal("table", view)
        is_checked = envelope.version_of(view) == envelope.CHECKED_VERSION
        checksum = envelope.checksum_of(view) if is_checked else None
        super().__init__(fields, envelope.HEADER_SIZE, checksum)
        self._stored = copy

    @classmethod
    def train(cls, samples: Iterable[Buffer] | Iterable[str], *, check: bool = True) -> Self:
        """Learn rules that cross no record's end, and keep those that save more than they cost.

        Each packed record ends in 2 bytes that reveal damage and the wrong table. `check=False`
        leaves them out, and either mistake then gives wrong bytes more often than an error.
        """
        fields = gather(samples)[0].sample().learn(_EFFORT).table()
        version = envelope.CHECKED_VERSION if check else envelope.FIRST_VERSION
        return cls(envelope.seal("table", fields, version=version))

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
