"""Compression of data that is all in memory."""

import io
from contextlib import closing

from bpecompress._arguments import Buffer, as_bytes
from bpecompress._core.coders.table_codes.table import SharedTable, usable_table
from bpecompress._core.frame.builder import build_frame
from bpecompress._frames.levels import DEFAULT_LEVEL, level_settings
from bpecompress._frames.recipe import DEFAULT_WINDOW, Recipe, make_recipe
from bpecompress._frames.writer import FrameWriter

# These options need no checking, which small calls would feel.
_PLAIN = 1, 0, False, DEFAULT_WINDOW, None


def compress(
    data: Buffer,
    level: int = DEFAULT_LEVEL,
    *,
    threads: int = 1,
    parity: float = 0,
    rsyncable: bool = False,
    table: SharedTable | None = None,
    window: int = DEFAULT_WINDOW,
    block_size: int | None = None,
) -> bytes:
    """Return one `.bpe` frame that holds the bytes of `data`.

    The result does not depend on `threads`; 0 uses every core. `parity` adds that percentage, from
    which damage can be repaired. `rsyncable` cuts blocks by content, so that an edit changes only
    the blocks that it touches. With a `table` from `Table.train`, reading needs that table too.
    From level 5 on, a block may copy from those within `window` bytes before it. A smaller
    `block_size` makes seeks cheaper, and the result larger.
    """
    source, settings = data if type(data) is bytes else as_bytes(data), level_settings(level)
    is_plain = (threads, parity, rsyncable, window, block_size) == _PLAIN
    if is_plain and len(source) <= settings.block_size:
        return build_frame(source, settings, usable_table(table, settings))
    recipe = make_recipe(level, parity, rsyncable, table, window, block_size)
    return write_frame(source, recipe, threads)


def write_frame(source: bytes | memoryview, recipe: Recipe, threads: int) -> bytes:
    if len(source) < recipe.block_size and threads == 1 and not recipe.parity:
        return build_frame(source, recipe.level, recipe.table)
    frame = io.BytesIO()
    with closing(FrameWriter(frame.write, recipe, threads)) as writer:
        writer.write_whole(memoryview(source))
    return frame.getvalue()
