"""Shares many small jobs among processes. Threads would spend their time waiting for the GIL."""

import os
import pickle
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, suppress
from typing import IO, NoReturn, TypeVar

from bpecompress.cli.terminal import Refusal

Item = TypeVar("Item")
Result = TypeVar("Result")
BATCH_SIZE = 64  # A process reports on this many items at a time.


def map_in_processes(
    function: Callable[[Item], Result], items: Sequence[Item], count: int
) -> Generator[Result, None, None]:
    """Yield the results in order. Closing the generator stops the processes, and waits for them.

    They start with the first result that is asked for, which must be before any thread does.
    """
    batches = [items[start : start + BATCH_SIZE] for start in range(0, len(items), BATCH_SIZE)]
    with ExitStack() as stack:
        pipes: list[IO[bytes]] = []
        with suppress(OSError):  # At a limit on processes, this one does the shares that are left.
            for number in range(count):
                pipes.append(_start(function, batches[number::count], pipes, stack))
        for number, batch in enumerate(batches):
            if number % count < len(pipes):
                yield from _receive(pipes[number % count])
            else:
                yield from map(function, batch)


def _start(
    function: Callable[[Item], Result],
    batches: list[Sequence[Item]],
    earlier_pipes: list[IO[bytes]],
    stack: ExitStack,
) -> IO[bytes]:
    reading, writing = os.pipe()
    pipe = stack.enter_context(open(reading, "rb"))  # noqa: SIM115
    # A signal that came before the child is in `_serve` would make it unwind the parent's stack.
    allowed = signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
    try:
        with open(writing, "wb") as results:
            if (child := os.fork()) == 0:
                _serve(function, batches, results, [*earlier_pipes, pipe], allowed)
            stack.callback(_stop, child, pipe)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, allowed)
    return pipe


def _serve(
    function: Callable[[Item], Result],
    batches: list[Sequence[Item]],
    results: IO[bytes],
    pipes: list[IO[bytes]],
    allowed: set[int | signal.Signals],
) -> NoReturn:
    """Only the parent may hold a pipe open, so that if it is killed, the next report ends this."""
    try:
        signal.pthread_sigmask(signal.SIG_SETMASK, allowed)
        for pipe in pipes:
            pipe.close()
        for batch in batches:
            try:
                report: list[Result] | Exception = list(map(function, batch))
            except Exception as error:
                report = error
            pickle.dump(report, results)
            results.flush()
    finally:
        os._exit(0)


def _receive(pipe: IO[bytes]) -> list[Result]:
    try:
        report: list[Result] | Exception = pickle.load(pipe)
    except (EOFError, pickle.UnpicklingError):
        raise Refusal("a process that did some of the files was killed") from None
    if isinstance(report, Exception):
        raise report
    return report


def _stop(child: int, pipe: IO[bytes]) -> None:
    """The child has the command's handler, so the signal makes it remove its unfinished output."""
    pipe.close()
    # Where SIGCHLD is ignored, a child that has ended is gone at once.
    with suppress(ChildProcessError):
        if os.waitpid(child, os.WNOHANG)[0] == 0:
            os.kill(child, signal.SIGTERM)
            os.waitpid(child, 0)
