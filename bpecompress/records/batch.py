"""Records laid end to end, which is how the kernels and Arrow both hold them."""

import random
from array import array
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import accumulate
from numbers import Number
from typing import Any

from bpecompress._arguments import as_bytes
from bpecompress._core.settings import WideSettings
from bpecompress.records._builder import GROUP_SIZE, LONGEST_RECORD, Builder

# Rules are learned on this many bytes and records together. More seldom helps: the table is full.
SAMPLE_SIZE = 8 << 20
_SAMPLE_PIECES = 4096


@dataclass(frozen=True)
class Batch:
    """Record i is `data[offsets[i]:offsets[i + 1]]`."""

    data: memoryview
    offsets: memoryview  # Of int64.

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def learn(self, settings: WideSettings, max_size: int = 255) -> Builder:
        """No symbol gets more than `max_size` bytes."""
        return Builder(self.data, bytes(self.offsets), settings, max_size)

    def parts(self, weight: int) -> Iterator["Batch"]:
        """Whole groups that weigh at least `weight`, which counts bytes and records."""
        start = 0
        while start < len(self):
            ends = range(start + GROUP_SIZE, len(self), GROUP_SIZE)
            found = bisect_left(ends, self.offsets[start] + start + weight, key=self._weight_before)
            end = ends[found] if found < len(ends) else len(self)
            yield Batch(self.data, self.offsets[start : end + 1])
            start = end

    def sample(self) -> "Batch":
        """This batch itself if it is small, and otherwise runs of records from all over it."""
        total = self._weight_before(len(self)) - self.offsets[0]
        if total <= SAMPLE_SIZE:
            return self
        rng, step, size = random.Random(0), total // _SAMPLE_PIECES, SAMPLE_SIZE // _SAMPLE_PIECES
        pieces, offsets = [], array("q", [0])
        for piece in range(_SAMPLE_PIECES):
            # A random place in each stretch, so as not to fall in step with the data.
            place = self.offsets[0] + piece * step + int(rng.random() * (step - size))
            first, last = (
                bisect_left(range(len(self)), at, key=self._weight_before)
                for at in (place, place + size)
            )
            bounds = [place - first, *self.offsets[first:last], place + size - last]
            bounds = [min(max(at, bounds[0], self.offsets[0]), bounds[-1]) for at in bounds]
            pieces.append(self.data[bounds[0] : bounds[-1]])
            base = offsets[-1] - bounds[0]
            offsets.extend(base + at for at in bounds[1:])
        return Batch(memoryview(b"".join(pieces)), memoryview(offsets))

    def _weight_before(self, number: int) -> int:
        return self.offsets[number] + number


def gather(records: Iterable[Any]) -> tuple[Batch, bool]:
    """Also says whether the records are text."""
    listed = _as_list(records)
    kinds = set(map(type, listed))
    if any(kind.__module__.startswith("pyarrow") for kind in kinds):
        raise TypeError("for a PyArrow array, use Column.from_arrow or pass array.to_pylist()")
    if any(issubclass(kind, Number) for kind in kinds):
        raise TypeError("records must be str or bytes-like, not numbers")
    if type(None) in kinds:
        raise TypeError("a record of a table cannot be None")
    is_text = any(issubclass(kind, str) for kind in kinds)
    if is_text and not all(issubclass(kind, str) for kind in kinds):
        raise TypeError("records must be all str or all bytes-like")
    if kinds != {bytes}:
        listed = list(map(str.encode if is_text else as_bytes, listed))
    offsets = array("q", accumulate(map(len, listed), initial=0))
    if offsets[-1] > LONGEST_RECORD:
        check_longest(max(map(len, listed)))
    return Batch(memoryview(b"".join(listed)), memoryview(offsets)), is_text


def gather_nullable(records: Iterable[Any]) -> tuple[Batch, bool, bytes | None]:
    """As `gather`, with an empty record for each None. Also gives any validity bitmap."""
    listed = _as_list(records)
    if type(None) not in map(type, listed):
        return *gather(listed), None
    blank = "" if any(isinstance(record, str) for record in listed) else b""
    digits = "".join(["0" if record is None else "1" for record in reversed(listed)])
    filled = [blank if record is None else record for record in listed]
    return *gather(filled), bitmap(int(digits, 2), len(listed))


def bitmap(bits: int, count: int) -> bytes:
    """The lowest `count` bits, in the order that Arrow and stored columns share."""
    return (bits & ((1 << count) - 1)).to_bytes((count + 7) // 8, "little")


def _as_list(records: Iterable[Any]) -> list[Any]:
    if isinstance(records, str | bytes | bytearray):
        raise TypeError("pass a list of records, such as data.splitlines()")
    return records if isinstance(records, list) else list(records)


def check_longest(size: int) -> None:
    if size > LONGEST_RECORD:
        raise ValueError("a record may have at most 1 GiB; use bpecompress.compress")
