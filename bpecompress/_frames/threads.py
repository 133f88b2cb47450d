"""Runs jobs on threads and hands their results back in order."""

from __future__ import annotations

import operator
import os
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING, Generic, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Future, ThreadPoolExecutor

Result = TypeVar("Result")


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def thread_count(threads: int) -> int:
    if operator.index(threads) < 0:
        raise ValueError(f"threads must be at least 1, or 0 for every core, not {threads}")
    return threads or usable_cores()


class OrderedPool(Generic[Result]):
    """Calls `deliver` with each job's result, in order, on the thread that submits the jobs.

    At most two jobs a thread are unfinished, which bounds memory. Threads start with the first
    job that needs one and end in `close`.
    """

    def __init__(self, threads: int, deliver: Callable[[Result], object]) -> None:
        self.threads = thread_count(threads)
        self._deliver = deliver
        self._pending: deque[tuple[Callable[[], Result], Future[Result]]] = deque()
        self._executor: ThreadPoolExecutor | None = None
        self._process = os.getpid()
        self._closed = False

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def checkpoint(self) -> None:
        """For a long job to call: raises once its result is no longer wanted."""
        if self._closed:
            raise InterruptedError

    def submit(self, job: Callable[[], Result]) -> None:
        if self.threads == 1:
            self._deliver(job())
            return
        self._recover_from_fork()
        try:
            self._start(job)
        except RuntimeError:  # Python starts no threads once it is shutting down, as in `atexit`.
            self.submit_last(job)
        self.drain(leave=2 * self.threads - 1)

    def submit_last(self, job: Callable[[], Result]) -> None:
        """Run `job` on this thread, which has nothing else to do, and deliver everything."""
        self.drain(leave=self.threads - 1)
        try:
            result = job()
        except Exception:
            self.drain()  # An earlier job's error comes first, as it would without threads.
            raise
        self.drain()
        self._deliver(result)

    def deliver_next(self) -> bool:
        """Wait for the oldest job. Returns false if there is none."""
        self._recover_from_fork()
        if self.is_idle:
            return False
        self._deliver(self._pending.popleft()[1].result())
        return True

    def drain(self, leave: int = 0) -> None:
        while len(self._pending) > leave:
            self.deliver_next()

    def discard(self) -> None:
        """Drop what has not been delivered."""
        while self._pending:
            future = self._pending.pop()[1]
            if self._process == os.getpid():
                future.cancel()

    def close(self) -> None:
        self._closed = True
        self.discard()
        if self._executor is not None and self._process == os.getpid():
            self._executor.shutdown()
        self._executor = None

    def _start(self, job: Callable[[], Result]) -> None:
        if self._executor is None:
            from concurrent.futures import ThreadPoolExecutor  # Takes 10 ms to import.

            self._executor = ThreadPoolExecutor(self.threads, "bpecompress")
        self._pending.append((job, self._executor.submit(job)))

    def _recover_from_fork(self) -> None:
        """A child has none of its parent's threads, so it starts their jobs again."""
        if self._process != os.getpid():
            orphans, self._pending = self._pending, deque()
            self._process, self._executor = os.getpid(), None
            for job, _ in orphans:
                self._start(job)
