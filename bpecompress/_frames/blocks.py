"""One block's content to its payload, and back."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress._core.base.buffers import BlankBytes
from bpecompress._core.byte_codes import decoder as byte_decoder
from bpecompress._core.byte_codes import encoder as byte_encoder
from bpecompress._core.wide_codes import decoder as wide_decoder
from bpecompress._errors import CorruptDataError
from bpecompress._format import Bytes, Kind, hash32
from bpecompress._frames.headers import BlockHeader
from bpecompress._frames.levels import Level
from bpecompress._frames.wide import encode_wide

_SMALL_BLOCK = (1 << 20) - 1
_POOR_SHARE = 0.625


class EncodedBlock(NamedTuple):
    kind: Kind
    payload: bytes
    raw_size: int
    checksum: int


def encode_blocks(raw: Bytes, level: Level, checkpoint: Callable[[], None]) -> list[EncodedBlock]:
    """Encode up to a level's `block_size` of content, as a rule in one block.

    Slow levels call `checkpoint` now and then, so that it can end the work by raising.
    """
    if isinstance(raw, memoryview) and type(raw.obj) is not bytes:
        raw = bytes(raw)  # Another thread or process may change it between coding and hashing.
    if level.wide_effort is None:
        return [_smallest(raw, level, {})]
    return [
        _smallest(part, level, {Kind.WIDE_CODES: payload})
        for part, payload in encode_wide(memoryview(raw), level.wide_effort, checkpoint)
    ]


def _smallest(raw: Bytes, level: Level, made: dict[Kind, bytes]) -> EncodedBlock:
    payloads: dict[Kind, Bytes] = {Kind.STORED: raw, **made}
    # Byte codes can win if a block is too small to pay for a wide table, or too varied for one.
    if len(raw) <= _SMALL_BLOCK or min(map(len, payloads.values())) > _POOR_SHARE * len(raw):
        payloads[Kind.BYTE_CODES] = byte_encoder.encode(raw, level.cutting, level.byte_effort)
    kind = min(payloads, key=lambda kind: len(payloads[kind]))
    return EncodedBlock(
        kind, bytes(payloads[kind]), len(raw), int.from_bytes(hash32(raw), "little")
    )


def _copy_stored(payload: Bytes, out: memoryview, origin: int) -> None:
    if len(payload) != len(out):
        raise CorruptDataError("a stored block's two sizes differ", origin)
    out[:] = payload


_DECODERS: dict[int, Callable[[Bytes, memoryview, int], None]] = {
    Kind.STORED: _copy_stored,
    Kind.BYTE_CODES: byte_decoder.decode,
    Kind.WIDE_CODES: wide_decoder.decode,
}


def decode_block(header: BlockHeader, payload: Bytes, out: memoryview) -> None:
    """Fill `out`, which has the block's raw size, and verify the checksum."""
    _DECODERS[header.kind](payload, out, header.payload_offset)
    if hash32(out) != header.checksum:
        raise CorruptDataError("a block's content does not match its checksum", header.offset)


def decoding_job(header: BlockHeader, payload: Bytes) -> Callable[[], bytes]:
    """A job for any thread, whose output is allocated on this one.

    This thread also frees it, so each block reuses the memory of an earlier one. A worker's own
    heap would keep growing and shrinking, at a page fault for each page.
    """
    content = BlankBytes(header.raw_size)

    def job() -> bytes:
        decode_block(header, payload, memoryview(content))
        return content.value

    return job


def decoded(header: BlockHeader, payload: Bytes) -> bytes:
    return decoding_job(header, payload)()
