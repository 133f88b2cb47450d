"""Files that appear whole or not at all."""

import errno
import os
import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager, nullcontext, suppress
from enum import Enum, auto
from typing import IO

from bpecompress._files.locks import turn_to_replace
from bpecompress._permissions import NEW_FILE, PRIVATE_FILE, Permissions

# These say that a file or folder cannot be synced, and not that writing it failed. ENOTSUP and
# EOPNOTSUPP are one number on Linux and two on macOS.
_CANNOT_SYNC = {
    errno.EACCES,
    errno.EBADF,
    errno.EINVAL,
    errno.ENOSYS,
    errno.ENOTSUP,
    errno.EOPNOTSUPP,
    errno.EPERM,
}


class Sync(Enum):
    """How sure it must be that a file and its name are on the disk."""

    NEVER = auto()
    IF_POSSIBLE = auto()
    ALWAYS = auto()  # Where one file or folder cannot be synced, the whole system is.


@contextmanager
def atomic_file(
    path: str,
    *,
    mode: int = NEW_FILE,
    overwrite: bool = True,
    is_locked: bool = False,
    sync: Sync = Sync.IF_POSSIBLE,
) -> Iterator[IO[bytes]]:
    """Yield a temporary file, which takes the name `path` if the block succeeds.

    `mode` passes through the umask. `is_locked` says that the caller holds the old file's lock.
    """
    with _temporary_name(path) as temporary:
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            sync_file(file, sync)
        if overwrite:
            with nullcontext() if is_locked else turn_to_replace(path):
                os.replace(temporary, path)
        else:
            _take_free_name(temporary, path)
    sync_folder(os.path.dirname(path) or os.curdir, sync)


@contextmanager
def saved_file(
    path: str | os.PathLike[str],
    barriers: Collection[Permissions] | None = None,
    overwrite: bool = True,
) -> Iterator[IO[bytes]]:
    """Like `open(path, "wb")`, which follows links and keeps permissions, but atomic.

    The file also shuts out whoever `barriers` do. The block may still add to them.
    """
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
    elif os.path.exists(path) or barriers is not None:
        permissions = Permissions.of(path) if os.path.exists(path) else _usual_permissions(path)
        with atomic_file(path, mode=PRIVATE_FILE, overwrite=overwrite) as file:
            yield file
            permissions.behind(barriers or ()).give_to(file.fileno())
    else:
        with atomic_file(path, overwrite=overwrite) as file:
            yield file


def _usual_permissions(path: str) -> Permissions:
    """What the umask and the folder would give a new file. Only making one shows that."""
    with _temporary_name(path) as name, open(name, "xb") as file:
        return Permissions.of(file.fileno())


@contextmanager
def _temporary_name(path: str) -> Iterator[str]:
    """A name beside `path` that is free again afterwards, and that no error shows."""
    temporary = os.path.join(os.path.dirname(path), f".bpe-{os.urandom(8).hex()}.tmp")
    try:
        yield temporary
    except OSError as error:
        if error.filename == temporary:
            error.filename, error.filename2 = path, None
        raise
    finally:
        with suppress(OSError):
            os.unlink(temporary)


def sync_file(file: IO[bytes], sync: Sync) -> None:
    file.flush()
    if sync is not Sync.NEVER:
        with _allowing_refusal(sync):
            _sync_descriptor(file.fileno())


def rewind_to_disk(file: IO[bytes]) -> None:
    """Prepare to read a new file back, so that the disk answers and not the cache."""
    sync_file(file, Sync.ALWAYS)
    if hasattr(os, "posix_fadvise"):
        os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
    file.seek(0)


def copy_times(source: os.stat_result, file: str | int) -> None:
    with suppress(OSError):  # Some file systems refuse, and the content matters more.
        os.utime(file, ns=(source.st_atime_ns, source.st_mtime_ns))


def sync_folder(folder: str, sync: Sync) -> None:
    if sync is not Sync.NEVER and hasattr(os, "O_DIRECTORY"):
        with _allowing_refusal(sync):
            descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
            try:
                _sync_descriptor(descriptor)
            finally:
                os.close(descriptor)


@contextmanager
def _allowing_refusal(sync: Sync) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _CANNOT_SYNC:
            raise
        if sync is Sync.ALWAYS:
            if not hasattr(os, "sync"):
                raise
            os.sync()


def _sync_descriptor(descriptor: int) -> None:
    if sys.platform != "win32":
        import fcntl

        # On macOS, fsync leaves the data in the drive's cache. Not every file system can do more.
        if hasattr(fcntl, "F_FULLFSYNC"):
            try:
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
                return
            except OSError as error:
                if error.errno not in _CANNOT_SYNC | {errno.ENOTTY}:
                    raise
    os.fsync(descriptor)


def _take_free_name(temporary: str, path: str) -> None:
    """Unlike a rename, this fails if another program has taken the name meanwhile."""
    try:
        os.link(temporary, path)
    except FileExistsError:
        raise
    except OSError:
        # File systems without links give many different errors. An empty file reserves the name.
        os.close(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, PRIVATE_FILE))
        try:
            os.replace(temporary, path)
        finally:
            if os.path.lexists(temporary):
                os.unlink(path)
