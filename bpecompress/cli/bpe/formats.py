"""Streams a source through the chosen format."""

import io
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from itertools import chain, islice
from typing import IO

from bpecompress._errors import BPEError
from bpecompress._files.file import BPEFile
from bpecompress._format import Bytes
from bpecompress._frames.whole import write_frame
from bpecompress._frames.writer import FrameWriter
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.terminal import Refusal

_CHUNK_SIZE = 1 << 20
_SMALL_SOURCE = 64 << 10  # Below this, setting up a writer would be much of the work.


def compress(source: IO[bytes], output: IO[bytes], options: Options, threads: int) -> int:
    """Returns the size of the output, whose `write` must take all that it is given."""
    counter, chunks = _Counter(output.write), _chunks(source)
    if options.is_gage:
        from bpecompress import gage

        for data in gage.compress_stream(chunks, byteorder=options.byteorder or "big"):
            counter.send(data)
        return counter.size
    recipe = options.recipe
    first = list(islice(chunks, 2))
    content = first[0] if first else b""
    if len(first) < 2 and len(content) < _SMALL_SOURCE:
        return counter.send(write_frame(content, recipe, threads=1))
    # A BPEFile would compress all that it holds before it let Ctrl-C through.
    with closing(FrameWriter(counter.send, recipe, threads)) as frame:
        for chunk in chain(first, chunks):
            frame.write(memoryview(chunk))
        frame.finish()
    return counter.size


def decompress(
    source: IO[bytes], take: Callable[[Bytes], object], options: Options, threads: int
) -> int:
    """Pass the content to `take`, and return its size."""
    counter = _Counter(take)
    if options.is_gage:
        from bpecompress import gage

        for data in gage.decompress_stream(_chunks(source), byteorder=options.byteorder or "big"):
            counter.send(data)
    else:
        with BPEFile(source, threads=threads, table=options.table) as file:
            start, end = _bounds(file, options.range or slice(None))
            done = file.seek(start) if start and file.seekable() else 0
            while done < end and (data := file.read1(end - done)):
                if done + len(data) > start:
                    counter.send(data[max(start - done, 0) :])
                done += len(data)
    return counter.size


def _bounds(file: BPEFile, wanted: slice) -> tuple[int, int]:
    """Only a negative bound needs the size, so the front of a cut file can still be read."""
    size = sys.maxsize
    if min(wanted.start or 0, wanted.stop or 0) < 0:
        if not file.seekable():
            raise Refusal("--range cannot count from the end of a pipe; use a file, or tail -c")
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
    start, end, _ = wanted.indices(size)
    # Reading on to the end of the content also checks the end marker.
    return start, sys.maxsize if end == size else end


def decodes_to(compressed: IO[bytes], raw: IO[bytes], options: Options, threads: int) -> bool:
    def compare(content: Bytes) -> None:
        if raw.read(len(content)) != content:
            raise BPEError("the contents differ")

    try:
        decompress(compressed, compare, options, threads)
    except BPEError:
        return False
    return not raw.read(1)


def _chunks(source: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(source.read, _CHUNK_SIZE), b"")


class _Counter:
    """Passes data to a function, and adds up its size."""

    def __init__(self, take: Callable[[Bytes], object]) -> None:
        self._take = take
        self.size = 0

    def send(self, data: Bytes) -> int:
        self._take(data)
        self.size += len(data)
        return len(data)
