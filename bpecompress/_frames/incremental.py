"""Compression and decompression of data that comes in pieces."""

import io
import operator
import threading
from collections import deque
from collections.abc import Callable

from bpecompress._arguments import Buffer, OutputLimit, as_bytes, check_output_size
from bpecompress._core.coders.table_codes.table import SharedTable, usable_table
from bpecompress._frames.blocks import Block
from bpecompress._frames.levels import DEFAULT_LEVEL
from bpecompress._frames.recipe import DEFAULT_WINDOW, make_recipe
from bpecompress._frames.splitter import BlockSplitter
from bpecompress._frames.writer import FrameWriter


class BPECompressor:
    """Compresses piece by piece. The output is what `compress` gives for all the pieces joined."""

    __module__ = "bpecompress"

    def __init__(
        self,
        level: int = DEFAULT_LEVEL,
        *,
        threads: int = 1,
        parity: float = 0,
        rsyncable: bool = False,
        table: SharedTable | None = None,
        window: int = DEFAULT_WINDOW,
        block_size: int | None = None,
    ) -> None:
        self._lock = threading.Lock()
        self._output = io.BytesIO()
        recipe = make_recipe(level, parity, rsyncable, table, window, block_size)
        self._writer = FrameWriter(self._output.write, recipe, threads)
        self._has_failed = False  # True during a call, and for good if one raises.

    def compress(self, data: Buffer) -> bytes:
        """Add data. Returns the blocks that are finished, which may be none."""
        with self._lock:
            view = as_bytes(data)
            return self._output_of(lambda: self._writer.write(view))

    def flush(self) -> bytes:
        """End the frame and return the rest of it. Further data starts a new frame."""
        with self._lock:
            return self._output_of(self._writer.finish)

    def _output_of(self, step: Callable[[], None]) -> bytes:
        if self._has_failed:
            raise OSError("an earlier call failed, so the frame cannot be completed")
        self._has_failed = True
        step()
        output = self._output.getvalue()
        self._output.truncate(self._output.seek(0))
        self._has_failed = False
        return output


class BPEDecompressor:
    """Decompresses one frame piece by piece. Nothing is returned before its checksum is verified.

    The input was complete only if `eof` is true at the end.
    """

    __module__ = "bpecompress"

    def __init__(
        self, *, max_output_size: OutputLimit = ..., table: SharedTable | None = None
    ) -> None:
        self._lock = threading.Lock()
        self._limit = max_output_size
        self._splitter = BlockSplitter(usable_table(table), one_frame=True)
        self._blocks: deque[Block] = deque()
        self._decoded = memoryview(b"")
        self._available = 0  # Content in `_decoded` and `_blocks`.
        self._failure: BaseException | None = None

    @property
    def eof(self) -> bool:
        """Whether the frame has ended and all its content has been returned."""
        return self._splitter.walker.may_end and not self._available

    @property
    def needs_input(self) -> bool:
        """Whether `decompress` can return nothing more without more input."""
        return not (self._available or self.eof)

    @property
    def unused_data(self) -> bytes:
        """What came after the frame."""
        return self._splitter.unused if self.eof else b""

    def decompress(self, data: Buffer, max_length: int = -1) -> bytes:
        """Add input, and return up to `max_length` bytes of content.

        With no `max_length`, more than `max_output_size` is refused. The input is kept then, and
        calls with a `max_length` can go on.
        """
        whole = operator.index(max_length) < 0
        with self._lock:
            if self._failure:
                raise self._failure
            if self.eof:
                raise EOFError("the frame has ended; use a new BPEDecompressor for the next")
            if piece := data if type(data) is bytes else bytes(as_bytes(data)):
                self._splitter.feed(piece)
            while (whole or self._available <= max_length) and (
                block := self._splitter.next_block()
            ):
                self._blocks.append(block)
                self._available += block.header.raw_size
            if whole:
                held = sum(block.header.payload_size for block in self._blocks)
                check_output_size(self._available, self._limit, max(held, len(piece)))
            try:
                return self._take(self._available if whole else min(max_length, self._available))
            except BaseException as error:
                self._failure = error  # Going on would leave a gap in the content.
                raise

    def _take(self, size: int) -> bytes:
        parts = []
        missing = size
        while missing:
            self._decoded = self._decoded or memoryview(self._blocks.popleft().content())
            parts.append(self._decoded[:missing])
            self._decoded = self._decoded[missing:]
            missing -= len(parts[-1])
        self._available -= size
        return b"".join(parts)
