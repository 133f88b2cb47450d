"""Opens what `bpe` reads."""

import os
import stat
from collections.abc import Callable
from typing import Any

from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.pipes import WaitingFile
from bpecompress.cli.terminal import Refusal

CHANGED = "changed while it was read"


class Source(WaitingFile):
    """Counts what is read, for the progress bar and the totals, and notices a change."""

    def __init__(self, file: str | int, on_read: Callable[[int], None]) -> None:
        super().__init__(file, closefd=isinstance(file, str))
        self.status = os.fstat(self.fileno())  # It is taken before the first read.
        self.count = 0
        self._on_read = on_read

    def read(self, size: int | None = -1, /) -> bytes:
        if size is None or size < 0:
            return self.readall()
        data = super().read(size)
        self._count(len(data))
        return data

    def readinto(self, buffer: Any, /) -> int:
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

    def open(self, job: Job) -> Source:
        is_standard = job.source == STANDARD
        if is_standard and self._compressed and os.isatty(0):
            raise Refusal("will not read compressed data from a terminal; see bpe --help")
        before, self._done = self._done, self._done + job.size

        def show(count: int) -> None:
            self._bar.update(before + min(count, job.size or count), job.name, self._total)

        return Source(0 if is_standard else job.source, show)
