"""Tells someone whose read has failed whether parity can repair the damage."""

from contextlib import suppress

from bpecompress._core.frame.headers import MAX_BLOCK_SIZE
from bpecompress._core.parity.layout import MAX_GROUP_SIZE, PARITY_KIND
from bpecompress._errors import CorruptDataError, UnsupportedFormatError
from bpecompress._frames.index import ReadAt
from bpecompress._frames.parity.groups import Group, read_groups
from bpecompress._frames.parity.mending import mend
from bpecompress._frames.scanning import find_block_headers

REPAIRABLE = "its parity can repair this: use bpe --repair"
BEYOND_REPAIR = "that is more than its parity can repair"


def advise(error: BaseException, read_at: ReadAt, size: int) -> None:
    """Only the group where the error lies is looked at, so a huge file fails just as quickly."""
    # A damaged version byte looks like a later version.
    if isinstance(error, CorruptDataError | UnsupportedFormatError) and not error.advice:
        with suppress(OSError, MemoryError):  # The error itself matters more.
            if group := _group_at(min(error.offset, size), read_at, size):
                mended, is_whole = mend(group, bytearray(read_at(group.start, group.layout.size)))
                if not is_whole:
                    error.advice = BEYOND_REPAIR
                elif mended or error.offset >= group.end:
                    error.advice = REPAIRABLE


def _group_at(offset: int, read_at: ReadAt, size: int) -> Group | None:
    """The group that holds `offset` in its own bytes, its parity or the end marker after it."""
    start, end = max(offset - MAX_BLOCK_SIZE, 0), min(offset + MAX_GROUP_SIZE, size)
    found = None
    for group in read_groups(read_at, find_block_headers(read_at, start, end, PARITY_KIND)):
        if group.start > offset:
            break
        found = group
    if found and offset > (parity_end := found.block_offsets()[-1]):
        # Only the end marker may lie between, and not the blocks of another group or frame.
        tail = find_block_headers(read_at, parity_end, offset + 1)
        return found if found.layout.is_last and not any(tail) else None
    return found
