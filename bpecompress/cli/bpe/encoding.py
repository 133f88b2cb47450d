"""Compresses a source in the chosen format."""

from contextlib import closing
from itertools import chain, islice
from typing import IO

from bpecompress._frames.compression import write_frame
from bpecompress._frames.writer import FrameWriter
from bpecompress.cli.bpe.chunks import SizeCounter, chunks_of
from bpecompress.cli.bpe.options import Options

_SMALL_SOURCE = 64 << 10  # Below this, setting up a writer would be much of the work.


def compress(source: IO[bytes], output: IO[bytes], options: Options, threads: int) -> int:
    """Returns the size of the output, whose `write` must take all that it is given."""
    counter, chunks = SizeCounter(output.write), chunks_of(source)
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
