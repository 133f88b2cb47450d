"""Opens what `bpe` reads."""

import io
import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO, Any

from bpecompress._files.streams import Window
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.terminal import Refusal


class Source(io.FileIO):
    """Counts what is read, for the progress bar and the totals."""

    count = 0
    on_read: Callable[[int], None]

    def read(self, size: int | None = -1, /) -> Any:
        data = super().read(size)
        self.count += len(data or b"")
        self.on_read(self.count)
        return data


class Sources:
    def __init__(self, bar: ProgressBar, jobs: list[Job], compressed: bool) -> None:
        self._bar, self._compressed = bar, compressed
        self._done, self._total = 0, sum(job.size for job in jobs) or None

    def open(self, job: Job) -> Source:
        is_standard = job.source == STANDARD
        if is_standard and self._compressed and os.isatty(0):
            raise Refusal("will not read compressed data from a terminal; see bpe --help")
        source = Source(0 if is_standard else job.source, closefd=not is_standard)
        before, self._done = self._done, self._done + job.size
        source.on_read = lambda count: self._bar.update(
            before + min(count, job.size or count), job.name, self._total
        )
        return source


@contextmanager
def whole_window(source: IO[bytes]) -> Iterator[Window]:
    """Random access to the rest of `source`. A pipe is first copied to a temporary file."""
    if source.seekable():
        yield Window(source, source.tell())
        return
    import shutil
    import tempfile

    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(source, copy)
        yield Window(copy)
