"""A progress bar, and the harmless printing that its label needs."""

from __future__ import annotations

import sys
import time
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PROGRESS_AFTER_SECONDS = 0.5


def harmless(text: str) -> str:
    """Spell out whatever a terminal would act on or hide."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


class ProgressBar:
    """Appears on a terminal once work has gone on for a while."""

    def __init__(self, label: str, total: int | None, *, wanted: bool = True) -> None:
        self._label, self._total = label, total
        self._due = time.monotonic() + _PROGRESS_AFTER_SECONDS
        self._wanted = wanted and bool(sys.stderr) and sys.stderr.isatty()
        self._shown: tuple[Progress, TaskID] | None = None

    def update(self, done: int, label: str | None = None, total: int | None = None) -> None:
        if label is not None:
            self._label, self._total = label, total
        if self._wanted and time.monotonic() > self._due:
            bar, task = self._shown = self._shown or self._show()
            bar.update(task, completed=done, total=self._total, description=harmless(self._label))

    def close(self) -> None:
        """Clear the bar. A further `update` brings it back."""
        if self._shown:
            self._shown[0].stop()
            self._shown = None

    def _show(self) -> tuple[Progress, TaskID]:
        from rich import console, progress

        bar = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TimeRemainingColumn(),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
        )
        task = bar.add_task(harmless(self._label), total=self._total)
        bar.start()
        return bar, task
