"""`bpe`, with no other action chosen."""

from typing import IO

from bpecompress.cli.bpe import encoding
from bpecompress.cli.bpe.actions.conversion import Conversion
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.bpe.targets import Target
from bpecompress.cli.resources import memory_to_encode


class Compress(Conversion):
    reads_compressed = False

    def _memory_of_thread(self) -> int:
        return memory_to_encode(self._options)

    def _output_name(self, path: str) -> str:
        return path + self._options.suffix

    def _write(self, source: Source, target: Target) -> int:
        return encoding.compress(source, target.file, self._options, self._threads)

    def _matches(self, source: IO[bytes], output: IO[bytes]) -> bool:
        from bpecompress.cli.bpe.decoding import decodes_to  # Only --rm needs the decoders.

        return decodes_to(output, source, self._options, self._threads)
