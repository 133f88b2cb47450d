"""`bpe -d`."""

from collections.abc import Callable
from contextlib import closing
from typing import IO

from bpecompress._errors import CorruptDataError, NotBPEError
from bpecompress._format import Bytes
from bpecompress.cli.bpe import decoding
from bpecompress.cli.bpe.actions.conversion import Conversion
from bpecompress.cli.bpe.plan import has_suffix
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.bpe.sparse import SparseWriter, can_have_holes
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
        if self._options.no_sparse or not can_have_holes(target):
            return self._send_content(source, target.file.write)
        with closing(SparseWriter(target.file)) as sparse:
            return self._send_content(source, sparse.write)

    def _send_content(self, source: Source, take: Callable[[Bytes], object]) -> int:
        options = self._options
        # The 1994 format has no magic number to tell a plain file by.
        if options.force and options.stdout and not options.is_gage and source.is_plain():
            return source.copy_to(take)
        return decoding.decompress(source, take, options, self._threads)

    def _matches(self, source: IO[bytes], output: IO[bytes]) -> bool:
        return decoding.decodes_to(source, output, self._options, self._threads)

    def _advice(self, error: BaseException) -> str:
        if isinstance(error, NotBPEError):
            return "; for a file in Gage's 1994 format, use --format gage"
        if isinstance(error, CorruptDataError) and not self._options.is_gage:
            return "; --recover gets what is intact"
        return ""
