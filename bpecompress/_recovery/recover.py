"""`recover`, and the part of it that `bpe --recover` shares."""

from __future__ import annotations

import errno
import io
import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, NamedTuple

from bpecompress._core.coders.table_codes.table import SharedTable, usable_table
from bpecompress._errors import BPEError, CorruptDataError
from bpecompress._files.atomic import atomic_file
from bpecompress._files.file import File
from bpecompress._files.streams import Window, is_seekable, random_access, write_all
from bpecompress._frames.parity.restoration import Restoration
from bpecompress._frames.torn_end import plan_mend
from bpecompress._permissions import NEW_FILE, PRIVATE_FILE, inherited
from bpecompress._recovery.damage import Damage, HoleAllowance
from bpecompress._recovery.walk import recover_blocks

NOTHING_INTACT = "no intact block was found, so nothing can be recovered"

_ZEROS = bytes(1 << 20)


class Report(NamedTuple):
    """`lost` holds the `(start, end)` ranges of the output that are zeros in place of content.

    An empty range marks a place where content of unknown length may be missing.
    """

    lost: list[tuple[int, int]]

    @property
    def complete(self) -> bool:
        """Whether the output is all of the content."""
        return not self.lost


class Outcome(NamedTuple):
    size: int
    damage: list[tuple[int, Damage]]  # Each has its offset in the output.
    repaired: bool  # Whether parity put anything right.
    found_nothing: bool  # Then nothing was written either.


def recover(source: File, target: File, *, table: SharedTable | None = None) -> Report:
    """Write all the content of `source` that parity can repair, or that is intact, to `target`.

    Each is a path, or a binary file object that is left open. A `target` path must not exist yet.
    If there is damage and nothing is intact, `CorruptDataError` is raised and nothing is written.
    Nor is anything written before a `WrongTableError`.
    """
    usable_table(table)
    with ExitStack() as stack:
        if isinstance(source, str | bytes | os.PathLike):
            source = stack.enter_context(open(source, "rb"))
            is_copy = os.path.isfile(source.name)
        else:
            is_copy = False
        if is_new_file := isinstance(target, str | bytes | os.PathLike):
            target = stack.enter_context(_new_file(os.fsdecode(target), source, is_copy))
        assert not isinstance(target, str | bytes | os.PathLike)
        if _is_same_file(source, target):
            raise ValueError("the target is also the source")
        window = stack.enter_context(random_access(source))
        outcome = write_recovered(window, target, is_new_file, HoleAllowance(), table)
        if outcome.found_nothing:
            raise CorruptDataError(NOTHING_INTACT, 0)
    lost: list[tuple[int, int]] = []
    for start, damage in outcome.damage:
        end = start + damage.hole
        if damage.hole and lost and lost[-1][0] < lost[-1][1] == start:
            start = lost.pop()[0]
        lost += [(start, end)] * (end > start) + [(end, end)] * (not damage.exact)
    return Report(lost)


def write_recovered(
    window: Window,
    target: IO[bytes],
    is_new_file: bool,
    allowance: HoleAllowance,
    table: SharedTable | None,
) -> Outcome:
    """In a new file, lost content is left as holes. Any other gets zeros."""
    restoration = Restoration(window)
    if restoration.ranges and _is_intact(window, table):
        # That parity lies in a payload, at the very offset that it had in a file of its own.
        restoration = Restoration(window, up_to=-1)
    repaired = bool(restoration.ranges)
    restored = restoration.patched if repaired else window
    all_damage = []
    size = written = 0
    for found in recover_blocks(restored, allowance, restoration.doubtful_zeros(), table):
        if isinstance(found, Damage):
            all_damage.append((size, found))
            size += found.hole
        else:
            # Holes wait for content, so that nothing is written if nothing is recovered.
            _leave_hole(target, size - written, is_new_file)
            write_all(target, found)
            size = written = size + len(found)
    # Parity can rebuild the frame that was cut, but not the frames that may have followed it.
    has_gap_at_end = any(d.end == restored.size and not d.exact for _, d in all_damage[-1:])
    if restoration.was_cut and not has_gap_at_end:
        all_damage.append((size, Damage(window.size, window.size, 0, exact=False)))
    if not (found_nothing := bool(all_damage) and not written):
        _leave_hole(target, size - written, is_new_file)
        if is_new_file:
            target.truncate(size)  # A seek alone does not lengthen a file.
    return Outcome(size, all_damage, repaired, found_nothing)


def _is_intact(window: Window, table: SharedTable | None) -> bool:
    with suppress(BPEError):
        mend = plan_mend(window, table)
        return not (mend.dropped or mend.ending)
    return False


@contextmanager
def _new_file(path: str, source: IO[bytes], is_copy: bool) -> Iterator[IO[bytes]]:
    """No more open than a source that has a name. A copy also gets its owner, group and ACL."""
    if os.path.lexists(path):
        raise FileExistsError(errno.EEXIST, os.strerror(errno.EEXIST), path)
    mode, copied = NEW_FILE, None
    name = getattr(source, "name", None)
    if is_copy:
        mode, copied = PRIVATE_FILE, inherited(source.fileno(), os.fsdecode(source.name), path)
    elif isinstance(name, str | bytes | os.PathLike) and os.path.exists(name):
        mode = inherited(os.fsdecode(name), os.fsdecode(name), path).mode_of_content
    with atomic_file(path, mode=mode, overwrite=False) as file:
        yield file
        if copied:
            copied.give_to(file.fileno())


def _is_same_file(source: IO[bytes], target: IO[bytes]) -> bool:
    with suppress(AttributeError, io.UnsupportedOperation):
        return is_seekable(source) and os.path.sameopenfile(source.fileno(), target.fileno())
    return source is target


def _leave_hole(target: IO[bytes], size: int, is_new_file: bool) -> None:
    if is_new_file:
        target.seek(size, io.SEEK_CUR)
    else:
        for done in range(0, size, len(_ZEROS)):
            write_all(target, _ZEROS[: size - done])
