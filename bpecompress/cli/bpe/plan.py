"""Which files a run takes, and where each one's output goes."""

import os
import stat
from typing import NamedTuple

from bpecompress._permissions import Permissions
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.terminal import Refusal, describe

STANDARD = "-"


class Job(NamedTuple):
    source: str
    target: str
    size: int  # 0 if it is not known.
    identity: tuple[int, int] | None  # Device and inode.

    @property
    def name(self) -> str:
        return "standard input" if self.source == STANDARD else self.source

    @property
    def target_name(self) -> str:
        return "standard output" if self.target == STANDARD else self.target


class Plan(NamedTuple):
    jobs: list[Job]
    folders: dict[str, list[Permissions]]  # To make, parents first, with those of their sources.
    skipped: list[tuple[str, str]]  # Name and reason.
    failures: list[tuple[str, str]]


def identity(status: os.stat_result) -> tuple[int, int]:
    return status.st_dev, status.st_ino


def make_plan(options: Options) -> Plan:
    """All folders are listed before anything is written, so a run never meets its own output."""
    plan = Plan([], {}, [], [])
    for name in options.files:
        try:
            if name == STANDARD:
                plan.jobs.append(Job(name, options.output or STANDARD, 0, None))
            elif not stat.S_ISDIR((status := os.stat(name)).st_mode):
                _add_file(plan, options, name, os.path.basename(name), status)
            elif options.recursive:
                _add_tree(plan, options, name)
            else:
                raise Refusal(
                    "is a folder; use -r for each file in it, or tar -I bpe for one archive"
                )
        except (OSError, Refusal) as error:
            plan.failures.append((name, describe(error, name)))
    return plan


def _add_file(
    plan: Plan, options: Options, path: str, relative: str, status: os.stat_result
) -> None:
    if options.stdout or options.action in ("test", "list"):
        target = STANDARD
    elif options.output:
        target = options.output
    else:
        target = os.path.join(options.output_dir, relative) if options.output_dir else path
        if options.action == "compress":
            target += options.suffix
        elif _has_suffix(target, options):
            target = target.removesuffix(options.suffix)
        else:
            hint = "; for Gage's 1994 format, add --format gage" if options.format == "bpe" else ""
            raise Refusal(f"does not end in {options.suffix}, so use -o or -c{hint}")
        target = os.path.join(os.curdir, target) if target == STANDARD else target
    plan.jobs.append(Job(path, target, status.st_size, identity(status)))


def _has_suffix(path: str, options: Options) -> bool:
    name = os.path.basename(path)
    return name.endswith(options.suffix) and name != options.suffix


def _add_tree(plan: Plan, options: Options, root: str) -> None:
    mirror = options.output_dir
    avoided = identity(os.stat(mirror)) if mirror and os.path.isdir(mirror) else None
    compressing = options.action == "compress"
    waiting = [(root, "")]
    while waiting:
        path, relative = waiting.pop()
        try:
            status = os.lstat(path) if relative else os.stat(path)
            if stat.S_ISDIR(status.st_mode) and relative and identity(status) == avoided:
                plan.skipped.append((path, "output folder"))
            elif stat.S_ISDIR(status.st_mode):
                if mirror:
                    folder = os.path.join(mirror, relative)
                    permissions = Permissions.of(path)
                    plan.folders.setdefault(folder, []).append(permissions)
                names = sorted(os.listdir(path), reverse=True)
                waiting += [(os.path.join(path, n), os.path.join(relative, n)) for n in names]
            elif not stat.S_ISREG(status.st_mode):
                plan.skipped.append((path, "link or special file"))
            elif _has_suffix(path, options) == compressing:
                having = "already" if compressing else "not"
                plan.skipped.append((path, f"{having} {options.suffix}"))
            else:
                _add_file(plan, options, path, relative, status)
        except OSError as error:
            plan.failures.append((path, describe(error, path)))
