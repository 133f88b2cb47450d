"""A block whose payload has arrived, and ways to get its content."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress._core.base.buffers import BlankBytes
from bpecompress._core.frame.blocks import decode_block
from bpecompress._core.frame.headers import BlockHeader
from bpecompress._format import Bytes


class Block(NamedTuple):
    header: BlockHeader
    payload: Bytes


def decoding_job(header: BlockHeader, payload: Bytes) -> Callable[[], bytes]:
    """A job for any thread, whose output is allocated on this one.

    This thread also frees it, so each block reuses the memory of an earlier one. A worker's own
    heap would keep growing and shrinking, at a page fault for each page.
    """
    content = BlankBytes(header.raw_size)

    def job() -> bytes:
        decode_block(header, payload, content)
        return content.value

    return job


def decoded(header: BlockHeader, payload: Bytes) -> bytes:
    return decoding_job(header, payload)()
