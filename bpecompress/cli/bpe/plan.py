"""Which files a run takes, and where each one's output goes."""

import os
import stat
from collections.abc import Callable
from typing import NamedTuple

from bpecompress._permissions import is_folder
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.terminal import Refusal, describe

STANDARD = "-"


class Job(NamedTuple):
    source: str
    target: str
    size: int  # It is 0 if it is not known.
    identity: tuple[int, int] | None  # The source's device and inode identify it under any name.
    is_regular: bool = False

    @property
    def name(self) -> str:
        return "standard input" if self.source == STANDARD else self.source

    @property
    def target_name(self) -> str:
        return "standard output" if self.target == STANDARD else self.target


class Skipped(NamedTuple):
    name: str
    reason: str
    is_left_out: bool = False  # The user may take it for done, so even a quiet run counts it.


class Plan(NamedTuple):
    jobs: list[Job]
    folders: dict[str, list[str]]  # These are to be made, parents first, each to mirror its list.
    skipped: list[Skipped]
    failures: list[tuple[str, str]]  # Each is a name and a reason.
    table: tuple[int, int] | None  # The identity of the table in use.

    @property
    def inputs(self) -> set[tuple[int, int] | None]:
        """The identities of the files that no output may replace."""
        return {self.table, *(job.identity for job in self.jobs)}


def identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def has_suffix(path: str, suffix: str) -> bool:
    return path.endswith(suffix) and os.path.basename(path) != suffix


class Planner:
    """All folders are listed before anything is written, so a run never meets its own output."""

    def __init__(
        self, options: Options, compressed: bool, target_of: Callable[[str, str], str]
    ) -> None:
        """`compressed` says whether the run reads compressed files."""
        self._options, self._compressed, self._target_of = options, compressed, target_of
        table = identity(os.stat(options.table_path)) if options.table_path else None
        self._plan = Plan([], {}, [], [], table)

    def make_plan(self) -> Plan:
        for name in self._options.files:
            try:
                self._add_argument(name)
            except (OSError, Refusal) as error:
                self._plan.failures.append((name, describe(error, name)))
        return self._plan

    def _add_argument(self, name: str) -> None:
        if name == STANDARD:
            self._plan.jobs.append(Job(name, self._options.output or STANDARD, 0, None))
        elif not stat.S_ISDIR((status := os.stat(name)).st_mode):
            self._add_file(name, os.path.basename(name), status)
        elif self._options.recursive:
            self._add_tree(name)
        else:
            raise Refusal("is a folder; use -r for each file in it, or bpetar for one archive")

    def _add_file(self, path: str, relative: str, status: os.stat_result) -> None:
        if identity(status) == self._plan.table:
            # If it were compressed with itself and removed, nothing could be read again.
            self._plan.skipped.append(Skipped(path, "table in use", is_left_out=True))
            return
        target = self._target_of(path, relative)
        is_regular = stat.S_ISREG(status.st_mode)
        self._plan.jobs.append(Job(path, target, status.st_size, identity(status), is_regular))

    def _add_tree(self, root: str) -> None:
        plan, mirror, suffix = self._plan, self._options.output_dir, self._options.suffix
        avoided = identity(os.stat(mirror)) if mirror and os.path.isdir(mirror) else None
        is_mirrored = bool(mirror) and identity(os.stat(root)) != avoided
        waiting = [(root, "")]
        while waiting:
            path, relative = waiting.pop()
            try:
                status = os.lstat(path) if relative else os.stat(path)
                if is_folder(status) and relative and identity(status) == avoided:
                    plan.skipped.append(Skipped(path, "output folder"))
                elif is_folder(status):
                    if mirror:
                        plan.folders.setdefault(os.path.join(mirror, relative), []).append(path)
                    names = sorted(os.listdir(path), reverse=True)
                    inside, mirrored = os.path.join(path, ""), os.path.join(relative, "")
                    waiting += [(inside + name, mirrored + name) for name in names]
                elif not stat.S_ISREG(status.st_mode):
                    plan.skipped.append(Skipped(path, "link or special file", is_left_out=True))
                elif self._compressed and not has_suffix(path, suffix):
                    plan.skipped.append(Skipped(path, f"not {suffix}", is_left_out=is_mirrored))
                elif not (self._compressed or is_mirrored) and has_suffix(path, suffix):
                    plan.skipped.append(Skipped(path, f"already {suffix}"))
                else:
                    self._add_file(path, relative, status)
            except OSError as error:
                plan.failures.append((path, describe(error, path)))
