"""Compresses, decompresses or recovers one file."""

import os
import stat
from typing import IO

from bpecompress._atomic import Sync, sync_file
from bpecompress._errors import BPEError
from bpecompress._format import Bytes
from bpecompress._progress import ProgressBar
from bpecompress._recovery.damage import HoleAllowance
from bpecompress.cli.bpe import formats
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import STANDARD, Job, Plan
from bpecompress.cli.bpe.resources import choose_threads
from bpecompress.cli.bpe.sources import Sources
from bpecompress.cli.bpe.targets import Targets
from bpecompress.cli.terminal import Refusal, say


class Converter:
    def __init__(self, options: Options, plan: Plan, bar: ProgressBar) -> None:
        self._options, self._bar = options, bar
        self._threads = choose_threads(options)
        self._sources = Sources(bar, plan.jobs, compressed=options.action != "compress")
        self._targets = Targets(options, plan)
        self._allowance = HoleAllowance()

    def convert(self, job: Job) -> tuple[int, int]:
        """Returns the bytes read and the bytes written."""
        options = self._options
        with self._sources.open(job) as source:
            before = source.status
            with self._targets.open(job, source) as target:
                if options.action == "recover":
                    from bpecompress.cli.bpe.actions.recover import recover

                    outcome = recover(source, target, self._allowance)
                else:
                    sink = formats.Sink(target.file.write)
                    code = formats.pack if options.action == "compress" else formats.unpack
                    code(source, sink, options, self._threads)
                    read = source.count
                removable = (
                    options.remove
                    and target.is_new_file
                    and job.source != STANDARD
                    and stat.S_ISREG(os.lstat(job.source).st_mode)
                )
                if (
                    removable
                    and not self._matches(source, target.file)
                    and not source.has_changed()
                ):
                    raise Refusal("the output does not match it, so it is kept")
            has_changed = source.has_changed()
        if has_changed:
            kept = ", so it is kept" if options.remove else ""
            raise Refusal(f"changed while it was read ({job.target_name} has what was read){kept}")
        if options.action == "recover":
            self._bar.close()
            outcome.report(job)
            return before.st_size, outcome.size
        if removable:
            if _version(os.lstat(job.source)) != _version(before):
                raise Refusal("changed while it was read, so it is kept")
            os.unlink(job.source)
        elif options.remove and job.source != STANDARD and not options.quiet:
            say("bpe", f"{job.name}: kept, since --rm needs a regular file on both sides")
        return read, sink.count

    def _matches(self, source: IO[bytes], written: IO[bytes]) -> bool:
        """Read both files again, and check that one decodes to the other."""
        sync_file(written, Sync.ALWAYS)
        if hasattr(os, "posix_fadvise"):  # So that the disk answers, and not the cache.
            os.posix_fadvise(written.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
        source.seek(0)
        written.seek(0)
        packed, plain = (
            (written, source) if self._options.action == "compress" else (source, written)
        )

        def compare(content: Bytes) -> None:
            if plain.read(len(content)) != content:
                raise BPEError("the contents differ")

        try:
            formats.unpack(packed, formats.Sink(compare), self._options, self._threads)
        except BPEError:
            return False
        return not plain.read(1)


def _version(status: os.stat_result) -> tuple[int, ...]:
    return status.st_dev, status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
