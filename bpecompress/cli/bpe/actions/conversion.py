"""What the actions that write an output share, `--rm` included."""

import os
import stat
from abc import abstractmethod
from typing import IO

from bpecompress._atomic import Sync, sync_file
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.actions.action import Action, count
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.bpe.sources import CHANGED, Source
from bpecompress.cli.bpe.targets import Target, Targets
from bpecompress.cli.terminal import FAILURES, Refusal, describe


class Conversion(Action):
    def __init__(self, options: Options, bar: ProgressBar) -> None:
        super().__init__(options, bar)
        self._targets = Targets(options, self._plan, compressed=not self.reads_compressed)

    @abstractmethod
    def _output_name(self, path: str) -> str:
        """The name that an output gets from its source."""

    @abstractmethod
    def _write(self, source: Source, target: Target) -> int:
        """Write the whole output, and return its size."""

    @abstractmethod
    def _matches(self, source: IO[bytes], output: IO[bytes]) -> bool:
        """Read both files, and check that one decodes to the other."""

    def _advice(self, error: BaseException) -> str:
        """What to add to the message about a file that failed."""
        return ""

    def _target_of(self, path: str, relative: str) -> str:
        options = self._options
        if options.stdout or options.output:
            return options.output or STANDARD
        folder = options.output_dir
        name = self._output_name(os.path.join(folder, relative) if folder else path)
        return os.path.join(os.curdir, name) if name == STANDARD else name

    def _run_jobs(self) -> tuple[str, int]:
        done = failed = total_read = total_written = 0
        for job in self._plan.jobs:
            try:
                read, written = self._convert(job)
            except BrokenPipeError:
                raise
            except FAILURES as error:
                self._say(f"{job.name}: {describe(error, job.source)}{self._advice(error)}")
                failed += 1
                continue
            done, total_read, total_written = done + 1, total_read + read, total_written + written
            if self._options.verbose:
                self._say(f"{job.name}: {self._sizes(read, written)} to {job.target_name}")
        return f"{count(done, 'file')}, {self._sizes(total_read, total_written)}", failed

    def _convert(self, job: Job) -> tuple[int, int]:
        """Returns the bytes read and the bytes written."""
        remove = self._options.remove and job.source != STANDARD
        # A failure inside this block discards the output, and one after it keeps the output.
        with self._sources.open(job) as source, self._targets.open(job, source) as target:
            written = self._write(source, target)
            read = source.count
            removable = remove and target.is_new_file and stat.S_ISREG(os.lstat(job.source).st_mode)
            if removable:
                self._verify(source, target.file)
            has_changed = source.has_changed()
        if has_changed or (removable and _version(os.lstat(job.source)) != _version(source.status)):
            kept = ", so it is kept" if remove else ""
            raise Refusal(f"{CHANGED} ({job.target_name} has what was read){kept}")
        if removable:
            os.unlink(job.source)
        elif remove and not self._options.quiet:
            self._say(f"{job.name}: kept, since --rm needs a regular file on both sides")
        return read, written

    def _verify(self, source: Source, output: IO[bytes]) -> None:
        sync_file(output, Sync.ALWAYS)
        if hasattr(os, "posix_fadvise"):  # The disk must answer, and not the cache.
            os.posix_fadvise(output.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        source.seek(0)
        output.seek(0)
        if not self._matches(source, output) and not source.has_changed():
            raise Refusal("the output does not match it, so it is kept")

    def _sizes(self, read: int, written: int) -> str:
        raw, compressed = (written, read) if self.reads_compressed else (read, written)
        return f"{read:,} -> {written:,} bytes (ratio {raw / max(compressed, 1):.2f})"


def _version(status: os.stat_result) -> tuple[int, ...]:
    """This differs if anything has been done to a file, or another has taken its name."""
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
