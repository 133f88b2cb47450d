"""What extraction and comparison share: one pass that pairs members with places in a folder."""

import errno
import os
import re
from abc import ABC, abstractmethod
from contextlib import closing

from bpecompress._errors import CorruptDataError
from bpecompress.archives.folders import Tree
from bpecompress.archives.members import FOLDER, HARD_LINK, Member
from bpecompress.archives.names import Parts, Selection, split
from bpecompress.archives.problems import ArchiveError, Watcher
from bpecompress.archives.reader import Reader

NOT_FOUND = "not in the archive"
# These cost one member. `ValueError` and `OverflowError` are for names and numbers that no system
# call takes. A scan cannot get past damage, and raises it again when it goes on.
FAILURES = OSError, ValueError, OverflowError, CorruptDataError, ArchiveError
_DISK_FULL = errno.ENOSPC, errno.EDQUOT
# Windows takes such a part for a path, a stream or a device, or drops its end.
_NOT_ON_WINDOWS = re.compile(
    r"(?is).*[\\:].*|.*[. ]|(CON(IN\$|OUT\$)?|PRN|AUX|NUL|(COM|LPT)\d) *(\..*)?"
)


class Origins:
    """Says which member has the content for each name, among those that it was given so far."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self.by_name: dict[Parts, Member | None] = {}
        self.last_named: dict[Parts, Member] = {}  # The same, but a hard link is itself.

    def add(self, parts: Parts, member: Member) -> Member | None:
        """A hard link means the last member before it that had that name, and never a file."""
        origin: Member | None = member
        if member.kind == HARD_LINK:
            origin = self._follow(split(member.link))
        self.by_name[parts], self.last_named[parts] = origin, member
        return origin

    def _follow(self, link: Parts) -> Member | None:
        origin = self.by_name.get(link)
        if origin is None or origin.kind == FOLDER:
            return None
        if self.last_named[link] is not origin:
            # Callers hold both ends of a chain to their headers. A false index could bend the rest.
            try:
                self._reader.check(self.last_named[link])
            except (ArchiveError, CorruptDataError):
                return None
        return origin


class Visitor(ABC):
    def __init__(self, reader: Reader, selection: Selection, watcher: Watcher) -> None:
        self._reader, self._selection, self._watcher = reader, selection, watcher
        self._origins = Origins(reader)
        # An origin is known by its offset. These say where each was put, and what each place has.
        self._places: dict[int, Parts] = {}
        self._held: dict[Parts, int] = {}

    def run(self, folder: str) -> None:
        # The folder itself may be named through a link, which the final dot has followed.
        with closing(Tree(os.path.join(folder, os.curdir))) as self._tree:
            is_whole = False
            try:
                for member in self._reader.members():
                    self._take(member)
                is_whole = True
            finally:
                self._finish(is_whole)
        for name in self._selection.unmatched():
            self._watcher.problem(name, NOT_FOUND)

    @abstractmethod
    def _visit(self, name: str, parts: Parts, origin: Member, twin: Parts | None) -> None:
        """`origin` is the member, or the one that it is a hard link to. `twin` has that already."""

    @abstractmethod
    def _finish(self, is_whole: bool) -> None:
        """This is called even if the pass was broken off."""

    def _take(self, member: Member) -> None:
        parts = split(member.name)
        origin = self._origins.add(parts, member)
        if not self._selection.takes(member.name):
            return
        self._watcher.begin(member)
        self._watcher.advance(member.offset)
        try:
            if ".." in parts or (os.name == "nt" and any(map(_NOT_ON_WINDOWS.fullmatch, parts))):
                raise ValueError("refused: the name could lead out of the folder")
            if origin is None:
                raise ValueError(f"refused: it is a hard link to {member.link}, {NOT_FOUND}")
            if not parts and origin.kind != FOLDER:
                raise ValueError("refused: it would take the place of the folder itself")
            self._reader.check(member)
            if self._held.get(parts) == origin.offset:  # tar links a name given twice to itself.
                return
            twin = self._places.get(origin.offset)
            if twin is None or self._held[twin] != origin.offset:
                twin = None
                if origin is not member:
                    self._reader.check(origin)
            self._visit(member.name, parts, origin, twin)
        except FAILURES as error:
            if isinstance(error, OSError) and error.errno in _DISK_FULL:
                raise OSError(error.errno, error.strerror, member.name) from None
            self._watcher.failure(member.name, error)
        else:
            self._held[parts], self._places[origin.offset] = origin.offset, twin or parts
