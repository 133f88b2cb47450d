"""Writes content to a file, and never takes back what was flushed."""

from contextlib import suppress
from enum import Enum, auto

from bpecompress._errors import BPEError
from bpecompress._files.inbox import Inbox
from bpecompress._files.rotation import RestartingWriter
from bpecompress._files.sink import Sink
from bpecompress._frames.recipe import Recipe

_INBOX_CAPACITY = 32 << 10  # More saves no time.
_CLOSED = "I/O operation on closed file"


class _State(Enum):
    IDLE = auto()
    WRITING = auto()  # A call that finds this state or the next comes from a signal handler.
    SAVING = auto()
    CLOSED = auto()  # No more content is accepted.
    DISOWNED = auto()  # This is a forked child of the file's writer.


class _Ending(Enum):
    """Whether the file gets its end marker, which makes it read as complete."""

    ALWAYS = auto()  # An appended file must not lose the use of what it held before.
    UNLESS_FAILED = auto()
    NEVER = auto()


class _Urgency(Enum):
    """How far content has to get before the call that accepts it ends."""

    NONE = auto()
    FLUSH = auto()  # Once, for a signal handler whose own flush was refused.
    FINISH = auto()  # From now on: the program is exiting, and no `close` may come.


class ContentWriter:
    """Content goes from the inbox, which `BPEFile.write` fills, through the frames to the sink."""

    def __init__(self, sink: Sink, recipe: Recipe, threads: int, append: bool) -> None:
        self.inbox = Inbox(_INBOX_CAPACITY)
        self._sink = sink
        self._frames = RestartingWriter(sink, recipe, threads)
        self._state, self._urgency = _State.IDLE, _Urgency.NONE
        self._ending = _Ending.ALWAYS if append else _Ending.UNLESS_FAILED
        self._flushed_size = 0  # Of the bytes sent when the file was last flushed.
        try:
            self._sink.take_turn(append)
        except BaseException:
            self.release()
            raise

    @property
    def position(self) -> int:
        return self.inbox.end(self._frames.position)

    def start_text(self, byte_order_mark: bytes) -> None:
        """A file has one mark, at its start, however often it is appended to or emptied."""
        self._frames.byte_order_mark = byte_order_mark
        if not (self._ending is _Ending.ALWAYS and self._sink.start):
            self._frames.mark_end = len(byte_order_mark)
            self.write(byte_order_mark)

    def write(self, data: memoryview | bytes) -> None:
        if self._state is _State.DISOWNED:
            raise OSError("the file belongs to the process that opened it; open it again here")
        if self._state is _State.CLOSED:
            raise ValueError(_CLOSED)
        if self._state in (_State.WRITING, _State.SAVING):
            self.inbox.hold(data)  # It follows the data of the call that was interrupted.
            return
        try:
            self._state = _State.WRITING
            self._catch_up()
            self._frames.write(data)
            if self._frames.is_closed:  # By a signal handler, perhaps before it had the data.
                raise ValueError(_CLOSED)
            if self._frames.builder.sent_size != self._flushed_size:
                self._flush_sink()  # A forked child would write the file's own buffer again.
        except BaseException:
            self._note_failure()
            raise
        finally:
            if self._state is _State.WRITING:
                self._state = _State.IDLE
        if self._urgency is not _Urgency.NONE:
            self.flush()

    def flush(self) -> None:
        if self._state in (_State.WRITING, _State.SAVING):
            if self._urgency is _Urgency.NONE:
                self._urgency = _Urgency.FLUSH
            raise RuntimeError("a signal handler cannot flush during a write; the data will follow")
        while self._state is _State.IDLE:
            try:
                self._state = _State.SAVING
                if self._urgency is _Urgency.FLUSH:
                    self._urgency = _Urgency.NONE
                self._save(finish=self._urgency is _Urgency.FINISH)
            finally:
                if self._state is _State.SAVING:
                    self._state = _State.IDLE
            if self._urgency is not _Urgency.FLUSH:
                break

    def prepare_for_exit(self) -> None:
        self.inbox.capacity, self._urgency = 0, _Urgency.FINISH
        self.flush()

    def disown(self) -> None:
        self.inbox.capacity, self._state = 0, _State.DISOWNED
        self._sink.disown()

    def finish(self, complete: bool) -> None:
        """Save all that was accepted. Unless it is `complete`, a new file gets no end marker."""
        if self._frames.is_closed or self._state is _State.DISOWNED:
            return
        if not complete or self._state is _State.WRITING:
            self._note_failure()
        self.inbox.capacity, self._state = 0, _State.SAVING
        try:
            self._save(finish=True)
            self._state = _State.CLOSED
            if self.position > self._frames.position:  # A signal handler wrote meanwhile.
                self._save(finish=True)
        except ValueError:
            if not self._frames.is_closed:  # Or else a signal handler has done the work.
                raise
        if complete and self._ending is _Ending.NEVER:
            raise OSError("an earlier write failed, so the file is left incomplete")

    def rescue(self, complete: bool) -> bool:
        """For when `finish` raised. The cause may have passed, and there is no later chance.

        Returns whether all is saved now.
        """
        try:
            try:
                self.finish(complete)
            except MemoryError:
                self._frames.stop_encoding()
                self.finish(complete)
        except Exception:
            if self._ending is _Ending.ALWAYS:
                with suppress(OSError, BPEError):
                    self._sink.mend_own_end()
            return False
        return True

    def release(self) -> None:
        """End the threads, and give up the turn."""
        self.inbox.capacity, self._state = 0, _State.CLOSED
        try:
            self._frames.close()
        finally:
            self._sink.end_turn(self._frames.builder.sent_size)

    def _note_failure(self) -> None:
        if self._ending is _Ending.UNLESS_FAILED:
            self._ending = _Ending.NEVER

    def _catch_up(self) -> None:
        """Settle what an exception left open, and empty the inbox."""
        self._sink.clear_the_way()
        builder = self._frames.builder
        if builder.is_in_doubt and (taken := self._sink.taken_after(builder.sent_size)) is not None:
            builder.confirm(taken)
        while part := self.inbox.offer(self._frames.position):
            self._frames.write(memoryview(part))

    def _save(self, finish: bool) -> None:
        self._catch_up()
        self._frames.flush()
        builder = self._frames.builder
        wants_marker = builder.is_in_frame or not builder.sent_size
        if finish and wants_marker and self._ending is not _Ending.NEVER:
            self._frames.finish()
        self._flush_sink()

    def _flush_sink(self) -> None:
        self._sink.flush()
        self._flushed_size = self._frames.builder.sent_size
