"""Streams a source through the chosen format."""

from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import IO, Literal

from bpecompress._files.file import BPEFile
from bpecompress._files.streams import read_some
from bpecompress._format import Bytes
from bpecompress._frames.writer import FrameWriter
from bpecompress.cli.bpe.options import Options

_CHUNK = 1 << 20


def chunks(source: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(read_some, source.read, _CHUNK), b"")


def pack(source: IO[bytes], sink: "Sink", options: Options, threads: int) -> None:
    if options.format == "gage":
        from bpecompress import gage

        _pour(gage.compress_stream(chunks(source), byteorder=_byteorder(options)), sink)
        return
    # A BPEFile would compress all that it holds before it let Ctrl-C through.
    with closing(FrameWriter(sink.write, options.level, threads)) as frame:
        for chunk in chunks(source):
            frame.write(memoryview(chunk))
        frame.finish()


def unpack(source: IO[bytes], sink: "Sink", options: Options, threads: int) -> None:
    if options.format == "gage":
        from bpecompress import gage

        _pour(gage.decompress_stream(chunks(source), byteorder=_byteorder(options)), sink)
        return
    with BPEFile(source, threads=threads) as packed:
        _pour(iter(packed.read1, b""), sink)


class Sink:
    """Passes what is written to a function, and counts it."""

    def __init__(self, take: Callable[[Bytes], object]) -> None:
        self._take = take
        self.count = 0

    def write(self, data: Bytes) -> int:
        self._take(data)
        self.count += len(data)
        return len(data)


def _pour(pieces: Iterator[bytes], sink: Sink) -> None:
    for piece in pieces:
        sink.write(piece)


def _byteorder(options: Options) -> Literal["big", "little"]:
    return "little" if options.byteorder == "little" else "big"
