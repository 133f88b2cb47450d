"""Content that repeats from block to block, and ways to read and take apart its frames."""

import io

import bpecompress as bpe
from bpecompress._core.frame.walker import FrameWalker
from tests import samples
from tests.streams import Pipe

BLOCK = 1 << 16
FIRST = samples.noise(3 * BLOCK)  # Only a far copy can make it smaller.
TEXT = samples.prose(3 * BLOCK)
VERSIONS = TEXT + samples.edited(TEXT) + FIRST + samples.edited(FIRST, 999) + TEXT


def compress(data, level=6, **options):
    return bpe.compress(data, level, **{"block_size": BLOCK, **options})


def headers(packed):
    """Those of the blocks that have content."""
    walker, found = FrameWalker(), []
    while walker.position < len(packed):
        found.append(walker.advance(packed[walker.position :]))
    return [header for header in found if header and header.raw_size]


def through_a_decompressor(packed):
    content, decompressor = b"", bpe.BPEDecompressor()
    step = len(packed) // 50 + 1
    for start in range(0, len(packed), step):
        piece = packed[start : start + step]
        while piece:
            decompressor = bpe.BPEDecompressor() if decompressor.eof else decompressor
            content += decompressor.decompress(piece)
            piece = decompressor.unused_data
    assert decompressor.eof
    return content


def into_a_buffer(packed, threads=1):
    out = bytearray(1 << 21)
    return out[: bpe.decompress_into(packed, out, threads=threads)]


READERS = {
    "decompress": bpe.decompress,
    "decompress on threads": lambda packed: bpe.decompress(packed, threads=3),
    "into": into_a_buffer,
    "into on threads": lambda packed: into_a_buffer(packed, 3),
    "file": lambda packed: bpe.open(io.BytesIO(packed)).read(),
    "file on threads": lambda packed: bpe.open(io.BytesIO(packed), threads=3).read(),
    "pipe": lambda packed: bpe.open(Pipe(packed)).read(),
    "pipe on threads": lambda packed: bpe.open(Pipe(packed), threads=3).read(),
    "decompressor": through_a_decompressor,
}
