"""A member, and its tar header. `tarfile` spells and parses the headers, and touches no file."""

import io
import os
import re
import stat
import tarfile
from typing import Any, NamedTuple, Self

BLOCK_SIZE = tarfile.BLOCKSIZE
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
_PAX_TIME = re.compile(r"(-?\d+)(?:\.(\d*))?")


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
    extents: tuple[tuple[int, int], ...] | None = None  # A sparse file's data: offsets and sizes.

    @classmethod
    def of(cls, name: str, status: os.stat_result, link: str = "") -> Self:
        """It has no names for its owners yet. The file must be of a kind that tar has."""
        kind = _KINDS[stat.S_IFMT(status.st_mode)]
        major = minor = 0
        if kind in DEVICES:
            major, minor = os.major(status.st_rdev), os.minor(status.st_rdev)
        traits = status.st_uid, status.st_gid, stat.S_IMODE(status.st_mode), status.st_mtime_ns
        return cls(name, kind, link, "", "", *traits, major, minor, status.st_size * (kind == FILE))

    def header(self) -> bytes:
        """In the pax format, which adds a second header only for what ustar cannot hold."""
        info = tarfile.TarInfo(self.name)
        info.type, info.linkname, info.size = self.kind.encode(), self.link, self.size
        info.uname, info.gname, info.uid, info.gid = self.user, self.group, self.uid, self.gid
        info.mode, info.mtime = self.mode, self.mtime // SECOND
        info.devmajor, info.devminor = self.major, self.minor
        seconds, fraction = divmod(abs(self.mtime), SECOND)
        if fraction:  # A float would round it.
            info.pax_headers = {"mtime": f"{'-' * (self.mtime < 0)}{seconds}.{fraction:09}"}
        return info.tobuf(tarfile.PAX_FORMAT, ENCODING, ERRORS)


def has_kind(status: os.stat_result) -> bool:
    """Whether tar can hold such a file, as it cannot a socket."""
    return stat.S_IFMT(status.st_mode) in _KINDS


def padding(size: int) -> int:
    return -size % BLOCK_SIZE


def trailer_size(size: int) -> int:
    """Two blocks of zeros end a tar file, and more fill its last record."""
    return 2 * BLOCK_SIZE + -(size + 2 * BLOCK_SIZE) % tarfile.RECORDSIZE


class HeaderParser:
    """Parses one header at a time, since `TarFile.next` takes a bad one for the archive's end."""

    def __init__(self, content: Any) -> None:
        """`content` needs `read` and `tell`."""
        self._tar = tarfile.TarFile(fileobj=io.BytesIO(bytes(BLOCK_SIZE)), encoding=ENCODING)
        self._tar.fileobj = self._content = content

    def parse(self) -> tuple[Member | None, int]:
        """The next member, or None for a label, and where it ends. Bad input is a `ValueError`."""
        offset = self._content.tell()
        try:
            info = tarfile.TarInfo.fromtarfile(self._tar)
        except (tarfile.TarError, IndexError, RecursionError) as error:
            raise ValueError(error) from None
        if info.type in (b"D", b"M"):
            raise ValueError("only GNU tar reads its incremental and multi-volume archives")
        member, end = _member_of(info, offset), self._tar.offset
        stored = _stored_size(member)
        if member.size < 0 or info.offset_data + stored > end:
            raise ValueError("impossible size")
        return None if info.type == b"V" else member, end


def _member_of(info: tarfile.TarInfo, offset: int) -> Member:
    kind = info.type.decode("latin-1")
    if kind != HARD_LINK and kind not in FILE_TYPES:
        kind = FILE  # POSIX asks this for unknown kinds, and it covers GNU's sparse files.
    if exact := _PAX_TIME.fullmatch(info.pax_headers.get("mtime", "")):
        mtime = int(exact[1] + (exact[2] or "").ljust(9, "0")[:9])
    else:
        mtime = 0 if "mtime" in info.pax_headers else int(info.mtime) * SECOND
    sparse: Any = info.sparse
    return Member(
        *(info.name, kind, info.linkname, info.uname, info.gname, info.uid, info.gid),
        *(info.mode & 0o7777, mtime, info.devmajor, info.devminor),
        size=info.size * (kind == FILE),
        header_size=info.offset_data - offset,
        offset=offset,
        extents=None if sparse is None else tuple(extent for extent in sparse if extent[1]),
    )


def _stored_size(member: Member) -> int:
    if member.extents is None:
        return member.size
    reached = 0
    for start, size in member.extents:
        if not reached <= start < start + size <= member.size:
            raise ValueError("impossible map of a sparse file")
        reached = start + size
    return sum(size for _, size in member.extents)
