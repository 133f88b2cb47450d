"""`bpe --recover`."""

import io
from typing import IO, NamedTuple

from bpecompress._recovery.damage import Damage, HoleAllowance
from bpecompress._recovery.walk import recover_blocks
from bpecompress.cli.bpe.plan import Job
from bpecompress.cli.bpe.sources import whole_window
from bpecompress.cli.bpe.targets import Target
from bpecompress.cli.terminal import Refusal, say

_ZEROS = bytes(1 << 20)


class Outcome(NamedTuple):
    size: int
    damage: list[tuple[int, Damage]]  # Each with its offset in the output.

    def report(self, job: Job) -> None:
        """List the damage and raise, if there was any."""
        for offset, (start, end, hole, exact, doubtful) in self.damage:
            cause = f"bytes {start}-{end} are damaged" if end > start else f"a break at byte {end}"
            effect = f"output bytes {offset}-{offset + hole} are lost, and left as zeros"
            if not exact:
                unknown = f"there may be a gap of unknown length at output byte {offset + hole}"
                effect = f"{effect}; {unknown}" if hole else unknown
            elif not hole:
                effect = "no content is lost"
            say("bpe", f"{job.name}: {cause}: {effect}")
            if doubtful is not None:
                say("bpe", f"{job.name}: {_doubt(doubtful)}")
        if self.damage:
            saved = self.size - sum(damage.hole for _, damage in self.damage)
            raise Refusal(
                f"damaged; recovered {saved:,} bytes to {job.target_name}. "
                "For a tar archive, use tar --ignore-zeros: plain tar stops silently at a hole"
            )


def _doubt(offset: int) -> str:
    return (
        f"intact blocks from byte {offset} were skipped, since they may belong to a nested file;"
        f" to get them anyway: tail -c +{offset + 1} FILE | bpe --recover"
    )


def recover(source: IO[bytes], target: Target, allowance: HoleAllowance) -> Outcome:
    size, written, damage = 0, 0, []
    with whole_window(source) as window:
        for piece in recover_blocks(window, allowance):
            if isinstance(piece, Damage):
                damage.append((size, piece))
                size += piece.hole
            else:
                # Holes wait for content, so that nothing is written if nothing is recovered.
                _leave_hole(target, size - written)
                target.file.write(piece)
                size = written = size + len(piece)
    if damage and not written:
        doubts = [_doubt(piece.doubtful) for _, piece in damage if piece.doubtful is not None]
        raise Refusal((*doubts, "no intact block was found, so nothing can be recovered")[0])
    _leave_hole(target, size - written)
    if target.is_new_file:
        target.file.truncate(size)
    return Outcome(size, damage)


def _leave_hole(target: Target, size: int) -> None:
    if target.is_new_file:
        target.file.seek(size, io.SEEK_CUR)
    else:
        for done in range(0, size, len(_ZEROS)):
            target.file.write(_ZEROS[: size - done])
