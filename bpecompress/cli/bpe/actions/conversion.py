"""What the actions that write an output share, `--rm` included."""

import os
import stat
from abc import abstractmethod
from collections import Counter
from collections.abc import Generator
from contextlib import ExitStack, closing
from itertools import chain
from typing import IO, ClassVar, NamedTuple

from bpecompress._files.atomic import rewind_to_disk
from bpecompress._files.locks import turn_to_replace
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.actions.action import Action, count
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.bpe.sources import CHANGED, Source, Sources
from bpecompress.cli.bpe.targets import Target, Targets
from bpecompress.cli.terminal import FAILURES, Refusal, describe

_SMALL_FILE = 512 << 10  # Threads would gain little within such a file.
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
        done = total_read = total_written = 0
        with self._targets.turn(), closing(self._outcomes()) as outcomes:
            for job, outcome in zip(self._plan.jobs, outcomes, strict=True):
                self._report(job, outcome)
                done += not outcome.has_failed
                total_read += outcome.read
                total_written += outcome.written
        failed = len(self._plan.jobs) - done
        return f"{count(done, 'file')}, {self._sizes(total_read, total_written)}", failed

    def _report(self, job: Job, outcome: Outcome) -> None:
        if outcome.message:
            self._say(f"{job.name}: {outcome.message}")
        if self._options.verbose and not outcome.has_failed:
            sizes = self._sizes(outcome.read, outcome.written)
            self._say(f"{job.name}: {sizes} to {job.target_name}")

    def _outcomes(self) -> Generator[Outcome, None, None]:
        """One for each job, in order. Other processes do the small files, if there are many."""
        jobs, shared = self._plan.jobs, self._jobs_to_share()
        processes = min(self._threads, len(shared) // _FILES_FOR_A_PROCESS)
        if processes < 2:
            yield from map(self._attempt, jobs)
            return
        from copy import copy

        from bpecompress.cli.bpe.processes import map_in_processes

        helper = copy(self)  # It has one thread, and leaves the progress bar to this process.
        helper._threads = 1
        helper._sources = Sources(ProgressBar("", None, wanted=False), [], self.reads_compressed)
        killed = Outcome(0, 0, "may not be done: the process that had it was killed", True)
        results = map_in_processes(helper._attempt, shared, processes, killed, self._report)
        with closing(results):
            # The processes start here, before a large file starts threads.
            outcomes, their_jobs = chain([next(results)], results), set(shared)
            for job in jobs:
                if job in their_jobs:
                    self._sources.pass_over(job)
                    yield next(outcomes)
                else:
                    yield self._attempt(job)

    def _jobs_to_share(self) -> list[Job]:
        """The small files, unless the order of the jobs could matter.

        It could if an output is also another output or a source, which with -f may hide behind two
        names. A pipe could take the place of a closed standard input. And removing one name of a
        file changes its others.
        """
        jobs = self._plan.jobs
        if not self.may_use_processes or self._options.force or STANDARD in self._options.files:
            return []
        if len({path for job in jobs for path in (job.source, job.target)}) < 2 * len(jobs):
            return []
        names = Counter(job.identity for job in jobs)
        return [j for j in jobs if j.is_regular and j.size < _SMALL_FILE and names[j.identity] == 1]

    def _attempt(self, job: Job) -> Outcome:
        try:
            return self._convert(job)
        except BrokenPipeError:
            raise
        except FAILURES as error:
            return Outcome(0, 0, describe(error, job.source) + self._advice(error), True)

    def _convert(self, job: Job) -> Outcome:
        remove = self._options.remove and job.source != STANDARD
        with ExitStack() as turn, self._sources.open(job) as source:
            # A failure inside this block discards the output, and one after it keeps the output.
            with self._targets.open(job, source) as target:
                written = self._write(source, target)
                read = source.count
                removable = (
                    remove and target.is_new_file and stat.S_ISREG(os.lstat(job.source).st_mode)
                )
                if removable:
                    self._verify(source, target.file)
            if removable:  # The lock is taken late, so that appenders never wait long for it.
                turn.enter_context(turn_to_replace(job.source))
            if source.has_changed() or (removable and not _is_untouched(source, job)):
                kept = ", so it is kept" if remove else ""
                raise Refusal(f"{CHANGED} ({job.target_name} has what was read){kept}")
            if removable:
                source.close()  # Windows cannot remove a file that is open.
                os.unlink(job.source)
        if remove and not removable and not self._options.quiet:
            return Outcome(read, written, "kept, since --rm needs a regular file on both sides")
        return Outcome(read, written)

    def _verify(self, source: Source, output: IO[bytes]) -> None:
        rewind_to_disk(output)
        source.seek(0)
        if not self._matches(source, output) and not source.has_changed():
            raise Refusal("the output does not match it, so it is kept")

    def _sizes(self, read: int, written: int) -> str:
        raw, compressed = (written, read) if self.reads_compressed else (read, written)
        return f"{read:,} -> {written:,} bytes (ratio {raw / max(compressed, 1):.2f})"


def _is_untouched(source: Source, job: Job) -> bool:
    """Whether nothing has been done to the file, and no other has taken its name.

    Both times come from `fstat`, since on Windows `lstat` gives the time of creation instead.
    """
    before, now = source.status, os.fstat(source.fileno())
    return now.st_ctime_ns == before.st_ctime_ns and os.path.samestat(os.lstat(job.source), before)
