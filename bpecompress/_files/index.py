"""Finds a file's blocks by their place in the content."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._files.streams import Window
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import Entry, read_block, read_frames
from bpecompress._frames.sources import Linker


class BlockIndex:
    def __init__(self, window: Window, table: SharedTable | None) -> None:
        frames = read_frames(window.read_at, window.size)
        self._by_frame = {f.start: [entry for entry in f.entries if entry.raw_size] for f in frames}
        self._entries = list(chain.from_iterable(self._by_frame.values()))
        # Where each block starts in the content, and then where the last one ends.
        self._starts = [0, *accumulate(entry.raw_size for entry in self._entries)]
        self._load = partial(read_block, window.read_at, table=table)
        self._linker = Linker()
        self.input_size, self.content_size = window.size, self._starts[-1]

    def blocks_from(self, position: int) -> tuple[int, Iterator[Block]]:
        """Where the block that holds `position` starts in the content, and all from it on."""
        first = bisect_right(self._starts, position) - 1
        wanted = (self._entries[number] for number in range(first, len(self._entries)))
        return self._starts[first], map(self._linked_block, wanted)

    def _linked_block(self, entry: Entry) -> Block:
        return self._linker.link(self._load(entry), self._by_frame[entry.frame_start], self._load)
