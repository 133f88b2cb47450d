"""`bpe --recover`."""

import io

from bpecompress._progress import ProgressBar
from bpecompress._recovery.damage import Damage, HoleAllowance
from bpecompress._recovery.walk import recover_blocks
from bpecompress.cli.bpe.actions.decompress import Decompress
from bpecompress.cli.bpe.options import Options
from bpecompress.cli.bpe.plan import Job
from bpecompress.cli.bpe.sources import Source, random_access
from bpecompress.cli.bpe.targets import Target
from bpecompress.cli.terminal import Refusal

_ZEROS = bytes(1 << 20)


class Recover(Decompress):
    def __init__(self, options: Options, bar: ProgressBar) -> None:
        super().__init__(options, bar)
        self._allowance = HoleAllowance()  # All the files of a run share it.
        self._damage: list[tuple[int, Damage]] = []  # The last file's, with offsets in its output.

    def _convert(self, job: Job) -> tuple[int, int]:
        self._damage = []
        try:
            read, written = super()._convert(job)
        finally:  # A source that changed leaves its output too, and the holes in it must be named.
            for offset, damage in self._damage:
                self._say(f"{job.name}: {_describe(damage, offset)}")
                if damage.doubtful is not None:
                    self._say(f"{job.name}: {_doubt(damage.doubtful)}")
        if self._damage:
            recovered = written - sum(damage.hole for _, damage in self._damage)
            raise Refusal(
                f"damaged; recovered {recovered:,} bytes to {job.target_name}. "
                "For a tar archive, use tar --ignore-zeros: plain tar stops silently at a hole"
            )
        return read, written

    def _write(self, source: Source, target: Target) -> int:
        all_damage = []
        size = written = 0
        with random_access(source) as window:
            for found in recover_blocks(window, self._allowance):
                if isinstance(found, Damage):
                    all_damage.append((size, found))
                    size += found.hole
                else:
                    # Holes wait for content, so that nothing is written if nothing is recovered.
                    _leave_hole(target, size - written)
                    target.file.write(found)
                    size = written = size + len(found)
        source.count = window.size  # The search reads each byte more than once.
        if all_damage and not written:
            for _, damage in all_damage:
                if damage.doubtful is not None:
                    raise Refusal(_doubt(damage.doubtful))
            raise Refusal("no intact block was found, so nothing can be recovered")
        _leave_hole(target, size - written)
        if target.is_new_file:
            target.file.truncate(size)  # A seek alone does not lengthen a file.
        self._damage = all_damage
        return size


def _leave_hole(target: Target, size: int) -> None:
    if target.is_new_file:
        target.file.seek(size, io.SEEK_CUR)
    else:
        for done in range(0, size, len(_ZEROS)):
            target.file.write(_ZEROS[: size - done])


def _describe(damage: Damage, output_offset: int) -> str:
    start, end, hole_end = damage.start, damage.end, output_offset + damage.hole
    cause = f"bytes {start}-{end} are damaged" if end > start else f"a break at byte {end}"
    effects = []
    if damage.hole:
        effects.append(f"output bytes {output_offset}-{hole_end} are lost, and left as zeros")
    if not damage.exact:
        effects.append(f"there may be a gap of unknown length at output byte {hole_end}")
    return f"{cause}: {'; '.join(effects) or 'no content is lost'}"


def _doubt(offset: int) -> str:
    return (
        f"intact blocks from byte {offset} were skipped, since they may belong to a nested file;"
        f" to get them anyway: tail -c +{offset + 1} FILE | bpe --recover"
    )
