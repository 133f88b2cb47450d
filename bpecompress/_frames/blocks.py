"""One block's content to its payload, and back."""

from collections.abc import Callable
from typing import NamedTuple

from bpecompress._core import byte_decoder, byte_encoder
from bpecompress._errors import CorruptDataError
from bpecompress._format import Bytes, Kind, hash32
from bpecompress._frames.headers import BlockHeader
from bpecompress._frames.levels import Level


class EncodedBlock(NamedTuple):
    kind: Kind
    payload: Bytes
    raw_size: int
    checksum: bytes


def encode_block(raw: Bytes, level: Level) -> EncodedBlock:
    """Encode `raw` in the smallest of the kinds that the level tries."""
    payloads: dict[Kind, Bytes] = {Kind.STORED: raw}
    payloads[Kind.BYTE_CODES] = byte_encoder.encode(raw, level.cutting, level.byte_effort)
    kind = min(payloads, key=lambda kind: len(payloads[kind]))
    return EncodedBlock(kind, payloads[kind], len(raw), hash32(raw))


def _copy_stored(payload: Bytes, out: memoryview, origin: int) -> None:
    if len(payload) != len(out):
        raise CorruptDataError("a stored block's two sizes differ", origin)
    out[:] = payload


_DECODERS: dict[int, Callable[[Bytes, memoryview, int], None]] = {
    Kind.STORED: _copy_stored,
    Kind.BYTE_CODES: byte_decoder.decode,
}


def decode_block(header: BlockHeader, payload: Bytes, out: memoryview) -> None:
    """Fill `out`, which has the block's raw size, and verify the checksum."""
    _DECODERS[header.kind](payload, out, header.payload_offset)
    if hash32(out) != header.checksum:
        raise CorruptDataError("a block's content does not match its checksum", header.offset)
