"""`BPEFile` and `open`."""

from __future__ import annotations

import builtins
import io
import operator
import os
import sys
import threading
from types import TracebackType
from typing import IO, TYPE_CHECKING, Literal, cast, overload

from bpecompress._arguments import OutputLimit, as_bytes, as_writable_bytes, check_output_size
from bpecompress._files.reader import ContentReader
from bpecompress._files.writer import ContentWriter
from bpecompress._frames.levels import DEFAULT_LEVEL, level_settings
from bpecompress._frames.threads import thread_count

if TYPE_CHECKING:
    from typing import TypedDict, Unpack

    from typing_extensions import Buffer

    File = str | bytes | os.PathLike[str] | os.PathLike[bytes] | IO[bytes]

    class Options(TypedDict, total=False):
        level: int
        threads: int
        max_output_size: OutputLimit


_PATH_MODES = {"r": "rb", "w": "wb", "x": "xb", "a": "a+b"}


class BPEFile(io.BufferedIOBase):
    """A `.bpe` file, read or written as its content. It has no `fileno`, so nothing bypasses it.

    `file` is a path, or a binary file object that is left open. `mode` is "r", "w", "x" or "a",
    with or without "b". `max_output_size` limits `read()` and `readlines()`, as in `decompress`.
    An exception that leaves a `with` block leaves a new file incomplete, and undoes an append.
    """

    __module__ = "bpecompress"
    _reader: ContentReader | None = None
    _writer: ContentWriter | None = None
    _own_file: IO[bytes] | None = None

    def __init__(
        self,
        file: File,
        mode: str = "r",
        *,
        level: int = DEFAULT_LEVEL,
        threads: int = 1,
        max_output_size: OutputLimit = ...,
    ) -> None:
        self._lock = threading.RLock()
        action = mode.removesuffix("b")
        if action not in _PATH_MODES:
            raise ValueError(f"mode must be 'rb', 'wb', 'xb' or 'ab', not {mode!r}")
        level_settings(level)  # Bad options must fail before the file is touched.
        thread_count(threads)
        check_output_size(0, max_output_size, 0)
        self.mode = "rb" if action == "r" else "wb"
        if isinstance(file, str | bytes | os.PathLike):
            # Unbuffered, so that random access reads no more than it needs.
            file = self._own_file = builtins.open(file, _PATH_MODES[action], 0)  # noqa: SIM115
        elif not hasattr(file, "read" if action == "r" else "write"):
            raise TypeError(f"file must be a path or a file object, not {type(file).__name__}")
        self._file = file
        try:
            if action == "r":
                self._reader = ContentReader(file, threads, max_output_size)
            else:
                self._writer = ContentWriter(file, level, threads, append=action == "a")
        except BaseException:
            self.close()
            raise

    @property
    def name(self) -> str:
        return self._file.name

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._close(complete=not _is_failure(error))

    def close(self) -> None:
        self._close(complete=True)

    def _close(self, complete: bool) -> None:
        with self._lock:
            reader, writer, self._reader, self._writer = self._reader, self._writer, None, None
            try:
                if reader:
                    reader.close()
                elif writer and complete:
                    writer.finish()
                elif writer:
                    writer.abandon()
            finally:
                super().close()
                if self._own_file:
                    self._own_file.close()

    def _check_open(self) -> None:
        if self.closed:
            raise ValueError("I/O operation on closed file")

    def _reading(self) -> ContentReader:
        if self._reader is None:
            self._check_open()
            raise io.UnsupportedOperation("the file is not open for reading")
        return self._reader

    def _writing(self) -> ContentWriter:
        if self._writer is None:
            self._check_open()
            raise io.UnsupportedOperation("the file is not open for writing")
        return self._writer

    def readable(self) -> bool:
        self._check_open()
        return self._reader is not None

    def writable(self) -> bool:
        return not self.readable()

    def seekable(self) -> bool:
        return self.readable() and self._reading().source.seekable

    def read(self, size: int | None = -1, /) -> bytes:
        with self._lock:
            reader, size = self._reading(), _size(size)
            return reader.read(reader.size_of_rest() if size < 0 else size)

    def read1(self, size: int | None = -1, /) -> bytes:
        """Read from one block. This gets every byte that was flushed, even with no end marker."""
        with self._lock:
            reader, size = self._reading(), _size(size)
            return reader.read1(sys.maxsize if size < 0 else size) if size else b""

    def readinto(self, buffer: Buffer, /) -> int:
        with self._lock:
            return self._reading().readinto(as_writable_bytes(buffer))

    def peek(self, size: int = -1, /) -> bytes:
        """Return some of the next bytes without moving: at least one, unless the file has ended."""
        with self._lock:
            return self._reading().peek(max(size, io.DEFAULT_BUFFER_SIZE))

    def readline(self, size: int | None = -1, /) -> bytes:
        with self._lock:
            return self._reading().readline(_size(size))

    def readlines(self, hint: int | None = -1, /) -> list[bytes]:
        with self._lock:
            if _size(hint) <= 0:
                self._reading().size_of_rest()
            return super().readlines(_size(hint))

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        """Move, but not past the end. The next read decodes only the block that it needs."""
        with self._lock:
            reader, offset = self._reading(), operator.index(offset)
            if not reader.source.seekable:
                raise io.UnsupportedOperation("the underlying file cannot seek")
            if whence == io.SEEK_CUR:
                offset = max(offset + reader.tell(), 0)
            elif whence == io.SEEK_END:
                offset = max(offset + reader.source.content_size, 0)
            elif whence != io.SEEK_SET or offset < 0:
                raise ValueError(f"cannot seek to {offset} with whence={whence}")
            reader.seek(offset)
            return reader.tell()

    def tell(self) -> int:
        with self._lock:
            return self._reader.tell() if self._reader else self._writing().position

    def write(self, data: Buffer, /) -> int:
        with self._lock:
            view = as_bytes(data)
            self._writing().write(view)
            return len(view)

    def flush(self) -> None:
        """End the current block, so that all that was written can be read. This costs size."""
        with self._lock:
            self._check_open()
            if self._writer:
                self._writer.flush()


