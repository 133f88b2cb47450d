"""Reaches the folders below one folder, and follows no link on the way."""

import errno
import os
from collections.abc import Callable
from typing import NamedTuple

from bpecompress._permissions import is_folder
from bpecompress.archives.names import Parts

_HAS_DESCRIPTORS = os.open in os.supports_dir_fd
_MOST_OPEN = 32  # So no depth of folders uses up the descriptors.
_NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
BINARY = getattr(os, "O_BINARY", 0)


class Folder(NamedTuple):
    """Pass `at(name)` to a system call, with `dir_fd=descriptor`.

    A descriptor stays with its folder, whatever another program renames meanwhile. Windows has
    none, so there a path is checked as it is entered.
    """

    descriptor: int | None = None
    path: str = ""

    def at(self, name: str) -> str:
        return os.path.join(self.path, name) if self.path else name

    @property
    def itself(self) -> int | str:
        return self.path if self.descriptor is None else self.descriptor

    def status(self, name: str) -> os.stat_result:
        return os.stat(self.at(name), dir_fd=self.descriptor, follow_symlinks=False)

    def read_link(self, name: str) -> str:
        return os.readlink(self.at(name), dir_fd=self.descriptor)

    def open_file(self, name: str) -> int:
        """For reading. If a FIFO has just taken the name, this does not wait for its writer."""
        flags = os.O_RDONLY | _NO_FOLLOW | BINARY | getattr(os, "O_NONBLOCK", 0)
        return os.open(self.at(name), flags, dir_fd=self.descriptor)

    def enter(self, name: str) -> "Folder":
        if _HAS_DESCRIPTORS:
            flags = os.O_RDONLY | os.O_DIRECTORY | _NO_FOLLOW
            try:
                return Folder(os.open(name, flags, dir_fd=self.descriptor))
            except OSError as error:
                if error.errno not in (errno.ENOTDIR, errno.ELOOP, errno.EMLINK):
                    raise
        elif is_folder(self.status(name)):
            return Folder(None, self.at(name))
        raise NotADirectoryError(errno.ENOTDIR, f"{name} is a link or a file, and not a folder")

    def close(self) -> None:
        if self.descriptor is not None:
            os.close(self.descriptor)


class Tree:
    """It keeps the last few folders of one path open, since the next path mostly shares them."""

    def __init__(self, top: str) -> None:
        self._top = Folder().enter(top)
        self._open: list[tuple[Parts, Folder]] = []

    def folder(self, parts: Parts, make: Callable[[Folder, Parts], None] | None = None) -> Folder:
        """The result is valid until the next call. `make` is to make one that is missing."""
        while self._open and (last := self._open[-1][0]) != parts[: len(last)]:
            self._open.pop()[1].close()
        reached, folder = self._open[-1] if self._open else ((), self._top)
        for name in parts[len(reached) :]:
            reached = (*reached, name)
            try:
                folder = folder.enter(name)
            except FileNotFoundError:
                if not make:
                    raise
                make(folder, reached)
                folder = folder.enter(name)
            self._open.append((reached, folder))
            if len(self._open) > _MOST_OPEN:
                self._open.pop(0)[1].close()
        return folder

    def close(self) -> None:
        self.folder(()).close()
