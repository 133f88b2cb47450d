"""What all the commands share: messages, and how a run ends."""

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from bpecompress._errors import BPEError
from bpecompress._progress import harmless
from bpecompress.cli.pipes import waiting_text


class Refusal(Exception):
    """The command will not do this. The message says why."""


class _Signalled(BaseException):
    pass


# Bad input or a bad environment can raise these. Anything else is a bug.
FAILURES = (OSError, BPEError, Refusal, MemoryError)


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
    _unwind_on_signals()
    _prepare_output()
    try:
        return _reporting_failure(program, command)
    except _Signalled as signalled:
        return _die_of(signalled.args[0])
    except BrokenPipeError:
        _discard_output()
        return _die_of(signal.SIGPIPE) if hasattr(signal, "SIGPIPE") else 1


def _unwind_on_signals() -> None:
    def unwind(number: int, _: FrameType | None) -> NoReturn:
        for other in signals:
            signal.signal(other, signal.SIG_IGN)  # A second signal must not cut the clean-up short.
        raise _Signalled(number)

    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    signals = [getattr(signal, name) for name in names if hasattr(signal, name)]
    for number in signals:
        if signal.getsignal(number) != signal.SIG_IGN:  # An ignored one, as under nohup, stays so.
            signal.signal(number, unwind)


def _prepare_output() -> None:
    if sys.stdout is None:  # It is closed. Writing must fail, and no file may take its number.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
        sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    if os.name == "posix":
        sys.stdout = waiting_text(sys.stdout)
        sys.stderr = sys.stderr and waiting_text(sys.stderr)


def _reporting_failure(program: str, command: Callable[[], int]) -> int:
    try:
        try:
            status = command()
        except SystemExit as stop:  # This is how argparse ends after --help, or wrong usage.
            status = int(stop.code or 0)
        sys.stdout.flush()
    except BrokenPipeError:
        raise
    except (*FAILURES, ValueError, ImportError) as error:
        say(program, describe(error))
        _discard_output()
        return 1
    return status


def _discard_output() -> None:
    """Keep Python's flush at exit from failing as the last write did."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _die_of(number: int) -> int:
    """Callers tell this from an exit status: a shell leaves its loop, and tar forgives SIGPIPE."""
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    return 128 + number  # The signal is blocked.
