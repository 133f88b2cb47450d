"""Streams a source through the chosen format."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import IO, Literal

from bpecompress._files.file import BPEFile
from bpecompress._files.streams import read_some, write_all
from bpecompress.cli.bpe.options import Options

_CHUNK = 1 << 20


def chunks(source: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(read_some, source.read, _CHUNK), b"")


def pack(source: IO[bytes], sink: IO[bytes], options: Options, threads: int) -> None:
    if options.format == "gage":
        from bpecompress import gage

        _pour(gage.compress_stream(chunks(source), byteorder=_byteorder(options)), sink)
        return
    with BPEFile(sink, "wb", level=options.level, threads=threads) as packed:
        for chunk in chunks(source):
            packed.write(chunk)


def unpack(source: IO[bytes], sink: IO[bytes], options: Options, threads: int) -> None:
    if options.format == "gage":
        from bpecompress import gage

        _pour(gage.decompress_stream(chunks(source), byteorder=_byteorder(options)), sink)
        return
    with BPEFile(source, threads=threads) as packed:
        _pour(iter(packed.read1, b""), sink)


class Sink:
    """Passes what is written to a function, and counts it."""

    def __init__(self, take: Callable[[bytes], object]) -> None:
        self._take = take
        self.count = 0

    def write(self, data: bytes) -> int:
        self._take(data)
        self.count += len(data)
        return len(data)


def _pour(pieces: Iterator[bytes], sink: IO[bytes]) -> None:
    for piece in pieces:
        write_all(sink, piece)


def _byteorder(options: Options) -> Literal["big", "little"]:
    return "little" if options.byteorder == "little" else "big"
