"""Decompresses a source in the chosen format."""

import sys
from collections.abc import Callable
from contextlib import closing
from typing import IO

from bpecompress._errors import BPEError
from bpecompress._files.reader import ContentReader
from bpecompress._format import Bytes
from bpecompress.cli.bpe.chunks import SizeCounter, chunks_of
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.terminal import Refusal


def decompress(
    source: IO[bytes], take: Callable[[Bytes], object], options: Options, threads: int
) -> int:
    """Pass the content to `take`, and return its size."""
    counter = SizeCounter(take)
    if options.is_gage:
        from bpecompress import gage

        for data in gage.decompress_stream(chunks_of(source), byteorder=options.byteorder or "big"):
            counter.send(data)
    else:
        with closing(ContentReader(source, threads, None, options.table)) as reader:
            start, end = _bounds(reader, options.range or slice(None))
            if start and reader.source.seekable:
                reader.seek(start)
            while (at := reader.tell()) < end and (view := reader.read_view(end - at)):
                if at + len(view) > start:
                    counter.send(view[max(start - at, 0) :])
    return counter.size


def _bounds(reader: ContentReader, wanted: slice) -> tuple[int, int]:
    """Only a negative bound needs the size, so the front of a cut file can still be read."""
    size = sys.maxsize
    if min(wanted.start or 0, wanted.stop or 0) < 0:
        if not reader.source.seekable:
            raise Refusal("--range cannot count from the end of a pipe; use a file, or tail -c")
        size = reader.source.content_size
    start, end, _ = wanted.indices(size)
    # Reading on to the end of the content also checks the end marker.
    return start, sys.maxsize if end == size else end


def decodes_to(compressed: IO[bytes], raw: IO[bytes], options: Options, threads: int) -> bool:
    def compare(content: Bytes) -> None:
        if raw.read(len(content)) != bytes(content):  # A view is compared byte by byte.
            raise BPEError("the contents differ")

    try:
        decompress(compressed, compare, options, threads)
    except BPEError:
        return False
    return not raw.read(1)
