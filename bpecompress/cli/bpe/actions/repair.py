"""`bpe --repair`."""

import os
import stat
import sys

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._files import locks
from bpecompress._files.atomic import Sync, atomic_file, copy_times, rewind_to_disk
from bpecompress._files.reader import verify
from bpecompress._files.streams import Window
from bpecompress._frames.parity.repair import RepairPlan
from bpecompress._frames.parity.restoration import Restoration
from bpecompress._permissions import PRIVATE_FILE, Permissions
from bpecompress.cli.bpe.actions.action import Action, count
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.bpe.sources import CHANGED, Source
from bpecompress.cli.terminal import FAILURES, Refusal, describe


class Repair(Action):
    def _target_of(self, path: str, relative: str) -> str:
        return path

    def _run_jobs(self) -> tuple[str, int]:
        repaired = failed = 0
        for job in self._plan.jobs:
            try:
                repaired += self._repair(job)
            except FAILURES as error:
                self._say(f"{job.name}: {describe(error, job.source)}")
                failed += 1
        if not (self._plan.jobs or self._plan.failures):
            self._say(f"found no {self._options.suffix} file to repair")
            return "0 files repaired", 1
        intact = len(self._plan.jobs) - repaired - failed
        return f"{count(repaired, 'file')} repaired, {intact:,} intact", failed

    def _repair(self, job: Job) -> bool:
        """Returns whether the file needed it."""
        if job.source == STANDARD or not stat.S_ISREG(os.stat(job.source).st_mode):
            raise Refusal("--repair needs a regular file, which it replaces")
        with (
            self._sources.open(job) as source,
            locks.keeping_writers_out(source.fileno(), job.source) as is_locked,
        ):
            source.status = os.fstat(source.fileno())  # A writer may have had its turn meanwhile.
            try:
                verify(source, self._threads, self._options.table)
            except (CorruptDataError, UnsupportedFormatError) as error:
                plan = RepairPlan(Restoration(Window(source)), error.offset, self._options.table)
                if not plan.is_possible:
                    raise _refusal(error, plan) from None
            else:
                self._tell(f"{job.name}: intact, so there is nothing to repair")
                return False
            if not is_locked:  # A writer that is appending would go on with the replaced file.
                raise Refusal(
                    "cannot be locked against writers, so it is left as it is; repair a copy on a"
                    " local disk or, on NFS, make it writable"
                )
            self._replace(job.source, source, plan)
        self._tell(f"{job.name}: repaired")
        if plan.dropped:
            self._say(f"{job.name}: dropped {count(plan.dropped, 'stray or torn byte')} at its end")
        if plan.may_lack_content:
            self._say(f"{job.name}: if it was cut short, all that came after the cut is lost")
        if source.status.st_nlink > 1:
            self._tell(f"{job.name}: its other hard links still name the damaged file")
        return True

    def _replace(self, name: str, source: Source, plan: RepairPlan) -> None:
        """The new file takes the name only once it is on the disk, and has tested clean there."""
        path, status = os.path.realpath(name), source.status
        with atomic_file(path, mode=PRIVATE_FILE, is_locked=True, sync=Sync.ALWAYS) as file:
            file.writelines(plan.chunks())
            rewind_to_disk(file)
            verify(file, self._threads, self._options.table)
            copy_times(status, file.name)
            Permissions.of(source.fileno()).give_to(file.fileno())
            if source.has_changed() or not os.path.samestat(os.stat(path), status):
                raise Refusal(f"{CHANGED}, so it is left as it is")
            if sys.platform == "win32":  # There, an open file cannot be replaced.
                source.close()

    def _tell(self, message: str) -> None:
        if not self._options.quiet:
            self._say(message)


def _refusal(error: CorruptDataError | UnsupportedFormatError, plan: RepairPlan) -> Refusal:
    error.advice = plan.advice
    return Refusal(f"{error}, so it is left as it is; --recover gets what is intact")
