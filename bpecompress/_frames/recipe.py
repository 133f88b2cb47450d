"""All the options that decide a frame's bytes, checked once."""

import operator
from typing import NamedTuple

from bpecompress._arguments import parity_millionths
from bpecompress._core.block.headers import MAX_BLOCK_SIZE
from bpecompress._core.coders.table_codes.table import SharedTable, usable_table
from bpecompress._core.settings import Level
from bpecompress._frames.levels import FIRST_WITH_FAR_COPIES, KIB, MIB, level_settings

DEFAULT_WINDOW = 128 * MIB
_LARGEST_WINDOW = 2048 * MIB
_LEAST_BLOCK_SIZE = 4 * KIB  # Below this, headers and the index would take much of the file.
_LEAST_SOURCE = 64 * KIB  # Smaller blocks are chosen for seeks, which sources would slow down.
# An edit changes its whole block, so for rsync even the slowest level keeps blocks this small.
_LARGEST_RSYNCABLE = 12 * MIB


class Recipe(NamedTuple):
    level: Level
    parity: int  # In millionths of the frame's size.
    rsyncable: bool
    table: SharedTable | None
    window: int  # It is 0 if no block may copy from another.
    block_size: int
    takes_skippable: bool = False  # Levels 1 to 3 then write version 2.


def make_recipe(
    level: int,
    parity: float = 0,
    rsyncable: bool = False,
    table: SharedTable | None = None,
    window: int = DEFAULT_WINDOW,
    block_size: int | None = None,
) -> Recipe:
    settings = level_settings(level)
    if not 0 <= operator.index(window) <= _LARGEST_WINDOW:
        raise ValueError(f"window must be from 0 to 2 GiB, not {window}")
    if block_size is None:
        block_size = min(settings.block_size, _LARGEST_RSYNCABLE if rsyncable else MAX_BLOCK_SIZE)
    elif not _LEAST_BLOCK_SIZE <= operator.index(block_size) <= MAX_BLOCK_SIZE:
        raise ValueError(f"block_size must be from 4 KiB to 16 MiB, not {block_size}")
    if rsyncable or level < FIRST_WITH_FAR_COPIES or not _LEAST_SOURCE <= block_size <= window:
        window = 0
    table = usable_table(table, settings)
    return Recipe(
        settings, parity_millionths(parity), rsyncable, table, int(window), int(block_size)
    )
