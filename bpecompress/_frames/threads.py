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
        self._pending: deque[Future[Result]] = deque()
        self._executor: ThreadPoolExecutor | None = None
        self._closed = False

    def checkpoint(self) -> None:
        """For a long job to call: raises once its result is no longer wanted."""
        if self._closed:
            raise InterruptedError

    def submit(self, job: Callable[[], Result]) -> None:
        if self.threads == 1:
            self._deliver(job())
            return
        if self._executor is None:
            from concurrent.futures import ThreadPoolExecutor  # Takes 10 ms to import.

            self._executor = ThreadPoolExecutor(self.threads, "bpecompress")
        self._pending.append(self._executor.submit(job))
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

    def drain(self, leave: int = 0) -> None:
        while len(self._pending) > leave:
            self._deliver(self._pending.popleft().result())

    def close(self) -> None:
        """Drop what has not been delivered, and end the threads."""
        self._closed = True
        self._pending.clear()
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)
            self._executor = None
