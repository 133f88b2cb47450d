"""Reaches the folders below one folder, and follows no link on the way."""

import errno
import os
from collections.abc import Callable
from typing import NamedTuple

from bpecompress._permissions import is_folder
from bpecompress.archives.names import Parts

_HAS_DESCRIPTORS = os.open in os.supports_dir_fd
NO_FOLLOW = getattr(os, "O_NOFOLLOW", 0)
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
        flags = os.O_RDONLY | NO_FOLLOW | BINARY | getattr(os, "O_NONBLOCK", 0)
        return os.open(self.at(name), flags, dir_fd=self.descriptor)

    def enter(self, name: str) -> "Folder":
        if _HAS_DESCRIPTORS:
            flags = os.O_RDONLY | os.O_DIRECTORY | NO_FOLLOW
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
    """It keeps only its top and one other folder open, so that no depth uses up descriptors."""

    def __init__(self, top: str) -> None:
        self._top = self._current = Folder().enter(top)
        self._parts: Parts = ()

    def folder(self, parts: Parts, make: Callable[[Folder, Parts], None] | None = None) -> Folder:
        """The result is valid until the next call. `make` is to make one that is missing."""
        if parts[: len(self._parts)] != self._parts:
            self._move((), self._top)
        for name in parts[len(self._parts) :]:
            inner = (*self._parts, name)
            try:
                self._move(inner, self._current.enter(name))
            except FileNotFoundError:
                if not make:
                    raise
                make(self._current, inner)
                self._move(inner, self._current.enter(name))
        return self._current

    def _move(self, parts: Parts, folder: Folder) -> None:
        left, self._parts, self._current = self._current, parts, folder
        if left is not self._top:
            left.close()

    def close(self) -> None:
        self._move((), self._top)
        self._top.close()
