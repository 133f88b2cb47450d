"""Compression and decompression of data that is all in memory."""

from __future__ import annotations

import io
from collections.abc import Callable
from contextlib import closing
from functools import partial
from typing import TYPE_CHECKING

from bpecompress._arguments import OutputLimit, as_bytes, as_writable_bytes, check_output_size
from bpecompress._core.base.buffers import BlankBytes
from bpecompress._errors import OutputLimitError
from bpecompress._frames.blocks import decode_block
from bpecompress._frames.headers import BlockHeader, cut_short
from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress._frames.parser import FrameParser
from bpecompress._frames.threads import OrderedPool
from bpecompress._frames.writer import FrameWriter

if TYPE_CHECKING:
    from typing_extensions import Buffer


def compress(data: Buffer, level: int = DEFAULT_LEVEL, *, threads: int = 1) -> bytes:
    """Return one `.bpe` frame that holds the bytes of `data`.

    The result does not depend on `threads`; 0 uses every core.
    """
    frame = io.BytesIO()
    with closing(FrameWriter(frame.write, level, threads)) as writer:
        writer.write_whole(as_bytes(data))
    return frame.getvalue()


def decompress(data: Buffer, *, max_output_size: OutputLimit = ..., threads: int = 1) -> bytes:
    """Return the content of all the frames in `data`.

    Output beyond `max_output_size` is refused before any is allocated. The default is the larger
    of 2 GiB and 100 times the input; None lifts the limit.
    """
    source = as_bytes(data)
    headers, size = _survey(source, lambda n: check_output_size(n, max_output_size, len(source)))
    output = BlankBytes(size)
    _decode(source, headers, memoryview(output), threads)
    return output.value


def decompress_into(data: Buffer, out: Buffer, *, threads: int = 1) -> int:
    """Write the content of all the frames in `data` to the start of `out`, and return its size.

    The rest of `out` is left alone, and so is all of it if the content does not fit.
    """
    source, target = as_bytes(data), as_writable_bytes(out)

    def check_fit(size: int) -> None:
        if size > len(target):
            raise OutputLimitError(
                f"the output is larger than out, which has {len(target):,} bytes"
            )

    headers, size = _survey(source, check_fit)
    _decode(source, headers, target, threads)
    return size


def _survey(source: memoryview, check_size: Callable[[int], None]) -> tuple[list[BlockHeader], int]:
    """Check everything but the payloads. Returns the block headers and the size of the content."""
    parser = FrameParser()
    headers = []
    size = 0
    while parser.position < len(source) or not parser.may_end:
        if header := parser.advance(source[parser.position :]):
            if header.end > len(source):
                raise cut_short("in a block", len(source))
            headers.append(header)
            size += header.raw_size
            check_size(size)
    return headers, size


def _decode(source: memoryview, headers: list[BlockHeader], out: memoryview, threads: int) -> None:
    with closing(OrderedPool[None](threads, lambda _: None)) as pool:
        for header in headers:
            payload = source[header.payload_offset : header.end]
            submit = pool.submit_last if header is headers[-1] else pool.submit
            submit(partial(decode_block, header, payload, out[: header.raw_size]))
            out = out[header.raw_size :]
