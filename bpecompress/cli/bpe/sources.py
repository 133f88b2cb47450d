"""Opens what `bpe` reads."""

import os
import stat
from collections.abc import Callable
from typing import Any

from bpecompress._files.streams import is_seekable
from bpecompress._format import MAGIC, SUFFIX
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.chunks import chunks_of
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.pipes import WaitingFile, is_terminal
from bpecompress.cli.terminal import Refusal

CHANGED = "changed while it was read"


class Source(WaitingFile):
    """Counts what is read, for the progress bar and the totals, and notices a change."""

    def __init__(self, file: str | int, on_read: Callable[[int], None] = lambda _: None) -> None:
        super().__init__(file, closefd=isinstance(file, str))
        self.status = os.fstat(self.fileno())  # It is taken before the first read.
        self.count = 0
        self._on_read = on_read
        self._unread = b""  # `is_plain` took these from a pipe, and the next reads return them.

    def is_plain(self) -> bool:
        """Whether neither its name nor its first bytes say that it is compressed. Ask it first.

        A file that stops within the magic number is a cut one, unless it is empty.
        """
        if str(self.name).lower().endswith(SUFFIX):
            return False
        head = b""
        while head != MAGIC and MAGIC.startswith(head):
            if not (more := super().read(len(MAGIC) - len(head))):
                break
            head += more
        if is_seekable(self):
            self.seek(-len(head), os.SEEK_CUR)
        else:
            self._unread = head
        return not (head and MAGIC.startswith(head))

    def copy_to(self, take: Callable[[bytes], object]) -> int:
        """Pass on the rest as it arrives, and return the size of all that has been read."""
        for data in chunks_of(self):
            take(data)
        return self.count

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size < 0:
            return self.readall()
        if self._unread:
            data, self._unread = self._unread[:size], self._unread[size:]
        else:
            data = super().read(size)
        self._count(len(data))
        return data

    def readinto(self, buffer: Any, /) -> int:
        if self._unread:
            view = memoryview(buffer).cast("B")
            data = self.read(len(view))
            view[: len(data)] = data
            return len(data)
        size = super().readinto(buffer)
        self._count(size)
        return size

    def has_changed(self) -> bool:
        """Whether its content has. A new name or link, which moves only the ctime, is harmless."""
        before, now = self.status, os.fstat(self.fileno())
        is_same = (before.st_size, before.st_mtime_ns) == (now.st_size, now.st_mtime_ns)
        return stat.S_ISREG(before.st_mode) and not is_same

    def _count(self, size: int) -> None:
        self.count += size
        self._on_read(self.count)


class Sources:
    def __init__(self, bar: ProgressBar, jobs: list[Job], compressed: bool) -> None:
        self._bar, self._compressed = bar, compressed
        self._done, self._total = 0, sum(job.size for job in jobs) or None

    def pass_over(self, job: Job) -> None:
        """Count a file that another process reads."""
        self._done += job.size
        self._bar.update(self._done, job.name, self._total)

    def open(self, job: Job) -> Source:
        is_standard = job.source == STANDARD
        if is_standard and self._compressed and is_terminal(0):
            raise Refusal("will not read compressed data from a terminal; see bpe --help")
        before, self._done = self._done, self._done + job.size

        def show(count: int) -> None:
            self._bar.update(before + min(count, job.size or count), job.name, self._total)

        return Source(0 if is_standard else job.source, show)
