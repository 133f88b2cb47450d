"""What all the commands share: messages, and how a run ends."""

import os
import signal
import sys
from collections.abc import Callable
from types import FrameType
from typing import NoReturn

from bpecompress._errors import BPEError
from bpecompress._progress import harmless


class Refusal(Exception):
    """The command will not do this. The message says why."""


class _Signalled(BaseException):
    pass


# What bad input or a bad environment can raise. Anything else is a bug.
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

    def unwind(number: int, _: FrameType | None) -> NoReturn:
        for other in signals:
            signal.signal(other, signal.SIG_IGN)  # A second signal must not cut the clean-up short.
        raise _Signalled(number)

    names = ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    signals = [getattr(signal, name) for name in names if hasattr(signal, name)]
    for number in signals:
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, unwind)
    if sys.stdout is None:  # It is closed. Writing must fail, and no file may take its number.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
        sys.stdout = os.fdopen(1, "w")
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    try:
        status = command()
        sys.stdout.flush()
    except _Signalled as signalled:
        # Only a child that dies of the signal makes a shell leave its loop.
        signal.signal(signalled.args[0], signal.SIG_DFL)
        signal.raise_signal(signalled.args[0])
        raise
    except BrokenPipeError:
        status = 141
    except (*FAILURES, ValueError, ImportError) as error:
        say(program, describe(error))
        status = 1
    else:
        return status
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)  # Or the flush at exit would fail again.
    return status
