"""Reads the content of a file: fetches blocks, decodes them and keeps the position."""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import IO

from bpecompress._arguments import OutputLimit, check_output_size, most_output, over_the_limit
from bpecompress._core.base.buffers import BlankBytes, copy_into
from bpecompress._core.block.headers import STORED
from bpecompress._core.coders.table_codes.table import SharedTable
from bpecompress._files.blocks import BlockSource
from bpecompress._frames.blocks import Block, Content
from bpecompress._frames.threads import LEAST_DECODING_JOB, OrderedPool

_READINTO_STEP = 4 << 20  # Content that `readinto` fetches before it decodes any.
_LINE_FEED = ord("\n")


class ContentReader:
    """A block is fetched, then decoded, then current.

    A read fetches all that it needs before it moves, so one that meets a cut or the output limit
    consumes nothing. Only a large `readinto` goes in steps, to bound its memory. A failure is
    raised again by every read that reaches it, until a seek.
    """

    def __init__(
        self,
        file: IO[bytes],
        threads: int,
        limit: OutputLimit,
        table: SharedTable | None,
        strict: bool = False,
    ) -> None:
        """`strict` also checks what has no content: padding, and blocks such as parity."""
        self.source = BlockSource(file, table, strict)
        self._limit = limit
        self._decoded: deque[Content | Exception] = deque()
        self._pool = OrderedPool[list[Content | Exception]](threads, self._decoded.extend)
        # The last block that a seek left, and its start. Callers often look at the end and return.
        self._left_behind: tuple[int, Content] = 0, b""
        self._restart(0, self.source.from_front())

    def _restart(self, start: int, blocks: Iterator[Block]) -> None:
        self._pool.discard()
        self._decoded.clear()
        self._blocks = blocks
        self._fetched: deque[Block] = deque()
        self._fetched_end = self._restarted_at = start
        self._fetch_failure: BaseException | None = None
        self._decode_failure: BaseException | None = None
        self._current: Content = b""
        self._current_start = start
        self._at = 0  # Within the current block. After a seek it may lie in the next.

    def close(self) -> None:
        self._pool.close()
        self._restart(0, iter(()))
        self._left_behind = 0, b""

    def tell(self) -> int:
        return self._current_start + self._at

    def seek(self, position: int) -> None:
        """Stops at the end of the content."""
        if self._decode_failure or not 0 <= position - self._current_start <= len(self._current):
            position = position and min(position, self.source.content_size)
            start, content = self._left_behind
            if self._current:
                self._left_behind = self._current_start, self._current
            end = start + len(content)
            if start < position < end and (rest := self.source.from_position(end))[0] == end:
                self._restart(*rest)
                self._current, self._current_start = content, start
            else:
                self._restart(*self.source.from_position(position))
        self._at = position - self._current_start

    def peek(self, size: int) -> bytes:
        """Up to `size` bytes from one block. Empty only at the end."""
        return self._unfinished_block()[self._at : self._at + size]

    def read1(self, size: int) -> bytes:
        data = self.peek(size)
        self._at += len(data)
        return data

    def read_view(self, size: int) -> memoryview:
        """`read1` without a copy. The bytes must not be changed."""
        view = memoryview(self._unfinished_block())[self._at : self._at + size]
        self._at += len(view)
        return view

    def read(self, size: int) -> bytes:
        if self._at + size <= len(self._current):
            self._at += size
            return self._current[self._at - size : self._at]
        output = BlankBytes(self._reach(size))
        self._fill(memoryview(output))
        return output.value

    def readinto(self, out: memoryview) -> int:
        done = 0
        try:
            while self._reach(min(len(out) - done, _READINTO_STEP)):
                size = min(len(out) - done, self._fetched_end - self.tell())
                self._fill(out[done : done + size])
                done += size
        except BaseException as error:
            if done:
                self.fail(error)
            raise
        return done

    def size_of_rest(self) -> int:
        """Fetch everything, and refuse it if it passes the output limit."""
        size = self._reach(sys.maxsize)
        check_output_size(size, self._limit, self.source.input_size)
        return size

    def readline(self, size: int) -> bytes:
        """`size` is negative for a line of any length within the output limit."""
        parts, length = [], 0
        while length != size and (self._at < len(self._current) or self.peek(1)):
            stop = len(self._current) if size < 0 else self._at + size - length
            end = self._current.find(_LINE_FEED, self._at, stop) + 1
            parts.append(self._current[self._at : end or stop])
            self._at += len(parts[-1])
            if end:
                break
            length += len(parts[-1])
            if size < 0:
                self.check_line(length)
        return b"".join(parts)

    def check_line(self, length: int) -> None:
        """Refuse a line, of which `length` has been read, if that passes the output limit."""
        if length > (most := self.most_output):
            self.fail(error := over_the_limit(most))
            raise error

    @property
    def most_output(self) -> int:
        return most_output(self._limit, self.source.input_size)

    def fail(self, error: BaseException) -> None:
        """Content was consumed and not returned, so reading on would leave a gap."""
        self._decode_failure = error
        self._current, self._current_start, self._at = b"", self.tell(), 0

    def _unfinished_block(self) -> Content:
        """Make the block that holds the position current, unless that is the end."""
        while self._at >= len(self._current) and self._advance():
            pass
        return self._current

    def _reach(self, size: int) -> int:
        """Fetch `size` bytes past the position. Returns how many of them there are."""
        if self._decode_failure:
            raise self._decode_failure
        while self._fetched_end - self.tell() < size and self._fetch():
            pass
        if self._fetch_failure and self._fetched_end - self.tell() < size:
            raise self._fetch_failure
        return min(size, self._fetched_end - self.tell())

    def _fetch(self) -> bool:
        if self._fetch_failure:
            return False
        try:
            if block := next(self._blocks, None):
                self._fetched.append(block)
                self._fetched_end += block.header.raw_size
        except BaseException as error:
            self._fetch_failure = error  # A generator that has raised would look finished.
            if not isinstance(error, Exception):
                raise
            self.source.advise(error)
            return False
        return block is not None

    def _fill(self, out: memoryview) -> None:
        try:
            self._copy_or_decode_into(out)
        except BaseException as error:
            self.fail(error)
            self.source.advise(error)
            raise

    def _copy_or_decode_into(self, out: memoryview) -> None:
        while out:
            if self._at < len(self._current):
                size = copy_into(out, memoryview(self._current)[self._at :])
                self._at += size
                out = out[size:]
            elif self._fits_directly(out):
                size = self._fetched[0].header.raw_size
                self._fetched[0].decode_into(out[:size])
                self._fetched.popleft()
                self._current, self._current_start, self._at = b"", self.tell() + size, 0
                out = out[size:]
            else:
                self._advance()

    def _fits_directly(self, out: memoryview) -> bool:
        return (
            self._pool.threads == 1
            and self._at == len(self._current)
            and self._fetched[0].header.raw_size <= len(out)
        )

    def _advance(self) -> bool:
        """Make the next block current. Returns false at the end."""
        if self._decode_failure:
            raise self._decode_failure
        # Threads work ahead only once reading has proved sequential, and never wait on a pipe.
        ahead = self.source.seekable and self._current_start > self._restarted_at
        try:
            while not self._decoded:
                if self._fetched or ((ahead or self._pool.is_idle) and self._fetch()):
                    self._submit_next(ahead)
                elif not self._pool.deliver_next():
                    break
            if self._decoded:
                self._make_current(self._decoded.popleft())
                return True
        except BaseException as error:
            self._decode_failure = error
            self.source.advise(error)
            raise
        if self._fetch_failure:
            raise self._fetch_failure
        return False

    def _make_current(self, outcome: Content | Exception) -> None:
        if isinstance(outcome, Exception):
            raise outcome
        passed = len(self._current)
        self._at -= passed
        self._current_start += passed
        self._current = outcome

    def _submit_next(self, ahead: bool) -> None:
        """A thread that works ahead takes small blocks in groups."""
        jobs, is_stored = [], True
        wanted = LEAST_DECODING_JOB if ahead and self._pool.threads > 1 else 1
        while wanted > 0 and (self._fetched or self._fetch()):
            block = self._fetched.popleft()
            jobs.append(block.decoding_job())
            is_stored &= block.header.kind == STORED
            wanted -= max(block.header.raw_size, LEAST_DECODING_JOB // 8)  # This bounds a group.
        # Handing stored blocks to a thread would cost more than checking them here.
        is_for_here = is_stored or (self._pool.is_idle and not (ahead or self._fetched))
        self._pool.submit(partial(_run_in_turn, jobs), here=is_for_here)


def _run_in_turn(jobs: list[Callable[[], Content | Exception]]) -> list[Content | Exception]:
    """An error ends the list, so that the blocks before it are still read."""
    outcomes: list[Content | Exception] = []
    try:
        for job in jobs:
            outcomes.append(job())
    except Exception as error:
        outcomes.append(error)
    return outcomes


def verify(file: IO[bytes], threads: int, table: SharedTable | None = None) -> int:
    """Check every byte, parity and padding too. Returns the size of the content."""
    with closing(ContentReader(file, threads, None, table, strict=True)) as reader:
        while reader.read_view(sys.maxsize):
            pass
        return reader.tell()
