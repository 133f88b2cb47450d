"""Opens what `bpe` writes. Each step guards against a way to lose or leak data."""

import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, NamedTuple

from bpecompress._atomic import atomic_file, sync_folder
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import STANDARD, Job, Plan, identity
from bpecompress.cli.terminal import Refusal, describe


class Target(NamedTuple):
    file: IO[bytes]
    is_new_file: bool  # As opposed to a pipe, a device or standard output.


class Targets:
    def __init__(self, options: Options, plan: Plan) -> None:
        self._options = options
        self._inputs = {job.identity for job in plan.jobs}
        self._outputs: set[tuple[int, int]] = set()
        if top := options.output_dir:
            top_mode = 0o777  # Several folders may be mirrored in it, so it gets the strictest.
            for path, mode in plan.folders:
                top_mode &= mode if path == os.path.join(top, "") else 0o777
            self._make_folder(os.path.abspath(top), top_mode | stat.S_IRWXU)
        for path, mode in plan.folders:
            try:
                self._make_folder(os.path.abspath(path), stat.S_IMODE(mode) | stat.S_IRWXU)
            except OSError as error:
                plan.failures.append((path, describe(error, os.path.abspath(path))))

    def _make_folder(self, path: str, mode: int) -> None:
        if not os.path.isdir(path):
            self._make_folder(os.path.dirname(path), 0o777)
            os.mkdir(path, mode)
            if self._options.remove:
                sync_folder(os.path.dirname(path))

    @contextmanager
    def open(self, job: Job, source: os.stat_result) -> Iterator[Target]:
        path, old = job.target, None
        with suppress(FileNotFoundError):
            old = os.fstat(1) if path == STANDARD else os.stat(path)
        if old and (stat.S_ISREG(old.st_mode) or stat.S_ISBLK(old.st_mode)):
            if identity(old) == identity(source) or identity(old) in self._inputs:
                raise Refusal(f"the output, {job.target_name}, is also an input")
            if identity(old) in self._outputs:
                raise Refusal(f"{path} was just written from another input")

        # -o may name a link such as /dev/stdout. A link at a name that we make is replaced.
        is_stdout = path == STANDARD or (
            self._options.output
            and old
            and os.path.islink(path)
            and os.path.samestat(old, os.fstat(1))
        )
        is_followed = self._options.output or not os.path.islink(path)
        if is_stdout or (old and is_followed and not stat.S_ISREG(old.st_mode)):
            with open(1 if is_stdout else path, "wb", 0, closefd=not is_stdout) as stream:
                if self._options.action == "compress" and stream.isatty():
                    raise Refusal("will not write compressed data to a terminal; see bpe --help")
                yield Target(stream, is_new_file=False)
            return

        if os.path.lexists(path) and not self._options.force:
            raise Refusal(f"{path} exists; use -f to replace it")
        inherits = job.source != STANDARD and stat.S_ISREG(source.st_mode)
        with atomic_file(
            os.path.realpath(path) if self._options.output and os.path.islink(path) else path,
            mode=0o600 if inherits else 0o666,
            overwrite=self._options.force,
            durable=self._options.remove or old is not None,
        ) as file:
            yield Target(file, is_new_file=True)
            file.flush()
            if inherits:
                _copy_metadata(source, file.fileno())
            made = identity(os.fstat(file.fileno()))
        self._outputs.add(made)


def _copy_metadata(source: os.stat_result, descriptor: int) -> None:
    """A file system may refuse any of this. The output then stays private, which is safe."""
    if hasattr(os, "fchown"):
        for owner, group in (-1, source.st_gid), (source.st_uid, -1):
            with suppress(OSError):
                os.fchown(descriptor, owner, group)
        mode = source.st_mode & 0o777
        if os.fstat(descriptor).st_gid != source.st_gid:
            shared = mode >> 3 & mode & 0o7  # Another group gets what all but the owner had.
            mode = mode & 0o700 | shared << 3 | shared
        with suppress(OSError):
            os.fchmod(descriptor, mode)
    if os.utime in os.supports_fd:
        with suppress(OSError):
            os.utime(descriptor, ns=(source.st_atime_ns, source.st_mtime_ns))
