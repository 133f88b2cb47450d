"""Hands out a file's blocks, still compressed: from the front, or from any block on."""

from bisect import bisect_right
from collections.abc import Iterator
from functools import partial
from itertools import accumulate
from typing import IO, NamedTuple

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import BPEError
from bpecompress._files.streams import Window, is_seekable, read_some
from bpecompress._frames.blocks import Block
from bpecompress._frames.index import Entry, read_block, read_frames
from bpecompress._frames.splitter import BlockSplitter

_LEAST_READ = 4096


class _Index(NamedTuple):
    window: Window
    entries: list[Entry]
    starts: list[int]  # Of each block in the content, and then the content's size.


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
        splitter = BlockSplitter(self._table, strict=self._strict)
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
        window, entries, starts = self._index = self._index or self._read_index()
        first = bisect_right(starts, position) - 1
        wanted = (entries[number] for number in range(first, len(entries)))
        return starts[first], map(partial(read_block, window.read_at, table=self._table), wanted)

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
        entries = [entry for frame in frames for entry in frame.entries if entry.raw_size]
        return _Index(window, entries, [0, *accumulate(entry.raw_size for entry in entries)])
