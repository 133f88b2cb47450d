"""The lock that makes writers of one file take turns. The system drops it if its holder dies."""

import errno
import os
import stat
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO

PATIENCE_SECONDS = 10
# The system has no wait with a time limit, so the lock is tried at intervals. They stay short, so
# that a writer that opens the file again and again cannot keep a waiting one out.
_RETRY_SECONDS = 0.001
_HELD_BY_ANOTHER = {errno.EAGAIN, errno.EACCES}

if sys.platform == "win32":
    import msvcrt

    # A lock there keeps readers out of its bytes, so it covers one far past the end of any file.
    _LOCKED_BYTE = 1 << 43

    def _set_lock(descriptor: int, wanted: bool, shared: bool = False) -> None:
        position = os.lseek(descriptor, 0, os.SEEK_CUR)
        os.lseek(descriptor, _LOCKED_BYTE, os.SEEK_SET)
        try:
            msvcrt.locking(descriptor, msvcrt.LK_NBLCK if wanted else msvcrt.LK_UNLCK, 1)
        finally:
            os.lseek(descriptor, position, os.SEEK_SET)

    def writes_at_end(descriptor: int) -> bool:
        return False  # The system does not tell.

else:
    import fcntl

    def _set_lock(descriptor: int, wanted: bool, shared: bool = False) -> None:
        kind = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB if wanted else fcntl.LOCK_UN)

    def writes_at_end(descriptor: int) -> bool:
        """Such a file, as the shell's `>>` opens it, tells a wrong position until it is written."""
        return bool(fcntl.fcntl(descriptor, fcntl.F_GETFL) & os.O_APPEND)


def open_in_turn(
    path: str | bytes | os.PathLike[str] | os.PathLike[bytes], append: bool
) -> IO[bytes]:
    """Open the file that `path` names once its turn has come, to append to it or to empty it.

    A log may be rotated during the wait. Lines written to the old file could then be lost with it.
    """
    if sys.platform == "win32" and append:
        return open(path, "a+b", 0)  # The `Sink` waits, and Windows lets no one lock a file twice.
    while True:
        with ExitStack() as stack:
            file = stack.enter_context(open(path, "a+b" if append else "wb", 0, opener=_keeping))
            is_locked = _is_regular(file.fileno()) and lock(file.fileno(), file.name)
            # Windows neither renames nor removes a file that is open.
            if is_locked and sys.platform != "win32" and not _names(path, file.fileno()):
                continue
            if not append and _is_regular(file.fileno()) and os.fstat(file.fileno()).st_size:
                file.truncate(0)
            stack.pop_all()
            return file


def _keeping(path: str, flags: int) -> int:
    return os.open(path, flags & ~os.O_TRUNC, 0o666)


def _is_regular(descriptor: int) -> bool:
    return stat.S_ISREG(os.fstat(descriptor).st_mode)


def _names(path: str | bytes | os.PathLike[str] | os.PathLike[bytes], descriptor: int) -> bool:
    with suppress(FileNotFoundError):
        return os.path.samestat(os.stat(path), os.fstat(descriptor))
    return False


@contextmanager
def turn_to_replace(path: str) -> Iterator[None]:
    """Wait for the writer of the file at `path`, and keep others out while it loses that name.

    On a file system without locks, nothing shows a writer, and its users must take turns.
    """
    # Windows neither replaces nor removes a file that is open. A link's target keeps its name.
    while sys.platform != "win32" and os.path.isfile(path) and not os.path.islink(path):
        with ExitStack() as stack:
            try:
                file = stack.enter_context(_open_to_lock(path))
            except FileNotFoundError:
                continue
            stack.callback(unlock, descriptor := file.fileno())
            # NFS gives a reader only the shared lock, which keeps writers out as well.
            is_locked = lock(descriptor, path) or lock(descriptor, path, shared=True)
            if not is_locked or _names(path, descriptor):
                yield
                return
    yield


def _open_to_lock(path: str) -> IO[bytes]:
    with suppress(PermissionError):
        return open(path, "rb", 0)
    try:
        return open(path, "wb", 0, opener=lambda name, _: os.open(name, os.O_WRONLY))
    except PermissionError as error:
        cause = "cannot be opened to lock it against writers, so it is left as it is"
        raise PermissionError(error.errno, cause, path) from None


@contextmanager
def turn_at_standard_output(wait: bool) -> Iterator[None]:
    """Hold its lock if it is a regular file. Without `wait`, do so only if the lock is free."""
    with open(1, "wb", 0, closefd=False) as file, ExitStack() as stack:
        if _is_regular(1):
            stack.callback(unlock, 1)  # The shell may keep the file open, and the lock with it.
            if wait:
                wait_for_turn(file, "standard output")
            else:
                lock_if_free(1)
        yield


def wait_for_turn(file: IO[bytes], name: object) -> bool:
    """`lock`, for a caller's own file. That cannot be opened anew, so a stale one raises."""
    links = os.fstat(file.fileno()).st_nlink
    is_locked = lock(file.fileno(), name)
    if _is_stale(file, links):
        cause = "the file was replaced or removed after it was opened, so open it again"
        raise OSError(errno.ESTALE, cause, name)
    return is_locked


def _is_stale(file: IO[bytes], earlier_links: int) -> bool:
    status = os.fstat(file.fileno())
    if isinstance(file.name, str | bytes | os.PathLike):
        with suppress(OSError):
            return not os.path.samestat(os.stat(file.name), status)
    # A temporary file has no link either, but it is not opened for appending.
    has_no_link = not status.st_nlink and writes_at_end(file.fileno())
    return has_no_link or status.st_nlink < earlier_links


@contextmanager
def keeping_writers_out(descriptor: int, path: str) -> Iterator[bool]:
    """Lock a file that is open for reading, and yield whether that was possible."""
    with ExitStack() as stack:
        # NFS gives the lock only to a descriptor that can write.
        if not (is_locked := lock(descriptor, path)) and os.access(path, os.W_OK):
            writable = stack.enter_context(open(path, "r+b", 0)).fileno()
            is_locked = lock(writable, path) and os.path.sameopenfile(writable, descriptor)
        yield is_locked


def lock(descriptor: int, name: object, shared: bool = False) -> bool:
    """Wait for the lock. Returns false if the file system has no locks."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while True:
        try:
            _set_lock(descriptor, True, shared)
            return True
        except OSError as error:
            if error.errno not in _HELD_BY_ANOTHER:
                return False
        if time.monotonic() > deadline:
            cause = f"another writer has kept the file open for over {PATIENCE_SECONDS} seconds"
            raise TimeoutError(errno.ETIMEDOUT, cause, name)
        time.sleep(_RETRY_SECONDS)


def lock_if_free(descriptor: int) -> bool:
    with suppress(OSError):
        _set_lock(descriptor, True)
        return True
    return False


def unlock(descriptor: int) -> None:
    """Closing would not be enough, since a forked child shares the lock."""
    with suppress(OSError):
        _set_lock(descriptor, False)
