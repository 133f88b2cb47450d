"""Byte pair encoding: replace the most frequent pair with a new symbol, keep the rule, repeat."""

import atexit

from bpecompress import _process
from bpecompress._errors import (
    BPEError,
    CorruptDataError,
    OutputLimitError,
    UnsupportedFormatError,
    WrongTableError,
)

# Under `python -m`, an import of `typing` here could still find a file in the working directory.
TYPE_CHECKING = False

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
        with _process.importing:
            module = __import__(f"{__name__}.{_MODULES[name]}", fromlist=[name])
        return globals().setdefault(name, getattr(module, name))

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})

    @atexit.register
    def _import_the_rest() -> None:
        """A program's `__del__` may be the first to use a name, when nothing can be imported."""
        if not _process.is_command:
            try:
                for name in _MODULES:
                    __getattr__(name)
            except ImportError:  # The package may be out of reach by now, as after `chroot`.
                pass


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
