"""What all the commands share: harmless printing, progress, and how a run ends."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Callable
from types import FrameType
from typing import TYPE_CHECKING, NoReturn

from bpecompress._errors import BPEError

if TYPE_CHECKING:
    from rich.progress import Progress, TaskID

_PROGRESS_AFTER_SECONDS = 0.5


class Refusal(Exception):
    """The command will not do this. The message says why."""


# What bad input or a bad environment can raise. Anything else is a bug.
FAILURES = (OSError, BPEError, Refusal, MemoryError)


def harmless(text: str) -> str:
    """Spell out whatever a terminal would act on or hide."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in text)


def describe(error: BaseException, subject: str = "") -> str:
    """The cause, with the file that it concerns unless that is `subject`."""
    if isinstance(error, OSError) and error.strerror:
        name = error.filename2 or error.filename
        named = isinstance(name, str) and name != subject
        return f"{name}: {error.strerror}" if named else error.strerror
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def say(program: str, message: str) -> None:
    if sys.stderr:
        print(f"{program}: {harmless(message)}", file=sys.stderr)


def run_command(program: str, command: Callable[[], int]) -> int:
    """Run a command so that signals unwind it, and no failure shows a traceback."""

    def unwind(number: int, _: FrameType | None) -> NoReturn:
        for other in signals:
            signal.signal(other, signal.SIG_IGN)  # A second signal must not cut the clean-up short.
        raise SystemExit(128 + number)

    names = ("SIGINT", "SIGTERM", "SIGHUP")
    signals = [getattr(signal, name) for name in names if hasattr(signal, name)]
    for number in signals:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, unwind)
    if sys.stdout is None:
        say(program, "standard output is closed")
        return 1
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = command()
        sys.stdout.flush()
    except BrokenPipeError:
        status = 141
    except (*FAILURES, ValueError, ImportError) as error:
        say(program, describe(error))
        status = 1
    else:
        return status
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or the flush at exit would fail again.
    return status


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
