"""Tells someone whose read has failed whether parity can repair the damage."""

from collections import deque
from contextlib import suppress
from itertools import islice

from bpecompress._core.block.headers import MAX_BLOCK_SIZE, MAX_HEADER_SIZE
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._core.parity.layout import MAX_GROUP_SIZE, PARITY_KIND
from bpecompress._errors import (
    OutputLimitError,
    WrongTableError,
)
from bpecompress._frames.index import Input
from bpecompress._frames.parity.repair import BEYOND_REPAIR, REPAIRABLE, RepairPlan
from bpecompress._frames.parity.restoration import Restoration
from bpecompress._frames.scanning import find_block_headers

# These bound the time and memory of a failing read. A file within them gets the verdict of
# `--repair` itself, and any other one the verdict on the group where the error lies.
_MOST_INPUT = 64 << 20
_MOST_CONTENT = 256 << 20
_MOST_BLOCKS = 5000  # On each side of the error.


def advice_at(window: Input, offset: int, table: SharedTable | None) -> str:
    if not (span := _span_with_parity(window, offset)):
        return ""
    is_all = len(span) == window.size <= _MOST_INPUT
    restoration = Restoration(window, span, up_to=window.size if is_all else offset)
    groups = restoration.whole_groups_at(offset)
    is_mended = any(start in group for group in groups for start, _ in restoration.ranges)
    if not (is_mended or restoration.has_parity_for(offset)):
        return ""
    if is_all:
        with suppress(OutputLimitError, WrongTableError):
            return RepairPlan(restoration, offset, table, _MOST_CONTENT).advice
    if is_mended:
        return BEYOND_REPAIR if restoration.doubtful_zeros() else REPAIRABLE
    # A damaged end marker can send a reader that seeks to a place where nothing is wrong.
    return "" if any(offset in group for group in groups) else BEYOND_REPAIR


def _span_with_parity(window: Input, offset: int) -> range | None:
    """It reaches back to a block that could hold `offset`, and on past its group's parity."""
    start = 0 if window.size <= _MOST_INPUT else max(offset - MAX_BLOCK_SIZE - MAX_HEADER_SIZE, 0)
    end = min(offset + 2 * MAX_GROUP_SIZE, window.size)
    before = deque(find_block_headers(window.read_at, start, offset), _MOST_BLOCKS)
    after = list(islice(find_block_headers(window.read_at, offset, end), _MOST_BLOCKS))
    if not any(header.kind == PARITY_KIND for header in [*before, *after]):
        return None
    return range(
        before[0].offset if len(before) == _MOST_BLOCKS else start,
        after[-1].offset if len(after) == _MOST_BLOCKS else end,
    )
