"""`bpe -t`."""

from bpecompress._errors import CorruptDataError
from bpecompress._files.streams import Window
from bpecompress.cli.bpe import formats
from bpecompress.cli.bpe.actions.inspection import Inspection, Report, damaged
from bpecompress.cli.bpe.plan import Job
from bpecompress.cli.bpe.sources import Source


class Test(Inspection):
    verb, outcome = "test", "ok"

    def _inspect(self, source: Source) -> Report:
        start = source.tell() if source.seekable() else None
        try:
            size = formats.decompress(source, lambda _: None, self._options, self._threads)
        except CorruptDataError as error:
            # A pipe cannot be searched again, so only the first damage is known.
            ranges = [] if start is None else _damaged_ranges(Window(source, start))
            return damaged(error) | {"ranges": ranges or [[error.offset, source.count]]}
        return {"compressed_size": source.count, "size": size}

    def _show_success(self, job: Job, report: Report) -> None:
        if self._options.verbose:
            self._say(f"{job.name}: ok")


def _damaged_ranges(window: Window) -> list[list[int]]:
    """Ranges that touch or overlap are joined."""
    from bpecompress._recovery.damage import Damage
    from bpecompress._recovery.walk import recover_blocks

    ranges: list[list[int]] = []
    for found in recover_blocks(window):
        if isinstance(found, Damage):
            if ranges and found.start <= ranges[-1][1]:
                ranges[-1][1] = max(found.end, ranges[-1][1])
            else:
                ranges.append([found.start, found.end])
    return ranges
