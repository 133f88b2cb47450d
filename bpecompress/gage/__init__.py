"""Philip Gage's 1994 file format. It has no checksum, so damage can give wrong data silently."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Literal

from bpecompress._arguments import Buffer, OutputLimit, as_bytes, check_output_size
from bpecompress._core.base.buffers import BlankBytes
from bpecompress._core.settings import ByteSettings
from bpecompress._errors import CorruptDataError, OutputLimitError, TruncatedError
from bpecompress.gage._decoder import SIZE_CEILING, Expander, survey
from bpecompress.gage._encoder import encode

__all__ = ["compress", "compress_stream", "decompress", "decompress_stream"]

ByteOrder = Literal["big", "little"]

_PIECE_SIZE = 1 << 20  # This many bytes are encoded at a time, and decoded at a time in a stream.
_LARGEST_STREAMED_BLOCK = 2 << 30
# Twice, the table skips 127 byte values and lists the next as a literal. A count of 0 follows.
_EMPTY_BLOCK = bytes.fromhex("fe7f feff 0000")

_SETTINGS = ByteSettings(
    chunk_size=1024,
    stride=1,
    table_bits=450,
    sample_size=16384,
    batch_size=24,
    overlap_percent=0,
    work_percent=6000,
    least_percent=70,
)
# The format has no escape, so a block ends before its content uses more byte values than this.
# Lower leaves more values for pairs, and gives shorter blocks.
_MOST_BYTE_VALUES = 214


def compress(data: Buffer, *, byteorder: ByteOrder = "big") -> bytes:
    """The result stays within the limits of the published decoder."""
    return b"".join(compress_stream([data], byteorder=byteorder))


def decompress(
    data: Buffer, *, byteorder: ByteOrder = "big", max_output_size: OutputLimit = ...
) -> bytes:
    """`max_output_size` works as in `bpecompress.decompress`."""
    source, big_endian = as_bytes(data), _is_big_endian(byteorder)
    end, size, largest = survey(source, big_endian, 0)
    if end < len(source):
        raise _cut_block_error(end)
    check_output_size(size, max_output_size, len(source))
    _check_block_size(largest, SIZE_CEILING - 1)
    output = BlankBytes(size)
    if Expander(source, big_endian).fill(output) != size:
        raise CorruptDataError("the data changed while it was read", 0)
    return output.value


def compress_stream(pieces: Iterable[Buffer], *, byteorder: ByteOrder = "big") -> Iterator[bytes]:
    """Yield what `compress` gives for all the pieces joined."""
    big_endian, held, is_empty = _is_big_endian(byteorder), bytearray(), True
    for piece in map(as_bytes, pieces):
        while piece:
            room, is_empty = _PIECE_SIZE - len(held), False
            held += piece[:room]
            piece = piece[room:]
            if len(held) == _PIECE_SIZE:
                yield _encode_piece(held, big_endian)
                held.clear()
    yield _EMPTY_BLOCK if is_empty else _encode_piece(held, big_endian)


def decompress_stream(pieces: Iterable[Buffer], *, byteorder: ByteOrder = "big") -> Iterator[bytes]:
    """Yield the content, up to 1 MiB at a time. One block may hold at most 2 GiB."""
    big_endian, held, offset = _is_big_endian(byteorder), b"", 0
    out = memoryview(bytearray(_PIECE_SIZE))
    for piece in map(as_bytes, pieces):
        held += piece
        end, _, largest = survey(held, big_endian, offset)
        _check_block_size(largest, _LARGEST_STREAMED_BLOCK)
        expander = Expander(held[:end], big_endian)
        while size := expander.fill(out):
            yield bytes(out[:size])
        held, offset = held[end:], offset + end
    if held:
        raise _cut_block_error(offset)


def _encode_piece(piece: bytearray, big_endian: bool) -> bytes:
    return encode(piece, _SETTINGS, _MOST_BYTE_VALUES, big_endian)


def _is_big_endian(byteorder: str) -> bool:
    if byteorder not in ("big", "little"):
        raise ValueError(f"byteorder must be 'big' or 'little', not {byteorder!r}")
    return byteorder == "big"


def _check_block_size(size: int, limit: int) -> None:
    if size > limit:
        raise OutputLimitError(f"one block expands to more than the limit of {limit:,} bytes")


def _cut_block_error(offset: int) -> CorruptDataError:
    return TruncatedError("a block is cut short, or has the other byte order", offset)
