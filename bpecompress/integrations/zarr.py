"""The Zarr 3 codec `bpecompress`."""

import asyncio
import math
from dataclasses import dataclass
from typing import Any, Self

from zarr.abc.buffer import Buffer
from zarr.abc.codec import BytesBytesCodec

from bpecompress._frames.levels import DEFAULT_LEVEL, level_settings
from bpecompress._frames.whole import compress, decompress


@dataclass(frozen=True)
class BPECodec(BytesBytesCodec):
    is_fixed_size = False

    level: int = DEFAULT_LEVEL

    def __post_init__(self) -> None:
        level_settings(self.level)

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> Self:
        return cls(**data.get("configuration", {}))

    def to_dict(self) -> dict[str, Any]:
        return {"name": "bpecompress", "configuration": {"level": self.level}}

    def compute_encoded_size(self, input_byte_length: int, chunk_spec: Any) -> int:
        raise NotImplementedError("the compressed size depends on the data")

    async def _encode_single(self, chunk: Buffer, chunk_spec: Any) -> Any:
        packed = await asyncio.to_thread(compress, chunk.as_numpy_array().data, self.level)
        return chunk_spec.prototype.buffer.from_bytes(packed)

    async def _decode_single(self, chunk: Buffer, chunk_spec: Any) -> Any:
        # Whatever the codecs before this one add, a chunk of the stated shape must come back.
        largest = 2 * math.prod(chunk_spec.shape) * chunk_spec.dtype.to_native_dtype().itemsize
        raw = await asyncio.to_thread(
            decompress,
            chunk.as_numpy_array().data,
            max_output_size=... if largest < 2 << 30 else largest,
        )
        return chunk_spec.prototype.buffer.from_bytes(raw)
