"""What the actions that only report on files share, `--json` included."""

from abc import abstractmethod
from typing import Any, ClassVar

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress.cli.bpe.actions.action import Action, count
from bpecompress.cli.bpe.plan import STANDARD, Job
from bpecompress.cli.bpe.sources import CHANGED, Source
from bpecompress.cli.terminal import FAILURES, describe

Report = dict[str, Any]  # docs/command.md lists the keys.

_MOST_RANGES_SHOWN = 20


class Inspection(Action):
    verb: ClassVar[str]  # It completes "found no file to ...".
    outcome: ClassVar[str]  # It completes "3 files ...".

    @abstractmethod
    def _inspect(self, source: Source) -> Report:
        """The status is "ok" unless the report gives another."""

    @abstractmethod
    def _show_success(self, job: Job, report: Report) -> None: ...

    def _target_of(self, path: str, relative: str) -> str:
        return STANDARD

    def _run_jobs(self) -> tuple[str, int]:
        reports = []
        for job in self._plan.jobs:
            reports.append({"file": job.source, "status": "ok"} | self._report_on(job))
            if not self._options.json:
                self._show(job, reports[-1])
        if self._options.json:
            import json

            missed = [{"file": name} | _unreadable(cause) for name, cause in self._plan.failures]
            print(json.dumps(reports + missed, indent=2))

        good: list[Report] = [report for report in reports if report["status"] == "ok"]
        failed = len(reports) - len(good)
        if not (reports or self._plan.failures):
            self._say(f"found no {self._options.suffix} file to {self.verb}")
            failed = 1
        compressed = sum(report["compressed_size"] for report in good)
        size = sum(report["size"] for report in good)
        files = count(len(good), "file")
        return f"{files} {self.outcome}, {compressed:,} bytes that hold {size:,}", failed

    def _report_on(self, job: Job) -> Report:
        try:
            with self._sources.open(job) as source:
                try:
                    report = self._inspect(source)
                except CorruptDataError as error:
                    report = damaged(error)
                # A file that is still being written would otherwise be called damaged.
                return _unreadable(CHANGED) if source.has_changed() else report
        except UnsupportedFormatError as error:
            return {"status": "unsupported", "error": str(error)}
        except FAILURES as error:
            return _unreadable(describe(error, job.source))

    def _show(self, job: Job, report: Report) -> None:
        if report["status"] == "ok":
            self._show_success(job, report)
            return
        ranges = [f"{start}-{end}" for start, end in report.get("ranges", [])]
        if len(ranges) > _MOST_RANGES_SHOWN:
            ranges[_MOST_RANGES_SHOWN:] = ["... (--json lists all)"]
        where = f"; bad bytes: {', '.join(ranges)}" if ranges else ""
        self._say(f"{job.name}: {report['status']}: {report['error']}{where}")


def damaged(error: CorruptDataError) -> Report:
    return {"status": "damaged", "error": str(error)}


def _unreadable(cause: str) -> Report:
    return {"status": "unreadable", "error": cause}
