"""Byte pair encoding: replace the most frequent pair with a new symbol, keep the rule, repeat."""

import atexit
import sys

from bpecompress._errors import (
    BPEError,
    CorruptDataError,
    OutputLimitError,
    UnsupportedFormatError,
    WrongTableError,
)
from bpecompress._typing import TYPE_CHECKING

if TYPE_CHECKING:
    from bpecompress._files.file import BPEFile
    from bpecompress._files.opening import open
    from bpecompress._frames.compression import compress
    from bpecompress._frames.decompression import decompress, decompress_into
    from bpecompress._frames.incremental import BPECompressor, BPEDecompressor
    from bpecompress._recovery.recover import recover
else:
    _MODULES = {
        "BPECompressor": "_frames.incremental",
        "BPEDecompressor": "_frames.incremental",
        "BPEFile": "_files.file",
        "compress": "_frames.compression",
        "decompress": "_frames.decompression",
        "decompress_into": "_frames.decompression",
        "open": "_files.opening",
        "recover": "_recovery.recover",
    }

    def __getattr__(name: str) -> object:
        """A name is imported on first use, so that a program loads only the code that it needs."""
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        module = __import__(f"{__name__}.{_MODULES[name]}", fromlist=[name])
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})


@atexit.register
def _finish_open_files() -> None:
    """It is registered here, since the program's own exit handlers may open the first file."""
    if files := sys.modules.get("bpecompress._files.file"):
        files.finish_open_files()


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
