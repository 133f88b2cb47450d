"""`bpe -d`."""

from typing import IO

from bpecompress._errors import CorruptDataError, NotBPEError
from bpecompress.cli.bpe import formats
from bpecompress.cli.bpe.actions.conversion import Conversion
from bpecompress.cli.bpe.plan import has_suffix
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.bpe.targets import Target
from bpecompress.cli.terminal import Refusal


class Decompress(Conversion):
    def _output_name(self, path: str) -> str:
        suffix = self._options.suffix
        if not has_suffix(path, suffix):
            hint = "" if self._options.is_gage else "; for Gage's 1994 format, add --format gage"
            raise Refusal(f"does not end in {suffix}, so use -o or -c{hint}")
        return path.removesuffix(suffix)

    def _write(self, source: Source, target: Target) -> int:
        return formats.decompress(source, target.file.write, self._options, self._threads)

    def _matches(self, source: IO[bytes], output: IO[bytes]) -> bool:
        return formats.decodes_to(source, output, self._options, self._threads)

    def _advice(self, error: BaseException) -> str:
        if isinstance(error, NotBPEError):
            return "; for a file in Gage's 1994 format, use --format gage"
        if isinstance(error, CorruptDataError) and not self._options.is_gage:
            return "; --recover gets what is intact"
        return ""
