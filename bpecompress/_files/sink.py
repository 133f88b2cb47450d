"""The file that frames go to: its lock, its torn end, its truncation, and how much it has taken."""

import io
import os
import stat
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, cast

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import CorruptDataError
from bpecompress._files import locks
from bpecompress._files.streams import Window, counting_write, is_seekable
from bpecompress._files.tail import apply_mend, find_mend
from bpecompress._frames.torn_end import plan_mend

_TORN = "that its last writer left torn"
_ZEROED = "of zeros after its last whole frame, which may have been frames that are lost"


class Sink:
    def __init__(self, file: IO[bytes], is_callers: bool, table: SharedTable | None) -> None:
        """`is_callers` says that the file was passed in, and not opened by us from a path.

        `table` is that of the frames, which are verified before a torn end is mended.
        """
        self._file = self._target = file
        self._is_callers, self.table = is_callers, table
        if type(file) in (io.BufferedWriter, io.BufferedRandom):
            # Writes go past the buffer. If one raised there, nothing could tell how much a pipe
            # had taken, and a signal handler that runs inside one cannot use the file.
            self._target = cast(IO[bytes], cast(io.BufferedWriter, file).raw)
        self.start: int | None = None  # Where our first frame starts, if the file can seek.
        self._locked: int | None = None  # The descriptor on which we hold the file's lock.
        self._end: int | None = None  # Where our last frame ends, once the turn is over.
        # Devices and some mounted stores report a size that does not follow the writes.
        self._tells_its_size = False

    def sender(self) -> Callable[[bytes], int | None]:
        """A raw file is called directly, so that no signal handler can come between."""
        return self._target.write if isinstance(self._target, io.RawIOBase) else self._write

    def _write(self, data: bytes) -> int | None:
        taken = counting_write(self._file)(data)
        if self._end is not None and self._file.tell() == self._end + (taken or 0):
            # A signal handler closed the file just before this write, and sent the bytes itself.
            self._file.seek(self._end)
            self._file.truncate(self._end)
        return taken

    def clear_the_way(self) -> None:
        """What the caller has put in the file's buffer comes before our next write."""
        if self._target is not self._file:
            self._file.flush()

    def flush(self) -> None:
        if hasattr(self._file, "flush"):
            self._file.flush()

    def taken_after(self, sent_size: int) -> int | None:
        """How much the file took of a write that raised, if that can be known."""
        if self.start is not None:
            return max(self._file.tell() - self.start - sent_size, 0)
        # A raw file reports a short write, and raises only if it took nothing.
        return 0 if isinstance(self._target, io.RawIOBase) else None

    def take_turn(self, append: bool) -> None:
        """Lock the file and, to append, go to its end. The lock shows that its writer is alive."""
        if not is_seekable(self._file):
            return
        descriptor, goes_to_end = _descriptor(self._file), append
        if descriptor is not None:
            goes_to_end = append or locks.writes_at_end(descriptor)
            self._tells_its_size = append and stat.S_ISREG(os.fstat(descriptor).st_mode)
            self._locked = descriptor  # Set first, so that no exception can leave the lock behind.
            if not self._lock(descriptor, wait=goes_to_end):
                self._locked = None
        if append:
            self._mend_torn_end(may_be_in_use=self._locked != descriptor)
        if goes_to_end:
            self._file.seek(0, io.SEEK_END)
        self.start = self._file.tell()

    def _lock(self, descriptor: int, wait: bool) -> bool:
        if not wait:
            return locks.lock_if_free(descriptor)
        if self._is_callers:
            return locks.wait_for_turn(self._file, self._file.name)
        return locks.lock(descriptor, self._file.name)

    def was_truncated(self, sent_size: int) -> bool:
        """Whether the file no longer holds all that was sent."""
        if self.start is None or not isinstance(self._target, io.FileIO):
            return False
        size, end = os.fstat(self._target.fileno()).st_size, self.start + sent_size
        self._tells_its_size |= size >= end > 0
        return self._tells_its_size and size < end

    def missed_its_place(self, sent_size: int) -> bool:
        """Whether the last write came after a truncation, and so went to the file's new end."""
        return self.was_truncated(sent_size) and self._file.tell() < (self.start or 0) + sent_size

    def start_over(self, stray_size: int) -> None:
        """Go to the end of a truncated file. `stray_size` bytes were written after the cut."""
        if 0 < self._file.seek(0, io.SEEK_END) <= stray_size:
            self._file.truncate(0)
        self._mend_torn_end(may_be_in_use=False)
        self.start = self._file.seek(0, io.SEEK_END)

    def end_turn(self, sent_size: int) -> None:
        self._end = None if self.start is None else self.start + sent_size
        descriptor, self._locked = self._locked, None
        if descriptor is not None and descriptor == _descriptor(self._file):
            locks.unlock(descriptor)

    def disown(self) -> None:
        """A forked child shares its parent's lock, and must not give it up."""
        self._locked = None

    def mend_own_end(self) -> None:
        """A block that did not fit makes way for the end marker."""
        if self.start is not None:
            with self._readable_file() as file:
                if file:
                    apply_mend(plan_mend(Window(file, self.start), self.table), file, self.start)

    def _mend_torn_end(self, may_be_in_use: bool) -> None:
        with self._readable_file() as file:
            if file and (mend := find_mend(Window(file), self.table)):
                if may_be_in_use:
                    raise CorruptDataError(
                        "the file is unfinished, and without locks its writer may be alive",
                        mend.keep,
                    )
                if mend.dropped:
                    dropped = f"{mend.dropped:,} bytes {_ZEROED if mend.drops_zeros else _TORN}"
                    name = getattr(self._file, "name", None) or "the file"
                    warnings.warn(f"{name}: dropping {dropped}", RuntimeWarning, 6)
                apply_mend(mend, file)

    @contextmanager
    def _readable_file(self) -> Iterator[IO[bytes] | None]:
        """The file, or the same one opened again by its name, or None if it cannot be read."""
        if _succeeds(lambda: self._file.read(0)):
            yield self._file
        elif _succeeds(lambda: _require_same_file(self._file)):
            self.flush()
            with open(self._file.name, "a+b", 0) as again:
                yield again
        else:
            yield None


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
