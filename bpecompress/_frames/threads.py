"""Runs jobs on threads and hands their results back in order."""

import _thread
import operator
import os
import sys
from _queue import SimpleQueue  # `queue` would import `threading`, and more.
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from typing import Generic, NoReturn, TypeVar

from bpecompress._frames.control_groups import cpu_limits

Result = TypeVar("Result")

# A thread decodes about this much content at a time. Less would not pay for handing it over.
LEAST_DECODING_JOB = 512 << 10


def usable_cores() -> int:
    """As many as the user names, or else as the process may run on and its quota pays for."""
    if chosen := _chosen_cores():
        return chosen
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, _core_quota())


@cache
def _chosen_cores() -> int | None:
    """These settings mean what they do to Python 3.13, on earlier versions too."""
    variable = None if sys.flags.ignore_environment else os.environ.get("PYTHON_CPU_COUNT")
    setting = str(sys._xoptions.get("cpu_count") or variable or "default")
    if setting == "default":
        return None
    with suppress(ValueError):
        if int(setting) > 0:
            return int(setting)
    raise ValueError(
        f"PYTHON_CPU_COUNT and -X cpu_count must be at least 1, or 'default', not {setting!r}"
    )


@cache
def _core_quota() -> int:
    return min(cpu_limits(), default=sys.maxsize)


def thread_count(threads: int) -> int:
    if operator.index(threads) < 0:
        raise ValueError(f"threads must be at least 1, or 0 for every core, not {threads}")
    return threads or usable_cores()


class _Job(Generic[Result]):
    """Whichever thread takes the function from `_untaken` runs it, so it cannot run twice."""

    _result: Result
    _error: BaseException | None = None

    def __init__(self, function: Callable[[], Result]) -> None:
        self.function = function
        self._untaken = [function]
        self._unfinished = _thread.allocate_lock()
        self._unfinished.acquire()

    def run(self) -> None:
        try:
            function = self._untaken.pop()
        except IndexError:
            return
        try:
            self._result = function()
        except BaseException as error:
            self._error = error
        finally:
            self._unfinished.release()

    def run_here(self) -> None:
        """An error waits for its turn, but Ctrl-C must not: the result may never be taken."""
        self.run()
        if self._error and not isinstance(self._error, Exception):
            raise self._error

    def cancel(self) -> None:
        with suppress(IndexError):
            self._untaken.pop()
            del self.function
            self._error = InterruptedError()
            self._unfinished.release()

    def wait(self) -> None:
        with self._unfinished:
            pass

    def take_result(self) -> Result:
        """The job then holds no content, since it may still lie in the threads' queue."""
        self.run()  # If no thread has taken it, there may be none that will.
        with self._unfinished:
            if self._error:
                raise self._error
            result = self._result
            del self.function, self._result
            return result


class _Workers:
    """Threads that serve one queue. They hold no reference to this object, and end with it."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._threads: dict[int, _Job[None]] = {}
        self._queue: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self.process = os.getpid()

    def take(self, job: Callable[[], None]) -> bool:
        """Queue `job`, unless there is no thread to run it."""
        if sys.is_finalizing():  # Python has stopped all other threads for good.
            return False
        if len(self._threads) < self._most:
            # `Thread.start` waits for a sign of life, which never comes if the new thread finds no
            # memory for its first call. And Ctrl-C during that wait can strand the thread.
            service = _Job(partial(_serve, self._queue))
            try:
                self._threads[_thread.start_new_thread(service.run, ())] = service
            except RuntimeError:
                # The process is at a limit, or Python is shutting down. The result does not depend
                # on the number of threads, so those that did start carry on.
                self._most = len(self._threads)
        if self._threads:
            self._queue.put(job)
        return bool(self._threads)

    def join(self) -> None:
        self._queue.put(None)
        if sys.is_finalizing():
            return
        for identity, service in self._threads.items():
            if identity != _thread.get_ident():  # The collector may close a file there.
                service.cancel()
                service.wait()

    def __del__(self) -> None:
        self._queue.put(None)


def _serve(queue: SimpleQueue[Callable[[], None] | None]) -> None:
    while job := queue.get():
        job()
        del job  # An idle thread must not keep a block alive.
    queue.put(None)  # One signal to stop is passed from each thread to the next.


class OrderedPool(Generic[Result]):
    """Calls `deliver` with each job's result, in order, on the thread that submits the jobs.

    At most two jobs a thread are unfinished, which bounds memory. Threads start with the first
    job that needs one and end in `close`. After any exception a result may be missing, so the
    caller must `discard` the rest or close the pool.
    """

    def __init__(self, threads: int, deliver: Callable[[Result], object]) -> None:
        self.threads = thread_count(threads)
        self._deliver = deliver
        self._pending: deque[_Job[Result]] = deque()
        self._workers: _Workers | None = None
        self._closed = False

    @property
    def is_idle(self) -> bool:
        return not self._pending

    def checkpoint(self) -> None:
        """For a long job to call: raises once its result is no longer wanted."""
        if self._closed:
            raise InterruptedError

    def submit(self, job: Callable[[], Result], here: bool = False) -> None:
        """With `here`, this thread runs the job, and its result still waits for its turn."""
        if self.threads == 1 or (here and self.is_idle):
            self._deliver(job())
        else:
            self._recover_from_fork()
            self._start(job, here)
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
        self._deliver(self._pending.popleft().take_result())
        return True

    def drain(self, leave: int = 0) -> None:
        while len(self._pending) > leave:
            self.deliver_next()

    def discard(self) -> None:
        """Drop what has not been delivered."""
        while self._pending:
            self._pending.pop().cancel()

    def rest(self) -> None:
        """End the threads. Another job would start new ones."""
        self.discard()
        workers, self._workers = self._workers, None
        if workers and workers.process == os.getpid():
            workers.join()

    def close(self) -> None:
        self._closed = True
        self._deliver = refuse  # This also ends the cycle of references through the pool's owner.
        self.rest()

    def _start(self, function: Callable[[], Result], here: bool = False) -> None:
        self._workers = self._workers or _Workers(self.threads)
        job = _Job(function)
        if here or not self._workers.take(job.run):
            job.run_here()
        self._pending.append(job)

    def _recover_from_fork(self) -> None:
        """A child has none of its parent's threads, so it starts their jobs again."""
        if self._workers and self._workers.process != os.getpid():
            orphans, self._pending, self._workers = self._pending, deque(), None
            for job in orphans:
                self._start(job.function)


def refuse(_: object) -> NoReturn:
    """Stands in for the output of what is closed, in case a call was under way."""
    raise ValueError("I/O operation on closed file")
