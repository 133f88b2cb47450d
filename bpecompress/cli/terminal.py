"""What all the commands share: messages, and how a run ends."""

import _thread
import os
import signal
import sys
from collections.abc import Callable
from types import FrameType

from bpecompress import _process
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
    _process.is_command = True
    signals = _Signals()
    try:
        try:
            signals.catch()
            _prepare_output()
            return _reporting_failure(program, command)
        finally:
            signals.may_unwind = False
    except _Signalled as signalled:
        return _die_of(signalled.args[0])
    except BrokenPipeError:
        _discard_output()
        return _die_of(signal.SIGPIPE) if hasattr(signal, "SIGPIPE") else 1


class _Signals:
    """Turns the first signal into an exception. A second must not cut the clean-up short.

    The handler stays in place, since Python prints a traceback if a signal that has arrived finds
    its handler gone.
    """

    may_unwind = True

    def catch(self) -> None:
        sys.unraisablehook = self._send_again
        for name in "SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT":
            number = getattr(signal, name, None)
            # An ignored one, as under nohup, stays so.
            if number and signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, self._unwind)

    def _unwind(self, number: int, _: FrameType | None) -> None:
        if self.may_unwind:
            self.may_unwind = False
            raise _Signalled(number)

    def _send_again(self, dropped: "sys.UnraisableHookArgs") -> None:
        """No exception can leave a finalizer or this hook, so a thread repeats the signal later."""
        if isinstance(dropped.exc_value, _Signalled):
            self.may_unwind = True
            _thread.start_new_thread(_thread.interrupt_main, dropped.exc_value.args)
        else:
            sys.__unraisablehook__(dropped)


def _prepare_output() -> None:
    if sys.stdout is None:  # It is closed. Writing must fail, and no file may take its number.
        os.dup2(os.open(os.devnull, os.O_RDONLY), 1)
        sys.stdout = os.fdopen(1, "w", closefd=False)
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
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
    if os.name == "posix":
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)
    return 128 + number  # The signal is blocked, or the system has no such death.
