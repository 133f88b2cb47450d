"""What the actions that write an output share, `--rm` included."""

import os
import stat
from abc import abstractmethod
from collections.abc import Generator
from contextlib import closing
from functools import partial
from itertools import chain
from typing import IO, ClassVar, NamedTuple

from bpecompress._atomic import Sync, sync_file
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.actions.action import Action, count
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.bpe.sources import CHANGED, Source, Sources
from bpecompress.cli.bpe.targets import Target, Targets
from bpecompress.cli.terminal import FAILURES, Refusal, describe

_SMALL_FILE = 512 << 10  # No level has more than one thread's work in such a file.
_FILES_FOR_A_PROCESS = 128  # Fewer would not repay starting it.


class Outcome(NamedTuple):
    read: int
    written: int
    message: str = ""
    has_failed: bool = False


class Conversion(Action):
    may_use_processes: ClassVar[bool] = hasattr(os, "fork")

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
        failed = total_read = total_written = 0
        with closing(self._outcomes()) as outcomes:
            for job, outcome in zip(self._plan.jobs, outcomes, strict=True):
                if outcome.message:
                    self._say(f"{job.name}: {outcome.message}")
                if outcome.has_failed:
                    failed += 1
                    continue
                read, written = outcome.read, outcome.written
                total_read, total_written = total_read + read, total_written + written
                if self._options.verbose:
                    self._say(f"{job.name}: {self._sizes(read, written)} to {job.target_name}")
        done = len(self._plan.jobs) - failed
        return f"{count(done, 'file')}, {self._sizes(total_read, total_written)}", failed

    def _outcomes(self) -> Generator[Outcome, None, None]:
        """One for each job, in order. Other processes do the small files, if there are many."""
        jobs = self._plan.jobs
        small = [job for job in jobs if job.is_regular and job.size < _SMALL_FILE]
        processes = min(self._threads, len(small) // _FILES_FOR_A_PROCESS)
        if processes < 2 or not (self.may_use_processes and self._are_independent(jobs)):
            yield from (self._attempt(job, self._sources) for job in jobs)
            return
        from bpecompress.cli.bpe.processes import map_in_processes

        unseen = Sources(ProgressBar("", None, wanted=False), small, self.reads_compressed)
        attempt = partial(self._attempt, sources=unseen)
        with closing(map_in_processes(attempt, small, processes)) as shared:
            first = next(shared)  # The processes start here, before a large file starts threads.
            outcomes, is_shared = chain([first], shared), set(small)
            for job in jobs:
                if job in is_shared:
                    self._sources.pass_over(job)
                    yield next(outcomes)
                else:
                    yield self._attempt(job, self._sources)

    def _are_independent(self, jobs: list[Job]) -> bool:
        """With -f, two names of one output could replace each other unnoticed."""
        sources, targets = {job.source for job in jobs}, {job.target for job in jobs}
        return not self._options.force and len(sources) == len(targets) == len(jobs)

    def _attempt(self, job: Job, sources: Sources) -> Outcome:
        try:
            return self._convert(job, sources)
        except BrokenPipeError:
            raise
        except FAILURES as error:
            return Outcome(0, 0, describe(error, job.source) + self._advice(error), True)

    def _convert(self, job: Job, sources: Sources) -> Outcome:
        remove = self._options.remove and job.source != STANDARD
        # A failure inside this block discards the output, and one after it keeps the output.
        with sources.open(job) as source, self._targets.open(job, source) as target:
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
            return Outcome(read, written, "kept, since --rm needs a regular file on both sides")
        return Outcome(read, written)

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
