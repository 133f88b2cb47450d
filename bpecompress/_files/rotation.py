"""Keeps a log readable when it is truncated under its writer, as by logrotate's `copytruncate`."""

from typing import NamedTuple

from bpecompress._core.select.encoding import store_blocks
from bpecompress._files.sink import Sink
from bpecompress._frames.recipe import Recipe
from bpecompress._frames.writer import FrameWriter, Step


class _Unsent(NamedTuple):
    step: Step
    content_start: int  # This is the size of the content that came before the step.
    sent_start: int  # This is the builder's `sent_size` before the step.


class RestartingWriter(FrameWriter):
    """Blocks name their place in the frame, so after a truncation they need a new frame.

    The last step is kept until its bytes are known to be in place. If the file has shrunk by then,
    a new builder takes the step again.
    """

    def __init__(self, sink: Sink, recipe: Recipe, threads: int) -> None:
        super().__init__(sink.sender(), recipe, threads)
        self.byte_order_mark = b""  # A file that was emptied gets it again.
        self.mark_end = 0  # Where the mark ends in the content, if this writer has written it.
        self._sink = sink
        self._unsent: _Unsent | None = None
        self._builder_start = 0  # The builder counts its content from this position.

    @property
    def _built_size(self) -> int:
        return self._builder_start + self.builder.content_size

    def _build(self, step: Step) -> None:
        self._unsent = _Unsent(step, self._built_size, self.builder.sent_size)
        super()._build(step)

    def _send_built(self) -> None:
        while unsent := self._unsent:
            if self._sink.was_truncated(self.builder.sent_size):
                self._start_over(unsent)
            super()._send_built()
            if not self._sink.missed_its_place(self.builder.sent_size):
                self._unsent = None

    def _start_over(self, unsent: _Unsent) -> None:
        sent_size = self.builder.sent_size
        has_strays = self._sink.missed_its_place(sent_size)
        self._sink.start_over(sent_size - unsent.sent_start if has_strays else 0)
        builder, start = self._new_builder(), unsent.content_start
        if self.byte_order_mark and start >= self.mark_end and not self._sink.start:
            builder.add(store_blocks(self.byte_order_mark))
        start -= builder.content_size
        unsent.step(builder)
        unsent = unsent._replace(sent_start=0)
        # One statement changes all three, so that no exception comes between them.
        self.builder, self._builder_start, self._unsent = builder, start, unsent
