"""`bpe --recover`."""

from collections import defaultdict
from collections.abc import Iterable

from bpecompress._files.streams import random_access
from bpecompress._progress import ProgressBar
from bpecompress._recovery.damage import Damage, HoleAllowance
from bpecompress._recovery.recover import NOTHING_INTACT, write_recovered
from bpecompress.cli.bpe.actions.conversion import Outcome
from bpecompress.cli.bpe.actions.decompress import Decompress
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import Job
from bpecompress.cli.bpe.sources import Source
from bpecompress.cli.bpe.targets import Target
from bpecompress.cli.terminal import Refusal


class Recover(Decompress):
    may_use_processes = False  # They could not share the allowance.

    def __init__(self, options: Options, bar: ProgressBar) -> None:
        super().__init__(options, bar)
        self._allowance = HoleAllowance()  # All the files of a run share it.
        self._damage: list[tuple[int, Damage]] = []  # The last file's, with offsets in its output.
        self._used_parity = False

    def _convert(self, job: Job) -> Outcome:
        self._damage, self._used_parity = [], False
        try:
            written = (outcome := super()._convert(job)).written
        finally:  # A source that changed leaves its output too, and the holes in it must be named.
            for group in _grouped(self._damage):
                self._say(f"{job.name}: {_describe(group)}")
                if (doubtful := group[0][1].doubtful) is not None:
                    self._say(f"{job.name}: {_doubt(doubtful)}")
        if self._damage:
            recovered = written - sum(damage.hole for _, damage in self._damage)
            raise Refusal(
                f"damaged; recovered {recovered:,} bytes to {job.target_name}. "
                "For a tar archive, use tar --ignore-zeros: plain tar stops silently at a hole"
            )
        if self._used_parity:
            raise Refusal(
                f"damaged; its parity restored all {written:,} bytes to {job.target_name}. "
                "To mend the file itself, use --repair"
            )
        return outcome

    def _write(self, source: Source, target: Target) -> int:
        with random_access(source) as window:
            outcome = write_recovered(
                window, target.file, target.is_new_file, self._allowance, self._options.table
            )
        source.count = window.size  # The search reads each byte more than once.
        if outcome.found_nothing:
            doubts = (_doubt(d.doubtful) for _, d in outcome.damage if d.doubtful is not None)
            raise Refusal(next(doubts, NOTHING_INTACT))
        self._damage, self._used_parity = outcome.damage, outcome.repaired
        return outcome.size


def _grouped(found: list[tuple[int, Damage]]) -> Iterable[list[tuple[int, Damage]]]:
    """One damaged place can leave thousands of holes: in its own block, and in copies after it."""
    groups, cause = defaultdict(list), None
    for offset, damage in found:
        if not damage.is_copy:
            cause = damage._replace(hole=0)
        groups[cause, damage.is_copy].append((offset, damage))
    return groups.values()


def _describe(group: list[tuple[int, Damage]]) -> str:
    (hole_start, first), (last_start, damage) = group[0], group[-1]
    start, end, hole_end = first.start, damage.end, last_start + damage.hole
    lost = sum(each.hole for _, each in group)
    cause = f"bytes {start}-{end} are damaged" if end > start else f"a cut or break at byte {end}"
    if damage.is_copy:
        cause = f"bytes {start}-{end} copy lost content"
    effects = []
    if lost:
        some = f"{lost:,} of " if lost < hole_end - hole_start else ""
        effects.append(f"{some}output bytes {hole_start}-{hole_end} are lost, and left as zeros")
    if not damage.exact:
        effects.append(f"there may be a gap of unknown length at output byte {hole_end}")
    return f"{cause}: {'; '.join(effects) or 'no content is lost'}"


def _doubt(offset: int) -> str:
    return (
        f"intact blocks from byte {offset} were skipped, since they may belong to a nested file;"
        f" to get them anyway: tail -c +{offset + 1} FILE | bpe --recover"
    )
