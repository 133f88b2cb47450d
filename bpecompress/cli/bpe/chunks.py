"""Reads and counts data that passes through in chunks."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO

from bpecompress._format import Bytes

_CHUNK_SIZE = 1 << 20


def chunks_of(source: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(source.read, _CHUNK_SIZE), b"")


class SizeCounter:
    """Passes data to a function, and adds up its size."""

    def __init__(self, take: Callable[[Bytes], object]) -> None:
        self._take = take
        self.size = 0

    def send(self, data: Bytes) -> int:
        self._take(data)
        self.size += len(data)
        return len(data)
