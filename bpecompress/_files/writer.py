"""Writes content to a file, and never takes back what was flushed."""

import io
import os
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO

from bpecompress._errors import BPEError, CorruptDataError
from bpecompress._files import locks
from bpecompress._files.streams import Window, counting_write, is_seekable
from bpecompress._files.tail import find_mend, plan_mend
from bpecompress._frames.writer import FrameWriter


class ContentWriter:
    def __init__(self, file: IO[bytes], level: int, threads: int, append: bool) -> None:
        self._file, self._appends = file, append
        self._frames = FrameWriter(counting_write(file), level, threads)
        self._locked: int | None = None  # The descriptor on which we hold the file's lock.
        self._start: int | None = None  # Where our first frame starts, if the file can seek.
        self._flushed_size = 0  # Of the bytes sent when the file was last flushed.
        self._is_busy = False  # During a call, which a signal handler may interrupt with another.
        self._has_gap = False  # A write raised, so only part of its data may have been accepted.
        self._is_exiting = False
        self._is_disowned = False
        if not is_seekable(file):
            return
        try:
            self._take_turn()
            self._start = file.tell()
        except BaseException:
            self._release()
            raise

    @property
    def position(self) -> int:
        return self._frames.position

    def write(self, data: memoryview | bytes) -> None:
        if self._is_busy or self._is_disowned:
            raise self._refusal()
        try:
            self._is_busy = True
            if self._frames.builder.is_in_doubt:
                self._settle_doubt()
            self._frames.write(data)
            if self._frames.is_closed:  # By a signal handler, perhaps before it had the data.
                raise ValueError("I/O operation on closed file")
            if self._is_exiting:
                self._save(complete=True)
            elif self._frames.builder.sent_size != self._flushed_size:
                self._flush_file()  # A forked child would write the file's own buffer again.
        except BaseException:
            self._has_gap = True
            raise
        finally:
            self._is_busy = False

    def flush(self) -> None:
        if self._is_busy:
            raise self._refusal()
        if not self._is_disowned:
            try:
                self._is_busy = True
                self._save(complete=False)
            finally:
                self._is_busy = False

    def prepare_for_exit(self) -> None:
        """Make the file complete, now and after each further write: no `close` may come."""
        self._is_exiting = True
        if not self._is_disowned:
            self._save(complete=True)

    def disown(self) -> None:
        """Leave the file alone from now on: this is a forked child of its writer."""
        self._is_disowned, self._locked = True, None

    def close(self, complete: bool) -> None:
        """Save all that was accepted. Unless it is `complete`, a new file gets no end marker."""
        self._has_gap |= self._is_busy
        self._is_busy = True
        try:
            if not self._is_disowned:
                self._save_for_good(complete)
        finally:
            self._release()
            self._is_busy = False
        if complete and self._has_gap and not (self._appends or self._is_disowned):
            raise OSError("an earlier write failed, so the file is left incomplete")

    def _save_for_good(self, complete: bool) -> None:
        try:
            try:
                self._save(complete or self._appends)
            except BaseException:
                # The cause may have been a signal or a passing fault, and there is no later chance.
                with suppress(Exception):
                    self._save(complete or self._appends)
                raise
        except BaseException as error:
            if self._appends and self._start is not None:
                with suppress(OSError, BPEError), self._readable_file() as file:
                    if file:  # A block that did not fit makes way for the end marker.
                        plan_mend(Window(file, self._start)).apply(file, self._start)
            # A failure to save must not hide the exception that is leaving a `with` block.
            if complete or not isinstance(error, Exception):
                raise
            warnings.warn(f"not all that was written was saved: {error}", RuntimeWarning, 5)

    def _save(self, complete: bool) -> None:
        builder = self._frames.builder
        if builder.is_in_doubt:
            self._settle_doubt()
        self._frames.flush()
        wants_marker = builder.is_in_frame or not builder.sent_size
        if complete and wants_marker and (self._appends or not self._has_gap):
            self._frames.finish()
        self._flush_file()

    def _flush_file(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()
        self._flushed_size = self._frames.builder.sent_size

    def _settle_doubt(self) -> None:
        """Find out how much the file took of a write that raised, if that can be known."""
        builder = self._frames.builder
        if self._start is not None:
            builder.confirm(self._file.tell() - self._start - builder.sent_size)
        elif isinstance(self._file, io.RawIOBase):
            builder.confirm(0)  # A raw file reports a short write, and raises only for none.

    def _refusal(self) -> Exception:
        if self._is_disowned:
            return OSError("the file belongs to the process that opened it; open it again here")
        return RuntimeError("a signal handler may close a file during a write, and do no more")

    def _take_turn(self) -> None:
        """Lock the file and, to append, go to its end. The lock shows that its writer is alive."""
        descriptor = _descriptor(self._file)
        if not self._appends:
            if descriptor is not None and locks.lock_if_free(descriptor):
                self._locked = descriptor
            return
        name = getattr(self._file, "name", None)
        if descriptor is not None and locks.lock(descriptor, name):
            self._locked = descriptor
        with self._readable_file() as file:
            if file and (mend := find_mend(Window(file))):
                if self._locked != descriptor:
                    raise CorruptDataError(
                        "the file is unfinished, and without locks its writer may be alive",
                        mend.keep,
                    )
                if mend.dropped:
                    dropped = f"{mend.dropped:,} bytes that its last writer left torn"
                    warnings.warn(f"{name or 'the file'}: dropping {dropped}", RuntimeWarning, 5)
                mend.apply(file)
        self._file.seek(0, io.SEEK_END)

    @contextmanager
    def _readable_file(self) -> Iterator[IO[bytes] | None]:
        """The file, or the same one opened again by its name, or None if it cannot be read."""
        if _succeeds(lambda: self._file.read(0)):
            yield self._file
        elif _succeeds(lambda: _require_same_file(self._file)):
            self._flush_file()
            with open(self._file.name, "a+b", 0) as again:
                yield again
        else:
            yield None

    def _release(self) -> None:
        self._frames.close()
        descriptor, self._locked = self._locked, None
        if descriptor is not None and descriptor == _descriptor(self._file):
            locks.unlock(descriptor)


def _descriptor(file: IO[bytes]) -> int | None:
    """Only of a file that has a name: asking a spooled one would move it to disk."""
    with suppress(OSError, AttributeError, ValueError):
        return None if file.name is None else file.fileno()
    return None


def _require_same_file(file: IO[bytes]) -> None:
    path = os.fspath(file.name)
    if not (os.path.samestat(os.stat(path), os.fstat(file.fileno())) and os.access(path, os.R_OK)):
        raise FileNotFoundError(path)


def _succeeds(attempt: Callable[[], object]) -> bool:
    with suppress(OSError, AttributeError, TypeError, ValueError):
        attempt()
        return True
    return False
