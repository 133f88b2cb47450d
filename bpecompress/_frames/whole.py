"""Both directions, for the features that write and read data that is all in memory."""

from bpecompress._frames.compression import compress
from bpecompress._frames.decompression import decompress

__all__ = ["compress", "decompress"]