class _TextFile(io.TextIOWrapper):
    """Passes on to the `BPEFile` what a plain wrapper would hide from it."""

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        if _is_failure(error):
            cast(BPEFile, self.buffer).__exit__(kind, error, traceback)
        self.close()

    def readlines(self, hint: int | None = -1, /) -> list[str]:  # type: ignore[override]
        if _size(hint) <= 0:
            cast(BPEFile, self.buffer)._reading().size_of_rest()
        return super().readlines(_size(hint))


def _size(size: int | None) -> int:
    return -1 if size is None else operator.index(size)


def _is_failure(error: BaseException | None) -> bool:
    """`sys.exit(0)` and the closing of a generator leave a `with` block on purpose."""
    if isinstance(error, SystemExit):
        return bool(error.code)
    return error is not None and not isinstance(error, GeneratorExit)


@overload
def open(
    file: File,
    mode: Literal["r", "rb", "w", "wb", "x", "xb", "a", "ab"] = "rb",
    **options: Unpack[Options],
) -> BPEFile: ...
@overload
def open(
    file: File,
    mode: Literal["rt", "wt", "xt", "at"],
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Unpack[Options],
) -> io.TextIOWrapper: ...
@overload
def open(
    file: File,
    mode: str,
    *,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    **options: Unpack[Options],
) -> BPEFile | io.TextIOWrapper: ...
def open(
    file: File,
    mode: str = "rb",
    *,
    level: int = DEFAULT_LEVEL,
    threads: int = 1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    max_output_size: OutputLimit = ...,
) -> BPEFile | io.TextIOWrapper:
    """Open a `BPEFile` or, with "t" in `mode`, a text file over one, as `lzma.open` does."""
    options: Options = {"level": level, "threads": threads, "max_output_size": max_output_size}
    if "t" not in mode:
        if (encoding, errors, newline) != (None, None, None):
            raise ValueError("encoding, errors and newline need a text mode, such as 'rt'")
        return BPEFile(file, mode, **options)
    if "b" in mode:
        raise ValueError(f"mode cannot be both text and binary: {mode!r}")
    encoding = io.text_encoding(encoding)
    io.TextIOWrapper(io.BytesIO(), encoding, errors, newline)  # Fails before the file is touched.
    binary = BPEFile(file, mode.replace("t", "", 1), **options)
    return _TextFile(cast(IO[bytes], binary), encoding, errors, newline)
