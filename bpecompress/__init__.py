"""Byte pair encoding: replace the most frequent pair with a new symbol, keep the rule, repeat."""

from typing import TYPE_CHECKING

from bpecompress._errors import (
    BPEError,
    CorruptDataError,
    OutputLimitError,
    UnsupportedFormatError,
    WrongTableError,
)
from bpecompress._files.file import BPEFile
from bpecompress._files.opening import open
from bpecompress._frames.incremental import BPECompressor, BPEDecompressor
from bpecompress._frames.whole import compress, decompress, decompress_into

if TYPE_CHECKING:
    from bpecompress._recovery.recover import recover
else:

    def __getattr__(name: str) -> object:
        """Recovery is imported on first use, so that other programs start sooner."""
        if name != "recover":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from bpecompress._recovery.recover import recover

        return recover


__version__ = "3.0.0"
__all__ = [
    "BPECompressor",
    "BPEDecompressor",
    "BPEError",
    "BPEFile",
    "CorruptDataError",
    "OutputLimitError",
    "UnsupportedFormatError",
    "WrongTableError",
    "compress",
    "decompress",
    "decompress_into",
    "open",
    "recover",
]
