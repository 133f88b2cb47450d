"""Finds the members of an archive, by its index or by a scan, and reads their content."""

from __future__ import annotations

import io
import os
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import ExitStack, closing, suppress
from operator import attrgetter
from typing import IO

from bpecompress._arguments import Buffer
from bpecompress.archives.content import CHUNK_SIZE, Content
from bpecompress.archives.members import BLOCK_SIZE, Member
from bpecompress.archives.names import Path
from bpecompress.archives.parsing import HeaderParser
from bpecompress.archives.problems import ArchiveError
from bpecompress.archives.spelling import headers_of

_LARGEST_HEADER = 16 << 20  # `tarfile` holds all of a header in memory, whatever size it claims.


class Reader:
    def __init__(self, file: Path | IO[bytes], threads: int) -> None:
        with ExitStack() as stack:
            if isinstance(file, str | bytes | os.PathLike):
                file = stack.enter_context(open(file, "rb", 0))
            self._content = stack.enter_context(closing(Content(file, threads)))
            self.size, self.is_seekable = self._content.size, self._content.is_seekable
            self.status = status_of(file)
            self._was_scanned = False
            self.close = stack.pop_all().close

    def members(self) -> Iterator[Member]:
        """In the order of the archive. On a pipe, each one's content is there until the next."""
        if self._content.index is not None:
            return iter(self._content.index)
        if self._was_scanned and not self.is_seekable:
            raise io.UnsupportedOperation("an archive on a pipe can be read only once")
        self._was_scanned = True
        return self._scan()

    def _scan(self) -> Iterator[Member]:
        """It goes on past a tar file's end, to check the rest and to find any that was appended."""
        cursor = _Cursor(self._content)
        parser, zero_blocks = HeaderParser(cursor), 0
        while block := cursor.peek_block():
            if not block.strip(b"\0"):
                cursor.read(len(block))
                zero_blocks += 1
                continue
            offset = cursor.position
            try:
                if zero_blocks == 1:
                    raise ValueError("the one before it is all zeros")
                member, end = parser.parse()
            except ValueError as error:
                raise ArchiveError(f"bad tar header at byte {offset:,}: {error}") from None
            if member:
                yield member
            cursor.position, zero_blocks = end, 0
        if not zero_blocks:
            raise _cut_short()

    def check(self, member: Member) -> None:
        """Hold what the index says of `member` to its header."""
        if self._content.index is not None and not self._has_headers_of(member):
            raise ArchiveError("the index does not match its header; a pipe is read without it")

    def _has_headers_of(self, member: Member) -> bool:
        """Parsing is slow, and only headers that another program has spelled need it."""
        with suppress(ValueError, OverflowError):
            if _Cursor(self._content, member.offset).read(member.header_size) == headers_of(member):
                return True
            return HeaderParser(_Cursor(self._content, member.offset)).parse()[0] == member
        return False

    def chunks(
        self, member: Member, start: int = 0, most: int = CHUNK_SIZE
    ) -> Iterator[tuple[int, bytes]]:
        """A file's data from `start` on, with the offset of each chunk. Holes are left out."""
        extents, data_at = member.stored_extents, member.offset + member.header_size
        for number in range(bisect_right(extents, start, key=attrgetter("end")), len(extents)):
            first, end, stored_at = extents[number]
            offset = max(start, first)
            while offset < end:
                position = data_at + stored_at + offset - first
                if not (data := self._content.read_at(position, min(end - offset, most))):
                    raise _cut_short()
                yield offset, data
                offset += len(data)

    def read_at(self, member: Member, start: int, most: int) -> bytes:
        """Some of a file's content, with zeros for a hole. It is empty only at the end."""
        offset, data = next(self.chunks(member, start, most), (member.size, b""))
        return bytes(min(offset - start, most)) if offset > start else data


class _Cursor:
    """What `tarfile` reads headers from. It never goes back, so it suits a pipe."""

    def __init__(self, content: Content, position: int = 0) -> None:
        self._content, self.position = content, position
        self._peeked = b""

    def tell(self) -> int:
        return self.position

    def peek_block(self) -> bytes:
        self._peeked = self.read(BLOCK_SIZE)
        self.position -= len(self._peeked)
        return self._peeked

    def read(self, size: int) -> bytes:
        if not 0 <= size <= _LARGEST_HEADER:
            raise ValueError("impossible size")
        data, self._peeked = self._peeked, b""
        while len(data) < size:
            if not (more := self._content.read_at(self.position + len(data), size - len(data))):
                break
            data += more
        self.position += len(data)
        return data


class MemberFile(io.RawIOBase):
    """One file's content. Each has a position of its own."""

    def __init__(self, reader: Reader, member: Member) -> None:
        self._reader, self._member, self._position = reader, member, 0
        self.name = member.name

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._member.size}
        if whence not in origins or origins[whence] + offset < 0:
            raise ValueError(f"cannot seek to {offset} with whence={whence}")
        self._position = origins[whence] + offset
        return self._position

    def readinto(self, buffer: Buffer, /) -> int:
        view = memoryview(buffer).cast("B")
        data = self._take(len(view)) if view else b""
        view[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return b"".join(iter(lambda: self._take(CHUNK_SIZE), b""))

    def _take(self, most: int) -> bytes:
        data = self._reader.read_at(self._member, self._position, most)
        self._position += len(data)
        return data


def status_of(file: IO[bytes]) -> os.stat_result | None:
    """That of the file on disk behind a file object, if there is one."""
    try:
        return os.fstat(file.fileno())
    except (AttributeError, OSError):
        return None


def _cut_short() -> ArchiveError:
    return ArchiveError("the tar file is cut short")
