"""Opens what `bpe` writes. Each step guards against a way to lose or leak data."""

import os
import stat
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cache
from typing import IO, NamedTuple

from bpecompress._files.atomic import Sync, atomic_file, copy_times, sync_folder
from bpecompress._files.locks import turn_at_standard_output
from bpecompress._permissions import NEW_FILE, PRIVATE_FILE, barriers, inherited, make_folder
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import STANDARD, Job, Plan, identity
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.pipes import WaitingFile, is_terminal
from bpecompress.cli.terminal import Refusal, describe


class Target(NamedTuple):
    file: IO[bytes]
    is_new_file: bool  # Otherwise it is a pipe, a device or standard output.


class Targets:
    def __init__(self, options: Options, plan: Plan, compressed: bool) -> None:
        self._options, self._compressed = options, compressed
        self._inputs = plan.inputs
        self._has_standard = any(self._is_standard(job.target) for job in plan.jobs)
        self._outputs: set[tuple[int, int]] = set()
        self._sync = Sync.ALWAYS if options.remove else Sync.NEVER
        self._barriers = cache(barriers)  # Most files share their folders with many others.
        if top := options.output_dir:
            self._make_folder(top, plan.folders.get(os.path.join(top, ""), ()))
        for path, sources in plan.folders.items():
            try:
                self._make_folder(path, sources)
            except OSError as error:
                plan.failures.append((path, describe(error, os.path.abspath(path))))

    def _make_folder(self, path: str, sources: Sequence[str] = ()) -> None:
        path = os.path.abspath(path)
        if not os.path.isdir(path):
            self._make_folder(os.path.dirname(path))
            if sources:
                make_folder(path, [inherited(name, name, path, self._barriers) for name in sources])
            else:
                os.mkdir(path)
            sync_folder(os.path.dirname(path), self._sync)

    def turn(self) -> AbstractContextManager[None]:
        """Standard output stays locked for the whole run, so that nobody comes between two files.

        Only compressed data is worth a wait, since appenders write nothing else.
        """
        return turn_at_standard_output(self._compressed) if self._has_standard else nullcontext()

    def _is_standard(self, path: str) -> bool:
        """-o may name a link such as /dev/stdout."""
        if path != STANDARD and self._options.output and os.path.islink(path):
            with suppress(OSError):  # Opening the output reports the failure.
                return os.path.samestat(os.stat(path), os.fstat(1))
        return path == STANDARD

    @contextmanager
    def open(self, job: Job, source: Source) -> Iterator[Target]:
        old = None
        with suppress(FileNotFoundError):
            old = os.fstat(1) if job.target == STANDARD else os.stat(job.target)
        if old and (stat.S_ISREG(old.st_mode) or stat.S_ISBLK(old.st_mode)):
            if identity(old) == identity(source.status) or identity(old) in self._inputs:
                raise Refusal(f"the output, {job.target_name}, is also an input")
            if identity(old) in self._outputs:
                raise Refusal(f"{job.target} was just written from another input")
        if stream := self._open_stream(job.target, old):
            with stream:
                if self._compressed and is_terminal(stream.fileno()):
                    raise Refusal("will not write compressed data to a terminal; see bpe --help")
                yield Target(stream, is_new_file=False)
        else:
            with self._create(job, source, replaces=old is not None) as file:
                yield Target(file, is_new_file=True)

    def _open_stream(self, path: str, old: os.stat_result | None) -> IO[bytes] | None:
        """Open standard output, a FIFO or a device, if `path` is one of those."""
        if old is None:
            return None
        if self._is_standard(path):
            return WaitingFile(1, "w", closefd=False)
        if os.path.islink(path) and not self._options.output:
            return None  # A link at a name that we make is replaced.
        return None if stat.S_ISREG(old.st_mode) else WaitingFile(path, "w")

    @contextmanager
    def _create(self, job: Job, source: Source, replaces: bool) -> Iterator[IO[bytes]]:
        path, options = job.target, self._options
        if os.path.lexists(path) and not options.force:
            raise Refusal(f"{path} exists; use -f to replace it")
        if options.output and os.path.islink(path):
            path = os.path.realpath(path)
        mode, copied = NEW_FILE, None
        if job.source != STANDARD:
            permissions = inherited(source.fileno(), job.source, path, self._barriers)
            if stat.S_ISREG(source.status.st_mode):
                mode, copied = PRIVATE_FILE, permissions
            else:
                mode = permissions.mode_of_content
        with atomic_file(
            path,
            mode=mode,
            overwrite=options.force,
            sync=Sync.IF_POSSIBLE if replaces and not options.remove else self._sync,
        ) as file:
            yield file
            file.flush()
            if copied:
                if os.utime in os.supports_fd:
                    copy_times(source.status, file.fileno())
                copied.give_to(file.fileno())
            made = identity(os.fstat(file.fileno()))
        self._outputs.add(made)
        if copied and os.utime not in os.supports_fd:  # On Windows, closing may set the time.
            copy_times(source.status, path)
