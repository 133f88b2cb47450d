"""Reads the headers of any tar file. `tarfile` parses them, and touches no file."""

import io
import re
import tarfile
from typing import Any

from bpecompress.archives.members import (
    BLOCK_SIZE,
    ENCODING,
    FILE,
    FILE_TYPES,
    HARD_LINK,
    SECOND,
    Extent,
    Member,
)

_PAX_TIME = re.compile(r"(-?\d+)(?:\.(\d*))?")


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
        stored = sum(extent.end - extent.start for extent in member.stored_extents)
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
    size = info.size * (kind == FILE)
    return Member(
        *(info.name, kind, info.linkname, info.uname, info.gname, info.uid, info.gid),
        *(info.mode & 0o7777, mtime, info.devmajor, info.devminor),
        size=size,
        header_size=info.offset_data - offset,
        offset=offset,
        extents=None if info.sparse is None else _extents_of(info.sparse, size),
    )


def _extents_of(sparse_map: Any, file_size: int) -> tuple[Extent, ...]:
    extents, reached, stored = [], 0, 0
    for start, size in sparse_map:
        if size:
            if not reached <= start < start + size <= file_size:
                raise ValueError("impossible map of a sparse file")
            extents.append(Extent(start, start + size, stored))
            reached, stored = start + size, stored + size
    return tuple(extents)
