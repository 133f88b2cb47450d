"""Hands out a file's blocks, still compressed: from the front, or from any block on."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate, chain
from typing import IO, NamedTuple

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import BPEError
from bpecompress._files.streams import Window, is_seekable, read_some
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import Entry, read_block, read_frames
from bpecompress._frames.sources import Linker
from bpecompress._frames.splitter import BlockSplitter

_LEAST_READ = 4096


class _Index(NamedTuple):
    window: Window
    entries: list[Entry]
    starts: list[int]  # Of each block in the content, and then the content's size.
    frames: dict[int, list[Entry]]  # The same entries, by where their frame starts.
    linker: Linker


class BlockSource:
    def __init__(self, file: IO[bytes], table: SharedTable | None, strict: bool = False) -> None:
        self._file, self._table, self._strict = file, table, strict
        self.seekable = is_seekable(file)
        self._start = file.tell() if self.seekable else 0
        self.input_size = 0  # As far as is known.
        self._index: _Index | None = None
        self._advised: BPEError | None = None  # One error may pass several handlers.

    @property
    def content_size(self) -> int:
        """Reads the index, or reads it again if the file has grown."""
        if not self._index or Window(self._file, self._start).size != self._index.window.size:
            self._index = self._read_index()
        return self._index.starts[-1]

    def from_front(self) -> Iterator[Block]:
        """Checks every byte that is not a payload, and needs no end marker until it gets there."""
        read_at = self._read_at if self.seekable else None
        splitter = BlockSplitter(self._table, strict=self._strict, read_at=read_at)
        # `read1` returns what a pipe has, so a block that was flushed can be read at once.
        read_little = getattr(self._file, "read1", self._file.read) if not self.seekable else None
        while True:
            while block := splitter.next_block():
                yield block
            if self.seekable:
                self._file.seek(self._start + splitter.input_size)  # The index may have been read.
            if read_little and splitter.missing < _LEAST_READ:
                data = read_some(read_little, _LEAST_READ)
            else:
                extra = _LEAST_READ if self.seekable else 0
                data = read_some(self._file.read, splitter.missing + extra)
            if not data:
                return splitter.finish()
            splitter.feed(data)
            self.input_size = max(self.input_size, splitter.input_size)

    def from_position(self, position: int) -> tuple[int, Iterator[Block]]:
        """The blocks from the one that holds `position`, and where that starts in the content."""
        if position == 0:
            return 0, self.from_front()
        index = self._index = self._index or self._read_index()
        first = bisect_right(index.starts, position) - 1
        wanted = (index.entries[number] for number in range(first, len(index.entries)))
        return index.starts[first], map(partial(self._linked_block, index), wanted)

    def _linked_block(self, index: _Index, entry: Entry) -> Block:
        load = partial(read_block, index.window.read_at, table=self._table)
        return index.linker.link(load(entry), index.frames[entry.frame_start], load)

    def _read_at(self, offset: int, size: int) -> bytes:
        return Window(self._file, self._start).read_at(offset, size)

    def advise(self, error: BaseException) -> None:
        """If the error is one of damage, add whether parity can repair it."""
        if self._strict:  # Whoever checks every byte goes on to judge the whole file.
            return
        if self.seekable and isinstance(error, BPEError) and error is not self._advised:
            from bpecompress._frames.parity.advice import advise  # Only a failure pays for it.

            self._advised = error
            advise(error, Window(self._file, self._start), self._table)

    def _read_index(self) -> _Index:
        window = Window(self._file, self._start)
        self.input_size = window.size
        try:
            frames = read_frames(window.read_at, window.size)
        except BPEError as error:
            self.advise(error)
            raise
        by_frame = {start: [e for e in entries if e.raw_size] for start, entries, _ in frames}
        entries = list(chain.from_iterable(by_frame.values()))
        starts = [0, *accumulate(entry.raw_size for entry in entries)]
        return _Index(window, entries, starts, by_frame, Linker())
