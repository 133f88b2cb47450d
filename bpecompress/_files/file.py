"""`BPEFile`."""

import io
import operator
import os
import sys
import threading
import warnings
import weakref
from contextlib import ExitStack, suppress
from functools import cache
from types import TracebackType
from typing import IO

from bpecompress import _process
from bpecompress._arguments import (
    Buffer,
    OutputLimit,
    as_bytes,
    as_writable_bytes,
    check_output_size,
)
from bpecompress._core.coders.table_codes.table import SharedTable, usable_table
from bpecompress._files import inbox, lines, locks
from bpecompress._files.reader import ContentReader
from bpecompress._files.sink import Sink
from bpecompress._files.writer import ContentWriter
from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress._frames.recipe import DEFAULT_WINDOW, make_recipe
from bpecompress._frames.threads import thread_count

Path = str | bytes | os.PathLike[str] | os.PathLike[bytes]
File = Path | IO[bytes]


class BPEFile(io.BufferedIOBase):
    """A `.bpe` file, read or written as its content. It has no `fileno`, so nothing bypasses it.

    `file`, or `filename` as in `lzma`, is a path, or a binary file object that is left open. `mode`
    is "r", "w", "x" or "a", with or without "b". `max_output_size` limits a line, `read()` and
    `readlines()`, as in `decompress`. If an exception leaves a `with` block, all that was written
    is saved: a new file then stays visibly incomplete, and an appended one reads normally.
    """

    __module__ = "bpecompress"
    _reader: ContentReader | None = None
    _writer: ContentWriter | None = None
    _own_file: IO[bytes] | None = None
    _inbox = inbox.Inbox(0)
    name: str

    def __init__(
        self,
        file: File | None = None,
        mode: str = "r",
        *,
        level: int = DEFAULT_LEVEL,
        threads: int = 1,
        parity: float = 0,
        rsyncable: bool = False,
        table: SharedTable | None = None,
        window: int = DEFAULT_WINDOW,
        block_size: int | None = None,
        max_output_size: OutputLimit = ...,
        filename: File | None = None,
    ) -> None:
        self._lock = threading.RLock()
        if file is None:
            file = filename
        elif filename is not None:
            raise TypeError("pass file or filename, not both")
        action = checked_mode(mode).removesuffix("b")
        if action not in ("r", "w", "x", "a"):
            raise ValueError(f"mode must be 'rb', 'wb', 'xb' or 'ab', not {mode!r}")
        # Bad options must fail before the file is touched. A reader takes a table at any level.
        written_with = None if action == "r" else table
        recipe = make_recipe(level, parity, rsyncable, written_with, window, block_size)
        usable_table(table)
        thread_count(threads)
        check_output_size(0, max_output_size, 0)
        self.mode = "rb" if action == "r" else "wb"
        if isinstance(file, str | bytes | os.PathLike):
            file = self._own_file = _open_path(file, action)
        elif file is None or not hasattr(file, "read" if action == "r" else "write"):
            raise TypeError(f"file must be a path or a file object, not {type(file).__name__}")
        if hasattr(file, "name"):
            self.name = file.name
        try:
            if action == "r":
                self._reader = ContentReader(file, threads, max_output_size, table)
            else:
                sink = Sink(file, is_callers=self._own_file is None, table=table)
                self._writer = ContentWriter(sink, recipe, threads, append=action == "a")
                self._inbox = self._writer.inbox
                _writing_files[self] = file
                _finish_with_worker()
        except BaseException:
            self.close()
            raise

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        traceback: TracebackType | None,
    ) -> None:
        self._close(complete=not is_failure(error))

    def close(self) -> None:
        self._close(complete=True)

    def _close(self, complete: bool) -> None:
        """The writer stays in place until it has saved, since a signal handler may close too."""
        with self._lock:
            reader, writer = self._reader, self._writer
            try:
                if writer:
                    writer.finish(complete)
            except BaseException as error:
                is_saved = writer and writer.rescue(complete)
                # A failure to save must not hide the exception that is leaving a `with` block.
                if complete or not isinstance(error, Exception):
                    raise
                if not is_saved:
                    warnings.warn(f"not all that was written was saved: {error}", RuntimeWarning, 3)
            finally:
                self._reader, self._writer, self._inbox = None, None, BPEFile._inbox
                try:
                    if reader:
                        reader.close()
                    elif writer:
                        writer.release()
                        _writing_files.pop(self, None)
                finally:
                    with suppress(ValueError):  # It flushes, which fails if a handler has closed.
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
            reader, size = self._reading(), size_argument(size)
            return reader.read(reader.size_of_rest() if size < 0 else size)

    def read1(self, size: int | None = -1, /) -> bytes:
        """Read from one block. This gets every byte that was flushed, even with no end marker."""
        with self._lock:
            reader, size = self._reading(), size_argument(size)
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
            return self._reading().readline(size_argument(size))

    __next__ = lines.next_binary_line

    def readlines(self, hint: int | None = -1, /) -> list[bytes]:
        with self._lock:
            if size_argument(hint) <= 0:
                self._reading().size_of_rest()
            return super().readlines(size_argument(hint))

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

    write = inbox.write

    def _write_past_inbox(self, data: Buffer) -> int:
        with self._lock:
            view = data if type(data) is bytes else as_bytes(data)
            (self._writer or self._writing()).write(view)
            return len(view)

    def flush(self) -> None:
        """Make all that was written readable. From level 4 on, this costs little size."""
        with self._lock:
            self._check_open()
            if writer := self._writer:
                writer.flush()


