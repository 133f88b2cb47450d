"""Writes a frame."""

from collections.abc import Callable
from functools import partial

from bpecompress._format import Bytes
from bpecompress._frames.blocks import EncodedBlock, encode_blocks
from bpecompress._frames.end_marker import Ledger
from bpecompress._frames.headers import FRAME_HEADER, pack_block_header
from bpecompress._frames.levels import level_settings
from bpecompress._frames.threads import OrderedPool


class FrameWriter:
    """Cuts content into blocks and passes the frame to `emit`, piece by piece.

    Blocks end at multiples of the level's block size, however the content is split into calls. A
    piece may be a view of the content passed to the call that emits it.
    """

    def __init__(self, emit: Callable[[Bytes], object], level: int, threads: int) -> None:
        self._emit = emit
        self._level = level_settings(level)
        self._pool = OrderedPool(threads, self._emit_blocks)
        self._ledger = Ledger()
        self._partial = bytearray()
        self._preamble = FRAME_HEADER  # Goes out with whatever is emitted first.
        self._is_torn = False  # True during a call, and for good if one fails: content may be lost.

    def write(self, data: memoryview) -> None:
        """Add content. The caller may reuse `data` afterwards."""
        self._begin_call()
        block_size = self._level.block_size
        while data:
            room = block_size - len(self._partial)
            part, data = data[:room], data[room:]
            if len(part) == block_size and self._pool.threads == 1:
                self._pool.submit(self._job(part))
                continue
            self._partial += part
            if len(part) == room:
                self._pool.submit(self._job(self._take_partial()))
        self._is_torn = False

    def write_whole(self, data: memoryview) -> None:
        """Write a whole frame that holds `data`, without copying it."""
        block_size = self._level.block_size
        while len(data) > block_size:
            self._pool.submit(self._job(data[:block_size]))
            data = data[block_size:]
        if data:
            self._pool.submit_last(self._job(data))
        self.finish()

    def flush(self) -> None:
        """End the current block, and emit all content so far."""
        self._begin_call()
        if self._partial:
            self._pool.submit_last(self._job(self._take_partial()))
        self._pool.drain()
        self._is_torn = False

    def finish(self) -> None:
        self.flush()
        self._emit(self._preamble + self._ledger.end_marker())

    def close(self) -> None:
        """Release the threads. Without `finish`, the frame stays visibly incomplete."""
        self._pool.close()

    def _begin_call(self) -> None:
        if self._is_torn:
            raise OSError("an earlier write failed, so the frame cannot be completed")
        self._is_torn = True

    def _job(self, raw: Bytes) -> Callable[[], list[EncodedBlock]]:
        return partial(encode_blocks, raw, self._level, self._pool.checkpoint)

    def _take_partial(self) -> bytearray:
        raw, self._partial = self._partial, bytearray()
        return raw

    def _emit_blocks(self, blocks: list[EncodedBlock]) -> None:
        ledger = self._ledger
        for kind, payload, raw_size, checksum in blocks:
            header = pack_block_header(
                kind, ledger.size, ledger.raw_size, raw_size, len(payload), checksum
            )
            ledger.add(raw_size, len(header) + len(payload), checksum)
            self._emit(self._preamble + header)
            self._preamble = b""
            self._emit(payload)
