"""Byte pair encoding: replace the most frequent pair with a new symbol, keep the rule, repeat."""

from bpecompress._errors import BPEError, CorruptDataError, OutputLimitError, UnsupportedFormatError
from bpecompress._files.file import BPEFile
from bpecompress._files.opening import open
from bpecompress._frames.incremental import BPECompressor, BPEDecompressor
from bpecompress._frames.whole import compress, decompress, decompress_into
from bpecompress._recovery.recover import recover

__version__ = "1.0.0"
__all__ = [
    "BPECompressor",
    "BPEDecompressor",
    "BPEError",
    "BPEFile",
    "CorruptDataError",
    "OutputLimitError",
    "UnsupportedFormatError",
    "compress",
    "decompress",
    "decompress_into",
    "open",
    "recover",
]