def _open_path(path: Path, action: str) -> IO[bytes]:
    """Unbuffered, so that random access reads no more than it needs."""
    if action in ("a", "w"):
        return locks.open_in_turn(path, append=action == "a")
    return open(path, action + "b", 0)


def checked_mode(mode: str) -> str:
    if not isinstance(mode, str):
        raise TypeError(f"mode must be a str, not {type(mode).__name__}")
    return mode


def size_argument(size: int | None) -> int:
    return -1 if size is None else operator.index(size)


def is_failure(error: BaseException | None) -> bool:
    """`sys.exit(0)` and the closing of a generator leave a `with` block on purpose."""
    if isinstance(error, SystemExit):
        return bool(error.code)
    return error is not None and not isinstance(error, GeneratorExit)


# Each holds its inner file from here. In a cycle of garbage, that one could be closed first.
_writing_files: weakref.WeakKeyDictionary[BPEFile, IO[bytes]] = weakref.WeakKeyDictionary()


def _finish_open_files() -> None:
    """Runs at exit, since a file that a module holds is collected only after our code is gone.

    Each stays open, because later exit handlers may still write to it.
    """

    def finish(file: BPEFile) -> None:
        with file._lock:
            if file._writer:
                file._writer.prepare_for_exit()

    with ExitStack() as stack:  # One file's error must not keep the others unfinished.
        for file in list(_writing_files):
            stack.callback(finish, file)


@cache  # Once in a process is enough.
def _finish_with_worker() -> None:
    """A forked `multiprocessing` worker runs no exit handler, only that package's finalizers."""
    if util := sys.modules.get("multiprocessing.util"):

        def add_finalizer(finish: object) -> None:
            util.Finalize(None, finish, exitpriority=-sys.maxsize)

        add_finalizer(_finish_open_files)
        # A worker may open a file as it imports its main module, and drops all finalizers later.
        util.register_after_fork(_finish_open_files, add_finalizer)


def _disown_open_files() -> None:
    """In a forked child, the files that are open for writing are the parent's."""
    _finish_with_worker.cache_clear()
    for file in list(_writing_files):
        file._lock = threading.RLock()  # The thread that held the old one may not exist here.
        if file._writer:
            file._writer.disown()
        if file._own_file:
            file._own_file.close()  # Or the file's lock could outlive a parent that is killed.


_process.at_exit.append(_finish_open_files)
_process.in_forked_child.append(_disown_open_files)
