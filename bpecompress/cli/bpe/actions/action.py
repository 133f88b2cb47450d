"""What all actions share: the plan, the sources, and the totals at the end."""

from abc import ABC, abstractmethod
from typing import ClassVar

from bpecompress._frames.heap import reuse_freed_memory
from bpecompress._progress import ProgressBar
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import Planner, Skipped
from bpecompress.cli.bpe.sources import Sources
from bpecompress.cli.resources import MEMORY_TO_DECODE, threads_that_fit
from bpecompress.cli.tables import load_table
from bpecompress.cli.terminal import say


class Action(ABC):
    """One run of the command."""

    reads_compressed: ClassVar[bool] = True

    def __init__(self, options: Options, bar: ProgressBar) -> None:
        self._options, self._bar = options, bar
        if self.reads_compressed:
            reuse_freed_memory()
        options.table = load_table(options.table_path)
        self._plan = Planner(options, self.reads_compressed, self._target_of).make_plan()
        self._sources = Sources(bar, self._plan.jobs, self.reads_compressed)
        self._threads = options.threads or threads_that_fit(self._memory_of_thread())

    def run(self) -> int:
        """Returns the exit status."""
        options, plan = self._options, self._plan
        totals, failed = self._run_jobs()
        for name, cause in plan.failures:
            self._say(f"{name}: {cause}")
        failed += len(plan.failures)
        if (options.recursive or len(options.files) > 1) and not (options.quiet or options.json):
            if options.verbose:
                for name, reason, _ in plan.skipped:
                    self._say(f"{name}: skipped: {reason}")
            totals += f"; {failed} failed" if failed else ""
            self._say("; ".join([totals, *_counts(plan.skipped)]))
        elif left_out := [skipped for skipped in plan.skipped if skipped.is_left_out]:
            self._say("; ".join(_counts(left_out)))
        return 1 if failed else 0

    @abstractmethod
    def _target_of(self, path: str, relative: str) -> str:
        """Where the output for `path` goes. A mirror of its folder would hold it at `relative`."""

    @abstractmethod
    def _run_jobs(self) -> tuple[str, int]:
        """Returns the totals in words, and how many files failed."""

    def _memory_of_thread(self) -> int:
        return MEMORY_TO_DECODE

    def _say(self, message: str) -> None:
        self._bar.close()
        say("bpe", message)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _counts(skipped: list[Skipped]) -> list[str]:
    by_reason: dict[str, list[str]] = {}
    for name, reason, _ in skipped:
        by_reason.setdefault(reason, []).append(name)
    return [
        f"skipped {len(names)} {reason} ({names[0]}{', ...' if names[1:] else ''})"
        for reason, names in by_reason.items()
    ]
