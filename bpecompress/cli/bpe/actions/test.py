"""`bpe -t`."""

from collections.abc import Iterable

from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._files.reader import verify
from bpecompress._files.streams import Window, is_seekable
from bpecompress.cli.bpe.actions.inspection import Inspection, Report
from bpecompress.cli.bpe.plan import Job
from bpecompress.cli.bpe.sources import Source


class Test(Inspection):
    verb, outcome = "test", "ok"

    def _inspect(self, source: Source) -> Report:
        start = source.tell() if is_seekable(source) else None
        try:
            size = verify(source, self._threads, self._options.table)
        except (CorruptDataError, UnsupportedFormatError) as error:
            return self._describe(error, source, start)
        return {"compressed_size": source.count, "size": size}

    def _describe(
        self, error: CorruptDataError | UnsupportedFormatError, source: Source, start: int | None
    ) -> Report:
        from bpecompress._frames.parity.repair import NO_PARITY, RepairPlan
        from bpecompress._frames.parity.restoration import Restoration
        from bpecompress._recovery.damage import Damage
        from bpecompress._recovery.walk import recover_blocks

        # A pipe cannot be searched again, so only the first damage is known, and not the remedy.
        ranges, repairable, table = [], None, self._options.table
        if start is not None:
            plan = RepairPlan(Restoration(window := Window(source, start)), error.offset, table)
            error.advice = "" if plan.advice == NO_PARITY else plan.advice
            if repairable := plan.is_possible:
                ranges = _joined(plan.ranges)
            else:
                walk = recover_blocks(window, table=table)
                ranges = _joined((d.start, d.end) for d in walk if isinstance(d, Damage))
        if isinstance(error, UnsupportedFormatError) and not repairable:
            raise error  # If parity can repair it, the version byte was merely damaged.
        ranges = ranges or [[error.offset, source.count]]
        return {
            "status": "damaged",
            "error": str(error),
            "ranges": ranges,
            "repairable": repairable,
        }

    def _show_success(self, job: Job, report: Report) -> None:
        if self._options.verbose:
            self._say(f"{job.name}: ok")


def _joined(ranges: Iterable[tuple[int, int]]) -> list[list[int]]:
    """Ranges that touch or overlap become one."""
    joined: list[list[int]] = []
    for start, end in ranges:
        if joined and start <= joined[-1][1]:
            joined[-1][1] = max(end, joined[-1][1])
        else:
            joined.append([start, end])
    return joined
