"""`.bpe` in other libraries. The Zarr and numcodecs codecs need no call: entry points find them."""

from importlib.util import find_spec
from typing import IO, Any

from bpecompress._files.file import BPEFile
from bpecompress._format import SUFFIX

__all__ = ["register"]


def register() -> None:
    """Teach `.bpe` to shutil, and to fsspec, joblib and smart_open if they are installed.

    Calling it again is harmless. Each process must call it, Dask's workers too.
    """
    # The codecs import this package too, and need not wait for the code of archives.
    from bpecompress.integrations import archives

    archives.register()
    if find_spec("fsspec"):
        from fsspec.compression import register_compression

        register_compression("bpe", _wrap, SUFFIX.removeprefix("."), force=True)
    if find_spec("joblib"):
        from bpecompress.integrations import joblib

        joblib.register()
    if find_spec("smart_open"):
        from smart_open import compression

        if SUFFIX not in compression.get_supported_extensions():
            compression.register_compressor(SUFFIX, _wrap)


def _wrap(file: IO[bytes], mode: str = "rb", **options: Any) -> Any:
    return BPEFile(file, mode, **options)
