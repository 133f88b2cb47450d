"""Hands out a file's blocks, still compressed: from the front, or from any block on."""

from collections.abc import Iterator
from typing import IO

from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._errors import BPEError
from bpecompress._files.index import BlockIndex
from bpecompress._files.streams import Window, is_seekable, read_some
from bpecompress._frames.blocks import Block
from bpecompress._frames.failures import advise
from bpecompress._frames.splitter import BlockSplitter

_LEAST_READ = 4096


class BlockSource:
    def __init__(self, file: IO[bytes], table: SharedTable | None, strict: bool = False) -> None:
        self._file, self._table, self._strict = file, table, strict
        self.seekable = is_seekable(file)
        self._start = file.tell() if self.seekable else 0
        self.input_size = 0  # As far as is known.
        self._index: BlockIndex | None = None
        self._advised: BPEError | None = None  # One error may pass several handlers.

    @property
    def content_size(self) -> int:
        """Reads the index, or reads it again if the file has grown."""
        if not self._index or Window(self._file, self._start).size != self._index.input_size:
            self._index = self._read_index()
        return self._index.content_size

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
        self._index = self._index or self._read_index()
        return self._index.blocks_from(position)

    def _read_at(self, offset: int, size: int) -> bytes:
        return Window(self._file, self._start).read_at(offset, size)

    def advise(self, error: BaseException) -> None:
        """If the error is one of damage, add whether parity can repair it."""
        if self._strict:  # Whoever checks every byte goes on to judge the whole file.
            return
        if self.seekable and isinstance(error, BPEError) and error is not self._advised:
            self._advised = error
            advise(error, Window(self._file, self._start), self._table)

    def _read_index(self) -> BlockIndex:
        window = Window(self._file, self._start)
        self.input_size = window.size
        try:
            return BlockIndex(window, self._table)
        except BPEError as error:
            self.advise(error)
            raise
