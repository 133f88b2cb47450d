"""`.bpe` for `joblib.dump` and `joblib.load`, as the method "bpe"."""

from typing import IO

from joblib import register_compressor
from joblib.compressor import CompressorWrapper

from bpecompress._files.file import BPEFile
from bpecompress._format import MAGIC, SUFFIX
from bpecompress._frames.levels import DEFAULT_LEVEL


class _Wrapper(CompressorWrapper):  # type: ignore[misc]
    def compressor_file(
        self, fileobj: str | IO[bytes], compresslevel: int | None = None
    ) -> BPEFile:
        level = DEFAULT_LEVEL if compresslevel is None else compresslevel
        return BPEFile(fileobj, "wb", level=level)


def register() -> None:
    register_compressor("bpe", _Wrapper(BPEFile, MAGIC, SUFFIX), force=True)
