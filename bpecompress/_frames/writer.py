"""Cuts content into blocks, has them encoded, and sends the frame on."""

from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import pairwise

from bpecompress._core.block.writing import EncodedBlock
from bpecompress._core.frame.builder import FrameBuilder
from bpecompress._core.frame.rsync import find_anchor
from bpecompress._core.select.encoding import encode_blocks, store_blocks
from bpecompress._core.select.history import History
from bpecompress._format import Bytes
from bpecompress._frames.recipe import Recipe
from bpecompress._frames.threads import OrderedPool, refuse

# Up to this size, what a flush adds is as a rule smaller in an open block than in one of its own.
_MOST_FOR_PIECES = 8 << 10
# A cut at a multiple of this keeps instructions and arrays aligned, as the filters expect.
_ALIGNMENT = 64 << 10

Step = Callable[[FrameBuilder], None]  # It adds blocks, pieces or the end of the frame.


class FrameWriter:
    """Passes frames to `send`, which returns how many bytes it took, as a raw file does.

    Blocks end at multiples of the level's block size or, for rsync, at places that the content
    chooses. Where blocks are large, the last two are made equal, so that two threads finish
    together. None of this depends on the threads, or on how the content is split into calls.

    An exception may end a call at any point. Content stays in the backlog until the builder has
    its blocks, so the next call can always take up the work again, with no gap and no repetition.
    """

    def __init__(self, send: Callable[[bytes], int | None], recipe: Recipe, threads: int) -> None:
        self._level, self._table = recipe.level, recipe.table
        self._rsyncable, self._block_size = recipe.rsyncable, recipe.block_size
        evens_out = self._level.wide_codes is not None and not recipe.rsyncable
        # Once this much is held, a block is cut from its front.
        self._most_held = self._block_size * (2 if evens_out else 1)
        self._new_builder = partial(
            FrameBuilder, recipe.level, recipe.parity, recipe.takes_skippable
        )
        self.builder = self._new_builder()
        self.is_closed = False
        self._send = send
        self._pool = OrderedPool(threads, self._build)
        self._window, self._history = recipe.window, History(recipe.window)
        # Stretches of content, each with its offset. Only the last one still grows.
        self._backlog = deque([(0, bytearray())])
        self._was_interrupted = False  # True during a call, and after one that raised.
        self._was_flushed = False  # Whether a flush has ended content in this frame.
        self._only_stores = False

    @property
    def position(self) -> int:
        """The size of all the content that was accepted."""
        offset, stretch = self._backlog[-1]
        return offset + len(stretch)

    def write(self, data: memoryview | bytes) -> None:
        """Add content. The caller may reuse `data` afterwards."""
        stretch = self._backlog[-1][1]
        if len(stretch) + len(data) < self._most_held and not self._was_interrupted:
            stretch += data
            return
        self._begin_call()
        rest = memoryview(data)
        while rest:
            stretch = self._backlog[-1][1]
            room = self._most_held - len(stretch)
            stretch += rest[:room]
            rest = rest[room:]
            if len(stretch) == self._most_held:
                size = find_anchor(stretch) if self._rsyncable else self._block_size
                self._pool.submit(self._job(self._end_stretch(size), is_followed=True))
        self._was_interrupted = False

    def write_whole(self, data: memoryview) -> None:
        """Write a whole frame that holds `data`, past the backlog. It cannot be taken up again."""
        while len(data) >= self._most_held:
            size = find_anchor(data[: self._block_size]) if self._rsyncable else self._block_size
            self._pool.submit(self._job(data[:size], is_followed=True))
            data = data[size:]
        if half := self._first_half(len(data)):
            self._pool.submit(self._job(data[:half], is_followed=True))
            data = data[half:]
        if data:
            self._pool.submit_last(self._job(data))
        self.finish()

    def flush(self) -> None:
        """Send all content so far: as a block or, if there is little, as pieces of an open one.

        A frame's first flush always ends a block. Wrappers flush just before they close, and that
        must not change the bytes.
        """
        self._begin_call()
        if half := self._first_half(len(self._backlog[-1][1])):
            self._pool.submit(self._job(self._end_stretch(half), is_followed=True))
        size = len(self._backlog[-1][1])
        keeps_to_gage = self._level.wide_codes is None
        may_add_pieces = self._was_flushed and not (keeps_to_gage or self._only_stores)
        if may_add_pieces and 0 < size <= _MOST_FOR_PIECES:
            self._pool.drain()
            pieces = self._end_stretch(size)
            self._history.pass_over(size)
            self._build(lambda builder: builder.add_pieces(pieces))
        elif size:
            self._was_flushed = True
            self._pool.submit_last(self._job(self._end_stretch(size)))
        else:
            self._pool.drain()
        self._was_interrupted = False

    def add_skippable(self, kind: int, payload: bytes) -> None:
        """Send all content so far, and then a block that has none."""
        self.flush()
        self._build(lambda builder: builder.add_skippable(kind, payload))

    def finish(self) -> None:
        """End the frame. Further content starts another."""
        self.flush()
        self._was_flushed, self._history = False, History(self._window)
        self._build(FrameBuilder.end_frame)
        self._pool.rest()

    def stop_encoding(self) -> None:
        """Store content as it is from now on, which needs far less memory than encoding it."""
        self._only_stores, self._history = True, History(0)

    def close(self) -> None:
        """Release the threads. Without `finish`, the frame stays visibly incomplete."""
        self.is_closed, self._send, self._history = True, refuse, History(0)
        self._pool.close()

    def _begin_call(self) -> None:
        was_interrupted, self._was_interrupted = self._was_interrupted, True
        self._send_built()
        if was_interrupted:
            self._pool.discard()
            self._history = History(self._window)  # It may know of blocks that were not built.
            for (offset, stretch), (end, _) in pairwise(list(self._backlog)):
                if rest := stretch[max(self._built_size - offset, 0) : end - offset]:
                    self._pool.submit(self._job(rest))

    def _first_half(self, size: int) -> int:
        """The first of two blocks for the last `size` bytes, or 0 if one block holds them."""
        if size <= self._block_size:
            return 0
        return min(-(-size // (2 * _ALIGNMENT)) * _ALIGNMENT, self._block_size)

    def _end_stretch(self, size: int) -> bytearray:
        """Move what lies past `size` to a new stretch. A stretch ends where the next one starts."""
        offset, stretch = self._backlog[-1]
        self._backlog.append((offset + size, stretch[size:]))
        del stretch[size:]
        return stretch

    def _job(self, raw: Bytes, is_followed: bool = False) -> Callable[[], Step]:
        """Only a block that more content is known to follow may become a source of far copies."""
        if self._only_stores:
            return lambda: partial(FrameBuilder.add, blocks=store_blocks(raw))
        window = self._window if is_followed else 0
        if self._window and type(memoryview(raw).obj) is not bytes:
            raw = bytes(raw)  # The copies are found in it now, and must hold for later.
        plan = self._history.plan(raw, keeps=is_followed) if self._window else None
        encode = partial(encode_blocks, raw, self._level, self._pool.checkpoint, self._table)

        def add(builder: FrameBuilder, blocks: list[EncodedBlock]) -> None:
            if window:
                builder.announce(window)
            # If the file was truncated meanwhile, the sources have gone with it.
            builder.add(blocks if builder.reaches(blocks[0]) else encode())

        return lambda: partial(add, blocks=encode(plan))

    @property
    def _built_size(self) -> int:
        """The size of all the content that is in blocks or pieces."""
        return self.builder.content_size

    def _build(self, step: Step) -> None:
        """All that earlier steps have built is sent by now."""
        step(self.builder)
        # On a copy, a signal handler that closes the file cannot come between check and removal.
        backlog = self._backlog.copy()
        while len(backlog) > 1 and backlog[1][0] <= self._built_size:
            backlog.popleft()
        self._backlog = backlog
        self._send_built()

    def _send_built(self) -> None:
        self.builder.send(self._send)
