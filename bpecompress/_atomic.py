"""Files that appear whole or not at all."""

import errno
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

_NO_HARD_LINKS = {errno.EPERM, errno.EOPNOTSUPP, errno.ENOSYS, errno.EINVAL}


@contextmanager
def atomic_file(
    path: str, *, mode: int = 0o666, overwrite: bool = True, durable: bool = True
) -> Iterator[IO[bytes]]:
    """Yield a temporary file, which takes the name `path` if the block succeeds.

    `mode` passes through the umask. A `durable` file and its name are on disk on return.
    """
    folder = os.path.dirname(path) or os.curdir
    temporary = os.path.join(folder, f".bpe-{os.urandom(8).hex()}.tmp")
    try:
        with open(temporary, "x+b", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            yield file
            file.flush()
            if durable:
                os.fsync(file.fileno())
        if overwrite:
            os.replace(temporary, path)
        else:
            _link_new(temporary, path)
    except OSError as error:
        if error.filename == temporary:
            error.filename, error.filename2 = path, None
        raise
    finally:
        with suppress(OSError):
            os.unlink(temporary)
    if durable:
        sync_folder(folder)


@contextmanager
def saved_file(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """Like `open(path, "wb")`, which follows links and keeps an old file's mode, but atomic."""
    path = os.path.realpath(path)
    if os.path.exists(path) and not os.path.isfile(path):
        with open(path, "wb") as device:
            yield device
    elif os.path.exists(path):
        with atomic_file(path, mode=0o600) as file:
            yield file
            os.chmod(file.name, os.stat(path).st_mode & 0o777)
    else:
        with atomic_file(path) as file:
            yield file


def sync_folder(folder: str) -> None:
    if hasattr(os, "O_DIRECTORY"):
        descriptor = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _link_new(temporary: str, path: str) -> None:
    """Unlike a rename, a link fails if another program has taken the name meanwhile."""
    try:
        os.link(temporary, path)
    except OSError as error:
        if error.errno not in _NO_HARD_LINKS or os.path.lexists(path):
            raise
        os.rename(temporary, path)
