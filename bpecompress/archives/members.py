"""A member of an archive, and the room that it takes in a tar file."""

import os
import stat
from typing import NamedTuple, Self

BLOCK_SIZE = 512
_RECORD_SIZE = 20 * BLOCK_SIZE
ENCODING, ERRORS = "utf-8", "surrogateescape"
SECOND = 10**9  # Times are in nanoseconds.

# A member's kind is tar's type flag.
FILE, HARD_LINK, SYMLINK, CHARACTER_DEVICE, BLOCK_DEVICE, FOLDER, FIFO = "0123456"
FILE_TYPES = {
    FILE: stat.S_IFREG,
    SYMLINK: stat.S_IFLNK,
    CHARACTER_DEVICE: stat.S_IFCHR,
    BLOCK_DEVICE: stat.S_IFBLK,
    FOLDER: stat.S_IFDIR,
    FIFO: stat.S_IFIFO,
}
DEVICES = CHARACTER_DEVICE, BLOCK_DEVICE
_KINDS = {file_type: kind for kind, file_type in FILE_TYPES.items()}


class Extent(NamedTuple):
    """A stretch of a file that is no hole."""

    start: int
    end: int
    stored_at: int  # Counted from the end of the member's headers.


class Member(NamedTuple):
    name: str
    kind: str
    link: str
    user: str
    group: str
    uid: int
    gid: int
    mode: int
    mtime: int
    major: int
    minor: int
    size: int  # Only a file has one.
    header_size: int = 0
    offset: int = 0  # Of its first header, in the tar file.
    extents: tuple[Extent, ...] | None = None  # Only a sparse file has them.

    @property
    def stored_extents(self) -> tuple[Extent, ...]:
        return (Extent(0, self.size, 0),) if self.extents is None else self.extents

    @classmethod
    def of(cls, name: str, status: os.stat_result, link: str = "") -> Self:
        """It has no names for its owners yet. The file must be of a kind that tar has."""
        kind = _KINDS[stat.S_IFMT(status.st_mode)]
        major = minor = 0
        if kind in DEVICES:
            major, minor = os.major(status.st_rdev), os.minor(status.st_rdev)
        traits = status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode), status.st_mtime_ns
        return cls(name, kind, link, "", "", *traits, major, minor, status.st_size * (kind == FILE))


def has_kind(status: os.stat_result) -> bool:
    """Whether tar can hold such a file, as it cannot a socket."""
    return stat.S_IFMT(status.st_mode) in _KINDS


def padding(size: int) -> int:
    return -size % BLOCK_SIZE


def trailer_size(size: int) -> int:
    """Two blocks of zeros end a tar file, and more fill its last record."""
    return 2 * BLOCK_SIZE + -(size + 2 * BLOCK_SIZE) % _RECORD_SIZE
