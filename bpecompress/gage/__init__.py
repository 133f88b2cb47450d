"""Philip Gage's 1994 file format. It has no checksum, so damage can give wrong data silently."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import TYPE_CHECKING, Literal

from bpecompress._arguments import OutputLimit, as_bytes, check_output_size
from bpecompress._core.base.buffers import BlankBytes
from bpecompress._core.settings import ByteEffort, Cutting
from bpecompress._errors import CorruptDataError, OutputLimitError, TruncatedError
from bpecompress.gage._decoder import SIZE_CEILING, Expander, survey
from bpecompress.gage._encoder import encode

if TYPE_CHECKING:
    from typing_extensions import Buffer

__all__ = ["compress", "compress_stream", "decompress", "decompress_stream"]

ByteOrder = Literal["big", "little"]

_PIECE = 1 << 20  # Encoded at a time, and decoded at a time in a stream.
_MOST_IN_A_STREAMED_BLOCK = 2 << 30
_EMPTY_BLOCK = bytes.fromhex("fe7ffeff0000")
# Cutting, effort, and the most byte values that a block's content may use.
_SETTINGS = Cutting(1024, 1, 450), ByteEffort(16384, 24, 0, 6000, 70), 214


def compress(data: Buffer, *, byteorder: ByteOrder = "big") -> bytes:
    """The result stays within the limits of the published decoder."""
    return b"".join(compress_stream([data], byteorder=byteorder))


def decompress(
    data: Buffer, *, byteorder: ByteOrder = "big", max_output_size: OutputLimit = ...
) -> bytes:
    """`max_output_size` works as in `bpecompress.decompress`."""
    source, big_endian = as_bytes(data), _is_big(byteorder)
    end, size, largest = survey(source, big_endian, 0)
    if end < len(source):
        raise _cut_block(end)
    check_output_size(size, max_output_size, len(source))
    _check_block(largest, SIZE_CEILING - 1)
    output = BlankBytes(size)
    if Expander(source, big_endian).fill(output) != size:
        raise CorruptDataError("the data changed while it was read", 0)
    return output.value


def compress_stream(pieces: Iterable[Buffer], *, byteorder: ByteOrder = "big") -> Iterator[bytes]:
    """Yield what `compress` gives for all the pieces joined."""
    big_endian, held, is_empty = _is_big(byteorder), bytearray(), True
    for piece in map(as_bytes, pieces):
        while piece:
            room, is_empty = _PIECE - len(held), False
            held += piece[:room]
            piece = piece[room:]
            if len(held) == _PIECE:
                yield encode(held, *_SETTINGS, big_endian)
                held.clear()
    yield _EMPTY_BLOCK if is_empty else encode(held, *_SETTINGS, big_endian)


def decompress_stream(pieces: Iterable[Buffer], *, byteorder: ByteOrder = "big") -> Iterator[bytes]:
    """Yield the content, up to 1 MiB at a time. One block may hold at most 2 GiB."""
    big_endian, held, offset = _is_big(byteorder), b"", 0
    out = memoryview(bytearray(_PIECE))
    for piece in map(as_bytes, pieces):
        held += piece
        end, _, largest = survey(held, big_endian, offset)
        _check_block(largest, _MOST_IN_A_STREAMED_BLOCK)
        expander = Expander(held[:end], big_endian)
        while size := expander.fill(out):
            yield bytes(out[:size])
        held, offset = held[end:], offset + end
    if held:
        raise _cut_block(offset)


def _is_big(byteorder: str) -> bool:
    if byteorder not in ("big", "little"):
        raise ValueError(f"byteorder must be 'big' or 'little', not {byteorder!r}")
    return byteorder == "big"


def _check_block(size: int, limit: int) -> None:
    if size > limit:
        raise OutputLimitError(f"one block expands to more than the limit of {limit:,} bytes")


def _cut_block(offset: int) -> CorruptDataError:
    return TruncatedError("a block is cut short, or has the other byte order", offset)
