"""The exceptions that bad input raises."""


class BPEError(Exception):
    """Compressed input cannot be decoded."""

    __module__ = "bpecompress"


class _LocatedError(BPEError):
    advice = ""  # What parity can do about it, if the input has some.

    def __init__(self, reason: str, offset: int) -> None:
        super().__init__(reason, offset)
        self.reason = reason
        self.offset = offset

    def __str__(self) -> str:
        return f"{self.reason} (at offset {self.offset})" + (self.advice and f"; {self.advice}")


class CorruptDataError(_LocatedError):
    """The input is damaged, cut short or in another format.

    `reason` says what is wrong, and `offset` where in the compressed input that came to light.
    """

    __module__ = "bpecompress"


class TruncatedError(CorruptDataError, EOFError):
    """The input stops early. It is an `EOFError` too, as in `gzip`, `bz2` and `lzma`."""


class NotBPEError(CorruptDataError):
    """The input does not start with the magic number."""


class UnsupportedFormatError(_LocatedError):
    """Only a later release can read the input's version, block kind, transform, coder or table."""

    __module__ = "bpecompress"


class WrongTableError(BPEError):
    """The input was compressed with a trained table, and another or none was given."""

    __module__ = "bpecompress"


class OutputLimitError(BPEError):
    """The output would pass `max_output_size`, or does not fit in the buffer given."""

    __module__ = "bpecompress"
