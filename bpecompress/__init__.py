"""Byte pair encoding: replace the most frequent pair with a new symbol, keep the rule, repeat."""

from bpecompress._errors import BPEError, CorruptDataError, OutputLimitError, UnsupportedFormatError
from bpecompress._frames.whole import compress, decompress, decompress_into

__version__ = "1.0.0"
__all__ = [
    "BPEError",
    "CorruptDataError",
    "OutputLimitError",
    "UnsupportedFormatError",
    "compress",
    "decompress",
    "decompress_into",
]
