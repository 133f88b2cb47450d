"""The Zarr 3 codec `bpecompress`."""

import asyncio
import math
import operator
from dataclasses import dataclass
from typing import Any, Self

from zarr.abc.buffer import Buffer
from zarr.abc.codec import BytesBytesCodec

from bpecompress._frames.compression import compress
from bpecompress._frames.decompression import decompress
from bpecompress._frames.levels import DEFAULT_LEVEL, level_settings


@dataclass(frozen=True)
class BPECodec(BytesBytesCodec):
    is_fixed_size = False

    level: int = DEFAULT_LEVEL

    def __post_init__(self) -> None:
        level_settings(self.level)
        # Metadata is JSON, which has no NumPy integers.
        object.__setattr__(self, "level", operator.index(self.level))

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": "bpecompress", "configuration": {"level": self.level}}

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: Any) -> int:
        raise NotImplementedError("the compressed size depends on the data")

    async def _encode_single(self, chunk: Buffer, chunk_spec: Any) -> Any:
        return await asyncio.to_thread(self._encode_sync, chunk, chunk_spec)

    async def _decode_single(self, chunk: Buffer, chunk_spec: Any) -> Any:
        return await asyncio.to_thread(self._decode_sync, chunk, chunk_spec)

    # These two are Zarr's protocol `SupportsSyncCodec`, which needs no event loop.

    def _encode_sync(self, chunk: Buffer, chunk_spec: Any) -> Any:
        packed = compress(chunk.as_numpy_array().data, self.level)
        return chunk_spec.prototype.buffer.from_bytes(packed)

    def _decode_sync(self, chunk: Buffer, chunk_spec: Any) -> Any:
        # Whatever the codecs before this one add, a chunk of the stated shape must come back.
        largest = 2 * math.prod(chunk_spec.shape) * chunk_spec.dtype.to_native_dtype().itemsize
        limit = ... if largest < 2 << 30 else largest
        raw = decompress(chunk.as_numpy_array().data, max_output_size=limit)
        return chunk_spec.prototype.buffer.from_bytes(raw)
