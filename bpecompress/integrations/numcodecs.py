"""The numcodecs codec `bpecompress`, which also serves Zarr's format 2."""

import operator
from typing import Any

from numcodecs.abc import Codec
from numcodecs.compat import ensure_contiguous_ndarray, ndarray_copy

from bpecompress._frames.compression import compress
from bpecompress._frames.decompression import decompress
from bpecompress._frames.levels import DEFAULT_LEVEL, level_settings


class BPE(Codec):  # type: ignore[misc]
    codec_id = "bpecompress"

    def __init__(self, level: int = DEFAULT_LEVEL) -> None:
        level_settings(level)
        self.level = operator.index(level)  # Metadata is JSON, which has no NumPy integers.

    def encode(self, buf: Any) -> bytes:
        return compress(ensure_contiguous_ndarray(buf), self.level)

    def decode(self, buf: Any, out: Any = None) -> Any:
        limit = ... if out is None else ensure_contiguous_ndarray(out).nbytes
        return ndarray_copy(decompress(ensure_contiguous_ndarray(buf), max_output_size=limit), out)
